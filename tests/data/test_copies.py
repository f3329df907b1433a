"""Copied rows stay on one side of a test; rows that are merely alike raise no alarm."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.data.advice import advise
from dtviz.data.folds import folds, hold_out
from dtviz.data.samples import SAMPLES
from dtviz.data.table import Table
from dtviz.evaluate.headline import headline
from dtviz.export.project_file import project_bytes, read_project
from dtviz.project import Project
from tests.shared import TABLES

LEAKY = dtviz.read_table(TABLES / "duplicate-leak" / "train.csv")
ROW_BY_ROW = np.packbits(np.random.default_rng(0).random(len(LEAKY)) < 0.25).tobytes()


def project_of(frame, **settings):
    *features, target = frame.columns
    return Project(Table(frame), target, "classification", tuple(features), **settings)


def advice_on(frame):
    *features, target = frame.columns
    return [one for one in advise(frame, target, "classification", features) if one.code == "copied_rows"]


def test_a_coin_toss_scores_like_one():
    scores = [headline(project_of(LEAKY, test_share=0.25, seed=seed)) for seed in range(10)]
    assert {score.rows for score in scores} == {100}
    assert np.mean([score.value for score in scores]) == pytest.approx(0.5, abs=0.1)
    assert headline(project_of(LEAKY, test_share=0.25, held_out=ROW_BY_ROW)).value > 0.9


@pytest.mark.parametrize("oversampled", [False, True])
def test_no_row_is_on_both_sides(oversampled):
    distinct = LEAKY.drop_duplicates().assign(ill=lambda rows: rows["ill"].astype("str"))
    distinct.iloc[::3, 0] = np.nan
    frame = pd.concat([distinct, *[distinct[distinct["ill"] == "yes"] if oversampled else distinct] * 2])
    dataset, lines = project_of(frame.reset_index(drop=True)).dataset, frame.index.to_numpy()
    parts = folds(dataset, 5, 0)
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(len(frame)))
    for training, test in [*parts, hold_out(dataset, 0.25, 0)]:
        assert len(training) + len(test) == len(frame) and not set(lines[training]) & set(lines[test])


def test_the_copies_are_named_and_can_be_removed():
    (advice,) = advice_on(LEAKY)
    frame = advice.apply(Table(LEAKY), list(LEAKY.columns[:-1]))[0].frame
    assert advice.parameters == {"count": 300} and len(frame) == 100 and not advice_on(frame)


@pytest.mark.parametrize("held_out", [b"", ROW_BY_ROW], ids=["drawn", "given"])
def test_a_saved_project_keeps_its_hold_out(held_out):
    project = project_of(LEAKY, test_share=0.25, held_out=held_out)
    opened = read_project(project_bytes(project, with_table=True), "p.dtviz")
    assert opened.has_working and opened.test_rows.rows.tolist() == project.test_rows.rows.tolist()


def natural_tables():
    random = np.random.default_rng(0)
    party = random.integers(0, 2, 435)
    few = pd.DataFrame(random.integers(0, 3, (300, 4)).astype(str), columns=list("abcd"))
    yield few
    yield pd.get_dummies(few[["a", "b", "c"]]).assign(y=few["a"])
    votes = party[:, None] ^ (random.random((435, 16)) < 0.08)
    yield pd.DataFrame(votes, columns=list("abcdefghijklmnop")).assign(y=party)
    yield pd.DataFrame({"age": random.integers(18, 80, 500), "y": random.integers(0, 2, 500)})


@pytest.mark.parametrize("frame", list(natural_tables()), ids=["categories", "one-hot", "votes", "ages"])
def test_rows_that_repeat_naturally_raise_no_alarm(frame):
    assert frame.duplicated().mean() > 0.2
    assert not advice_on(frame) and project_of(frame).dataset.originals is None


@pytest.mark.parametrize("key", SAMPLES)
def test_no_sample_has_copies(key):
    sample = SAMPLES[key]
    frame = sample.load("en")
    assert not advice_on(frame[[*sample.features("en"), sample.target("en")]])
