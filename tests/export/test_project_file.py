import copy
import io
import json
import os
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import DtvizError
from dtviz.api.estimators import estimator_for
from dtviz.data.table import Table
from dtviz.evaluate.headline import headline
from dtviz.evaluate.policy import policy
from dtviz.export import project_file
from dtviz.export.formats import export
from dtviz.export.kinds import FORMATS
from dtviz.export.migrations import VERSION
from dtviz.export.project_file import project_bytes, read_project
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.routing import predict
from tests.export.models import GENERATED, fitted

VERSION_1, VERSION_2, VERSION_3, VERSION_4 = (Path(__file__).with_name(f"version-{n}") for n in (1, 2, 3, 4))


def parts_of(name, with_table=False):
    return unpacked(fitted(name)[0].project_, with_table)


def unpacked(project, with_table):
    with zipfile.ZipFile(io.BytesIO(project_bytes(project, with_table=with_table))) as archive:
        parts = {member: archive.read(member) for member in archive.namelist()}
    return json.loads(parts.pop("project.json")), parts


def packed(document, parts=()):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in {"project.json": json.dumps(document), **dict(parts)}.items():
            archive.writestr(name, part)
    return content.getvalue()


@pytest.mark.parametrize("with_table", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        *(name for name in GENERATED if not name.startswith("complete")),
        "class-codes:id3",
        "one-class:cart",
        "deep-tree:cart",
    ],
)
def test_a_loaded_model_is_the_saved_one(name, with_table, tmp_path):
    model, rows = fitted(name)
    dtviz.save(model, tmp_path / "a.dtviz", with_table=with_table)
    loaded = dtviz.load(tmp_path / "a.dtviz")
    assert (type(loaded), loaded.get_params()) == (type(model), model.get_params())
    assert loaded.predict(rows).tolist() == model.predict(rows).tolist()
    assert (loaded.to_rules(), loaded.to_sql()) == (model.to_rules(), model.to_sql())
    assert loaded.to_svg() == model.to_svg() and loaded.project_.edits == model.project_.edits
    assert loaded.project_.has_working == loaded.project_.table.has_rows == with_table


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parent.glob("version-*/*.dtviz")), ids=lambda file: file.stem
)
def test_files_of_every_version_still_open(file):
    """These files are never to be written again: every release must open them as they are."""
    model, name = dtviz.load(file), file.stem
    expected = pd.read_csv(file.with_name("answers.csv"), keep_default_na=False, na_values=[""])
    answers = expected[name].tolist()
    assert model.predict(expected).tolist() == (pytest.approx(answers) if "regression" in name else answers)
    assert model.project_.table.has_rows == name.endswith("table")


def test_a_version_2_file_keeps_its_goal_size_outcome_and_names():
    project = dtviz.load(VERSION_2 / "rates-with-table.dtviz").project_
    assert (project.recipe.goal, project.outcome, project.size.count) == (
        "rates",
        "高",
        project.tree.n_leaves,
    )
    assert list(project.segment_names.values()) == ["the best"]


def test_a_version_2_file_keeps_its_steps_weights_order_and_tests():
    model = dtviz.load(VERSION_2 / "survey-chaid-with-table.dtviz")
    schema = model.project_.tree.schema
    assert (model.alpha_split, schema.weight, len(schema.preparation.steps)) == (0.5, "weight", 4)
    assert [column.name for column in schema.columns if column.ranked] == ["level"]
    assert model.candidates().loc[0, "p_value"] == pytest.approx(model.to_dict()["p_value"])


def test_a_version_3_file_keeps_how_its_rows_are_divided():
    assert dtviz.load(VERSION_3 / "groups-with-table.dtviz").project_.roles.group == "customer_id"
    assert dtviz.load(VERSION_3 / "latest-rows-regression.dtviz").project_.roles.time == "day"


def test_a_version_4_file_keeps_its_decision_words_versions_and_new_columns():
    project = dtviz.load(VERSION_4 / "policy-with-table.dtviz").project_
    assert list(policy(project).actions.values()) == ["call"] * 5 and project.wording.unit == "account"
    assert (project.tree.n_leaves, len(project.table.preparation.steps)) == (21, 11)
    (version,) = project.versions
    assert (version.name, policy(version.project).chosen) == ("automatic", (0, 1))
    ticked = dtviz.load(VERSION_4 / "ticked-id3.dtviz").project_
    assert (policy(ticked).chosen, ticked.decision.base_rate) == ((0, 2), 0.1)


def test_a_model_fitted_on_arrays_and_mixed_cells_comes_back(tmp_path):
    X = np.array([[1, "a"], [2, 3], [3, "a"], [4, None]], object)
    dtviz.save(dtviz.C45Classifier().fit(X, [True, False, True, False]), tmp_path / "a", with_table=True)
    loaded = dtviz.load(tmp_path / "a")
    assert loaded.project_.has_working and not hasattr(loaded, "feature_names_in_")
    assert loaded.predict(X).tolist() == [True, False, True, False]


def test_the_hold_out_and_the_test_file_are_kept():
    project = fitted("mixed:cart")[0].project_.changed(test_share=0.25, seed=7)
    for saved in (project, project.changed(test_table=Table(project.table.frame[:50], "june.csv"))):
        assert headline(read_project(project_bytes(saved, with_table=True), "a.dtviz")) == headline(saved)


