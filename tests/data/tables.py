"""One small table, and ways to save and read it."""

import io
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest

from dtviz.data.reading import ReadOptions, read
from dtviz.errors import DtvizError
from dtviz.i18n import LANGUAGES, Translator

HEADER = ["name", "城市", "joined", "income", "score", "visits", "label"]
ROWS = [
    ["Zoë", "北京", date(2024, 1, 15), 12500, 3.5, 1, "yes"],
    ["José", "上海", date(2024, 2, 3), 1320.5, 4.25, 4, "no"],
    ["Müller", "广州", date(2023, 12, 28), 980, -2.75, 2, "yes"],
    ["Anna", "北京", date(2024, 3, 9), 1045000, 1.125, 7, "no"],
]
CLEAN = pd.DataFrame(ROWS, columns=HEADER).astype({"joined": "datetime64[us]"})


def text_of(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def workbook_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def ods_with(rows, more_xml="", styles=""):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        kind, attribute = ("date", "date-value") if isinstance(value, date) else ("float", "value")
        return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows) + more_xml
    spaces = " ".join(f'xmlns:{name}="{name}"' for name in ("office", "table", "text", "number", "style"))
    table = f'<table:table table:name="S">{body}</table:table>'
    content = f"<office:document-content {spaces}>{styles}{table}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def reading_of(content, **options):
    """Read text or bytes, and check that whatever is said about it can be said in both languages."""
    reading = read(content.encode() if isinstance(content, str) else content, "table", ReadOptions(**options))
    choices = [note.remedy for note in reading.remarks if note.remedy]
    choices += [choice for question in reading.ambiguities for choice in question.choices]
    for t in map(Translator, LANGUAGES):
        assert all(said.message(t) for said in (*reading.remarks, *reading.ambiguities))
        assert all(choice.label(t) for choice in choices)
    return reading


def column_reading(cells, **options):
    """Read cells as the column `x` of a tab-separated table."""
    return reading_of(text_of([["x", "k"], *([cell, "a"] for cell in cells)], "\t"), **options)


def values_of(series):
    return [None if pd.isna(value) else value for value in series]


def note_of(reading, code):
    (note,) = [note for note in reading.remarks if note.code == code]
    return note


def warnings_of(reading):
    return [note.code for note in reading.remarks if note.warning]


def refusal_of(content, **options):
    with pytest.raises(DtvizError) as refusal:
        reading_of(content, **options)
    assert refusal.value.message(Translator("zh"))
    return refusal.value
