import io

import pandas as pd
import pytest

from dtviz.change import with_steps
from dtviz.data.samples import SAMPLES
from dtviz.data.steps import Rename
from dtviz.data.table import Table
from dtviz.ui.data.columns import set_kind, set_use
from dtviz.ui.session import session
from tests.data.tables import workbook_of
from tests.shared import TABLES

SHOP = "Sales report\n\nshop;price;opened;good\n" + "".join(
    f"{'Ab'[row % 2]};{row},5;01/0{row % 9 + 1}/2024;{'yes' if row > 5 else 'no'}\n" for row in range(12)
)


def remedy(app, label):
    app.click(next(button.key for button in app.at.button if label in button.label))


def typed(app, changes):
    """Put cells into the grid, by (row, column). Row 0 holds the names. A browser test does the typing."""
    draft = app.set("data_tab", "type").session.draft
    draft.rows = [[*row, *[""] * 5] for row in [*draft.rows, *[[]] * 8]]
    for (row, column), text in changes.items():
        draft.rows[row][column] = text
    app.at.run()
    return app


def test_the_app_opens_on_a_sample_with_the_upload_box(start):
    app = start()
    assert "Loan applications: 15 rows, 6 columns" in app.text
    assert len(app.at.file_uploader) == 1
    assert (app.project.preset, "ID" in app.project.features) == ("textbook", False)


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_sample_grows_and_prunes(start, sample):
    app = start().set("sample", sample)
    assert "Source: " in app.text
    assert app.project.preset == ("practical" if len(app.project.dataset) >= 100 else "textbook")
    assert f"{app.go('grow').project.tree.n_leaves} lea" in app.text
    assert "Pruning strength" in app.go("prune").text
    assert not app.at.error


def test_a_messy_file_is_explained_and_its_ambiguity_asked(start):
    app = start().upload("shop.csv", SHOP.encode())
    assert "semicolons" in app.text and "row 3" in app.text
    assert app.project.table.frame["price"].tolist()[:2] == [0.5, 1.5]
    remedy(app, "day first")
    assert app.project.table.frame["opened"][1] == pd.Timestamp("2024-02-01")
    assert "opened" in app.project.features
    assert not [warning for warning in app.at.warning if "01/0" in warning.value]


def test_reading_can_be_overridden(start):
    app = start().upload("plain.csv", b"a,b\nx,yes\nz,no\nx,yes\n")
    assert len(app.set("read_header_row", 0).project.table.frame) == 4
    assert app.set("read_separator", ";").project.table.frame.shape[1] == 1
    assert "No column is left" in app.at.error[0].value
    assert app.set("read_separator", "").project.table.frame.shape[1] == 2
    app.upload("gbk.csv", (TABLES / "chinese-gbk.csv").read_bytes()).set("read_encoding", "utf_8")
    assert "not UTF-8" in app.at.error[0].value and app.project.target == "出游"


def test_another_sheet_can_be_picked(start):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        for name in ("loan", "two-tests"):
            pd.read_csv(TABLES / f"{name}.csv").to_excel(book, sheet_name=name, index=False)
    app = start().upload("book.xlsx", content.getvalue()).set("read_sheet", "loan")
    assert app.project.target == "类别"
    assert app.set("read_sheet", "two-tests").project.target == "label"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("e.csv", b"", "empty"),
        ("p.csv", b"%PDF-1.7", "PDF"),
        ("cut.xlsx", b"PK\x03\x04abc", "damaged"),
        ("x.dtviz", b"nonsense", "project"),
    ],
)
def test_a_bad_file_names_its_cause_and_the_table_stays(start, name, content, cause):
    app = start().upload(name, content)
    assert cause in app.at.error[0].value
    assert len(app.project.table.frame) == 15


def test_pasted_cells_become_the_table(start):
    app = start()
    app.at.text_area(key="pasted").set_value("天气\t出游\n晴\t去\n雨\t不去\n晴\t去\n")
    assert app.click("use_pasted").project.table.frame.to_numpy().tolist()[1] == ["雨", "不去"]


def test_correcting_a_cell_keeps_the_kinds_and_settings(start):
    app = start(sample="tv", algorithm="id3")
    before = app.project
    typed(app, {(1, 0): "1.234"}).click("use_grid")
    expected = before.table.frame.copy()
    expected.iloc[0, 0] = 1.234
    pd.testing.assert_frame_equal(app.project.table.frame, expected)
    assert (app.project.target, app.project.features, app.project.recipe) == (
        before.target,
        before.features,
        before.recipe,
    )


