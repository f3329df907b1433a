"""What leaves with a tree."""

import copy
import io
import pickle
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.change import with_features, with_steps
from dtviz.cli import main
from dtviz.data.steps import KeepRows, Relabel, Selection
from dtviz.export.formats import export
from dtviz.export.project_file import project_bytes, read_project
from dtviz.export.sharing import left_out, telling_leaves, without_left_out, without_telling_leaves
from dtviz.i18n import Translator
from dtviz.ui.session.document import from_file, from_sample

EN = Translator()
STAFF = (
    b"name,dept,age,salary\nAnn,HR,29,41200\nBob,HR,61,98750\nCy,IT,35,56300\n"
    b"Di,IT,48,77100\nEd,Ops,41,49900\nFlo,Ops,55,63400\n"
)


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def mailing():
    x = np.random.default_rng(0).normal(size=400).round(3)
    emails = [f"person{number % 200}@example.org" for number in range(400)]
    return pd.DataFrame({"email": emails, "x": x, "y": np.where(x > 0, "up", "down")})


@pytest.mark.parametrize("algorithm", ["cart", "ctree"])
def test_a_column_that_no_question_asks_about_leaves_none_of_its_values(algorithm):
    frame = mailing().assign(email=lambda rows: rows.email.str.replace("7@", "7  @"))
    project = from_file(frame.to_csv(index=False).encode(), "t.csv").project.with_preset(
        "textbook", algorithm
    )
    project = with_steps(project, [Relabel("email", (("person1@example.org", "the boss"),))])
    project = with_features(project, ["email", "x"]).with_recipe(max_depth=1)
    saved = project_bytes(project, with_table=False)
    assert b"example.org" not in unzipped(saved)
    for kind in ("sql", "python", "rules"):
        assert b"example.org" not in export(project, kind, EN)
        assert export(read_project(saved, "t.dtviz"), kind, EN).count(b"up")


def test_a_pickle_has_no_rows_and_the_same_answers_while_a_copy_keeps_its_working():
    frame = mailing()
    X, y = frame[["email", "x"]], frame["y"]
    model = dtviz.CARTClassifier().fit(X, y)
    shipped = pickle.dumps(model)
    assert (
        len(shipped) < 6000
        and b"example.org" not in shipped
        and X["x"].to_numpy()[:2].tobytes() not in shipped
    )
    loaded = pickle.loads(shipped)
    assert not loaded.project_.table.has_rows and (loaded.predict_proba(X) == model.predict_proba(X)).all()
    assert loaded.to_rules() == model.to_rules() and loaded.segments().equals(model.segments())
    assert loaded.fit(X, y).candidates().equals(model.candidates())
    for twin in (copy.copy(model), copy.deepcopy(model)):
        assert twin.candidates().equals(model.candidates())


def test_an_array_after_a_frame_gets_scikit_learns_warning():
    frame = pd.DataFrame({"a": [0, 1], "b": [1, 0]})
    with pytest.warns(UserWarning, match="X does not have valid feature names"):
        dtviz.CARTClassifier().fit(frame, [0, 1]).predict(frame.to_numpy())


def test_what_was_left_out_can_be_dropped_from_a_saved_table():
    rows = "".join(f"P{n}x,{'yes' if n % 3 else 'no'},{n % 90},{'ab'[n % 90 > 30]}\n" for n in range(180))
    project = from_file(f"name,consent,x,class\n{rows}".encode(), "t.csv").project
    project = with_steps(project, [KeepRows("consent", Selection(("yes",)))])
    assert left_out(project) == (60, ["name"])
    opened = read_project(project_bytes(without_left_out(project), with_table=True), "t.dtviz")
    assert opened.table.original_frame.shape == (120, 3) and left_out(opened) == (0, [])
    assert opened.has_working and export(opened, "rules", EN) == export(project, "rules", EN)


def test_a_report_says_that_it_holds_no_rows_only_if_that_is_so():
    project = from_file(STAFF, "staff.csv").project
    assert "describe individuals" in export(project, "html", EN).decode()
    report = export(without_telling_leaves(project), "html", EN).decode()
    assert "none of the table’s rows" in report and "41200" not in report.replace(",", "")


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_tree_can_be_stopped_above_its_smallest_leaves(algorithm):
    project = from_sample("titanic", "en").project.with_preset("textbook", algorithm)
    stopped = without_telling_leaves(project).tree
    assert len(telling_leaves(project.tree)) and not len(telling_leaves(stopped)) and stopped.n_leaves > 3


@pytest.mark.parametrize("spelling", ["~/t.csv", "link.csv", "hard.csv", "./x/../t.csv"])
def test_the_command_never_writes_over_its_input(spelling, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "t.csv").write_bytes(STAFF)
    (tmp_path / "x").mkdir()
    (tmp_path / "link.csv").symlink_to("t.csv")
    (tmp_path / "hard.csv").hardlink_to("t.csv")
    assert main(["fit", str(tmp_path / "t.csv"), "--target", "salary", f"--save={spelling}"]) == 2
    assert (tmp_path / "t.csv").read_bytes() == STAFF and spelling in capsys.readouterr().err


def test_a_terminated_command_leaves_no_rows_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    frame = mailing()
    dtviz.save(dtviz.CARTClassifier().fit(frame[["x"]], frame["y"]), tmp_path / "m.dtviz")
    pd.concat([frame] * 400).to_csv(tmp_path / "new.csv", index=False)
    line = [sys.executable, "-m", "dtviz", "predict", tmp_path / "m.dtviz", tmp_path / "new.csv"]
    with subprocess.Popen([*line, "--output", tmp_path / "o.xlsx"]) as process:
        while not list(scratch.glob("*/*")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 143 and not list(scratch.iterdir())
    assert sorted(one.name for one in tmp_path.iterdir()) == ["m.dtviz", "new.csv", "scratch"]
