"""How often the first tree claims a finding, and how often its intervals hold, where the truth is known.

`python -m benchmarks.honesty 50` tries that many tables of each kind.
"""

import sys
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtviz.change import first_project, with_weight
from dtviz.data.dataset import answered_rows
from dtviz.data.reading import ReadOptions, read
from dtviz.evaluate.finding import finding
from dtviz.evaluate.segments import tally
from dtviz.project import Origin, Project

KINDS = ("plain", "groups", "drift", "groups and drift", "blanks", "weights", "categories")
TASKS = ("classes", "numbers")
TABLES, ROWS_FOR_TRUTH = 200, 20_000
STRONG = 1.2  # standard deviations: among classes, about 60% against 17%


def table(kind: str, task: str, effect: float, seed: int, rows: int | None = None) -> pd.DataFrame:
    """Only `cause` bears on `y`, by so many standard deviations. `rows` gives others of the same world."""
    world = np.random.default_rng([seed, KINDS.index(kind)])
    size = int(world.choice([6, 12, 20])) if "groups" in kind else 1
    units = int(world.integers(200, 400) if size > 1 else world.integers(600, 3000))
    alike = world.choice([0.3, 0.7, 1.0]) if size > 1 else 0.0  # how a group's targets correlate
    random = np.random.default_rng([seed, 99]) if rows else world
    units, size = (rows, 1) if rows else (units, size)
    count = units * size

    def by_unit(values: np.ndarray) -> np.ndarray:
        return np.tile(values, size) if "drift" in kind else np.repeat(values, size)

    def walk() -> np.ndarray:
        steps = random.normal(size=count).cumsum()
        return (steps - steps.mean()) / steps.std()

    frame = pd.DataFrame(
        {
            "age": by_unit(random.integers(18, 80, units)),
            "income": by_unit(random.lognormal(10.5, 0.5, units).round(-2)),
            "spend": random.gamma(2, 50, count).round(2),
            "channel": random.choice(["web", "shop", "phone"], count),
            "cause": by_unit(random.uniform(0, 100, units).round(1)),
        }
    )
    is_high = frame["cause"].to_numpy() > 70
    noise = np.sqrt(alike) * by_unit(random.normal(size=units)) + np.sqrt(1 - alike) * random.normal(
        size=count
    )
    if size > 1:
        frame.insert(0, "customer_id", by_unit(np.arange(units) + 1001))
    if "drift" in kind:
        frame.insert(
            0, "date", pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(count) * 900 // count, "D")
        )
        frame["exchange_rate"], frame["stock"] = walk().round(3), walk().round(3)
        noise = 0.7 * noise + 0.7 * walk()
    if kind == "blanks":
        frame = frame.mask(random.random(frame.shape) < [0.3, 0.1, 0.05, 0.2, 0.0])
        frame["cause"] = np.where(is_high, np.nan, random.uniform(0, 100, count).round(1))
    if kind == "weights":
        frame["w"] = random.lognormal(0, 0.7, count).round(3)
    if kind == "categories":
        frame["town"] = np.char.add("t", random.integers(0, 150, count).astype(str))
        frame["cause"] = np.char.add(
            "c", (np.ceil(frame["cause"].to_numpy() / 2.5).astype(int) * 7 % 41).astype(str)
        )
    hidden = noise + effect * is_high
    return frame.assign(
        y=(50 + 10 * hidden).round(1) if task == "numbers" else np.where(hidden > 0.95, "yes", "no")
    )


def first_tree(frame: pd.DataFrame) -> Project:
    """As the app opens the table, with its weights chosen."""
    project = first_project(
        read(frame.to_csv(index=False).encode(), "t.csv"), Origin("t.csv", ReadOptions()), "y"
    )
    return with_weight(project, "w") if "w" in frame else project


class Result(NamedTuple):
    has_groups: bool  # the tree has more than one leaf
    held: bool
    is_found: bool  # it held, and the first question is about the cause
    covered: int  # segments whose interval on unseen rows holds their true rate or mean
    intervals: int


def tried(kind: str, task: str, effect: float, seed: int) -> Result:
    project = first_tree(table(kind, task, effect, seed))
    tree, found = project.tree, finding(project)
    held, own, covers = found.verdict in ("held", "weaker"), found.segments, np.zeros(0, bool)
    if effect and own.unseen is not None and "drift" not in kind:  # under drift no rate is the true one
        everyone = answered_rows(
            tree.schema, table(kind, task, effect, seed, ROWS_FOR_TRUTH).drop(columns="w", errors="ignore")
        )
        truth, (low, high) = tally(tree, own.leaves, own.outcome, everyone).value, own.unseen.interval
        covers = ((low <= truth) & (truth <= high))[~np.isnan(low)]
    is_found = held and tree.schema.names[tree.split(0).column] == "cause"
    return Result(len(tree) > 1, held, is_found, int(covers.sum()), len(covers))


def rates(kind: str, task: str, seeds: Iterable[int]) -> dict[str, float]:
    empty, planted = (pd.DataFrame([tried(kind, task, effect, s) for s in seeds]) for effect in (0.0, STRONG))
    return {
        "noise: a tree": empty["has_groups"].mean(),
        "noise: it held": empty["held"].mean(),
        "cause found": planted["is_found"].mean(),
        "covered": planted["covered"].sum() / (planted["intervals"].sum() or np.nan),
    }


def main(tables: int = TABLES) -> None:
    print(f"{tables} tables of each kind.")
    for kind in KINDS:
        for task in TASKS:
            shares = rates(kind, task, range(tables))
            print(
                f"{kind:17}{task:8}",
                *(f"  {name} {share:6.1%}" for name, share in shares.items()),
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
