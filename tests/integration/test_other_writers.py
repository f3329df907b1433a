"""Files as LibreOffice and PSPP write them."""

import subprocess
from datetime import datetime

import openpyxl
import pytest

from dtviz.data.reading import read
from tests.data.tables import warnings_of

HEADER = [["Region", "Joined", 2023, None, 2024, None, "Left"], [None, None, *["Orders", "Share"] * 2]]
ROWS = [[None, datetime(2024, 1, 1 + i), i, i / 8, 2 * i, i / 16, "是否"[i % 2]] for i in range(8)]
NAMES = ["Region", "Joined", "2023 Orders", "2023 Share", "2024 Orders", "2024 Share", "Left"]

SYNTAX = """
SET LOCALE='{encoding}'.
DATA LIST LIST /q1 (F1.0) age (F3.0) town (A20) seen (SDATE10) n (F2.0).
BEGIN DATA
1 30 Köln 2024/01/31 2
2 999 Zürich 2024/02/29 1
9 41 Bonn 2023/12/01 3
END DATA.
VARIABLE LABELS q1 'Qualität'.
VALUE LABELS q1 1 'Poor' 2 'Good' 9 'No answer'.
MISSING VALUES q1 (9) age (999).
VARIABLE LEVEL q1 (ORDINAL) age n (SCALE).
WEIGHT BY n.
SAVE OUTFILE='out.sav' /{packing}.
"""


def converted(book, folder, kind):
    book.save(folder / "in.xlsx")
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    line = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", "out", "in.xlsx"]
    subprocess.run(line, cwd=folder, check=True, capture_output=True, timeout=180)
    return read((folder / "out" / f"in.{kind}").read_bytes(), f"in.{kind}")


@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_a_workbook_with_a_codebook_merged_cells_and_a_summary(kind, tmp_path):
    book = openpyxl.Workbook()
    for name in ("Column", "Region", "Joined", "Left"):
        book.active.append([name, f"About {name}"])
    sheet = book.create_sheet("Customers")
    for row in [*HEADER, *ROWS, [], ["Answer", "Rows"], ["是", 4], ["否", 4]]:
        sheet.append(row)
    sheet["A3"], sheet["A7"] = "North", "South"
    for cells in ("A1:A2", "B1:B2", "C1:D1", "E1:F1", "G1:G2", "A3:A6", "A7:A10"):
        sheet.merge_cells(cells)
    for number in range(3, 11):
        sheet[f"D{number}"].number_format = "0.0%"
    reading = converted(book, tmp_path, kind)
    assert (list(reading.frame), warnings_of(reading)) == (NAMES, ["footnotes"])
    regions = ["North"] * 4 + ["South"] * 4
    assert reading.frame.to_numpy().tolist() == [
        [one, *row[1:]] for one, row in zip(regions, ROWS, strict=True)
    ]


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_a_filtered_sheet(kind, tmp_path):
    book = openpyxl.Workbook()
    for row in [["region", "x"], *(["NS"[i % 2], i] for i in range(8))]:
        book.active.append(row)
    book.active.auto_filter.ref = "A1:B9"
    book.active.auto_filter.add_filter_column(0, ["N"])
    for number in (3, 5, 7, 9):
        book.active.row_dimensions[number].hidden = True
    reading = converted(book, tmp_path, kind)
    assert (reading.frame["x"].tolist(), warnings_of(reading)) == ([0, 2, 4, 6], ["filtered"])


@pytest.mark.parametrize("packing", ["UNCOMPRESSED", "COMPRESSED", "ZCOMPRESSED"])
@pytest.mark.parametrize("encoding", ["UTF-8", "windows-1252"])
def test_an_spss_file(encoding, packing, tmp_path):
    (tmp_path / "in.sps").write_text(SYNTAX.format(encoding=encoding, packing=packing), "utf-8")
    subprocess.run(
        ["pspp", "--syntax-encoding=UTF-8", "in.sps"], cwd=tmp_path, check=True, capture_output=True
    )
    reading = read((tmp_path / "out.sav").read_bytes(), "out.sav")
    assert reading.frame.to_csv(index=False).splitlines() == [
        "Qualität,age,town,seen,n",
        "Poor,30.0,Köln,2024-01-31,2",
        "Good,,Zürich,2024-02-29,1",
        ",41.0,Bonn,2023-12-01,3",
    ]
    assert reading.weight == "n" and list(reading.frame["Qualität"].cat.categories) == ["Poor", "Good"]