def test_a_table_can_be_typed_into_the_empty_grid(start):
    app = start().set("data_tab", "type").set("blank_grid", True)
    rows = [["wind", "play"], ["3", "yes"], ["9", "no"], ["4", "yes"]]
    typed(app, {(r, c): text for r, row in enumerate(rows) for c, text in enumerate(row)}).click("use_grid")
    assert app.project.table.frame.to_dict("list") == {"wind": [3, 9, 4], "play": ["yes", "no", "yes"]}


def test_renamed_columns_keep_their_roles_kinds_and_the_settings(start):
    app = start("grow", sample="credit").set("algorithm", "c45").set("max_depth", 2).go("data")
    set_kind(app.session, "num_dependents", "category")
    set_use(app.session, "age", False)
    frame = app.project.table.frame
    app.session.commit(app.project.changed(test_table=Table(frame.head(50).assign(duration=100))))
    before, names = app.project, {"class": "risk", "age": "years", "num_dependents": "kin"}
    typed(app, {(0, list(frame).index(old)): new for old, new in names.items()}).click("use_grid")
    assert app.project.features == tuple(names.get(name, name) for name in before.features)
    assert (app.project.target, app.project.recipe, app.project.pruning) == (
        "risk",
        before.recipe,
        before.pruning,
    )
    assert app.project.table.frame["kin"].tolist() == frame["num_dependents"].tolist()
    assert len(app.project.test_rows) == 50


def test_emptying_the_target_column_says_what_is_predicted_now(start):
    app = typed(start(sample="tennis"), {(row, 4): "" for row in range(15)}).click("use_grid")
    assert f"the tree predicts “{app.project.target}”" in app.text and app.project.table.frame.shape == (
        14,
        4,
    )


@pytest.mark.parametrize(("column", "text", "kind"), [(0, "4O", "number"), (1, "2024-13-45", "date")])
def test_a_mistyped_cell_is_named_and_holds_the_table_back(start, column, text, kind):
    rows = "".join(f"{n},2024-01-{n + 13},{'ab'[n % 2]}\n" for n in range(12))
    app = start().upload("t.csv", f"n,day,y\n{rows}".encode())
    table = app.project.table
    assert f"“{text}” in row 4" in typed(app, {(3, column): text}).click("grow").text
    assert f"not a {kind}" in typed(app, {(5, 2): "a"}).text and app.project.table is table
    typed(app, {(3, column): ""}).click("use_grid")
    assert app.project.table.frame.isna().sum().sum() == 1 and f"not a {kind}" not in app.text


def test_a_correction_sets_no_row_aside(start):
    app = start().upload("t.csv", b"name,n\nAnn,1\nBob,2\nCy,4\nDi,7\n")
    assert len(typed(app, {(4, 0): "Total"}).click("use_grid").project.table.frame) == 4


def test_another_table_asks_before_it_discards_typed_cells(start):
    app = typed(start(sample="tennis"), {(1, 0): "foggy"}).set("language", "zh").set("language", "en")
    assert "discard the cells" in app.set("sample", "iris").text
    assert app.click("keep_edits").session.draft.rows[1][0] == "foggy"
    app.set("sample", "iris").click("discard")
    assert app.session.document.sample == "iris" and not app.session.has_unused_cells


def test_typed_cells_can_be_discarded_from_another_page(start):
    app = typed(start(sample="tennis"), {(1, 0): "foggy"}).go("grow")
    assert "not in use yet" in app.text and "not in use yet" not in app.click("discard_cells").text
    assert app.session.document.sample == "tennis"


def test_replacing_a_large_table_asks_before_it_empties_undo(start, monkeypatch):
    monkeypatch.setattr(session, "LARGE_CELLS", 750)
    app = start().set("sample", "iris").set("target", "petal width")
    assert "too large to keep for Undo" in app.set("sample", "tennis").text
    assert app.click("keep_edits").session.document.sample == "iris" and len(app.session.past) == 2
    app.upload("small.csv", b"x,y\n1,a\n2,b\n").click("discard")
    assert app.project.table.name == "small.csv" and not app.session.past
    assert start(sample="iris").set("sample", "tennis").session.proposal  # the table itself would be lost


