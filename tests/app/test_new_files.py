"""The app reads a test file, or one to score, as it read the table, and says what it does to cells."""

from tests.shared import TABLES

DATES = b"d,y\n13/01/2024,a\n20/01/2024,a\n13/03/2024,b\n20/03/2024,b\n"


def with_test_file(start, training, test):
    app = start().upload("train.csv", training).go("compare")
    app.set("compare_tab", "scores").set("compare_method", "file").upload("test.csv", test)
    return app, " ".join(warning.value for warning in app.at.warning)


def test_a_test_file_takes_the_tables_date_order(start):
    app, _ = with_test_file(start, DATES, b"d,y\n01/04/2024,b\n")
    assert app.project.test_table.frame["d"][0].month == 4


def test_classes_are_matched_or_named(start):
    training, test = (
        (TABLES / "test-labels-differ" / f"{name}.csv").read_bytes() for name in ("train", "test")
    )
    app, warnings = with_test_file(start, training, test + b"30,middling\n")
    assert sorted(set(app.project.test_table.frame["pay"])) == ["high", "low", "middling"]
    assert "never saw: middling" in warnings.replace("\\", "")


def test_copied_rows_are_named(start):
    app = start().upload("copies.csv", (TABLES / "duplicate-leak" / "train.csv").read_bytes())
    assert any("300 rows are exact copies" in warning.value for warning in app.at.warning)
