"""The recipe of docs/hosting.md, as it stands there, under a name that the browser takes for loopback."""

import contextlib
import re
import shutil
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.harness import CHROMIUMS, REPOSITORY, App, running_server

NAME, USER = "trees.test", {"username": "teacher", "password": "chalk"}
TABLE = {"name": "large.csv", "mimeType": "text/csv", "buffer": b"x,y\n" + b"1.5,a\n2.5,b\n" * 200_000}


@contextlib.contextmanager
def nginx_before(server, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (recipe,) = re.findall(
        r"```nginx\n(.*?)```", (REPOSITORY / "docs/hosting.md").read_text("utf-8"), re.DOTALL
    )
    recipe = recipe.replace("http://127.0.0.1:8501", server).replace("/etc/nginx", str(folder))
    (folder / "dtviz.htpasswd").write_text("{username}:{{PLAIN}}{password}\n".format(**USER))
    scratch = "".join(
        f"{one}_temp_path {folder};" for one in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    site = f"server {{ listen 127.0.0.1:{port}; {recipe} }}"
    alone = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {scratch} {site} }}")
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            while not (folder / "pid").exists():
                assert process.poll() is None
                time.sleep(0.05)
            yield f"http://{NAME}:{port}"
        finally:
            process.terminate()


@pytest.fixture
def behind_nginx(tmp_path):
    @contextlib.contextmanager
    def window(*flags):
        def command(port):
            return [sys.executable, "-m", "dtviz", "open", "--no-browser", "--port", str(port), *flags]

        with (
            running_server(command) as server,
            nginx_before(server, tmp_path) as address,
            sync_playwright() as own,
        ):
            browser = own.chromium.launch(
                executable_path=next(filter(None, map(shutil.which, CHROMIUMS)), None),
                args=[f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server"],
            )
            yield App(browser, address, http_credentials=USER)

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
