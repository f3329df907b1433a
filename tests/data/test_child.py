"""Whatever a parser does, the process that asked goes on."""

import io
import subprocess
import sys
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from dtviz.data import limits
from dtviz.data.parsers import child
from dtviz.data.parsers.child import parse_in_child
from dtviz.errors import DtvizError
from tests.data import parsers
from tests.data.tables import ods_with, refusal_of, workbook_of
from tests.shared import REPOSITORY


def parsed(parser, *arguments):
    return parse_in_child(parser, *arguments, size=0, damaged="damaged_workbook")


def test_what_a_parser_yields_arrives_whatever_it_prints():
    assert list(parsed(parsers.talkative, None, "天"))[1:] == [None, "天"]


@pytest.mark.parametrize(
    ("parser", "code"),
    [
        (parsers.aborting, "too_much_memory"),
        (parsers.panicking, "damaged_workbook"),
        (parsers.endless, "too_slow"),
    ],
)
def test_a_parser_that_fails_is_a_refusal(parser, code, monkeypatch):
    if code == "too_slow":
        monkeypatch.setattr(limits, "parsing_seconds", lambda size: 0.1)
    with pytest.raises(DtvizError) as refusal:
        list(parsed(parser))
    assert refusal.value.code == code


def test_a_child_that_is_no_longer_wanted_is_ended():
    items = parsed(parsers.endless)
    process = next(items)
    items.close()
    assert not psutil.pid_exists(process)


def test_a_child_serves_again_unless_it_has_died_or_waited_too_long(monkeypatch):
    (first,), (second,) = parsed(parsers.talkative), parsed(parsers.talkative)
    assert first == second
    (waiting,) = child._idle
    waiting.kill()
    waiting.wait()
    monkeypatch.setattr(child, "IDLE_SECONDS", 0)
    (third,) = parsed(parsers.talkative)
    assert third != first
    with suppress(psutil.NoSuchProcess):
        psutil.Process(third).wait(30)


def test_a_stray_cell_is_refused_once_it_takes_too_much_memory(monkeypatch):
    monkeypatch.setattr(limits, "parsing_memory", lambda size: 100 * limits.MEGABYTE)
    stray = (
        '<table:table-row table:number-rows-repeated="200000"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell table:number-columns-repeated="94"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    assert refusal_of(ods_with([["x", "y"], [1, "a"]], stray)).code == "too_much_memory"


def test_a_text_that_is_stored_once_counts_each_time(monkeypatch):
    notes = pd.DataFrame({"note": pd.Categorical(["a" * 30_000] * 100)})
    notes.to_excel(buffer := io.BytesIO(), index=False, engine="xlsxwriter")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.MEGABYTE)
    assert refusal_of(buffer.getvalue()).code == "too_much_text"
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    assert refusal_of(notes.to_parquet()).code == "unpacked_too_large"


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "table.xlsx").write_bytes(workbook_of(s=[["x"], [1], [2]]))
    (script := tmp_path / "script.py").write_text(
        f"import sys\nsys.path.insert(0, {str(REPOSITORY)!r})\nimport dtviz\nprint('once')\n"
        "print(dtviz.read_table('table.xlsx').x.sum())\n"
    )
    assert subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True).split() == ["once", "3"]


def test_the_child_for_a_workbook_loads_no_slow_library():
    script = "import sys, dtviz.data.parsers.child, dtviz.data.parsers.sheets; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY, text=True).split()
    assert {"numpy", "pandas", "pyarrow"}.isdisjoint(loaded)
