"""Checking on rows that are really new: other groups, later rows, and a test file's own."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, TimeSeriesSplit

import dtviz
from dtviz.change import with_division, with_target, with_weight
from dtviz.cli import main
from dtviz.data.folds import folds, hold_out
from dtviz.data.table import Table
from dtviz.data.weights import effective_by_part
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import finding
from dtviz.evaluate.predictions import Scheme, divisions
from dtviz.explain.finding import measured_on, sizing_text
from dtviz.export.project_file import project_bytes, read_project
from dtviz.i18n import Translator
from dtviz.ui.session.document import from_file

EN = Translator()


def opened(frame, target=None):
    project = from_file(frame.to_csv(index=False).encode(), "t.csv").project
    return with_target(project, target or frame.columns[-1])


def customers(seed=0, name="customer_id"):
    random = np.random.default_rng(seed)
    own = pd.DataFrame(
        {
            name: np.arange(200) + 1001,
            "age": random.integers(18, 80, 200),
            "income": random.integers(20, 150, 200) * 1000,
            "churn": random.choice(["no", "yes"], 200, p=[0.7, 0.3]),
        }
    )
    frame = own.loc[own.index.repeat(12)].reset_index(drop=True)
    frame.insert(3, "spend", random.integers(0, 500, len(frame)))
    return frame


def sales(seed=0, rows=900):
    random = np.random.default_rng(seed)
    days = pd.date_range("2021-01-01", periods=rows)
    walk = 1000 + random.normal(0, 10, rows).cumsum()
    return pd.DataFrame({"date": days, "promo": random.choice(["a", "b"], rows), "sales": walk.round()})


@pytest.mark.parametrize("name", ["customer_id", "CustomerID", "patient", "CLIENTNUM", "客户编号"])
def test_a_coin_toss_for_each_customer_is_no_finding(name):
    project = opened(customers(name=name))
    assert (project.group, project.features) == (name, ("age", "income", "spend"))
    assert finding(project).verdict == "nothing" and "The nearest miss was where" in sizing_text(project, EN)
    assert project.training_rows.effective_rows == pytest.approx(150)


def test_the_page_says_how_it_was_checked_and_the_saved_project_knows():
    project = opened(customers())
    assert "Checked on 50 other customers (customer_id): 600 rows" in measured_on(finding(project), EN)
    again = read_project(project_bytes(project, with_table=True), "a.dtviz")
    assert again.has_working and again.test_rows.rows.tolist() == project.test_rows.rows.tolist()
    assert "from 7 November 2022 (date)" in measured_on(finding(opened(sales())), EN)


def test_no_group_is_on_both_sides_and_each_is_tested_once_as_in_scikit_learn():
    project = opened(customers().sample(frac=0.7, random_state=0))
    rows, ids = project.dataset, project.table.frame["customer_id"].to_numpy()
    ours, theirs = folds(rows, 5, 0), list(GroupKFold(5).split(ids, groups=ids))
    for parts in (ours, theirs):
        assert sorted(np.concatenate([test for _, test in parts])) == list(range(len(ids)))
    others = [
        (one.training, one.positions)
        for how in ("folds", "holdout")
        for one in divisions(project, Scheme(how))
    ]
    for training, test in [*ours, *others, hold_out(rows, 1 / 3, 0)]:
        assert len(test) and not set(ids[training]) & set(ids[test])


@pytest.mark.parametrize("order", ["ascending", "descending", "nearly"])
def test_the_folds_in_time_are_scikit_learns(order):
    frame = sales(rows=907)
    places = {
        "ascending": frame.index,
        "descending": -frame.index,
        "nearly": frame.index // 20 - frame.index % 20 / 20,
    }
    project = opened(frame.iloc[np.argsort(places[order])])
    days = project.table.frame["date"].rank().to_numpy() - 1
    assert (project.time, project.features) == ("date", ("promo",))
    for ours, theirs in zip(folds(project.dataset, 5, 0), TimeSeriesSplit(5).split(days), strict=True):
        assert [sorted(days[side]) for side in ours] == [side.tolist() for side in theirs]
    assert sorted(days[project.test_rows.rows]) == list(range(680, 907))
    assert finding(project).verdict == "nothing"


def test_rows_of_one_day_stay_together():
    frame = sales().assign(date=lambda rows: rows["date"].dt.to_period("Q").dt.start_time)
    rows = opened(frame).dataset
    for training, test in [*folds(rows, 5, 0), hold_out(rows, 0.25, 0)]:
        assert rows.times[training].max() < rows.times[test].min()


def test_a_date_out_of_order_is_asked_about_and_the_rows_are_said_to_be_of_its_period():
    project = opened(sales().sample(frac=1, random_state=0))
    assert project.time is None and "same period" in measured_on(finding(project), EN)
    assert finding(with_division(project, None, "date")).verdict == "nothing"


@pytest.mark.parametrize(("role", "words"), [("group", "2 different values"), ("time", "2 different dates")])
def test_too_few_to_divide_is_said(role, words):
    with pytest.raises(DtvizError, match=words):
        _ = opened(sales()).changed(**{role: "promo"}).tree


def test_the_library_takes_groups_and_times_and_detects_neither():
    frame = customers()
    X, y = frame[["age", "income", "spend"]], frame["churn"]
    assert dtviz.recommend(X, y, goal="rates").get_n_leaves() > 1
    assert dtviz.recommend(X, y, goal="rates", groups=frame["customer_id"]).get_n_leaves() == 1
    for pruning in (dtviz.CCP(), dtviz.REP()):
        alone, grouped = (
            dtviz.CARTClassifier(pruning=pruning).fit(X, y, groups=ids)
            for ids in (None, frame["customer_id"])
        )
        assert grouped.get_n_leaves() < alone.get_n_leaves() / 2
    frame = sales().assign(day=np.arange(900))
    X, y = frame[["promo", "day"]], frame["sales"]
    assert dtviz.recommend(X, y, goal="rates", times=frame["date"]).get_n_leaves() == 1
    with pytest.raises(DtvizError, match="groups must have one value"):
        dtviz.CARTRegressor().fit(X, y, groups=[1, 2])


@pytest.mark.parametrize(
    ("flags", "said", "rules"),
    [
        ("", "50 other customers", 1),
        ("--group age", "other ages (age)", 1),
        ("--time spend", "latest rows, from 3", 1),
        ("--split random", "It held", 12),
    ],
)
def test_the_command_divides_as_it_is_told(flags, said, rules, tmp_path, capsys):
    customers().to_csv(file := tmp_path / "t.csv", index=False)
    assert main(["fit", str(file), "--target", "churn", *flags.split()]) == 0
    out, err = capsys.readouterr()
    assert said in err and (sum(line.startswith("Rule ") for line in out.splitlines()) > 1) == (rules > 1)


@pytest.mark.parametrize("correlation", [0.0, 0.3, 1.0])
def test_the_effective_number_is_kishs_for_groups(correlation):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(5000), 8)
    values = np.sqrt(correlation) * random.normal(size=5000)[groups] + np.sqrt(
        1 - correlation
    ) * random.normal(size=40_000)
    (effective,) = effective_by_part(np.zeros(40_000, int), 1, values, np.ones(40_000), groups)
    assert effective == pytest.approx(40_000 / (1 + 7 * correlation), rel=0.04)


def people(rows, seed, few=False):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.choice(list("abc"), rows) for name in "pq"})
    frame = frame if few else frame.assign(income=random.normal(50, 9, rows).round(5))
    return frame.assign(y=np.where(random.random(rows) < np.where(frame["p"] == "a", 0.7, 0.2), "yes", "no"))


@pytest.mark.parametrize(("few", "shuffled"), [(False, False), (False, True), (True, False)])
def test_rows_that_the_tree_learnt_from_are_left_out_of_a_test_file_and_counted(few, shuffled):
    project = opened(people(400, 0, few))
    file = pd.concat([project.table.frame, people(150, 1, few)], ignore_index=True)
    tested = project.changed(test_table=Table(file.sample(frac=1, random_state=0) if shuffled else file))
    assert len(tested.test_rows) == 250 == len(divisions(tested, Scheme("file"))[0].positions)
    assert "300 rows of the test file were left out" in measured_on(finding(tested), EN)


@pytest.mark.parametrize("few", [False, True])
def test_new_rows_raise_no_alarm_however_few_their_categories(few):
    tested = opened(people(400, 0, few)).changed(test_table=Table(people(1000, 1, few)))
    assert (len(tested.test_rows), finding(tested).check.learnt) == (1000, 0)


COUNTS = pd.DataFrame(
    {"smoker": ["yes", "yes", "no", "no"], "ill": ["yes", "no", "yes", "no"], "people": [700, 300, 300, 700]}
)


@pytest.mark.parametrize("name", ["people", "Freq"])
def test_a_table_of_counts_behaves_as_its_rows_repeated(name):
    frame = COUNTS.rename(columns={"people": name})
    project = opened(frame[[name, "smoker", "ill"]])
    project = project if name == "Freq" else with_weight(project, name)
    repeated = opened(frame.loc[frame.index.repeat(frame[name]), ["smoker", "ill"]])
    assert (project.counts, project.weight, project.features) == (name, None, ("smoker",))
    assert project.tree.statistics.tolist() == repeated.tree.statistics.tolist()
    assert finding(project).verdict == "held" and len(project.test_rows) == 500


@pytest.mark.parametrize(
    ("counts", "words"), [([1.5, 2, 3, 4], "row 1 is not a whole"), ([10**7] * 4, "over the limit")]
)
def test_what_cannot_be_counts_is_refused(counts, words):
    with pytest.raises(DtvizError, match=words):
        _ = with_weight(opened(COUNTS.assign(people=counts), "ill"), "people", as_counts=True).dataset
