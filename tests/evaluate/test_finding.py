"""One finding, worded alike everywhere, and true as often as it says."""

import html
import io
import itertools
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pptx
import pytest
from sklearn.metrics import roc_auc_score

import dtviz
from benchmarks import honesty
from dtviz import steer
from dtviz.cli import main
from dtviz.data.table import Table
from dtviz.evaluate.finding import Check, finding
from dtviz.evaluate.headline import headline
from dtviz.evaluate.predictions import Scheme
from dtviz.evaluate.scoreboard import scoreboard
from dtviz.evaluate.segments import segments
from dtviz.explain.finding import check_text, headline_text, verdict_text
from dtviz.explain.score_line import context_line, size_line
from dtviz.explain.story.crowd import Crowd
from dtviz.explain.story.telling import tell
from dtviz.export.formats import export
from dtviz.export.project_file import save_project
from dtviz.i18n import Translator, Wording
from dtviz.project import Project
from dtviz.tree.routing import predict
from dtviz.ui.session.document import from_file, from_sample

EN = Translator()


def test_noise_does_not_hold_and_a_strong_cause_does():
    kinds = itertools.product(honesty.KINDS, honesty.TASKS)
    shares = pd.DataFrame([honesty.rates(kind, task, range(3)) for kind, task in kinds])
    assert not shares["noise: it held"].any()
    assert shares["cause found"].mean() >= 0.95 and 0.92 <= shares["covered"].mean() <= 0.98


@pytest.mark.parametrize("kind", ["plain", "groups"])
def test_the_intervals_cover_the_true_rates(kind):
    results = pd.DataFrame([honesty.tried(kind, "classes", honesty.STRONG, seed) for seed in range(25)])
    assert results["intervals"].sum() > 50 and results["covered"].sum() / results["intervals"].sum() > 0.88


def three_classes():
    frame = honesty.table("blanks", "numbers", honesty.STRONG, 0)
    return frame.assign(y=pd.cut(frame["y"], [0, 50, 66, 200], labels=["low", "middle", "high"]))


@pytest.mark.parametrize("case", ["churn", "three classes", "edited"])
def test_every_page_and_export_words_the_same_finding(case, tmp_path, capsys):
    content = three_classes().to_csv(index=False).encode()
    project = (
        from_file(content, "t.csv").project if case == "three classes" else from_sample("churn", "en").project
    )
    project = steer.with_leaf(project, 2) if case == "edited" else project
    project = replace(project, wording=Wording())
    found, score = finding(project), headline(project)
    said, verdict = headline_text(found, EN), verdict_text(found, EN)
    assert verdict.startswith("Edited by hand" if case == "edited" else "It held")
    test, outcome = project.test_rows, project.outcome_index
    area = roc_auc_score(test.target == outcome, predict(project.tree, test.values)[:, outcome])
    auc = f"AUC {area:.2f} on {len(test):,} test rows"
    assert scoreboard([project], Scheme("holdout")).best.scores["auc"] == pytest.approx(area)

    share, hits = re.findall(r"[\d.]+%", said)
    assert re.findall(r"[\d.]+%", size_line(project, score, EN)) == [share, hits]
    assert auc in context_line(project, score, EN) and verdict in context_line(project, score, EN)
    report = html.unescape(export(project, "html", EN).decode())
    assert said in report and verdict in report and auc in report and "always guessing" not in report
    slides = pptx.Presentation(io.BytesIO(export(project, "pptx", EN))).slides
    texts = " ".join(shape.text for slide in slides for shape in slide.shapes if shape.has_text_frame)
    assert said in texts and verdict in texts
    ending = tell(project, Crowd.of(project), EN)[-1]
    assert (
        ending.sentence.startswith(verdict) and project.tree.schema.class_labels[outcome] in ending.sentence
    )
    assert f"{found.sides.rows[0]:,} fall in" in ending.detail

    save_project(project, saved := str(tmp_path / "a.dtviz"), with_table=False)
    project.table.frame.iloc[test.rows].to_csv(file := tmp_path / "new.csv", index=False)
    assert main(["predict", saved, str(file)]) == 0
    err = capsys.readouterr().err
    assert f"AUC {area:.2f}" in err and "guessing" not in err and (said in err or case == "edited")


