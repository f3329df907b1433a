"""Time `read_table` against `pandas.read_csv` on the same 1,000,000 x 20 CSV, and on a small workbook."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.tables import classification, seconds
from dtviz.data.reading import read_table

ROWS = 1_000_000


def mixed_table(rows: int) -> pd.DataFrame:
    """Ten columns of decimals (two with blanks), four of whole numbers, one of dates and five of text."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({f"measure {i}": random.normal(50, 20, rows).round(4) for i in range(10)})
    for name in table.columns[:2]:
        table[name] = table[name].mask(random.random(rows) < 0.05)
    for i in range(4):
        table[f"count {i}"] = random.integers(0, 10 ** (i + 1), rows)
    table["day"] = (np.datetime64("2020-01-01") + random.integers(0, 1500, rows)).astype(str)
    for i in range(4):
        table[f"group {i}"] = random.choice(["north", "south", "east", "west", "Zürich", "北京"], rows)
    table["label"] = random.choice(["yes", "no"], rows)
    return table


def main() -> None:
    X, y = classification(ROWS)
    numbers = X.iloc[:, 1:].round(6).assign(label=y)
    for name, table in (("numbers", numbers), ("numbers, dates and text", mixed_table(ROWS))):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            csv.write_csv(pa.Table.from_pandas(table), path, csv.WriteOptions(quoting_style="none"))
            print(f"{ROWS:,} × {table.shape[1]} of {name}, {path.stat().st_size / 2**20:.0f} MB")
            theirs, ours = seconds(partial(pd.read_csv, path), 7), seconds(partial(read_table, path), 7)
        print(f"  pandas.read_csv {theirs:.2f} s, read_table {ours:.2f} s: {ours / theirs:.1f}×")
    small_workbook()


def small_workbook() -> None:
    """Show what the child process costs: nearly all of the difference from the same table as CSV."""
    with tempfile.TemporaryDirectory() as folder:
        text, workbook = Path(folder) / "table.csv", Path(folder) / "table.xlsx"
        mixed_table(100).to_csv(text, index=False)
        mixed_table(100).to_excel(workbook, index=False, engine="xlsxwriter")
        as_text, as_workbook = (seconds(partial(read_table, path), 7) for path in (text, workbook))
    print(f"100 × 20: CSV {as_text:.2f} s, xlsx {as_workbook:.2f} s: {as_workbook / as_text:.1f}×")
