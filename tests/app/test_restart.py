"""Work on disk. A restart is a server that has lost its memory; other tests kill real ones."""

import io
import stat
import sys
import zipfile
from dataclasses import replace

import pytest
import streamlit as st

from dtviz import project as project_module
from dtviz import steer
from dtviz.change import with_remedy, with_steps, with_target, with_weight
from dtviz.cli.arguments import parse
from dtviz.data.advice import Advice
from dtviz.data.reading import ReadOptions
from dtviz.data.steps import Rename
from dtviz.export.project_file import project_bytes
from dtviz.i18n import Translator
from dtviz.prune.methods import REP
from dtviz.prune.size import Leaves
from dtviz.ui.session.document import from_file, from_sample, read_again
from dtviz.ui.session.draft import new_draft
from dtviz.ui.session.environment import KEEP
from dtviz.ui.session.keeping import policy
from dtviz.ui.session.links import link_query
from dtviz.ui.session.session import Session
from tests.app import kept_app
from tests.app.keeping import KEY, PRIVATE, at, on_disk, opened, restart, saved
from tests.app.kept_app import changed, key_of, new_work, tables
from tests.data.tables import workbook_of

root, keeping = kept_app.root, kept_app.keeping


def edited_ranges():
    project = (document := from_sample("iris", "en")).project.with_preset("textbook", "id3")
    other = next(one for one in project.search(0).candidates if one.split and one.split.column == 0)
    return replace(document, project=steer.with_split(project, 0, other.split))


def mended():
    document = from_file(b"x,w,y\n1,1.5,p\n2,2,q\n3,1,\n1,4,q\n", "own.csv")
    document = read_again(document, ReadOptions(kinds=(("x", "category"),)))
    project = with_remedy(document.project.changed(features=("x",)), Advice("no_target", "y", {}))
    project = with_steps(project, [*project.table.preparation.steps, Rename("x", "kind")])
    return replace(document, project=with_weight(project, "w"))


def with_test_file():
    document = from_sample("penguins", "en")
    table = document.project.table
    return changed(document, test_table=table.with_frame(table.frame[:50]), size=Leaves(3, REP()), seed=4)


def project_file(with_table):
    return from_file(project_bytes(from_sample("cpu", "en").project, with_table=with_table), "cpu.dtviz")


@pytest.mark.parametrize("is_grown", [False, True])
@pytest.mark.parametrize(
    "make", [edited_ranges, mended, with_test_file, lambda: project_file(True), lambda: project_file(False)]
)
def test_a_work_comes_back_whole(root, make, is_grown):
    document = make()
    if is_grown:
        _ = document.project.tree
    saved(at(root, Session(document, "en")))
    back = opened(root).document
    assert back.project.has_working == document.project.has_working and back.sample == document.sample
    files = [project_bytes(one.project, with_table=one.project.table.has_rows) for one in (document, back)]
    assert members(files[0]) == members(files[1])
    if (source := document.source) is not None:
        assert (back.source.content, back.source.options) == (source.content, source.options)


def members(project_file):
    archive = zipfile.ZipFile(io.BytesIO(project_file))
    return {name: archive.read(name) for name in archive.namelist()}


def test_an_upgrade_that_grows_other_trees_changes_no_kept_tree(keeping, monkeypatch):
    app = keeping("grow", sample="iris")
    leaves, key, fit = app.project.tree.is_leaf.sum(), key_of(app), project_module.Fit
    restart()

    class Stump(fit):
        def __init__(self, rows, recipe, *rest):
            super().__init__(rows, replace(recipe, max_depth=1), *rest)

    monkeypatch.setattr(project_module, "Fit", Stump)
    project = keeping("grow", key=key).project
    assert project.tree.is_leaf.sum() == leaves > 2 and not project.has_working
    assert project.regrown().tree.is_leaf.sum() == 2


def test_keeping_grows_no_tree(root, monkeypatch):
    monkeypatch.setattr(project_module, "Fit", None)
    new_work(root, "ungrown.csv")
    assert opened(root).project.table.name == "ungrown.csv"


