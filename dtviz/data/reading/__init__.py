"""Reading tables as people save them.

Every format becomes a `Grid` of text cells. One path then finds the header, sets aside the rows that
are not data and gives each column its kind, so a table reads the same whatever it was saved as.
"""

from dtviz.data.conventions import ColumnForm, Conventions
from dtviz.data.reading.convert import convert_column, unreadable_cells
from dtviz.data.reading.files import read, read_table
from dtviz.data.reading.options import ENCODINGS, SEPARATORS, ReadOptions
from dtviz.data.reading.report import Ambiguity, Reading, Remark, Rereading

__all__ = [
    "ENCODINGS",
    "SEPARATORS",
    "Ambiguity",
    "ColumnForm",
    "Conventions",
    "ReadOptions",
    "Reading",
    "Remark",
    "Rereading",
    "convert_column",
    "read",
    "read_table",
    "unreadable_cells",
]
