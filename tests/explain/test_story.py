"""Every number that the story says, counted again with pandas."""

import json
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from dtviz import progress, steer
from dtviz.data.table import Table
from dtviz.draw.story import story_data
from dtviz.evaluate.examples import overgrown, three_ways
from dtviz.evaluate.finding import finding
from dtviz.explain.finding import verdict_text
from dtviz.explain.story.crowd import Crowd
from dtviz.explain.story.plot import named_branches, questions
from dtviz.export.formats import export
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.prune.methods import CCP
from dtviz.tree.routing import predict
from dtviz.tree.split import Cut, Groups
from tests.shared import without_rows

EN = Translator("en")
BLANKS = ["size", "kind"]


def table(rows, seed=0):
    """No name or category has a digit, so that every number in a sentence is a claim or a threshold."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": random.normal(size=rows).round(2),
            "kind": random.choice(["red", "green", "blue"], rows),
            "town": random.choice(list("abcdefghijkl"), rows),
        }
    )
    signal = frame["size"] + (frame["kind"] == "red") + frame["town"].isin(["a", "b"])
    amount = 1000 * (signal + random.normal(size=rows)) + 9000
    grade = pd.qcut(amount, 9, list("ABCDEFGHI")).astype(str)
    return frame.assign(amount=amount, left=np.where(amount > 10_500, "yes", "no"), grade=grade)


def grown(frame, target, features=("size", "kind", "town"), algorithm="cart", preset="practical", **recipe):
    task = "regression" if target == "amount" else "classification"
    project = Project(Table(frame, "people"), target, task, tuple(features))
    return project.with_preset(preset, algorithm).with_recipe(**recipe)


@cache
def project(name):
    frame = table(4000 if name == "large" else 600)
    gaps = frame.assign(**frame[BLANKS].mask(np.random.default_rng(1).random((len(frame), 2)) < 0.15))
    return {
        "rates": lambda: grown(frame, "left", goal="rates"),
        "large": lambda: grown(frame, "left", ("size", "kind")).changed(size=None),
        "wide": lambda: grown(frame, "left", ("kind", "town"), "id3").changed(size=None),
        "blanks": lambda: grown(gaps, "left", algorithm="c45"),
        "regression": lambda: grown(frame, "amount", goal="rates"),
        "classes": lambda: grown(frame, "grade", max_depth=3).changed(size=None),
        "chosen": lambda: project("classes").changed(outcome="I"),
        "weighted": lambda: grown(frame, "left", class_weight=(("yes", 5.0),), max_depth=3).changed(
            size=None
        ),
        "leaf": lambda: grown(frame, "left", max_depth=0),
    }[name]()


CASES = ["rates", "large", "wide", "blanks", "regression", "classes", "chosen", "weighted"]


def by_node(project, dataset):
    """The table's own rows at every node. One that a question cannot place takes the largest branch."""
    tree = project.tree
    found = {0: project.table.frame.iloc[dataset.rows]}
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        split, children = tree.split(node), tree.children(node)
        column = tree.schema.columns[split.column]
        cells = found[node][column.name]
        if isinstance(split, Cut):
            branch = (cells > split.thresholds[0]).astype(float).mask(cells.isna())
        else:
            groups = split.groups if isinstance(split, Groups) else [[code] for code in range(len(children))]
            branch = cells.map({column.labels[c]: i for i, codes in enumerate(groups) for c in codes})
        branch = branch.where(
            branch.isin(np.flatnonzero(tree.weight[children])), tree.weight[children].argmax()
        )
        found |= {child: found[node][branch == index] for index, child in enumerate(children)}
    return found


def value(project, rows):
    cells = rows[project.target]
    if project.target == "amount":
        return cells.mean()
    label = project.outcome or {"left": "yes"}.get(project.target) or cells.mode()[0]
    return 100 * (cells == label).mean()


def says(text, *expected):
    """Whether the text's numbers are these, in order, to the digits shown."""
    written = re.findall(r"\d[\d,]*(?:\.\d+)?", text)
    slack = [0.5001 * 10 ** -len(number.partition(".")[2]) for number in written]
    numbers = [float(number.replace(",", "")) for number in written]
    return len(numbers) == len(expected) and bool((np.abs(np.subtract(numbers, expected)) <= slack).all())


def without_conditions(text):
    return re.sub(r" (where|whose) .*?(?=, and \d|, “|\.$| have “|, against)", "", text)


