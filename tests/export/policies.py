"""Hand-built policies, with bands, placed blanks and new columns, under every learner."""

from functools import cache

import numpy as np
import pandas as pd

from dtviz import steer
from dtviz.change import with_decision, with_steps
from dtviz.data.steps import Blanks, NewColumn, SeveralAnswers
from dtviz.grow import by_hand
from dtviz.tree.split import Cut
from dtviz.ui.session.document import from_file

CHANNELS = ("Chat", "Chat bot", "O'Phone", "邮件")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
STEPS = (
    Blanks("income", ("-9",)),
    NewColumn("debt", "burden", "ratio", "income"),
    NewColumn("debt", "both", "sum", "income"),
    NewColumn("income", "left", "difference", "debt"),
    NewColumn("opened", "year", "year"),
    NewColumn("opened", "month", "month"),
    NewColumn("opened", "weekday", "weekday", labels=WEEKDAYS),
    NewColumn("seen", "hour", "hour"),
    NewColumn("opened", "gap", "days", "seen"),
    NewColumn("opened", "age", "days", until=pd.Timestamp("2025-01-01").timestamp()),
    SeveralAnswers("channels", ";", CHANNELS),
)
LEARNERS = {
    "rates": ("practical", "cart", "textbook"),
    "cart": ("textbook", "cart", "textbook"),
    "rpart": ("textbook", "cart", "rpart"),
    "c45": ("textbook", "c45", "textbook"),
    "id3": ("textbook", "id3", "textbook"),
    "chaid": ("textbook", "chaid", "textbook"),
    "ctree": ("textbook", "ctree", "textbook"),
}
RAW_TYPES = {
    "debt": "number",
    "income": "number",
    "opened": "moment",
    "seen": "moment",
    "channels": "text",
    "town": "text",
}


def accounts(rows=900, seed=0):
    """Tenths, so that sums and ratios fall on the cuts; incomes of 0; dates on both sides of 1970."""
    random = np.random.default_rng(seed)
    opened = pd.Timestamp("1969-06-01") + pd.to_timedelta(random.integers(0, 1200, rows), "D")
    frame = pd.DataFrame(
        {
            "debt": random.integers(0, 25, rows) / 10,
            "income": random.choice([-9, 0, 0.1, 0.2, 0.3, 0.7, 0.9, 1.1, 1.3], rows),
            "opened": opened,
            "seen": opened + pd.to_timedelta(random.integers(0, 3000, rows), "h"),
            "channels": [
                random.choice(["; ", ";"]).join(random.permutation(CHANNELS)[: random.integers(1, 4)])
                for _ in range(rows)
            ],
            "town": random.choice(list("abcde"), rows),
        }
    )
    signs = [
        frame["debt"] > frame["income"],
        opened.day_of_week > 3,
        frame["channels"].str.contains("邮件"),
        frame["town"] < "c",
    ]
    outcome = np.where(random.random(rows) < 0.05 + 0.2 * sum(signs), "bad", "good")
    return frame.mask(random.random(frame.shape) < 0.08).assign(y=outcome)


def as_file(frame):
    return frame.to_csv(index=False).encode()


@cache
def automatic(learner):
    preset, algorithm, convention = LEARNERS[learner]
    project = with_steps(from_file(as_file(accounts()), "accounts.csv").project, STEPS)
    project = project.with_preset(preset, algorithm).changed(test_share=0.25)
    return (
        project
        if learner == "rates"
        else project.with_recipe(convention=convention, max_depth=3, min_samples_leaf=12)
    )


def with_bands(project, path, name, cuts, blanks=None):
    node, position = project.tree.node_at(path), project.features.index(name)
    comparison = (
        {} if project.recipe.learner.makes_ranges else {"comparison": project.recipe.learner.comparison}
    )
    return steer.with_split(project, node, Cut(position, cuts, blanks=blanks, **comparison))


def with_groups(project, path, name, numbers, blanks=None):
    node, position = project.tree.node_at(path), project.features.index(name)
    split = by_hand.numbered_groups(project.search(node), position, numbers)
    column = project.tree.schema.columns[position]
    return steer.with_split(
        project, node, split if blanks is None else by_hand.with_blanks(split, column, blanks)
    )


@cache
def policy_by_hand(learner):
    """It asks about every new column."""
    project = with_bands(automatic(learner), (), "burden", (1.0, 3.0, 7.0), blanks=4)
    project = with_bands(project, (0,), "both", (0.9, 1.4), blanks=0)
    project = with_groups(project, (1,), "weekday", [1, 2, 3, 3, 1, 2, 2], by_hand.OWN_BRANCH)
    project = with_bands(project, (2,), "left", (-1.1,))
    project = with_groups(project, (4,), "town", [1, 2, 3, 1, 2])
    for path, name, cuts in [
        ((3,), "channels: Chat", (0.5,)),
        ((0, 0), "year", (1970.0,)),
        ((0, 2), "month", (4.0, 8.0)),
        ((2, 0), "hour", (7.0, 15.0)),
        ((4, 0), "gap", (60.0,)),
        ((4, 1), "age", (19_700.0,)),
    ]:
        project = with_bands(project, path, name, cuts)
    return with_decision(project, budget=0.3, action="call")