def test_a_saved_tree_that_the_rows_no_longer_grow_stays_until_the_user_gives_it_up():
    table = Table(pd.DataFrame({"x": [1, 2, 3, 4], "y": list("aabb")}))
    document, parts = unpacked(Project(table, "y", "classification", ("x",)), with_table=True)
    document["tree"]["nodes"][0]["split"]["thresholds"] = [2.25]
    opened = read_project(packed(document, parts), "a.dtviz")
    tested = opened.changed(test_table=Table(pd.DataFrame({"x": [2.4], "y": ["b"]})))
    again = read_project(project_bytes(tested, with_table=True), "a.dtviz")
    for project in (opened, tested, again, again.changed(test_table=None)):
        assert not project.has_working and project.tree.split(0).thresholds == (2.25,)
    assert (headline(again).value, headline(again).measured_on) == (1, "file")
    with pytest.raises(DtvizError, match="rows now grow another"):
        estimator_for(opened).candidates()
    assert again.regrown().tree.split(0).thresholds == (2.5,) and headline(again.regrown()).value == 0


def test_rows_that_a_saved_tree_learnt_from_never_become_its_test_rows():
    project = fitted("mixed:cart")[0].project_.changed(test_share=0.25)
    document, parts = unpacked(project.changed(test_table=Table(project.table.frame[:50])), with_table=True)
    document["version"] = 2  # in which a test file ended the hold-out
    document["settings"] |= {"max_depth": 1, "unseen_share": 0.0}
    assert read_project(packed(document, parts), "a.dtviz").changed(test_table=None).test_rows is None


@pytest.mark.parametrize("name", ["edited:j48", "tiny-target:regression"])
def test_every_export_works_without_the_table(name):
    project = fitted(name)[0].project_
    opened = read_project(project_bytes(project, with_table=False), "a.dtviz")
    for kind in FORMATS:
        content = export(opened, kind, Translator())
        assert content and (
            kind in ("pdf", "xlsx", "calculator", "html", "script", "segments", "pptx", "story")
            or (kind in ("svg", "png") and project.task == "regression")  # the rows give histograms
            or content == export(project, kind, Translator())
        )


@pytest.mark.parametrize(
    ("node", "change"),
    [
        (0, {"children": [0, 1]}),
        (1, {"children": [0, 2]}),
        (0, {"children": [1, 10**9]}),
        (0, {"children": [-1, -2]}),
        (0, {"children": [1]}),
        (0, {"children": []}),
        (0, {"split": {"column": 99, "kind": "cut", "thresholds": [1], "comparison": "under"}}),
        (0, {"split": {"column": -1, "kind": "cut", "thresholds": [1], "comparison": "under"}}),
        (0, {"split": {"column": 0, "kind": "cut", "thresholds": [float("nan")], "comparison": "under"}}),
        (0, {"split": {"column": 0, "kind": "branches"}}),
        (0, {"split": {"column": 2, "kind": "groups", "groups": [[0], [99]]}}),
        (0, {"split": {"column": 2, "kind": "groups", "groups": [[0], [1], [2]]}}),
        (0, {"surrogates": [{"column": 2, "kind": "branches", "to": [0, 1], "agreement": 1}]}),
        (0, {"training_blanks": 5}),
        (0, {"blanks": 2}),
        (0, {"blanks": -3}),
        (0, {"counts": [0, 0, 0]}),
        (-1, {"counts": [1]}),
        (-1, {"counts": [1, -1, 1]}),
    ],
)
def test_a_damaged_tree_is_refused(node, change):
    document, _ = parts_of("mixed:cart")
    document["tree"]["nodes"][node] |= change
    with pytest.raises(DtvizError, match="is damaged"):
        read_project(packed(document), "a.dtviz")


@pytest.mark.parametrize("name", ["blank-feature:cart", "unseen-category:c45", "ids-and-dates:id3"])
def test_any_one_wrong_value_is_refused_or_harmless(name):
    document, parts = parts_of(name, with_table=True)
    places, waiting = [], [((), document)]
    while waiting:
        path, value = waiting.pop()
        places.append(path)
        items = (
            value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        )
        waiting += [((*path, key), item) for key, item in items]
    refused = 0
    for path in places[1:]:
        for wrong in random.Random(str(path)).sample([None, -1, 0, 7, 1e300, "x", [], {}, True, [[]]], 3):
            holder = damaged = copy.deepcopy(document)
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = wrong
            try:
                tree = read_project(packed(damaged, parts), "a.dtviz").tree
            except DtvizError:
                refused += 1
            else:
                assert np.isfinite(predict(tree, np.full((len(tree.schema.columns), 1), np.nan))).all()
    assert refused > len(places)


def test_other_damage_and_newer_files_get_a_message(monkeypatch):
    document, parts = parts_of("mixed:cart", with_table=True)
    whole, other = packed(document, parts), parts_of("one-class:cart", with_table=True)[1]
    for content in (
        b"",
        b"\x80\x04K\x01.",
        whole[:-40],
        packed([]),
        packed(document),
        packed(document, other),
    ):
        with pytest.raises(DtvizError, match="is damaged"):
            read_project(content, "a.dtviz")
    with pytest.raises(DtvizError, match="newer dtviz"):
        read_project(packed({"format": "dtviz-project", "version": VERSION + 1}), "a.dtviz")
    with pytest.raises(DtvizError, match="not a dtviz project"):
        read_project(b"a,b\n1,2\n", "a.csv")
    monkeypatch.setattr(project_file, "LARGEST_DOCUMENT", 1000)
    with pytest.raises(DtvizError, match=r"project\.json"):
        read_project(whole, "a.dtviz")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.dtviz").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(DtvizError, match="No space left"):
        dtviz.save(fitted("one-class:cart")[0], tmp_path / "a.dtviz")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a.dtviz", b"old")]


def test_only_a_fitted_estimator_is_saved(tmp_path):
    for model in (dtviz.CARTClassifier(), "tree"):
        with pytest.raises(DtvizError):
            dtviz.save(model, tmp_path / "a.dtviz")
    assert not list(tmp_path.iterdir())
