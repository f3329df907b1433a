import shutil
from pathlib import Path

import pytest

import dtviz
from dtviz.cli import main
from dtviz.data.samples import SAMPLES
from tests.export.models import table_in
from tests.shared import TABLES


@pytest.fixture
def run(tmp_path, monkeypatch, capsysbinary):
    """Run a command in a folder of tables. Return its status, output and error lines."""
    shutil.copytree(TABLES, tmp_path, dirs_exist_ok=True)
    shutil.copy(SAMPLES["credit"].path("en"), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C")

    def run(command):
        status = main(command.split())
        out, err = capsysbinary.readouterr()
        return status, out.decode(), err.decode().splitlines()

    return run


@pytest.fixture
def fit(run):
    def fit(text, flags=""):
        Path("train.csv").write_text(text, "utf-8")
        assert run(f"fit train.csv --target y --save m.dtviz {flags}")[0] == 0
        return dtviz.load("m.dtviz")

    return fit


@pytest.fixture
def predict(run):
    def predict(content, flags=""):
        Path("new").write_bytes(content.encode() if isinstance(content, str) else content)
        status, out, remarks = run(f"predict m.dtviz new {flags}")
        assert status == 0, remarks
        return table_in(out), remarks

    return predict