def piles(parts):
    return [pile for part in parts for pile in (piles(part["branches"]) if "branches" in part else [part])]


def lit_fork(parts):
    forks = [part for part in parts if "branches" in part]
    return next((fork for fork in forks if fork["lit"]), None) or next(
        filter(None, (lit_fork(fork["branches"]) for fork in forks)), None
    )


def pictured(one):
    """The steps that have dots, which is all but the two chapters."""
    return [step for step in story_data(one, EN)["steps"] if step["picture"]]


def dots(pile):
    return [sum(end - start for start, end in ranges) for ranges in pile["dots"]]


@pytest.mark.parametrize("name", CASES)
def test_the_questions_say_what_pandas_counts(name):
    one = project(name)
    rows, crowd, steps = by_node(one, one.training_rows), Crowd.of(one), pictured(one)
    assert says(steps[0]["sentence"], len(rows[0]), value(one, rows[0]))
    assert says(steps[0]["detail"], len(one.table.frame) - len(rows[0]))
    assert len(steps) > 4
    for node, step in zip(questions(crowd), steps[1:-2], strict=True):
        assert says(without_conditions(step["sentence"]), len(rows[node])), step["sentence"]
        named = named_branches(crowd, node)
        values = [value(one, rows[child]) for child in named]
        if name == "classes":
            pair = sorted(named, key=lambda child: -len(rows[child]))
            expected = [value(one, rows[child]) for child in pair]
        else:
            expected = [max(values), min(values)]
        assert says(without_conditions(step["detail"]), *expected), step["detail"]
        shown = [rows[child] for child in named]
        rest = rows[node].drop(pd.concat(shown).index)
        for pile, own in zip(
            lit_fork(step["picture"])["branches"], shown + [rest] * bool(len(rest)), strict=True
        ):
            hits = [] if name == "regression" else [value(one, own) * len(own) / 100]
            assert says(pile["figure"], value(one, own)) and says(pile["captions"][0], *hits, len(own))
        asked = {one.tree.schema.names[one.tree.split(above).column] for above in one.tree.lineage(node)}
        blank = rows[node][list(asked)].isna().any(axis=1).sum()
        assert says(" ".join(step["notes"]), *[blank] * bool(blank))


@pytest.mark.parametrize("name", [name for name in CASES if name != "classes"])
def test_the_ending_says_what_pandas_counts(name):
    one = project(name)
    rows, unseen = by_node(one, one.training_rows), by_node(one, one.test_rows)
    overall, (*_, found, held) = value(one, rows[0]), story_data(one, EN)["steps"]
    leaves = [leaf for leaf in np.flatnonzero(one.tree.is_leaf) if len(rows[leaf])]
    leaves.sort(key=lambda leaf: (-value(one, rows[leaf]), -len(rows[leaf]), one.tree.first_rules[leaf]))
    top = [leaf for leaf in leaves if leaf in finding(one).leaves]
    assert value(one, rows[top[-1]]) >= max(value(one, rows[leaf]) for leaf in leaves if leaf not in top)
    own, new = (pd.concat([side[leaf] for leaf in top]) for side in (rows, unseen))
    share = 100 * len(own) / len(rows[0])
    assert says(found["sentence"], value(one, own), overall)
    assert says(found["detail"], share, *[share * value(one, own) / overall] * (name != "regression"))
    for leaf, pile in zip(top if len(top) <= 3 else top[:2], held["picture"], strict=False):
        expected = [value(one, unseen[leaf]), len(unseen[leaf])] if len(unseen[leaf]) else []
        assert says(" ".join(pile["captions"][1:]), *expected)
    if len(new) < 10:
        assert "too few" in held["sentence"] and says(held["detail"], len(unseen[0]), len(new))
        return
    assert says(held["sentence"], value(one, new), value(one, unseen[0]))
    reach, now, everyone = 100 * len(new) / len(unseen[0]), value(one, new), value(one, unseen[0])
    headline = [len(top), reach, *([now, everyone] if name == "regression" else [reach * now / everyone])]
    assert says(held["detail"], value(one, own), len(unseen[0]), len(new), *headline)
    assert held["sentence"].startswith(verdict_text(finding(one), EN))


