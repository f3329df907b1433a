"""What a user can say about how a file is to be read."""

from dataclasses import dataclass
from numbers import Integral

from dtviz.errors import DtvizError

KINDS = ("number", "date", "category")
# Rows that are left out, but may be data after all
DOUBTFUL_ROWS = ("units", "totals", "footnotes", "repeated_header", "second_table", "filtered")
# Encodings and separators, with the names people know them by. Earlier separators win ties.
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "gb18030": "GBK",
    "cp950": "Big5",
    "cp932": "Shift-JIS",
    **{f"cp{page}": f"Windows-{page}" for page in (949, 874, *range(1250, 1259))},
    "mac_roman": "Mac Roman",
}
SEPARATORS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar", "，": "wide_comma", " ": "space"}


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """None or empty means "work it out from the file"."""

    sheet: str | int | None = None  # a name, or a position from 0
    header_row: int | None = None  # as a spreadsheet numbers it; 0 if there is no header
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None  # settles values such as 1,234
    day_first: bool | None = None  # settles values such as 01/02/2024
    kinds: tuple[tuple[str, str], ...] = ()  # (column, kind); columns that the table lacks are ignored
    keep: tuple[str, ...] = ()  # codes of the notes whose rows stay in the table, such as "totals"
    as_written: bool = False  # every column is text, and only an empty cell is missing
    drop_doubtful: bool = False  # leaves out the rows that only resemble totals or notes
    # (column, whether it had a decimal point or the day first) in an earlier file of the same kind
    precedents: tuple[tuple[str, bool], ...] = ()
    zones: tuple[tuple[str, tuple[int, ...]], ...] = ()  # likewise: see `ColumnForm.zones`
    percent_points: bool | None = None  # whether 25 is 25%, where only this or the earlier file has the sign
    code_page: str | None = None  # of the user's region, if that is not this machine's

    def __post_init__(self) -> None:
        # JSON gives lists back, and lists cannot be hashed.
        object.__setattr__(self, "kinds", tuple((name, kind) for name, kind in self.kinds))
        object.__setattr__(self, "precedents", tuple((name, way) for name, way in self.precedents))
        object.__setattr__(self, "zones", tuple((name, tuple(own)) for name, own in self.zones))
        object.__setattr__(self, "keep", tuple(self.keep))
        row, separator = self.header_row, self.separator
        if row is not None and not (isinstance(row, Integral) and row >= 0):
            raise DtvizError("bad_header_row", value=row)
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise DtvizError("bad_separator", value=separator)
        if self.decimal not in (None, ".", ","):
            raise DtvizError("bad_decimal", value=self.decimal)
        for _, kind in self.kinds:
            if kind not in KINDS:
                raise DtvizError("bad_kind", value=kind)

    def kinds_with(self, column: str, kind: str) -> tuple[tuple[str, str], ...]:
        return tuple({**dict(self.kinds), column: kind}.items())
