"""The decision and the later check, against pandas and SciPy."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from dtviz import steer
from dtviz.change import with_decision, with_outcome
from dtviz.data.reading import ReadOptions
from dtviz.decision import Money
from dtviz.evaluate.finding import finding
from dtviz.evaluate.policy import lost_ticks, policy, ticks_for
from dtviz.evaluate.recheck import recheck
from dtviz.explain.decision import amount, decision_sentences
from dtviz.export.project_file import project_bytes, read_project
from dtviz.export.scored import score_file
from dtviz.i18n import Translator
from dtviz.ui.session.document import from_file

T = Translator()


def customers(seed, rows=3000, effect=0.3, older=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"age": random.integers(20 + older, 70, rows), "plan": random.choice(list("abc"), rows)}
    )
    rate = 0.05 + effect * (frame["age"] > 55) + 0.15 * (frame["plan"] == "a")
    frame["noise"] = random.normal(size=rows).round(2)
    frame["y"] = np.where(random.random(rows) < rate, "yes", "no")
    return frame.assign(age=frame["age"].mask(random.random(rows) < 0.05))


def as_file(frame):
    return frame.to_csv(index=False).encode()


@cache
def grown(seed=0):
    return from_file(as_file(customers(seed)), "a.csv").project


def scored(project, frame):
    return score_file(policy(project), as_file(frame), "a.csv", ReadOptions())


def with_rules(project):
    frame = project.table.frame
    rows = frame.assign(rule=scored(project, frame).frame()["rule"], hit=frame["y"] == "yes")
    return rows.drop(project.test_rows.rows), rows.iloc[project.test_rows.rows]


def test_money_takes_the_segments_above_break_even_and_states_the_profit_on_unseen_rows():
    project = with_decision(grown(), money=Money(11, 3))
    training, unseen = with_rules(project)
    rates = training.groupby("rule")["hit"].mean()
    assert rates.is_monotonic_decreasing and rates.index[0] == 1
    paying = rates.index[rates > 3 / 11]
    assert [rank + 1 for rank in policy(project).chosen] == list(paying) and 0 < len(paying) < len(rates)
    acted = unseen.loc[unseen["rule"].isin(paying), "hit"]
    interval = binomtest(int(acted.sum()), len(acted)).proportion_ci(method="wilson")
    total, low, high = (amount(len(acted) * (11 * rate - 3)) for rate in (acted.mean(), *interval))
    assert f"750 unseen rows: {total} (95%: {low} to {high})" in " ".join(decision_sentences(project, T))


@pytest.mark.parametrize(
    ("money", "said"), [(Money(10, 9), "it takes a rate above 90%"), (Money(2, 3), "even a hit")]
)
def test_that_nothing_pays_is_said_plainly(money, said):
    (sentence,) = decision_sentences(with_decision(grown(), money=money), T)
    assert sentence.startswith("No segment pays") and said in sentence


def test_a_budget_applies_again_and_lost_ticks_are_named():
    project = grown()
    for smaller in (steer.with_next_size(with_decision(project, budget=0.2), step) for step in (-1, 1)):
        shares = with_rules(smaller)[0]["rule"].value_counts(normalize=True).sort_index().cumsum()
        assert len(policy(smaller).chosen) == (shares - 0.2).abs().idxmin()
    ticked = with_decision(project, ticks=ticks_for(project, {0, 2}))
    assert policy(ticked).chosen == (0, 2) and finding(ticked).verdict == "picked"
    stump = ticked.with_recipe(max_depth=1)
    assert (policy(stump).chosen, len(lost_ticks(stump))) == ((), 2)
    assert "not in this tree: “age > " in decision_sentences(stump, T)[-1]


def test_for_a_number_the_low_end_can_be_chosen():
    frame = customers(1).drop(columns="y")
    frame["margin"] = (frame["noise"] + 3 - 8 * (frame["age"] < 28)).round(2)
    project = from_file(as_file(frame.drop(columns="noise")), "a.csv").project
    project = with_decision(project, lowest=True, money=Money(1, 0.5))
    acted = scored(project, frame).frame()["action"].notna()
    assert (acted == (frame["age"] < 28)).all() and finding(project).verdict == "held"


def test_a_true_base_rate_corrects_rates_as_reweighting_the_rows_would():
    project = with_decision(grown(), base_rate=0.02, budget=0.1)
    training = with_rules(project)[0]
    own = training["hit"].mean()
    weights = np.where(training["hit"], 0.02 / own, 0.98 / (1 - own))
    sums = (
        training.assign(weight=weights, hits=weights * training["hit"])
        .groupby("rule")[["weight", "hits"]]
        .sum()
    )
    plan = policy(project)
    assert plan.values[plan.leaves] == pytest.approx(sums["hits"] / sums["weight"])
    rows = scored(project, project.table.frame).frame()
    assert rows.groupby("rule")["probability_yes"].first().tolist() == pytest.approx(plan.values[plan.leaves])
    assert project.tree_id == grown().tree_id and with_outcome(project, "no").decision.base_rate is None


@pytest.mark.parametrize("with_table", [True, False])
def test_a_saved_decision_says_the_same(with_table):
    project = with_decision(grown(), money=Money(11, 3), action="call")
    again = read_project(project_bytes(project, with_table=with_table), "a.dtviz")
    assert again.decision == project.decision and policy(again).actions == policy(project).actions
    assert decision_sentences(again, T)[2:] == decision_sentences(project, T)[2:]
    assert finding(again).verdict == finding(project).verdict == "held"


@pytest.fixture
def check(run):
    Path("a.csv").write_bytes(as_file(customers(0)))
    assert run("fit a.csv --target y --hit-value 11 --action-cost 3 --save m.dtviz")[0] == 0

    def check(frame):
        Path("b.csv").write_bytes(as_file(frame))
        status, out, said = run("check m.dtviz b.csv")
        assert status == 0, said
        return pd.read_csv(io.StringIO(out)).set_index("rule"), said

    return check


def test_the_check_has_the_figures_of_pandas(check):
    later, project = customers(5), with_decision(grown(), money=Money(11, 3))
    later.loc[::10, "y"] = None
    table, said = check(later)
    rows = scored(project, later).frame().assign(hit=later["y"].map({"yes": 1.0, "no": 0.0}))
    for when, own in (("then", with_rules(project)[0]), ("now", rows)):
        assert table[f"rows_{when}"].tolist() == own.groupby("rule").size().tolist()
        assert table[f"rate_{when}"].tolist() == pytest.approx(own.groupby("rule")["hit"].mean().tolist())
    acted = rows.loc[rows["action"].notna(), "hit"].dropna()
    assert (
        said[0].startswith("The rules still hold")
        and f"made {amount(11 * acted.sum() - 3 * len(acted))}." in said[2]
    )


def test_the_check_names_the_rules_that_broke_and_shares_that_moved(check):
    table, said = check(customers(5, effect=0))
    assert (
        "no longer hold" in said[0]
        and table.loc[1, "rate_moved"] == "down"
        and table["share_moved"].isna().all()
    )
    table, said = check(customers(5, older=20).drop(columns="y"))
    assert "only shares" in said[0] and table.loc[1, "share_moved"] == "up" and table["rate_now"].isna().all()
    assert "too few" in check(customers(5, rows=20))[1][0]


def test_chance_alone_seldom_breaks_a_rule():
    verdicts = []
    for seed in range(40):
        later = scored(grown(seed % 10), customers(100 + seed))
        verdicts.append(recheck(grown(seed % 10), later.rows, later.table)[0].verdict)
    assert verdicts.count("hold") >= 37


@pytest.mark.parametrize(
    "flags", ["--hit-value -1 --action-cost 3", "--hit-value 5", "--budget 10", "--outcome maybe", "--lowest"]
)
def test_nonsense_is_refused_in_one_sentence(run, flags):
    Path("a.csv").write_bytes(as_file(customers(0, 200)))
    status, out, said = run(f"fit a.csv --target y {flags}")
    assert (status, out, len(said)) == (2, "", 1)
