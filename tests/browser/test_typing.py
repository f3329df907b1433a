"""Nothing typed into the grid is lost, however quickly the next click follows."""

from playwright.sync_api import expect


def open_grid(app, sample):
    app.open(f"?sample={sample}").press("data_tab", "Type or correct")
    return app


def type_cell(app, row, text):
    """Type into the first column, and leave the cell open: no Enter. Row 0 holds the names."""
    box = app.page.get_by_test_id("data-grid-canvas").bounding_box()
    # The grid may spend a first click on taking the focus, and a click opens a cell that is selected.
    for x in (300, 90):
        app.page.mouse.click(box["x"] + x, box["y"] + 35 + 28 * row + 14, delay=50)
    expect(cell(app, row)).to_have_attribute("aria-selected", "true")
    app.page.keyboard.press("Enter")
    app.page.locator(".gdg-input").fill(text)


def cell(app, row):
    return app.page.get_by_test_id(f"glide-cell-1-{row}")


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
    expect(app.widget("discard_cells").locator("button")).to_be_disabled()
    expect(cell(app, 1)).to_have_text("40")
    expect(cell(app, 2)).to_have_text("5")


def test_old_cells_do_not_linger_under_another_table(app):
    open_grid(app, "tennis").widget("blank_grid").locator("label").click()
    app.settle()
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
