"""LibreOffice, as an independent reader of our workbooks and slides."""

import io
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


def converted(files, kind, folder):
    """Return the files that LibreOffice makes of these."""
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    out = folder / "converted"
    subprocess.run(
        [*command, "--convert-to", kind, "--outdir", out, *files],
        check=True,
        capture_output=True,
        timeout=300,
    )
    return [out / file.with_suffix(f".{kind}").name for file in files]


def typed_into(calculator, rows, file):
    """Fill a calculator's columns from the rows, as a colleague would."""
    book = openpyxl.load_workbook(io.BytesIO(calculator))
    sheet = book.worksheets[0]
    for heading in sheet[1][:-3]:
        for row, value in enumerate(rows[heading.value].tolist(), 2):
            cell = sheet.cell(row, heading.column, None if pd.isna(value) else value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(file)
    return file


def answers_in(file, count):
    sheet = openpyxl.load_workbook(file, data_only=True, read_only=True).worksheets[0]
    return [
        tuple(cell or None if cell != 0 else 0 for cell in row[-3:])
        for row in sheet.iter_rows(2, count + 1, values_only=True)
    ]
