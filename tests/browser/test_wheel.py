"""Installed from a wheel, away from the checkout, `dtviz` does the job."""

import shutil
import subprocess
import sys

from dtviz.ui.shell.frame import PAGES
from tests.browser.harness import running_server
from tests.shared import REPOSITORY, TABLES

ERRORS = "[data-testid=stException], [data-testid=stAlertContentError]"


def test_the_wheel_runs_the_job(tmp_path, new_app):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
    subprocess.run([*install, "--no-deps", "--reinstall", "--target", site, REPOSITORY], check=True)
    # With the checkout's compiled kernels and file times, the installed copy need not compile them again.
    for kernels in REPOSITORY.glob("dtviz/*/kernels"):
        installed = site / kernels.relative_to(REPOSITORY)
        for source in kernels.glob("*.py"):
            shutil.copystat(source, installed / source.name)
        if (kernels / "__pycache__").is_dir():
            shutil.copytree(
                kernels / "__pycache__",
                installed / "__pycache__",
                dirs_exist_ok=True,
                ignore=shutil.ignore_patterns("*.pyc"),
            )
    shutil.copy(TABLES / "tv-habits.csv", tmp_path)

    def command(port):
        return [
            site / "bin" / "dtviz",
            "open",
            "tv-habits.csv",
            "--target",
            "婚姻情况",
            "--port",
            str(port),
            "--no-browser",
        ]

    with running_server(command, cwd=tmp_path, env={"PYTHONPATH": str(site)}) as address:
        app = new_app(address).open("grow")
        assert "“年龄” wins with the least mixed branches (Gini): 0.229." in app.text("inspector")
        assert "Deploy" not in app.text()  # so the packaged settings were read
        assert app.go("Prune").page.locator('[data-role="alpha"]').count() == 1
        for page in sorted(PAGES, key="story".__eq__):  # last, since it hides the navigation
            app.go(page.title())
            assert app.page.locator(ERRORS).all_inner_texts() == [] and app.text().strip(), page
