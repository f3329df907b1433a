"""New columns on the Data page and in the command."""

import numpy as np
import pandas as pd
import pytest

from dtviz import DtvizError
from dtviz.change import with_features, with_target
from dtviz.cli import main
from dtviz.data.new_columns import several_answers
from tests.export.policies import accounts, as_file, automatic


def bench(start, column):
    app = start().upload("accounts.csv", as_file(accounts())).set("data_tab", "prepare")
    return app.set("prepare_column", column).set("prepare_tool", "new")


def test_a_ratio_is_previewed_added_named_and_undone(start):
    app = bench(start, "debt").set("new_other", "income").set("new_name", "__import__('os')")
    preview = app.at.dataframe[0].value
    np.testing.assert_allclose(
        preview.iloc[:, 2], preview["debt"] / preview["income"].replace(0, np.nan), 1e-8
    )
    assert "__import__('os')" in app.click("add_column").project.features
    assert "“debt” divided by “income”" in app.text and not app.go("grow").at.error
    assert "__import__('os')" not in app.click("undo").project.table.frame


def test_days_are_counted_up_to_a_typed_date(start):
    app = bench(start, "opened").set("new_how", "days").set("new_other", "")
    assert "is not a date" in app.set("new_until", "soon").text
    made = app.set("new_until", "1973-01-01").click("add_column").project.table.frame.iloc[:, -1]
    np.testing.assert_array_equal(made, (pd.Timestamp("1973-01-01") - accounts()["opened"]).dt.days)


def test_a_name_that_is_taken_changes_nothing(start):
    app = bench(start, "debt").set("new_name", "town")
    before = app.project
    assert app.click("add_column").project is before and "town" in app.at.error[0].value


def test_a_column_made_from_the_target_is_refused():
    project = with_target(automatic("rates"), "debt")
    assert {"burden", "both", "left"}.isdisjoint(project.features) and "gap" in project.features
    with pytest.raises(DtvizError, match="made from the target"):
        _ = with_features(project, ["burden"]).tree


def remedy(app, label):
    return app.click(next(one.key for one in app.at.button if label in one.label))


def test_several_answers_and_the_clocks_parts_are_offered(start):
    frame = accounts().dropna(subset="opened").sort_values("opened").drop(columns="seen")
    app = remedy(start().upload("accounts.csv", as_file(frame)), "yes/no column")
    assert "channels: Chat bot" in app.project.features and "channels" not in app.project.features
    assert app.project.time == "opened"
    assert {"month of opened", "weekday of opened"} <= set(remedy(app, "month and weekday").project.features)
    for page in ("grow", "segments", "story", "compare", "predict", "export", "data"):
        assert not app.go(page).at.error


@pytest.mark.parametrize(
    "cells",
    [
        [f"{town}, {country}" for town, country in zip("ABCDEFGH", "xxyyzzxy", strict=True)],
        [f"Smith{n}, Ann{n}" for n in range(90)],
        ["1,000-2,000", "2,000-3,000", "over 3,000"],
        ["Yes, often", "Yes, sometimes", "No, never", "No"],
    ],
)
def test_other_cells_with_commas_are_not_taken_for_several_answers(cells):
    assert several_answers(pd.Series(cells * 5)) is None


def test_the_command_offers_them_too(tmp_path, capsys):
    (file := tmp_path / "a.csv").write_bytes(as_file(accounts(3000)[["channels", "town", "y"]]))
    command = ["fit", str(file), "--target", "y", "--lang", "en"]
    assert main(command) == 0 and "add --several-answers channels" in capsys.readouterr().err
    assert main([*command, "--several-answers", "channels"]) == 0
    assert "channels: 邮件" in capsys.readouterr().out
    assert main([*command, "--several-answers", "town"]) == 2
