"""Row weights and ordered levels above the engine, against pandas and scikit-learn."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from dtviz.data.table import Table
from dtviz.draw.scene import Cards
from dtviz.draw.story import story_data
from dtviz.evaluate import curves, noise, probes
from dtviz.evaluate.auc import ranking_losses
from dtviz.evaluate.headline import headline
from dtviz.evaluate.policy import Policy, policy
from dtviz.evaluate.portrait import traits
from dtviz.evaluate.predictions import Scheme
from dtviz.evaluate.pruning_curve import pruning_curve
from dtviz.evaluate.recommend import recommend_project
from dtviz.evaluate.scoreboard import scoreboard
from dtviz.evaluate.segments import segments
from dtviz.evaluate.yardsticks import yardstick_predictions
from dtviz.explain.case import Case
from dtviz.explain.rules import RuleBook
from dtviz.explain.score_line import context_line
from dtviz.explain.story.crowd import Crowd
from dtviz.explain.summary import score_sentence
from dtviz.explain.tables import branch_table
from dtviz.export.formats import export
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.prune.methods import CCP
from dtviz.tree.conditions import leaf_conditions
from tests.shared import SHARED, needs_shared, run_script, without_rows

EN = Translator("en")
LEVELS = ["not", "notvery", "somewhat", "very"]


def survey(target="buys", rows=400):
    """Heavy rows buy more, and are older, so unweighted figures are far off."""
    random = np.random.default_rng(2)
    level, heavy = random.integers(4, size=rows), random.random(rows) < 0.3
    frame = pd.DataFrame(
        {
            "keen": pd.Categorical.from_codes(level, ["no", "hardly", "fairly", "very"], ordered=True),
            "age": random.normal(40 + 15 * heavy, 8).round(2),
            "buys": np.where(random.random(rows) < 0.05 + 0.5 * (level > 1) + 0.3 * heavy, "yes", "no"),
            "spend": (30 * (level > 1) + 20 * heavy + random.normal(50, 5, rows)).round(2),
            "w": np.where(heavy, 9000, 1000) * random.uniform(0.5, 1.5, rows) * (np.arange(rows) % 40 > 0),
        }
    )
    task = "regression" if target == "spend" else "classification"
    project = Project(Table(frame), target, task, ("keen", "age"), weight="w", test_share=0.25)
    return project.with_recipe(max_depth=2)


def answers_of(project, frame):
    """From the exported module, which shares no routing with the app."""
    module = {}
    exec(export(project, "python", EN), module)
    return [module["predict"](row) for row in frame.to_dict("records")]


def by_sql(project, frame):
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("data", database, index=False)
        return pd.read_sql(export(project, "sql", EN).decode(), database)


def with_rules(tree, frame):
    """Each row's rule, by filtering the table on every leaf's conditions."""
    frame = frame.assign(rule=0)
    for rule, conditions in enumerate(leaf_conditions(tree).values(), 1):
        meets = np.ones(len(frame), bool)
        for one in conditions:
            column = tree.schema.columns[one.column]
            cells = frame[column.name]
            names = [] if column.continuous else [column.labels[code] for code in one.codes]
            meets &= cells.map(one.holds) if column.continuous else cells.isin(names)
        frame.loc[meets, "rule"] = rule
    return frame


@needs_shared
def test_the_segments_of_a_survey_equal_a_weighted_group_by():
    frame = pd.read_csv(SHARED / "real" / "CES11.csv")
    frame["importance"] = pd.Categorical(frame.importance, LEVELS, ordered=True)
    features = ("province", "gender", "importance", "education", "urban")
    project = Project(Table(frame), "abortion", "classification", features, weight="weight")
    project = project.with_preset("practical", goal="rates")
    found, scored = segments(project), with_rules(project.tree, frame)
    assert len(found) > 2
    scored = scored.assign(hit=scored.weight * (scored.abortion == "Yes"), square=scored.weight**2)
    for rows, tally in ((project.training_rows, found.training), (project.test_rows, found.unseen)):
        groups, rules = scored.iloc[rows.rows].groupby("rule"), found.tree.first_rules[found.leaves]
        sums = groups[["hit", "weight", "square"]].sum().loc[rules]
        assert tally.value == pytest.approx((sums.hit / sums.weight).to_numpy(), rel=1e-12)
        assert tally.rows.tolist() == groups.size().loc[rules].tolist()
        assert tally.effective_rows == pytest.approx((sums.weight**2 / sums.square).to_numpy())


def test_class_scores_are_scikit_learns():
    project = survey()
    test = project.table.frame.iloc[project.test_rows.rows]
    truth, answers, by_row = test.buys, answers_of(project, test), {"sample_weight": test.w}
    board = scoreboard([project], Scheme("holdout"))
    scores, outcome = board.best.scores, board.best.predictions
    accuracy = metrics.accuracy_score(truth, answers, **by_row)
    assert abs(accuracy - metrics.accuracy_score(truth, answers)) > 0.01
    assert [headline(project).value, scores["accuracy"]] == pytest.approx([accuracy] * 2)
    assert pruning_curve(project, "error", validate=False).scores[0] == pytest.approx(accuracy)
    assert probes.depth_errors([project], Scheme("holdout"))[0].unseen[2] == pytest.approx(1 - accuracy)
    assert scores["balanced"] == pytest.approx(metrics.balanced_accuracy_score(truth, answers, **by_row))
    assert scores["f1"] == pytest.approx(metrics.f1_score(truth, answers, average="macro", **by_row))
    assert curves.confusion(outcome) == pytest.approx(metrics.confusion_matrix(truth, answers, **by_row))
    area = metrics.roc_auc_score(truth == "yes", outcome.chance_of(1), **by_row)
    roc = curves.roc_and_lift(outcome, 1)[0]
    areas = [scores["auc"], np.trapezoid(roc.y, roc.x), 1 - outcome.tested.mean(ranking_losses(outcome, [1]))]
    assert areas == pytest.approx([area] * 3)
    rules = RuleBook.of(project).frame(EN).set_index("rule")
    assert by_sql(project, test).prediction.tolist() == answers
    scored = with_rules(project.tree, test).assign(right=truth.to_numpy() == answers)
    for rule, rows in scored.groupby("rule"):
        assert rules.test_rate[rule] == pytest.approx(np.average(rows.right, weights=rows.w))


def test_regression_scores_are_scikit_learns():
    project = survey("spend")
    test, training = (
        project.table.frame.iloc[rows.rows] for rows in (project.test_rows, project.training_rows)
    )
    given = {"y_true": test.spend, "y_pred": answers_of(project, test), "sample_weight": test.w}
    tree, guess = scoreboard([project], Scheme("holdout")).entries
    rmse = metrics.root_mean_squared_error(**given)
    assert [tree.scores["rmse"], headline(project).value] == pytest.approx([rmse] * 2)
    assert tree.scores["mae"] == pytest.approx(metrics.mean_absolute_error(**given))
    assert tree.scores["r2"] == pytest.approx(metrics.r2_score(**given))
    mean = np.average(training.spend, weights=training.w)
    assert [guess.predictions.answers[0], Crowd.of(project).value([0])] == pytest.approx([mean] * 2)
    plain = yardstick_predictions(project.changed(weight=None), Scheme("holdout"), "guess")
    assert plain.answers[0] == pytest.approx(training.spend.mean())


def test_the_size_of_the_weights_changes_no_figure():
    project = survey(rows=200).changed(size=CCP())
    small = project.changed(table=Table(project.table.frame.eval("w = w / 2**20")))

    def figures(one):
        curve, options = pruning_curve(one, "error", validate=True), recommend_project(one).options
        board = scoreboard([one], Scheme("folds", 3))
        return [*curve.training, *curve.validated, *(o.error for o in options), board.gaps[0].p_value]

    assert figures(project) == pytest.approx(figures(small))
    assert all(0 <= figure <= 1 for figure in figures(project))
    curve = pruning_curve(project, "error", validate=False)
    untested = project.changed(size=None, test_share=0.0)
    assert curve.measure == "error"
    assert pruning_curve(untested, "error", validate=False).training[0] == pytest.approx(
        1 - headline(untested).value
    )


def test_one_heavy_row_is_no_proof():
    gaps, weights = np.array([1.0] * 12 + [-1] + [0] * 200), np.ones(213)
    assert noise.row_test(gaps, 500 * weights) == pytest.approx(stats.binomtest(12, 13).pvalue)
    weights[0] = 100
    assert noise.row_test(gaps, weights) > 0.5
    assert noise.row_test(gaps * np.linspace(1, 2, 213), weights) > 0.05


def test_a_trait_is_a_weighted_mean():
    rows = survey().dataset
    inside = rows.values[1] < 38
    (trait,) = traits(rows, inside, {0})
    assert trait.everyone == pytest.approx(np.average(rows.values[1], weights=rows.weights))
    assert trait.here == pytest.approx(np.average(rows.values[1, inside], weights=rows.weights[inside]))


def test_without_its_rows_a_weighted_tree_keeps_its_rates_and_gives_no_intervals():
    project = survey()
    stored = without_rows(project.tree)
    own, recorded = segments(project).training, segments(stored).training
    assert recorded.value == pytest.approx(own.value)
    assert np.isnan(recorded.interval).all()
    assert Crowd.of(stored).counts == pytest.approx(Crowd.of(project).counts)


def test_a_test_file_without_weights_is_scored_unweighted_and_says_so():
    frame = survey().table.frame.drop(columns="w").assign(age=lambda rows: rows.age + 0.5)
    project = survey().changed(test_table=Table(frame))
    assert headline(project).value == pytest.approx(np.mean(frame.buys == answers_of(project, frame)))
    for text in (
        score_sentence(project, EN),
        context_line(project, headline(project), EN),
        RuleBook.of(project).text(EN),
    ):
        assert "unweighted" in text


def test_weights_stand_beside_real_rows_and_never_pass_for_them():
    project = survey().changed(test_share=0.0)
    frame, search = project.table.frame.query("w > 0"), project.search(0)
    keen = frame[frame.keen >= "fairly"]
    table = branch_table(search, search.candidates[0], EN)
    assert table.headings == ["A = keen", "no", "yes", "Weight", "Rows"]
    sums = [f"{weight:,.0f}" for weight in (*keen.groupby("buys").w.sum(), keen.w.sum())]
    assert table.rows[1] == ["D₂: fairly or more", *sums, str(len(keen))]
    story, rate = story_data(project, EN), np.average(frame.buys == "yes", weights=frame.w)
    (pile,) = story["steps"][0]["picture"]
    assert (pile["figure"], pile["captions"]) == (f"{rate:.0%}", [f"{len(frame)} rows"])
    assert sorted(story["dots"]) == sorted(round(share * len(frame)) for share in (rate, 1 - rate))
    case = Case.of(policy(project), {"keen": "very", "age": 30})
    assert "of their weight" in case.evidence(EN)
    assert "keen is fairly or more" in case.reasons(EN)
    assert [" ".join(card.edge) for card in Cards(project.tree, EN).scene({0})[1:]] == [
        "hardly or less",
        "fairly or more",
    ]


@pytest.mark.parametrize("kind", ["rules", "svg", "dot", "html", "story"])
def test_an_export_names_the_weights(kind):
    assert "eighted by “w”" in export(survey(), kind, EN).decode().replace("\\u201c", "“").replace(
        "\\u201d", "”"
    )


def test_the_script_keeps_weights_and_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_script(survey())["model"].to_rules() == RuleBook(Policy.bare(survey().tree)).text(EN)


def test_an_edge_names_only_the_levels_that_can_reach_it():
    frame = pd.DataFrame({"keen": pd.Categorical(LEVELS * 2, LEVELS, ordered=True), "y": [0, 0, 1, 9] * 2})
    tree = Project(Table(frame), "y", "regression", ("keen",)).tree
    edges = [" ".join(card.edge) for card in Cards(tree, EN).scene({0, 1})[1:]]
    assert sorted(edges) == ["notvery or less", "somewhat", "somewhat or less", "very"]
