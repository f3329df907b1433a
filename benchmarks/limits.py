"""Try each stated limit, at it and just past it, in a subprocess with capped memory and time (Linux)."""

import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import xlsxwriter

import dtviz
from benchmarks import guard
from dtviz.data import limits

MEGABYTES_CAP = 8 * 1024
SECONDS_CAP = 240
SHEET = "xl/worksheets/sheet1.xml"


def write_csv(path: Path, rows: int, columns: int, cell: str = "1.5") -> None:
    line = ",".join([cell] * columns) + "\n"
    with path.open("w") as file:
        file.write(",".join(f"c{index}" for index in range(columns)) + "\n")
        for start in range(0, rows, 1000):
            file.write(line * min(1000, rows - start))


def write_long_csv(path: Path, size: int) -> None:
    """Twenty columns of long decimals, and empty lines up to the exact size."""
    write_csv(path, (size - 100) // 320, 20, "1234.5678901234")
    with path.open("a") as file:
        file.write("\n" * (size - path.stat().st_size))


def write_workbook(path: Path, rows: int, columns: int, unpacked: int = 0) -> None:
    """Write a sheet of numbers, and an attachment that brings the unpacked size up to `unpacked`."""
    with xlsxwriter.Workbook(template := path.with_suffix(".template")) as book:
        book.add_worksheet()
    names = "".join(f'<c t="inlineStr"><is><t>c{index}</t></is></c>' for index in range(columns))
    line = f"<row>{'<c><v>1.5</v></c>' * columns}</row>"
    last = xlsxwriter.utility.xl_rowcol_to_cell(rows, columns - 1)
    with (
        zipfile.ZipFile(template) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in set(source.namelist()) - {SHEET}:
            archive.writestr(name, source.read(name))
        with archive.open(SHEET, "w") as part:
            part.write(f'<worksheet><dimension ref="A1:{last}"/><sheetData><row>{names}</row>'.encode())
            for start in range(0, rows, 1000):
                part.write((line * min(1000, rows - start)).encode())
            part.write(b"</sheetData></worksheet>")
        missing = unpacked - sum(part.file_size for part in archive.infolist())
        with archive.open("xl/media/attachment.bin", "w", force_zip64=True) as part:
            for start in range(0, missing, limits.MEGABYTE):
                part.write(bytes(min(limits.MEGABYTE, missing - start)))


def write_classes(path: Path, classes: int) -> None:
    path.write_text("x,class\n" + "".join(f"{row},c{row % classes}\n" for row in range(1000)))


# Each writes a file that is at the limit, or past it by `over`.
CASES: dict[str, Callable[[Path, int], None]] = {
    "file size": lambda path, over: write_long_csv(path, limits.MAX_FILE_BYTES + over),
    "unpacked size": lambda path, over: write_workbook(path, 1000, 5, limits.MAX_UNPACKED_BYTES + over),
    "rows": lambda path, over: write_csv(path, limits.MAX_ROWS + over, 2),
    "columns": lambda path, over: write_csv(path, 1000, limits.MAX_COLUMNS + over),
    "cells in CSV": lambda path, over: write_csv(path, limits.MAX_CELLS // 20 + over, 20),
    # A sheet's last rows could be totals, so one that is only a few rows past is read, then refused.
    "cells in xlsx": lambda path, over: write_workbook(
        path, limits.MAX_CELLS // 50 + over * limits.SPARE_ROWS, 50
    ),
    "classes": lambda path, over: write_classes(path, limits.MAX_CLASSES + over),
}


def attempt(path: str) -> None:
    start = time.perf_counter()
    try:
        table = dtviz.read_table(path)
        if "class" in table:
            dtviz.CARTClassifier(max_depth=3).fit(table[["x"]], table["class"])
        outcome = f"accepted {len(table):,} x {table.shape[1]:,}"
    except dtviz.DtvizError as refusal:
        outcome = f"refused: {refusal.code}"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    print(f"{outcome}, {time.perf_counter() - start:.1f} s, {peak:.1f} GB")


def outcome_of(path: Path) -> str:
    with tempfile.TemporaryFile("w+") as output:
        status = guard.run([sys.executable, "-m", __name__, str(path)], MEGABYTES_CAP, SECONDS_CAP, output)
        output.seek(0)
        return output.read().strip() or f"crashed with status {status}"


def main() -> None:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        for name, write in CASES.items():
            for over, expected in enumerate(("accepted", "refused")):
                write(path, over)
                outcome = outcome_of(path)
                failures += not outcome.startswith(expected)
                print(f"{name}, {'past' if over else 'at'} the limit: {outcome}", flush=True)
    if failures:
        sys.exit(f"{failures} did not go as they should")


if __name__ == "__main__":
    attempt(sys.argv[1])
