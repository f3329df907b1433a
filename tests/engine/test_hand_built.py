"""A tree that no learner could grow goes through everything that a grown one does."""

import itertools
import re
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.api.estimators import estimator_for
from dtviz.data.dataset import answered_rows
from dtviz.data.schema import Column, Schema
from dtviz.evaluate.policy import Policy
from dtviz.explain.case import Case
from dtviz.explain.rules import RuleBook
from dtviz.explain.what_if import alternatives
from dtviz.i18n import Translator
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.decisions import apply
from dtviz.prune.ebp import prune_error_based
from dtviz.prune.mep import judge_minimum_error
from dtviz.prune.pep import judge_pessimistic
from dtviz.prune.rep import judge_reduced_error
from dtviz.tree.builder import Node, build
from dtviz.tree.layout import BY_SHARE, STAYS, Comparison
from dtviz.tree.split import Branches, Cut, Groups, Surrogate
from tests.export.models import assert_same_answers, records
from tests.export.test_code import module_of, run_in_sqlite
from tests.shared import without_rows

t = Translator()
AGE, COLOUR, SIZE = range(3)
COLUMNS = (Column("age", "number"), Column("colour", "category", tuple("abcde")), Column("size", "number"))
CLASSES = Schema(COLUMNS, "y", ("no", "yes"))
# For each leaf from left to right, its weights by class and its rows by class.
LEAVES = {
    "young ac": ((6.5, 0.5), (5, 1)),
    "young b": ((0.25, 3.75), (1, 2)),
    "young d": ((1.5, 1.0), (1, 4)),
    "middle small": ((0.5, 8.0), (2, 6)),
    "middle large ab": ((4.0, 0.25), (3, 1)),
    "middle large cd": ((0.75, 1.25), (2, 2)),
    "old small": ((3.5, 1.5), (4, 1)),
    "old large": ((2.5, 2.0), (2, 3)),
}
ROWS = pd.DataFrame(
    itertools.product([20, 30, 40, 50, 60, None], [*"abcde", "new", None], [1, 2, 3, 5, 6, None]),
    columns=["age", "colour", "size"],
).astype({"age": float, "size": float})


def hand_built(regression=False):
    """Under regression the target is 1 for yes, so both trees have the same right answers."""

    def node(prefix, split=None, children=(), **blanks):
        weights, counts = np.sum([both for name, both in LEAVES.items() if name.startswith(prefix)], axis=0)
        if regression:
            mean = weights[1] / weights.sum()
            weights, counts = (weights.sum(), mean, weights.sum() * mean * (1 - mean)), [counts.sum()]
        return Node(weights, split, children, counts, **blanks)

    young = [node(f"young {group}") for group in ("ac", "b", "d")]
    large = [node(f"middle large {group}") for group in ("ab", "cd")]
    middle = [
        node("middle small"),
        node("middle large", Groups(COLOUR, ((0, 1), (2, 3))), large, blanks=STAYS),
    ]
    stand_in = Surrogate(Groups(COLOUR, ((0,), (1, 2))), (1, 0), 0.8)
    children = [
        node("young", Groups(COLOUR, ((0, 2), (1,), (3,))), young, blanks=BY_SHARE),
        node("middle", Cut(SIZE, (2.0,), Comparison.UNDER), middle, blanks=0),
        node(
            "old", Cut(SIZE, (5.0,)), [node("old small"), node("old large")], surrogates=[stand_in], blanks=1
        ),
    ]
    by_size = Surrogate(Cut(SIZE, (1.0, 3.0)), (2, 0, 1), 0.6)
    root = node("", Cut(AGE, (30.0, 50.0)), children, surrogates=[by_size], blanks=BY_SHARE)
    if regression:
        return build(replace(CLASSES, classes=None), root, "squared_error")
    return build(CLASSES, root, "gini", 1e-12)


def weight_of(prefix):
    return np.sum([weights for name, (weights, _) in LEAVES.items() if name.startswith(prefix)], axis=0)


