import io

import pandas as pd
import pytest

from dtviz.data.samples import SAMPLES
from dtviz.ui.data.roles import set_kind, set_use
from dtviz.ui.data.source import _cells, use_cells
from tests.shared import TABLES

SHOP = "Sales report\n\nshop;price;opened;good\n" + "".join(
    f"{'Ab'[row % 2]};{row},5;01/0{row % 9 + 1}/2024;{'yes' if row > 5 else 'no'}\n" for row in range(12)
)


def remedy(app, label):
    next(button for button in app.at.button if label in button.label).click().run()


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
    cells = _cells(before.table.frame)
    cells.iloc[1, 0] = "1.234"
    use_cells(app.visit, cells, corrects=True)
    expected = before.table.frame.copy()
    expected.iloc[0, 0] = 1.234
    pd.testing.assert_frame_equal(app.project.table.frame, expected)
    assert (app.project.target, app.project.features, app.project.recipe) == (
        before.target,
        before.features,
        before.recipe,
    )


def test_a_table_can_be_typed_into_the_empty_grid(start):
    app, cells = start(), _cells(None)
    cells.iloc[:4, :2] = [["wind", "play"], ["3", "yes"], ["9", "no"], ["4", "yes"]]
    use_cells(app.visit, cells, corrects=False)
    assert app.project.table.frame.to_dict("list") == {"wind": [3, 9, 4], "play": ["yes", "no", "yes"]}


def test_a_column_can_change_its_kind_and_use(start):
    app = start(sample="credit")
    set_kind(app.visit, "num_dependents", "category")
    set_use(app.visit, "age", False)
    kinds = {column.name: column.kind for column in app.project.tree.schema.columns}
    assert kinds["num_dependents"] == "category" and "age" not in kinds


def test_a_remedy_is_one_click_and_outlasts_reading_again(start):
    rows = "".join(
        f"{colour},{n},{'no' if n % 3 else 'yes'}\n"
        for n, colour in enumerate(["red", "Red", "red", "blue"] * 3)
    )
    app = start().upload("case.csv", f"colour,size,y\n{rows}".encode())
    remedy(app, "Merge")
    set_kind(app.visit, "size", "category")
    assert set(app.project.table.frame["colour"]) == {"red", "blue"}


def test_choices_that_cannot_work_say_the_way_out(start):
    app = start().set("task", "regression")
    assert "does not hold numbers" in app.at.warning[0].value and app.project.task == "classification"
    app.set("features", [])
    assert "Switch on at least one column" in app.at.error[0].value and app.at.button(key="grow").disabled
    assert "Switch on at least one column" in app.go("grow").at.error[0].value
    assert "only one row" in app.go("data").upload("one.csv", b"size,sold\n3,yes\n").text
    app = start("grow", sample="cpu").set("algorithm", "c45")
    assert "Stay with CART" in app.at.sidebar.warning[0].value and app.project.recipe.algorithm == "cart"


def test_a_numeric_target_can_be_classes_or_a_number(start):
    app = start(sample="tv", algorithm="id3").set("target", "age")
    assert (app.project.task, app.project.recipe.algorithm) == ("regression", "cart")
    assert app.set("task", "classification").project.tree.schema.classes == (12, 18, 21, 26, 29, 36, 47)