@pytest.mark.parametrize(
    ("top", "rest", "rows", "expected"),
    [
        (0.6, 0.1, 400, "held"),
        (0.3, 0.1, 2000, "weaker"),
        (0.15, 0.1, 100, "unsure"),
        (0.05, 0.1, 2000, "failed"),
        (1, 0, 16, "too_few"),
    ],
)
def test_the_verdict(top, rest, rows, expected):
    def frame(top, rest, rows):
        parts = [
            np.arange(count) < rate * count for count, rate in ((rows // 5, top), (rows - rows // 5, rest))
        ]
        return pd.DataFrame(
            {"x": ["a"] * (rows // 5) + ["b"] * (rows - rows // 5), "y": np.concatenate(parts)}
        )

    project = Project(Table(frame(0.6, 0.1, 1000)), "y", "classification", ("x",)).with_goal("rates")
    assert finding(project).verdict == "unchecked"
    assert finding(project.changed(test_table=Table(frame(top, rest, rows)))).verdict == expected


def test_the_headline_covers_a_twentieth_of_the_rows():
    x = np.repeat(["a", "b", "c"], [120, 900, 2980])
    y = np.random.default_rng(0).random(4000) < pd.Series(x).map({"a": 1.0, "b": 0.6, "c": 0.2})
    found = finding(from_file(pd.DataFrame({"x": x, "y": y}).to_csv(index=False).encode(), "t.csv").project)
    assert (len(found.segments), found.chosen) == (3, (0, 1))


def test_a_segment_near_everyone_is_not_marked_for_crossing():
    def frame(near):
        hits = np.concatenate([np.arange(200) < count for count in (100, near, 4)])
        return pd.DataFrame({"x": np.repeat(["a", "b", "c"], 200), "y": hits})

    project = Project(Table(frame(54)), "y", "classification", ("x",), test_table=Table(frame(50)))
    assert len(segments(project)) == 3 and not segments(project).has_doubts


def test_means_on_both_sides_of_zero_have_no_lift():
    model = dtviz.CARTRegressor().fit(
        pd.DataFrame({"g": list("aaaabbbb")}), [5.5, 6, 7, 8, -20, -21, -22, -23]
    )
    assert model.segments()["lift"].isna().all()


@pytest.mark.parametrize("case", ["blended", "stays", "weighted"])
def test_a_tree_saved_without_its_rows_gives_the_same_segments(case, tmp_path):
    titanic = from_sample("titanic", "en").project.table.frame
    X, y, model = titanic.drop(columns="survived"), titanic["survived"], dtviz.C45Classifier(max_depth=3)
    if case == "stays":
        X, y = pd.DataFrame({"b": [0] * 3 + [1] * 3 + [None] * 4, "a": 0}), list("nnnyyyynyn")
        model = dtviz.CARTClassifier(convention="rpart")
    weights = np.arange(len(X)) % 4 if case == "weighted" else None
    dtviz.save(model.fit(X, y, weights), tmp_path / "m.dtviz")
    pd.testing.assert_frame_equal(dtviz.load(tmp_path / "m.dtviz").segments(), model.segments())
    assert model.segments(X, y, sample_weight=weights)["rows"].sum() == model.segments()["rows"].sum()


@pytest.mark.parametrize(
    ("column", "english", "chinese"),
    [("CompanyID", "companies", "对象"), ("客户编号", "groups", "客户"), ("cust_no", "groups", "对象")],
)
def test_groups_are_called_by_their_column_if_it_is_in_the_readers_language(column, english, chinese):
    check = Check("groups", column, 50)
    assert check_text(check, EN) == f"Checked on 50 other {english} ({column})"
    assert f"50 个{chinese}（{column}）" in check_text(check, Translator("zh"))