def by_hand(age, colour, size):
    """The nodes that answer for a row, by name, with their shares of it."""

    def divided(parent, names):
        return {name: weight_of(name).sum() / weight_of(parent).sum() for name in names}

    if age is not None:
        ages = {"young" if age <= 30 else "middle" if age <= 50 else "old": 1}
    elif size is not None:
        ages = {"old" if size <= 1 else "young" if size <= 3 else "middle": 1}
    else:
        ages = divided("", ["young", "middle", "old"])
    group = {"a": "ac", "c": "ac", "b": "b", "d": "d"}.get(colour)
    pair = {"a": " ab", "b": " ab", "c": " cd", "d": " cd"}.get(colour, "")
    below = {
        "young": {f"young {group}": 1} if group else divided("young", ["young ac", "young b", "young d"]),
        "middle": {"middle small" if size is None or size < 2 else f"middle large{pair}": 1},
        "old": {"old small" if (colour in ("b", "c") if size is None else size <= 5) else "old large": 1},
    }
    return {end: share * part for name, share in ages.items() for end, part in below[name].items()}


def chance_of_yes(row):
    return sum(share * weight_of(end)[1] / weight_of(end).sum() for end, share in by_hand(**row).items())


@pytest.fixture(params=[False, True], ids=["classes", "regression"])
def model(request):
    return estimator_for(without_rows(hand_built(request.param)))


def test_it_predicts_as_worked_by_hand(model):
    found = model.predict_proba(ROWS)[:, 1] if hasattr(model, "classes_") else model.predict(ROWS)
    assert found.tolist() == pytest.approx([chance_of_yes(row) for row in records(ROWS)])


def test_its_sql_and_python_agree_on_every_row(model):
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("data", ROWS)
        in_duckdb = [row[-1] for row in database.execute(model.to_sql(dialect="duckdb")).fetchall()]
    assert_same_answers(in_duckdb, model, ROWS)
    assert_same_answers(run_in_sqlite(model, ROWS), model, ROWS)
    assert_same_answers(map(module_of(model)["predict"], records(ROWS)), model, ROWS)


def test_its_written_rules_agree_on_every_row_and_say_where_blanks_go():
    text = estimator_for(without_rows(hand_built())).to_rules()
    rules = re.findall(r"if (.*), then y = (\w+)", text, re.MULTILINE)
    assert len(rules) == len(LEAVES)
    for row in records(ROWS[ROWS["colour"].isin(list("abcd"))].dropna()):
        names = {**row, **{name: name for name in "abcd"}}
        code = [c.replace("≤", "<=").replace("≥", ">=").replace(" = ", " == ") for c, _ in rules]
        (met,) = [n for n, test in enumerate(code) if eval(test.replace("is one of", "in"), names)]
        assert {list(LEAVES)[met]: 1} == by_hand(**row)
        assert rules[met][1] == ("yes" if chance_of_yes(row) > 0.5 else "no")
    for note in (
        "picks the branch: 1 < size ≤ 3 | size > 3 | size ≤ 1.",
        "Rules 1–3: a blank “colour” goes down every branch",
        "Rules 4–6: a blank “size” counts as size < 2.",
        "Rules 5–6: a blank “colour” gives no.",
    ):
        assert note in text


def test_rows_are_counted_and_rates_are_weighted():
    tree = hand_built()
    third = RuleBook(Policy.bare(tree)).frame(t).iloc[2]
    assert (third["answer"], third["rows"], third["rate"]) == ("no", 5, pytest.approx(0.6))
    root = estimator_for(without_rows(tree)).to_dict()
    assert (root["n"], root["rows"], root["thresholds"]) == (37.75, 40, [30, 50])


