"""`model.segments` against a group-by, and segments' names in every export."""

import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dtviz
from dtviz.api.estimators import estimator_for
from dtviz.cli import main
from dtviz.data.reading import ReadOptions
from dtviz.data.table import Table
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import Policy, policy
from dtviz.evaluate.segments import segments
from dtviz.explain.finding import finding_text
from dtviz.explain.segments import doubt, gains_table
from dtviz.export.formats import export
from dtviz.export.scored import score_file
from dtviz.i18n import Translator
from dtviz.prune.size import Leaves
from dtviz.tree.names import with_name
from dtviz.ui.session.document import from_sample

t = Translator()


def table(seed, rows=800):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"age": random.integers(18, 80, rows), "plan": random.choice(list("abcd"), rows)})
    risk = 0.05 + 0.4 * (X["age"] > 55) + 0.25 * (X["plan"] == "b")
    return X, pd.Series(np.where(random.random(rows) < risk, "yes", "no"), name="left"), risk


def rule_of(model, X):
    """By the scored file's own column."""
    return score_file(policy(model.project_), X.to_csv(index=False).encode(), "a.csv", ReadOptions()).frame()[
        "rule"
    ]


@pytest.mark.parametrize("weighted", [False, True])
def test_rates_are_those_of_a_group_by_in_the_training_order(weighted):
    (X, y, _), (new, truth, _) = table(0), table(1)
    model = dtviz.CARTClassifier(max_leaves=6, class_weight={"yes": 3}).fit(X, y)
    w = np.random.default_rng(2).random(len(new)) if weighted else np.ones(len(new))
    found = model.segments(new, truth, sample_weight=w if weighted else None)
    trained = (y == "yes").groupby(rule_of(model, X)).mean().sort_values(ascending=False)
    assert found["rule"].tolist() == trained.index.tolist()
    assert model.segments()["rate"].tolist() == pytest.approx(trained.tolist())
    hit = truth == "yes"
    parts = pd.DataFrame({"rows": 1, "hits": hit, "w": w, "ww": w * w, "wh": w * hit})
    sums = parts.groupby(rule_of(model, new)).sum().loc[found["rule"]]
    rate, n, z = sums["wh"] / sums["w"], sums["w"] ** 2 / sums["ww"], stats.norm.ppf(0.975)
    assert found[["rows", "hits"]].values.tolist() == sums[["rows", "hits"]].values.tolist()
    expected = [
        rate,
        rate / np.average(hit, weights=w),
        sums["w"].cumsum() / w.sum(),
        sums["wh"].cumsum() / (w @ hit),
    ]
    np.testing.assert_allclose(found[["rate", "lift", "cumulative_rows", "cumulative_hits"]].T, expected)
    for end in (found["low"].to_numpy(), found["high"].to_numpy()):  # Wilson's ends solve the score test
        np.testing.assert_allclose((rate - end) ** 2, z**2 * end * (1 - end) / n, atol=1e-12)
    assert model.segments(outcome="no")["rule"].tolist() == trained.index.tolist()[::-1]


def test_a_number_has_its_mean_interval_and_quartiles():
    X, _, risk = table(0)
    y = np.exp(3 * risk + np.random.default_rng(0).normal(size=len(X)))
    model = dtviz.CARTRegressor(max_leaves=4, min_samples_leaf=20).fit(X, y)
    for line in model.segments().itertuples():
        own = y[rule_of(model, X) == line.rule]
        interval = stats.t.interval(0.95, len(own) - 1, own.mean(), own.sem())
        expected = own.mean(), *interval, *own.quantile([0.25, 0.5, 0.75])
        assert (line.mean, line.low, line.high, line.q1, line.median, line.q3) == pytest.approx(expected)
    with pytest.raises(dtviz.DtvizError, match="no outcome to choose"):
        model.segments(outcome="yes")