def test_reading_a_large_file_again_asks_only_while_undo_holds_something(start, monkeypatch):
    monkeypatch.setattr(session, "LARGE_CELLS", 100)
    app = start().upload("big.csv", b"x,y\n" + b"1,a\n2,b\n" * 30)
    app.set("read_header_row", 0).click("discard").set("read_header_row", 1)
    assert app.session.proposal is None and len(app.project.table.frame) == 60


def test_a_column_can_change_its_kind_and_use(start):
    app = start(sample="credit")
    set_kind(app.session, "num_dependents", "category")
    set_use(app.session, "age", False)
    kinds = {column.name: column.kind for column in app.project.tree.schema.columns}
    assert kinds["num_dependents"] == "category" and "age" not in kinds


def test_a_remedy_is_one_click_and_outlasts_reading_again(start):
    rows = "".join(
        f"{colour},{n},{'no' if n % 3 else 'yes'}\n"
        for n, colour in enumerate(["red", "Red", "red", "blue"] * 3)
    )
    app = start().upload("case.csv", f"colour,size,y\n{rows}".encode())
    remedy(app, "Merge")
    set_kind(app.session, "size", "category")
    assert set(app.project.table.frame["colour"]) == {"red", "blue"}


def test_choices_that_cannot_work_say_the_way_out(start):
    app = start().set("task", "regression")
    assert "does not hold numbers" in app.at.warning[0].value and app.project.task == "classification"
    app.set("features", [])
    assert "Switch on at least one column" in app.at.error[0].value and app.at.button(key="grow").disabled
    assert "Switch on at least one column" in app.go("grow").at.error[0].value
    assert "only one row" in app.go("data").upload("one.csv", b"size,sold\n3,yes\n").text
    app = start("grow", sample="cpu").set("algorithm", "c45")
    assert "Stay with CART" in app.at.warning[0].value and app.project.recipe.algorithm == "cart"


def test_a_numeric_target_can_be_classes_or_a_number(start):
    app = start(sample="tv", algorithm="id3").set("target", "age")
    assert (app.project.task, app.project.recipe.algorithm) == ("regression", "cart")
    assert app.set("task", "classification").project.tree.schema.classes == (12, 18, 21, 26, 29, 36, 47)


def test_what_holds_for_many_columns_is_said_once_and_mended_in_one_click(start):
    answers = ["Agree", "Disagree", "Agree", "Don't know", "Disagree"]
    rows = [
        [*(answers[(row * (column + 1) + row // 5) % 5] for column in range(30)), "ab"[row % 2]]
        for row in range(60)
    ]
    survey = pd.DataFrame(rows).add_prefix("Q").to_csv(index=False).encode()
    app = start().upload("survey.csv", survey)
    assert app.text.count("may stand for a blank") == 1 and "It is similar in 29 more columns" in app.text
    frame = app.click("remedy_0_0").project.table.frame
    assert "Don't know" not in frame.to_numpy() and frame.isna().any().sum() == 30


def test_rows_without_a_weight_can_be_left_out_of_a_table_too_large_to_correct(start):
    rows = "".join(
        f"{row % 7},{'' if row == 3 else 1 + row % 3 / 4},{'ab'[row % 2]}\n" for row in range(1200)
    )
    app = start().upload("w.csv", f"x,wt,y\n{rows}".encode()).click("remedy_0_0")
    assert "Row 4 has no weight" in app.text
    assert len(app.click("drop_unweighted").project.dataset) == 1199


def test_a_corrected_sheet_keeps_its_picker_and_comes_back_with_its_steps(start):
    first = [["x", "y"], *([row, "ab"[row % 2]] for row in range(8))]
    app = start().upload("two.xlsx", workbook_of(One=first, Two=[["u", "v"], [1, "c"], [2, "d"], [3, "c"]]))
    app.session.commit(with_steps(app.project, [Rename("x", "age")]))
    app = typed(app, {(1, 0): "50"}).click("use_grid")
    assert "UTF-8" not in app.text and list(app.set("read_sheet", "Two").project.table.frame) == ["u", "v"]
    assert app.set("read_sheet", "One").project.table.frame["age"][0] == 50


def test_a_new_value_goes_last_in_a_columns_order(start):
    sizes = pd.Categorical(["S", "M", "L", "M"], ["S", "M", "L"], ordered=True)
    app = start().upload("a.parquet", pd.DataFrame({"size": sizes, "y": list("aabb")}).to_parquet())
    app = typed(app, {(4, 0): "XL"}).click("use_grid")
    assert (
        list(app.project.table.frame["size"].cat.categories) == ["S", "M", "L", "XL"]
        and "these last: XL" in app.text
    )