def test_it_is_traced():
    tree = hand_built()
    for row in records(ROWS):
        case, ends = Case.of(Policy.bare(tree), row), by_hand(**row)
        assert sorted(case.ends.values()) == pytest.approx(sorted(ends.values()))
        assert case.evidence(t) and all(other.after.label != case.label for other in alternatives(case))
    case = Case.of(Policy.bare(tree), {"size": 6, "colour": "e"})
    assert case.reasons(t) == "The answer is no because size is 2 or more."
    stood_in, stopped = case.unknowns(t)
    assert "since size is over 3, the case is treated as if age is over 30 and at most 50" in stood_in
    assert "stops at that" in stopped
    assert "branch for blanks" not in "".join(Case.of(Policy.bare(tree), {"age": 40, "size": 1}).unknowns(t))


def test_it_is_drawn(model):
    for picture in (model.to_svg(), model.to_dot()):
        assert all(label in picture for label in ("up to 30", "over 30 and", "a, c", "2 or more", "· 40"))
    assert model.to_dot().count("->") == 12


def test_it_is_saved_and_loaded(model, tmp_path):
    dtviz.save(model, tmp_path / "a.dtviz")
    loaded = dtviz.load(tmp_path / "a.dtviz")
    assert loaded.predict(ROWS).tolist() == model.predict(ROWS).tolist()
    for view in ("to_dict", "to_rules", "to_sql", "to_python"):
        assert getattr(loaded, view)() == getattr(model, view)()


def test_it_is_pruned_by_its_weights():
    tree = hand_built()
    # Errors as a leaf against the leaves': old 3.5 and 3.5, middle large 1.5 and 1, young 5.25 and 1.75 with
    # two more leaves, middle 5.25 and 2, and then the root, which goes before middle.
    sequence = CcpSequence(tree, "error")
    assert (sequence.alphas * 37.75).tolist() == pytest.approx([0, 0.5, 1.75, 2.5])
    assert sequence.leaves.tolist() == [7, 6, 4, 1]
    pruned = sequence.prune(0.0).tree
    assert pruned.rows[pruned.node_at((2,))] == 10 and pruned.is_leaf[pruned.node_at((2,))]
    model = estimator_for(without_rows(pruned))
    assert_same_answers(run_in_sqlite(model, ROWS), model, ROWS)

    rows = answered_rows(CLASSES, ROWS.assign(y=model.predict(ROWS)))
    for decisions in (
        judge_pessimistic(tree),
        judge_minimum_error(tree, None),
        judge_reduced_error(tree, rows),
    ):
        smaller = apply(tree, decisions).tree
        assert smaller.is_leaf[smaller.node_at((2,))] and not smaller.is_leaf[smaller.node_at((0,))]
    raised = prune_error_based(tree, rows, dtviz.EBP()).tree
    assert raised.rows[0] == len(ROWS) and raised.n_leaves < tree.n_leaves


LEAF = Node((1, 1))


@pytest.mark.parametrize(
    "root",
    [
        Node((2, 2), Cut(AGE, (1.0, 2.0)), [LEAF, LEAF]),
        Node((3, 3), Cut(AGE, (2.0, 1.0)), [LEAF] * 3),
        Node((2, 2), Cut(COLOUR, (1.0,)), [LEAF, LEAF]),
        Node((2, 2), Cut(7, (1.0,)), [LEAF, LEAF]),
        Node((2, 2), Branches(COLOUR), [LEAF, LEAF]),
        Node((2, 2), Groups(COLOUR, ((0, 1), (1,))), [LEAF, LEAF]),
        Node((2, 2), Cut(AGE, (1.0,)), [LEAF, LEAF], blanks=2),
        Node((2, 2), Cut(AGE, (1.0,)), [LEAF, LEAF], surrogates=[Surrogate(Cut(SIZE, (1.0,)), (0, 2), 1)]),
        Node((2, 2), None, [LEAF, LEAF]),
        Node((0, 0)),
        Node((1, 1, 1)),
    ],
)
def test_the_builder_refuses_what_a_row_could_not_follow(root):
    with pytest.raises(dtviz.DtvizError, match="not sound"):
        build(CLASSES, root, "gini")
