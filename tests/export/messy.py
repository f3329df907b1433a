"""Seeded files as people write them, and the ways in which other programs load them."""

import csv
import io
import random
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import duckdb

from tests.export.models import quoted

MARKS = ["", " ", "NA", "n/a", "?", "—", "#DIV/0!", "#N/A", "-", "null"]
PADS = ["", "", "", " ", "  ", "\u00a0", "\t", "\u3000"]
GERMAN = ["Jan", "Februar", "März", "Apr", "Mai", "Juni", "Juli", "Aug", "Sept", "Oktober", "Nov", "Dez"]


def day(n):
    return datetime(1935, 1, 13) + timedelta(days=331 * n)


def among(*values):
    return lambda n: values[n % len(values)]


# How each writes a number from 0 to 99. SQL has to read the first group, and may decline the second.
PLAIN_VALUES = {
    "whole": lambda n: str(n * n - 50),
    "decimal": lambda n: str(n / 8 - 3),
    "exponent": lambda n: f"{n * 37.3:.2e}",
    "comma": lambda n: f"{n / 4:.2f}".replace(".", ","),
    "iso": lambda n: f"{day(n):%Y-%m-%d}" if n != 7 else "0001-01-01",
    "stamp": lambda n: f"2024-03-01T{n // 10:02}:{n % 10:02}:30Z",
}
OTHER_VALUES = {
    "money": lambda n: f"${n * 51.5:,.2f}" if n > 9 else f"(${n})",
    "euros": lambda n: f"{n * 125:,} €".replace(",", ".") if n % 2 else f"{n},5 €",
    "grouped": lambda n: f"{n * 125:,}".replace(",", ".") if n % 3 else f"{n},25",
    "percent": lambda n: f"{n}%",
    "unit": lambda n: f"{n} year" + "s" * (n != 1),
    "short years": lambda n: f"{day(n):%d/%m/%y}",
    "american": lambda n: f"{day(n):%m/%d/%Y %I:%M %p}",
    "named": lambda n: f"{day(n).day} {GERMAN[day(n).month - 1]} {day(n).year}",
}
CATEGORIES = {
    "plan": among(
        "Gold", "Pay  as you go", "Pay as\u00a0you go", "basic", "it's", "None", 'the "best"', "a, b"
    ),
    "case": lambda n: ["GOLD", "Basic."][n % 2] if n > 95 else among("gold", "Gold", "basic", "silver")(n),
    "accents": among("café", "cafe\u0301", "Zürich", "\u200bOslo", "北京", "two\r\nlines"),
    "zeros": among("007", "010", '="020"', "100", "0450"),
    "versions": among(
        "01.1", "1.10", "1.1", "002", "2", "1e3", "1000", "x", "y", "z", "w", "v", "u", "t", "s"
    ),
    "truth": among("TRUE", "FALSE"),
    "truths": among("TRUE", "true", "False"),
}
WRITERS = PLAIN_VALUES | OTHER_VALUES | CATEGORIES
HEADINGS = ["{}", "{}", " {}", "{} ", "the  {}", "the\n{}", "{}\u00a0"]


def messy_file(seed, rows=240):
    """Return its bytes, its separator, and whether SQL has to answer for every row."""
    chance = random.Random(seed)
    names = [list(WRITERS)[seed % len(WRITERS)]]
    names += chance.sample([name for name in PLAIN_VALUES | CATEGORIES if name not in names], 2)
    separator = ";" if {"comma", "euros", "grouped"} & {*names} else chance.choice(",\t")

    def cell(name, n):
        if chance.random() < 0.08:
            return chance.choice(MARKS if name in CATEGORIES else [*MARKS, "ask Bob", "12 or 13"])
        return chance.choice(PADS) + WRITERS[name](n) + chance.choice(PADS)

    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow([*(chance.choice(HEADINGS).format(name) for name in names), "y"])
    for _ in range(rows):
        numbers = [chance.randrange(100) for _ in names]
        level = sum(n % 2 if name in CATEGORIES else n // 34 for name, n in zip(names, numbers, strict=True))
        writer.writerow([*map(cell, names, numbers), "aabbcccc"[level + (chance.random() < 0.1)]])
    # Behind a byte order mark, `csv` itself misses the quotation marks around a line break.
    mark = "" if text.getvalue().startswith('"') else chance.choice(["", "\ufeff"])
    return (mark + text.getvalue()).encode(), separator, names[0] not in OTHER_VALUES


def text_rows(file, separator=","):
    with open(file, encoding="utf-8-sig", newline="") as lines:
        return list(csv.reader(lines, delimiter=separator))


def in_sqlite(model, file, separator=",", kind="TEXT"):
    """As the shell's `.import` loads it."""
    header, *rows = text_rows(file, separator)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({', '.join(f'{quoted(name)} {kind}' for name in header)})")
        database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(header))})", rows)
        return [row[-1] for row in database.execute(model.to_sql())]


def in_duckdb(model, file, separator=",", as_text=True):
    with duckdb.connect(config={"threads": 1}) as database:
        options = {"sep": separator, "quotechar": '"', "escapechar": '"', "all_varchar": as_text}
        database.read_csv(str(file), header=True, strict_mode=False, **options).to_table("data")
        return [row[-1] for row in database.execute(model.to_sql(dialect="duckdb")).fetchall()]


def in_module(model, file, separator=","):
    exec(model.to_python(), module := {})
    with open(file, encoding="utf-8", newline="") as lines:
        return [module["predict"](row) for row in csv.DictReader(lines, delimiter=separator)]