def test_a_translated_sample_stays_itself_and_typed_cells_stay_unused(root):
    session = at(root, Session(changed(from_sample("loan", "zh"), seed=2), "zh"))
    draft = session.drafts[session.project.table] = new_draft(session.project.table)
    draft.rows = [[cell.replace("青年", "少年") for cell in row] for row in draft.rows]
    saved(session)
    back = opened(root)
    assert link_query(back.document, "zh") == link_query(session.document, "zh")
    assert back.has_unused_cells and back.draft.rows == draft.rows


def test_a_corrected_workbook_keeps_its_other_sheets(root):
    document = from_file(workbook_of(One=[["x", "y"], [1, "a"], [2, "b"]], Two=[["u"], [1]]), "two.xlsx")
    draft = new_draft(document.project.table)
    draft.rows = [*draft.rows, ["3", "b"]]
    saved(at(root, Session(draft.applied_to(document, ""), "en")))
    back = opened(root)
    assert len(back.project.table.frame) == 3 and back.document.source.corrected.reading.sheets == (
        "One",
        "Two",
    )


@pytest.mark.parametrize("had_a_tree", [False, True])
def test_steps_and_settings_are_kept_while_no_tree_can_grow(root, had_a_tree):
    rows = "".join(f"n{n},{n % 7},{'ab'[n % 2]}\n" for n in range(150))
    session = at(root, Session(from_file(f"name,x,y\n{rows}".encode(), "own.csv"), "en"))
    if had_a_tree:
        _ = session.project.tree
        saved(session)
    session.commit(with_target(session.project, "name"))  # too many classes
    session.commit(with_steps(session.project, [Rename("x", "day")]))
    saved(session, seed=5)
    back = opened(root).project
    assert (back.target, back.features, back.seed) == ("name", ("day", "y"), 5)
    assert back.table.frame.equals(session.project.table.frame)


def test_a_setting_or_a_step_writes_no_table_and_only_this_user_can_read_the_files(root):
    session = new_work(root, "own.csv")
    before = {file: file.stat().st_ino for file in tables(root)}
    session.commit(with_steps(session.project, [Rename("salary", "pay")]))
    saved(session, seed=1)
    restart()
    saved(opened(root), seed=2)
    assert {file: file.stat().st_ino for file in tables(root)} == before
    assert sorted(file.suffix for file in before) == [".bin", ".parquet"]
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (root.parent, *root.parent.rglob("*"))}
    assert modes == {0o600, 0o700} or sys.platform == "win32"


@pytest.mark.parametrize(
    ("address", "headers", "user", "said", "is_kept"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, {}, "", True),
        ("::1", {"Host": "[::1]:8501"}, {}, "", True),
        ("0.0.0.0", {"Host": "localhost:8501"}, {}, "", False),
        (None, {"Host": "localhost:8501"}, {}, "", False),
        ("127.0.0.1", {"Host": "localhost.trees.test"}, {}, "", False),
        ("127.0.0.1", {"Host": "[bad"}, {}, "", False),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "X-Forwarded-For": "192.0.2.1"}, {}, "", False),
        ("127.0.0.1", {"Host": "localhost"}, {"is_logged_in": True}, "", False),
        ("127.0.0.1", {"Host": "localhost"}, {}, "0", False),
        ("0.0.0.0", {"Host": "trees.test"}, {"is_logged_in": True}, "1", True),
    ],
)
def test_work_is_kept_only_on_ones_own_machine_unless_said(
    monkeypatch, address, headers, user, said, is_kept
):
    monkeypatch.setattr(st, "session_state", {"has_cookie": True})
    monkeypatch.setattr(st, "get_option", {"server.address": address}.get)
    monkeypatch.setattr(type(st.context), "headers", headers)
    monkeypatch.setattr(st, "user", user)
    monkeypatch.setenv(KEEP, said)
    assert policy.is_kept() is is_kept


def test_a_server_that_keeps_nothing_neither_writes_nor_shows_kept_work(start, root, monkeypatch):
    new_work(root, "mine.csv")
    restart()
    before = on_disk(root)
    monkeypatch.setenv(KEEP, "0")
    app = start(key=KEY)
    assert "mine.csv" not in app.text and "memory for 12 hours" in app.text and "temporary files" in app.text
    app.upload("other.csv", PRIVATE)
    restart()
    assert on_disk(root) == before


def test_the_flags():
    lines = ([], ["--keep"], ["open", "--no-keep"], ["--keep", "open"])
    assert [parse(line, Translator()).keep for line in lines] == [None, True, False, True]