def test_many_classes_end_on_how_often_the_tree_is_right():
    one = project("classes")
    rows, unseen = by_node(one, one.training_rows), by_node(one, one.test_rows)
    *_, found, held = pictured(one)
    answers = {leaf: rows[leaf]["grade"].mode()[0] for leaf in np.flatnonzero(one.tree.is_leaf)}
    before, after = (
        100 * sum((side[leaf]["grade"] == answer).sum() for leaf, answer in answers.items()) / len(side[0])
        for side in (rows, unseen)
    )
    assert says(found["sentence"], len(answers), before)
    assert says(held["sentence"], after, len(unseen[0]))
    assert says(held["detail"], 100 * (unseen[0]["grade"] == rows[0]["grade"].mode()[0]).mean())


def test_a_finding_that_is_reversed_on_unseen_rows_did_not_hold():
    frame = table(600)
    reversed_ = Table(frame.assign(left=frame["left"].map({"yes": "no", "no": "yes"})), "next year")
    held = story_data(project("rates").changed(test_table=reversed_), EN)["steps"][-1]
    assert held["sentence"].startswith("It did not hold")


@pytest.mark.parametrize("name", [*CASES, "leaf"])
def test_every_step_shows_every_dot_once_and_fits_a_screen(name):
    story = story_data(project(name), EN)
    rows = len(project(name).training_rows)
    rows_per_dot = 2 if name == "large" else 1
    assert story["scale"] == (
        "Each dot stands for about 2 rows." if name == "large" else "Each dot is one row."
    )
    assert abs(sum(story["dots"]) - rows / rows_per_dot) <= 1
    for step in pictured(project(name)):
        shown = piles(step["picture"])
        assert len(shown) <= 7
        for colour, count in enumerate(story["dots"]):
            numbers = [dot for pile in shown for span in pile["dots"][colour] for dot in range(*span)]
            assert sorted(numbers) == list(range(count))
        for pile in shown if name not in ("large", "classes", "regression") else []:
            assert says(pile["captions"][0], dots(pile)[0], sum(dots(pile)))


def test_a_large_tree_says_how_much_was_told():
    one = project("large")
    steps = pictured(one)
    assert len(one.tree) > 300 and len(steps) == 15
    assert says(steps[-2]["notes"][0], 12, one.tree.n_leaves - 1)


def test_only_a_winner_is_said_to_make_the_most_difference():
    frame = table(600)
    one = grown(frame, "left", preset="textbook", max_depth=1)
    twins = grown(frame.assign(twin=frame["size"]), "left", ("size", "twin"), preset="textbook", max_depth=1)
    by_hand = steer.with_split(one, 0, Groups(1, ((0,), (1, 2))))
    first = [story_data(each, EN)["steps"][1] for each in (one, twins, by_hand)]
    assert [step["sentence"].removeprefix("Among all 600 rows, ") for step in first] == [
        "“size” makes the most difference.",
        "“size” makes as much difference as any.",
        "we chose to ask about “kind”.",
    ]

    def gini(cells):
        return len(cells) * (1 - (cells.value_counts(normalize=True) ** 2).sum())

    def drop(sides):
        return gini(frame["left"]) - sum(gini(cells) for _, cells in frame["left"].groupby(sides))

    bars = {rival["column"]: rival["strength"] for rival in first[0]["why"]["rivals"]}
    best = drop(frame["size"] <= one.tree.split(0).thresholds[0])
    assert (bars["size"], bars["kind"]) == pytest.approx((1, drop(frame["kind"] == "red") / best))


@pytest.mark.parametrize("name", ["rates", "regression", "classes"])
def test_a_tree_without_its_table_tells_the_same_numbers(name):
    steps = pictured(project(name))
    stored = story_data(without_rows(project(name).tree), EN)["steps"]
    assert [step["detail"] for step in stored[1:-2]] == [step["detail"] for step in steps[1:-2]]
    assert "without its table" in stored[-1]["detail"] and not stored[1]["why"]["rivals"]


@pytest.mark.parametrize("target", ["left", "amount", "grade"])
def test_a_lone_leaf_claims_nothing(target):
    one = grown(table(200), target, max_depth=0)
    _, found, held = pictured(one)
    assert found["sentence"] == "The tree found no group that stands out."
    unseen = by_node(one, one.test_rows)[0]
    learnt = by_node(one, one.training_rows)[0]
    told = one.changed(outcome=learnt["grade"].mode()[0]) if target == "grade" else one
    assert says(held["sentence"], 50, value(told, unseen))


