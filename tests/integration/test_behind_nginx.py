"""The recipe of docs/hosting.md, as it stands there, under a name that the browser takes for loopback."""

import contextlib
import shutil
import sys

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.harness import CHROMIUMS, App, running_server
from tests.nginx import USER, nginx_before

NAME = "trees.test"
TABLE = {"name": "large.csv", "mimeType": "text/csv", "buffer": b"x,y\n" + b"1.5,a\n2.5,b\n" * 200_000}


@pytest.fixture
def behind_nginx(tmp_path):
    @contextlib.contextmanager
    def window(*flags):
        def command(port):
            return [sys.executable, "-m", "dtviz", "open", "--no-browser", "--port", str(port), *flags]

        with (
            running_server(command) as server,
            nginx_before([server], tmp_path) as port,
            sync_playwright() as own,
        ):
            browser = own.chromium.launch(
                executable_path=next(filter(None, map(shutil.which, CHROMIUMS)), None),
                args=[f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server"],
            )
            yield App(browser, f"http://{NAME}:{port}", http_credentials=USER)

    return window


def test_the_main_job_under_a_name_that_is_allowed(behind_nginx):
    with behind_nginx("--allow-host", NAME) as app:
        assert "400,000 rows" in app.open().upload(TABLE).text()
        assert "kept for 30 days" not in app.text()
        app.page.reload()
        assert "400,000 rows" in app.settle().text()
        app.go("Export").press("export_tab", "SQL")
        with app.page.expect_download() as download:
            app.press("get_sql")
        assert '"x"' in download.value.path().read_text()
        assert (app.errors, app.outside) == ([], [])


def test_a_name_that_is_not_allowed_is_told_how(behind_nginx):
    with behind_nginx() as app:
        answer = app.page.goto(app.address)
        assert answer.status == 403 and f"--allow-host {NAME}" in answer.text()
