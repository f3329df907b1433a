"""The installer under Wine, from installing to removing. The tests run in order, on one installation."""

import io
import shutil
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from dtviz.cli import main
from dtviz.export.kinds import FORMATS
from tests.browser.harness import App, launch_chromium
from tests.shared import REPOSITORY
from tests.windows.wine import Wine, click_last_button, eventually, windows_named

FOLDER = "我的 程序"
CHURN = REPOSITORY / "dtviz" / "data" / "samples" / "churn.csv"
SAME_EVERYWHERE = ("rules", "sql", "script")
EXPORTING = (
    "from dtviz.cli import main; from dtviz.export.kinds import FORMATS; "
    "[main(['export', '我的 树.dtviz', '--format', kind, '--output', '导出.' + kind]) for kind in FORMATS]"
)
EMPTY_CACHE = {"NUMBA_CACHE_DIR": r"C:\kernels"}


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    made = Wine(tmp_path_factory.mktemp("wine"))
    made.runtime = made.drive / FOLDER / "dtviz-runtime"
    made.data = made.user / "AppData" / "Local" / "dtviz"
    made.entry = made.user / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/dtviz.lnk"
    yield made
    made.end()


@pytest.fixture(scope="module")
def app():
    with sync_playwright() as playwright:
        yield App(launch_chromium(playwright), "http://127.0.0.1")


def installer():
    (found,) = (REPOSITORY / "dist").glob("*.exe")
    return found


def visit(app, address):
    app.address = address.partition("/?")[0]
    app.page.goto(address)
    return app.settle()


def downloaded(app, key):
    with app.page.expect_download(timeout=120_000) as download:
        app.widget(key).locator("button:visible").click()
    app.settle()
    return download.value.path().read_bytes()


def test_it_installs_with_its_engine_compiled(wine):
    wine.run(installer(), "/S", *f"/D=C:\\{FOLDER}".split(), seconds=900)  # NSIS takes it without quotes
    assert wine.entry.exists() and any(wine.runtime.glob("**/dtviz/grow/kernels/**/*grow_tested*.nbc"))


def test_the_main_job_with_an_empty_cache(wine, app):
    visit(app, wine.open(wine.entry, **EMPTY_CACHE)).upload(CHURN).go("Grow")
    assert "It held" in app.text() and app.click_node("0").inspected() == "0"
    assert app.go("Prune").role("alpha").count() == 1
    assert app.go("Segments").page.locator("[data-segment]").count() > 5
    assert "unseen rows" in app.go("Compare").text("verdict") and not app.errors and not app.outside


def test_a_workbook_and_the_downloads(wine, app, tmp_path):
    pd.read_csv(CHURN).to_excel(book := tmp_path / "客户 表.xlsx", index=False)
    assert "5,000 rows" in app.go("Data").upload(book).text()
    app.go("Export").press("export_tab", "Pictures")
    assert downloaded(app, "get_png").startswith(b"\x89PNG")
    assert "ppt/slides/slide2.xml" in zipfile.ZipFile(io.BytesIO(downloaded(app, "get_pptx"))).namelist()
    (wine.drive / "我的 树.dtviz").write_bytes(downloaded(app.press("export_tab", "Save"), "get_project"))


def test_every_export(wine, monkeypatch):
    monkeypatch.chdir(wine.drive)  # the script names the project as it was given
    wine.run(wine.runtime / "python.exe", "-c", EXPORTING, seconds=300)
    made = {kind: (wine.drive / f"导出.{kind}").read_bytes() for kind in FORMATS}
    for kind, content in made.items():
        assert main(["export", "我的 树.dtviz", "--format", kind, "--output", "here", "--lang", "en"]) == 0
        here = (wine.drive / "here").read_bytes()
        assert content == here if kind in SAME_EVERYWHERE else content[:4] == here[:4], kind


def test_a_second_click_and_a_project_file_use_the_running_server(wine, app):
    # Wine looks for file types only among the machine's.
    wine.run("reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f")
    first = app.address
    assert wine.open(wine.entry) == first
    assert "5,000 rows" in visit(app, wine.open(wine.drive / "我的 树.dtviz")).text()
    assert app.address == first and len(windows_named("dtviz")) == 1


def test_work_outlasts_quitting_and_installing_again_through_the_wizard(wine, app):
    key = app.go("Grow").press("algorithm", "C4.5").page.url.partition("?")[2]
    before = app.text("summary")
    click_last_button(*windows_named("dtviz"))
    eventually(lambda: not (wine.data / "running.txt").exists())
    (wine.runtime / "of the old release").touch()
    address = wine.browsed_after(lambda: wine.answer(["Return"], installer(), **EMPTY_CACHE))
    assert not (wine.runtime / "of the old release").exists()
    assert visit(app, address).open(f"grow?{key}").text("summary") == before


def test_a_failure_to_start_is_shown(wine):
    wine.run(wine.runtime / "pythonw.exe", "-m", "dtviz.desktop", "--quit")
    (wine.runtime / "Lib/site-packages/starlette").rename(wine.runtime / "missing")
    wine.run("start", "/unix", wine.entry)
    eventually(lambda: windows_named("dtviz could not start"))
    assert "No module named 'starlette'" in (wine.data / "log.txt").read_text()


def test_uninstalling_leaves_only_the_work_unless_asked(wine):
    uninstaller = shutil.copy(wine.drive / FOLDER / "Uninstall dtviz.exe", wine.drive / "uninstall.exe")
    in_place = f"_?=C:\\{FOLDER}".split()  # or it would start a copy of itself, and end at once
    wine.answer(["Return"], uninstaller, *in_place)
    assert not (wine.drive / FOLDER).exists() and not wine.entry.exists()
    assert (wine.data / "kept" / "works.sqlite").exists()
    wine.answer(["alt+y", "Return"], uninstaller, *in_place)
    assert not wine.data.exists()