@pytest.mark.parametrize("name", CASES)
def test_chinese_says_the_same_numbers(name):
    def figures(t):
        steps = story_data(project(name), t)["steps"]
        return [sorted(re.findall(r"\d[\d.]*%", step["sentence"] + step["detail"])) for step in steps]

    assert figures(Translator("zh")) == figures(EN)


def test_the_file_holds_counts_and_never_rows():
    frame = table(600)
    frame["contact"] = np.random.default_rng(2).choice(["Secret Ann", "Secret Bo"], 600)
    features = ("size", "kind", "contact")
    one, shuffled = (
        export(grown(rows, "left", features, preset="textbook", max_depth=1), "story", EN).decode()
        for rows in (frame, frame.sample(frac=1, random_state=0).reset_index(drop=True))
    )
    story = json.loads(re.search(r'id="story">(.*?)</script>', one)[1])
    assert "contact" in [rival["column"] for rival in story["steps"][1]["why"]["rivals"]]
    assert "Secret" not in one and "Secret" not in shuffled
    assert [step for step in story["steps"] if step["picture"]] == [
        step
        for step in json.loads(re.search(r'id="story">(.*?)</script>', shuffled)[1])["steps"]
        if step["picture"]
    ]


def test_the_story_reports_its_progress_question_by_question():
    project, reports = grown(table(400, seed=19), "left", preset="textbook", max_depth=2), []
    assert project.tree.n_leaves == 4
    with progress.listening(lambda *report: reports.append(report)):
        story_data(project, EN)
    assert [done for stage, done in reports if stage == "story"] == [0, 1 / 3, 2 / 3]


def test_a_question_is_not_called_the_best_while_one_that_looks_better_is_held_back():
    random = np.random.default_rng(0)
    kind, town = (
        random.choice(["red", "green"], 800),
        random.choice([a + b for a in "abcdefghij" for b in "qrstuvwxyz"], 800),
    )
    left = np.where(random.random(800) < np.where(kind == "red", 0.38, 0.2), "yes", "no")
    frame = pd.DataFrame({"kind": kind, "town": town, "left": left})
    for features, is_best in ((("kind",), True), (("kind", "town"), False)):
        one = grown(frame, "left", features, goal="rates")
        assert one.tree.schema.names[one.tree.split(0).column] == "kind"
        assert ("the most difference" in story_data(one, EN)["steps"][1]["sentence"]) == is_best


def test_the_overgrown_trees_scores_are_scikit_learns():
    one = project("rates")
    grown_step, pruned_step = (step for step in story_data(one, EN)["steps"] if step["stops"])
    full, curve = overgrown(one)
    assert (full.test_rows.rows == one.test_rows.rows).all()
    for step in (grown_step, pruned_step):
        stop = step["stops"][1]
        tree = full.changed(size=CCP(float(curve.alphas[stop])) if stop else None).tree
        areas = [
            roc_auc_score(rows.target, predict(tree, rows.values)[:, 1])
            for rows in (full.training_rows, full.test_rows)
        ]
        assert says(step["sentence"], tree.n_leaves) and says(step["detail"], 450, *areas)
    assert "does better on its own rows" in grown_step["sentence"]


@pytest.mark.parametrize("name", ["rates", "regression", "classes", "blanks"])
def test_three_ways_name_each_algorithms_first_question(name):
    (step,) = (step for step in story_data(project(name), EN)["steps"] if step["ways"])
    trees = [one.tree for one in three_ways(project(name))[0]]
    assert [way["name"] for way in step["ways"]] == ["ID3", "C4.5", "CART"]
    for way, tree in zip(step["ways"], trees, strict=True):
        column = tree.schema.names[tree.split(0).column]
        assert way["question"] == f"{column}?" and column in way["why"] and column in step["sentence"]
        assert way["result"].startswith(f"{tree.n_leaves} leaves")
    assert says(
        " ".join(step["notes"]).partition("here")[2],
        *[round(table(600)["amount"].sort_values().iloc[299])] * (name == "regression"),
    )


def test_the_chapters_sample_a_large_table_and_say_so():
    steps = story_data(grown(table(13_000), "left", goal="rates"), EN)["steps"]
    assert sum("uses 12,000 rows" in " ".join(step["notes"]) for step in steps) == 3
