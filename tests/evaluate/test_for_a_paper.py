"""Cut-offs, the AUC's interval, stability and the methods, against scikit-learn, SciPy and R's pROC."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from dtviz.evaluate.diagnostics import auc_estimate, cut_offs
from dtviz.evaluate.policy import policy
from dtviz.evaluate.recurrence import recurrence
from dtviz.evaluate.segments import segments
from dtviz.evaluate.stability import resampled
from dtviz.explain.paper import methods_text
from dtviz.i18n import Translator
from dtviz.tree.routing import single_leaves
from dtviz.ui.session.document import from_file, from_sample
from tests.export.policies import as_file, policy_by_hand

IN_R = """d <- read.csv(file('stdin'))
cat(format(pROC::ci.auc(d$y, d$p, direction='<', quiet=TRUE)[1:3], digits=12))"""


def has_proc():
    return (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "loadNamespace('pROC')"], capture_output=True).returncode
    )


@pytest.fixture(params=["credit", "titanic"])
def unseen(request):
    """A tree's segments, and each unseen row's outcome and rate."""
    project = from_sample(request.param, "en").project
    found, rows = segments(project), project.test_rows
    assert rows.clusters is None
    return (
        found,
        rows.target == found.outcome,
        policy(project).values[single_leaves(project.tree, rows.values)[0]],
    )


def test_each_cut_off_is_scikit_learns_with_scipys_interval(unseen):
    found, truth, rates = unseen
    listed = cut_offs(found, 99)
    assert len(listed) == len(set(found.training.value)) - 1
    for one in listed:
        positive = rates >= found.training.value[one.segments - 1] - 1e-12
        figures = [
            (one.sensitivity, recall_score(truth, positive), truth),
            (one.specificity, recall_score(~truth, ~positive), ~truth),
            (one.positive_value, precision_score(truth, positive), positive),
            (one.negative_value, precision_score(~truth, ~positive), ~positive),
        ]
        for estimate, value, among in figures:
            interval = binomtest(round(value * among.sum()), int(among.sum())).proportion_ci(method="wilson")
            assert estimate == pytest.approx((value, *interval), abs=1e-9)
    assert auc_estimate(found).value == pytest.approx(roc_auc_score(truth, rates))


@pytest.mark.skipif(not has_proc(), reason="needs R's pROC")
def test_the_aucs_interval_is_procs(unseen):
    found, truth, rates = unseen
    given = pd.DataFrame({"y": 1 * truth, "p": rates}).to_csv(index=False)
    said = subprocess.run(
        ["Rscript", "-e", IN_R], input=given, capture_output=True, text=True, check=True
    ).stdout
    low, value, high = map(float, said.split())
    assert auc_estimate(found) == pytest.approx((value, low, high), abs=1e-9)


def patients(copies):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(500, 6)).round(1), columns=["dose", *"abcde"])
    frame["y"] = np.where(random.random(500) < 0.15 + 0.6 * (frame["dose"] > 0), "yes", "no")
    return from_file(
        as_file(frame.loc[frame.index.repeat(copies)].reset_index(names="patient_id")), "a.csv"
    ).project


def test_a_real_question_comes_back_and_those_of_noise_do_not():
    project = patients(1).with_preset("textbook").with_recipe(max_depth=2)
    found = recurrence(project)
    assert found.questions == [0, 1, 2] and found.in_place[0] == 1 and (found.in_place[1:] < 0.75).all()
    assert (found.anywhere >= found.in_place).all()


def test_groups_are_resampled_whole_and_their_repeats_narrow_no_interval():
    project = patients(4)
    assert project.group == "patient_id" and recurrence(project).by_groups
    drawn = np.bincount(resampled(project.training_rows, 0, 1).groups.astype(int))
    assert (drawn % 4 == 0).all() and drawn.max() > 4
    once, repeated = (auc_estimate(segments(one)) for one in (patients(1), project))
    assert repeated.high - repeated.low == pytest.approx(once.high - once.low, rel=0.3)


def test_the_methods_are_those_of_this_tree():
    text = methods_text(policy_by_hand("rpart"), Translator())
    said = [
        "CART (Breiman",
        "dtviz 0.",
        "on 675 rows",
        "R’s rpart",
        "at most 3 questions",
        "at least 12 rows",
        "surrogate",
    ]
    said += [
        "25% of the rows were set aside at random",
        "11 nodes were set by hand",
        "“burden” (< 1 | [1, 3) | [3, 7) | ≥ 7 | (blank))",
    ]
    assert [part for part in said if part not in text] == []
    assert "No predictor had a missing value" in methods_text(patients(4), Translator())
    assert "values of “patient_id” were set aside" in methods_text(patients(4), Translator())
