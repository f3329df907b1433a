"""Nothing typed into the grid is lost, however quickly the next click follows."""

import pytest
from playwright.sync_api import expect


def open_grid(app, sample):
    app.open(f"?sample={sample}").press("data_tab", "Type or correct")
    return app


def type_cell(app, row, text):
    """Type into the first column, and leave the cell open: no Enter. Row 0 holds the names."""
    cell(app, row, 1).click(force=True)
    cell(app, row).click()
    app.page.keyboard.type(text)


def cell(app, row, column=0):
    return app.page.locator(f'[role=gridcell][data-row="{row}"][data-column="{column}"]')


def shown(app, rows, columns):
    return [[cell(app, row, column).text_content() for column in range(columns)] for row in range(rows)]


def open_empty_grid(app):
    open_grid(app, "tennis").widget("blank_grid").locator("label").click()
    expect(cell(app, 0)).to_have_text("")
    app.settle().page.locator(".dtviz-grid input").click()
    return app


def paste(app, text):
    app.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    app.page.keyboard.press("Control+v")


def click(app, key, text=None):
    app.widget(key).locator("button:visible").filter(has_text=text).last.click()


def test_grow_takes_the_cell_that_was_just_typed(app):
    open_grid(app, "tennis")
    for text, enter in (("sky", False), ("weather", True)):
        if enter:
            app.settle().go("Data")
        type_cell(app, 0, text)
        if enter:
            app.page.keyboard.press("Enter")
        click(app, "grow")
        expect(app.node("root").locator(".title")).to_contain_text(text)


def test_a_cell_outlasts_leaving_right_after_enter_and_an_open_one_can_be_discarded(app):
    type_cell(open_grid(app, "tennis"), 0, "sky")
    app.page.keyboard.press("Enter")
    assert "not in use yet" in app.press("data_tab", "Rows and columns").text()
    type_cell(app.press("data_tab", "Type or correct"), 1, "foggy")
    app.press("discard_cells")
    expect(cell(app, 0)).to_have_text("outlook")
    expect(cell(app, 1)).to_have_text("sunny")
    type_cell(app, 0, "sky")
    app.page.keyboard.press("Enter")
    assert "not in use yet" in app.go("Prune").text()


def test_a_typed_cell_outlasts_tabs_pages_and_a_reload(app):
    type_cell(open_grid(app, "tennis"), 0, "sky")
    app.press("data_tab", "Rows and columns")
    assert "not in use yet" in app.text()
    app.press("data_tab", "Type or correct")
    type_cell(app, 1, "foggy")
    assert "not in use yet" in app.go("Grow").text()
    app.go("Data").page.reload()
    expect(cell(app, 0)).to_have_text("sky", timeout=30_000)
    expect(cell(app, 1)).to_have_text("foggy")
    app.settle().go("Grow").press("use_cells")
    expect(app.node("root").locator(".title")).to_contain_text("sky")


def test_a_mistyped_number_stays_until_it_is_corrected(app):
    type_cell(open_grid(app, "iris"), 1, "4O")
    assert "“4O” in row 2" in app.press("use_grid").text()
    type_cell(app, 2, "5")
    assert "“4O” in row 2" in app.press("use_grid").text()
    expect(cell(app, 1)).to_have_text("4O")
    type_cell(app, 1, "40")
    assert "is not a number" not in app.press("use_grid").text()
    assert "With the corrections that you typed" in app.text()
    expect(cell(app, 1)).to_have_text("40")
    expect(cell(app, 2)).to_have_text("5")


def test_old_cells_do_not_linger_under_another_table(app):
    open_empty_grid(app)
    for row, text in enumerate(["play", "yes", "no"]):
        type_cell(app, row, text)
        app.page.keyboard.press("Enter")
    assert "Typed table" in app.press("use_grid").text()
    app.sample("Iris flowers")
    expect(cell(app, 1)).to_have_text("5.1")
    assert "Iris flowers: 150 rows" in app.press("use_grid").text()


def test_the_paste_box_opens_empty_after_its_text_was_used(app):
    app.open().page.get_by_text("Paste cells").click()
    app.widget("pasted").locator("textarea").fill("x\ty\n1\ta\n2\tb\n")
    assert "Pasted table: 2 rows" in app.press("use_pasted").text()
    app.page.get_by_text("Paste cells").click()
    expect(app.widget("pasted").locator("textarea")).to_have_value("")


@pytest.mark.parametrize("pause", [0, 140])
def test_a_table_typed_on_a_slow_machine_has_every_cell(app, pause):
    table = [
        ["id", "a", "b", "play"],
        *([str(row), "xy"[row % 2], str(row * 7), "ny"[row % 2]] for row in range(5)),
    ]
    keys = [key for row in table for key in (*"\t".join(row), "Enter")]
    # A long pause lets the copy go to the server, whose answer then arrives among the keys.
    acts = open_empty_grid(app).keys(*("Tab" if key == "\t" else key for key in keys))
    acts[20:20] = acts[40:40] = [lambda: app.page.wait_for_timeout(720)]
    assert shown(app.hurry(pause, *acts), 6, 4) == table
    assert "Typed table: 5 rows" in app.press("use_grid").text() and shown(app, 6, 4) == table


def test_cells_outlast_a_reload_in_the_middle_of_a_word(app):
    type_cell(open_grid(app, "tennis"), 1, "fog")
    app.page.reload()
    expect(cell(app, 1)).to_have_text("fog", timeout=30_000)
    app.press("use_grid").page.reload()
    assert "With the corrections" in app.settle().text() and cell(app, 1).text_content() == "fog"


def test_the_grid_grows_to_fit_a_paste(app):
    rows = [
        [f"c{column}" for column in range(30)],
        *([str(row * column % 7) for column in range(30)] for row in range(1500)),
    ]
    rows[0][0] = '"two\nlines, ""quoted"""'
    paste(open_empty_grid(app), "".join("\t".join(row) + "\r\n" for row in rows))
    assert shown(app, 2, 2) == [['two\nlines, "quoted"', "c1"], ["0", "0"]]
    assert "1,500 rows, 30 columns" in app.press("use_grid").text()


def test_undo_in_the_grid_takes_back_a_cell_and_the_apps_redo_brings_them_all_back(app):
    open_grid(app, "iris").sample("Play tennis")
    for row, text in enumerate(["sky", "fog", "hail"]):
        type_cell(app, row, text)
    app.page.keyboard.press("Control+z")
    assert shown(app, 3, 1) == [["sky"], ["fog"], ["sunny"]]
    assert "Iris flowers: 150" in app.press("undo").text()
    assert shown(app.press("redo"), 3, 1) == [["sky"], ["fog"], ["sunny"]]


def test_a_row_and_a_column_can_be_removed(app):
    open_grid(app, "tennis")
    for heading in ('[role=rowheader][data-row="1"]', '[role=columnheader][data-column="1"]'):
        app.page.locator(f"{heading} button").click()
    assert "13 rows, 4 columns" in app.press("use_grid").text()
