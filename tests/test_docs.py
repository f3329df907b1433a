"""The examples in the manual run as written, and its links lead somewhere."""

import importlib.util
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.shared import REPOSITORY, TABLES

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copy(TABLES / "loan.csv", tmp_path)
    for name in ("credit.csv", "next-month.csv"):
        shutil.copy(REPOSITORY / "dtviz" / "data" / "samples" / "credit.csv", tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_examples_run(page, scratch):
    names = {}
    for block in blocks(page, "python"):
        if "dask" not in block or importlib.util.find_spec("distributed"):
            exec(compile(block, page.name, "exec"), names)
    assert "dtviz" in names


def test_the_commands_run(scratch, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [line.split(" > ")[0] for line in lines if re.match("dtviz (fit|predict|check|export) ", line)]
    assert len(commands) >= 3
    for command in commands:
        done = subprocess.run(
            [sys.executable, "-m", *shlex.split(command, comments=True)], capture_output=True
        )
        assert (done.returncode, bool(done.stdout)) == (0, "--output" not in command), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target in re.findall(
        r"\]\((?!https?:)([^)]+)\)", re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    ):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings], target