@pytest.mark.parametrize("kind", [dtviz.ID3Classifier, dtviz.C45Classifier])
def test_a_row_without_a_single_leaf_follows_the_heaviest_branch(kind):
    X = pd.DataFrame({"a": list("xxxxxxyyyyy"), "b": list("ppqqqqqqqrr")})
    model = kind().fit(X, ["no"] * 2 + ["yes"] * 4 + ["no"] * 5)
    found = model.segments(pd.DataFrame({"a": [None, "x", "x"], "b": ["q", "r", None]}), ["yes"] * 3)
    assert found["rows"].sum() == 3 and found["rows"].tolist()[0] == 3 and found["rate"][1:].isna().all()
    assert len(found) == int((model.project_.tree.is_leaf & (model.project_.tree.rows > 0)).sum())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"outcome": "maybe"}, "no class"),
        ({"sample_weight": [1, -1]}, "Row 2"),
        ({"sample_weight": [1]}, "each of"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    X, y, _ = table(0)
    with pytest.raises(dtviz.DtvizError, match=message):
        dtviz.CARTClassifier(max_depth=2).fit(X, y).segments(X[:2], y[:2], **arguments)


def test_the_command_gives_the_same_tree_and_table(tmp_path, capsys):
    X, y, _ = table(0)
    X.assign(left=y).to_csv(file := tmp_path / "a.csv", index=False)
    saved = str(tmp_path / "a.dtviz")
    assert main(["fit", str(file), "--target", "left", "--test-share", "0", "--save", saved]) == 0
    model, printed = dtviz.recommend(X, y, goal="rates"), capsys.readouterr()
    assert printed.out == model.to_rules() and "of all “left = yes”" in printed.err
    assert main(["export", saved, "--format", "segments"]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(capsys.readouterr().out)), model.segments())
    assert main(["fit", str(file), "--target", "left", "--preset", "textbook", "--max-leaves", "3"]) == 0
    assert capsys.readouterr().out == dtviz.CARTClassifier(max_leaves=3).fit(X, y).to_rules()


def test_a_segment_is_marked_if_unseen_rows_contradict_it_or_are_too_few():
    project = (
        from_sample("credit", "en")
        .project.with_preset("practical", goal="answers")
        .changed(size=Leaves(25))
        .with_recipe(min_samples_leaf=20)
    )
    new = project.table.frame.iloc[project.test_rows.rows]
    shuffled = new.assign(**{project.target: new[project.target].to_numpy()[::-1]})
    found = segments(project.changed(test_table=Table(shuffled)))
    rows = pd.DataFrame(
        {"n": found.unseen.rows, "test": found.unseen.hits / np.maximum(found.unseen.rows, 1)}
    )
    tests = [stats.binomtest(*pair) for pair in zip(found.training.hits, found.training.rows, strict=True)]
    is_clear = [not low <= 0.3 <= high for low, high in (one.proportion_ci(method="wilson") for one in tests)]
    crossed = ((rows["test"] > 0.3) != (found.training.value > 0.3)) & np.array(is_clear)
    marks = [doubt(found, rank, t)[:7] for rank in range(len(found))]
    assert marks == np.where(rows["n"] < 10, "Too few", np.where(crossed, "This di", "")).tolist()
    assert len(set(marks)) == 3


@pytest.mark.parametrize("kind", [dtviz.ID3Classifier, dtviz.C45Classifier, dtviz.CARTClassifier])
def test_a_name_belongs_to_its_conditions_and_reaches_every_export(kind, tmp_path):
    X, y, _ = table(0)
    name, project = "<b>O'Neil</b> */ 老客户", kind(max_leaves=5).fit(X, y).project_
    leaf = int(segments(project).leaves[0])
    named = project.changed(names=with_name((), project.tree, leaf, name), outcome="yes")
    dtviz.save(estimator_for(named), tmp_path / "a.dtviz")
    model = dtviz.load(tmp_path / "a.dtviz")
    assert f"“{name}”: if" in model.to_rules() and model.segments()["name"].tolist()[:2] == [name, ""]
    assert export(model.project_, "html", t).decode().count("&lt;b&gt;O&#x27;Neil") == 2
    expected = (rule_of(model, X) == project.tree.first_rules[leaf]).map({True: name, False: ""}).tolist()
    with closing(sqlite3.connect(":memory:")) as database:
        X.to_sql("data", database, index=False)
        answers = pd.read_sql(model.to_sql(), database)
    assert answers["segment"].fillna("").tolist() == expected and answers.columns[-1] == "prediction"
    X.to_csv(tmp_path / "new.csv", index=False)
    main(
        ["predict", str(tmp_path / "a.dtviz"), str(tmp_path / "new.csv"), "--output", str(tmp_path / "o.csv")]
    )
    assert pd.read_csv(tmp_path / "o.csv")["segment"].fillna("").tolist() == expected
    assert named.changed(size=Leaves(1)).segment_names == {}
    assert list(named.changed(size=Leaves(1)).changed(size=Leaves(5)).segment_names.values()) == [name]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("y", [["a"] * 40, ["a"] * 39 + ["b"], [f"c{i % 100}" for i in range(300)]])
def test_odd_tables_are_put_into_words_without_nan(y, language):
    project = dtviz.CARTClassifier(max_depth=3).fit(pd.DataFrame({"x": range(len(y))}), y).project_
    for share in (0.0, 0.25):
        found, words = finding(project.changed(test_share=share)), Translator(language)
        text = finding_text(found, words) + str(gains_table(Policy(found.segments), words, 50).rows)
        assert "nan" not in text.lower() and "inf" not in text
