import csv


def download(app, key, folder):
    with app.page.expect_download() as started:
        app.press(key)
    started.value.save_as(file := folder / started.value.suggested_filename)
    return file


def lit(app):
    return app.page.locator(".node.lit").evaluate_all("nodes => nodes.map(node => node.dataset.path)")


def test_a_case_is_picked_changed_and_left_unknown(app):
    app.open("predict")
    app.page.get_by_role("button", name="Pick a row").click()
    app.settle().type("case_row", "2")
    assert "row 2 of the table" in app.text("answer") and lit(app) == ["root", "0", "0.1"]
    app.choose("field_1", "no")
    assert "approved = no" in app.text("answer") and lit(app) == ["root", "0", "0.0"]
    app.widget("field_2").get_by_role("button", name="Clear").click()
    assert "“owns a house” is unknown" in app.settle().text("reasons")


def test_a_project_saved_without_its_table_scores_a_file_in_another_window(new_app, tmp_path):
    app = new_app().open("export?lang=zh")
    app.press("export_tab", "保存项目").widget("with_table").locator("label").first.click()
    project = download(app.settle(), "get_project", tmp_path)

    other = new_app().open().upload(project).go("Predict").press("predict_tab", "A whole file")
    (tmp_path / "new.csv").write_text("备注,有工作,有自己的房子\n=1+1,是,否\n好,否,否\n", "gbk")
    scored = download(other.upload(tmp_path / "new.csv"), "scored_csv", tmp_path)
    rows = csv.DictReader(scored.read_text("utf-8-sig").splitlines())
    assert [(row["备注"], row["prediction"]) for row in rows] == [("'=1+1", "是"), ("好", "否")]


def test_the_report_opens_offline_and_fits_the_paper(app, tmp_path):
    report = download(app.open("export?sample=credit").press("export_tab", "Report"), "get_html", tmp_path)
    page, asked = app.context.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 680, "height": 900})  # A4 within its margins
    page.emulate_media(media="print")
    page.goto(report.as_uri())
    assert asked == [report.as_uri()] and page.locator("svg .node").count() > 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
