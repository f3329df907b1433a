"""Node for node with Weka's Id3 and J48, rpart and scikit-learn."""

import numpy as np
import pytest

from tests.reference import CASES, CASES_2, estimator_for, load_case, load_case_2, load_rows, load_weights
from tests.shared import REFERENCE, REFERENCE_2, needs_shared

pytestmark = needs_shared


def assert_same_test(ours, theirs, tolerance, where):
    assert (ours["feature"], ours["test"], ours.get("groups")) == (
        theirs["feature"],
        theirs["test"],
        theirs.get("groups"),
    ), where
    if "threshold" in theirs:
        assert ours["threshold"] == pytest.approx(theirs["threshold"], rel=tolerance, abs=1e-9), where


def assert_same_tree(root, case):
    stack = [(root, case["tree"], [])]
    while stack:
        ours, theirs, path = stack.pop()
        assert ours["n"] == pytest.approx(theirs["n"], abs=1e-6), path
        if "rows" in theirs:
            assert ours["rows"] == theirs["rows"], path
        if "counts" in theirs:
            assert ours["counts"] == pytest.approx(theirs["counts"], abs=1e-6), path
            assert theirs["label"] in (None, ours["label"]), path
        else:
            assert (ours["mean"], ours["sse"]) == pytest.approx(
                (theirs["mean"], theirs["sse"]), rel=1e-9, abs=1e-9
            ), path
        if path in case["ties"]:
            continue
        assert len(ours.get("children", [])) == len(theirs.get("children", [])), path
        if "children" not in theirs:
            continue
        assert_same_test(ours, theirs, 1e-6 if case["peer"] == "sklearn" else 1e-9, path)
        if case["peer"] == "rpart":
            for our, their in zip(ours["surrogates"], theirs["surrogates"], strict=True):
                assert_same_test(our, their, 1e-9, path)
                assert (our["to"], our["agree"]) == (their["to"], pytest.approx(their["agree"], abs=1e-6)), (
                    path
                )
        stack += [
            (*pair, [*path, i])
            for i, pair in enumerate(zip(ours["children"], theirs["children"], strict=True))
        ]


def rows_clear_of_ties(model, case, X):
    """Mark the rows that pass no node where rounding made the peer take another of several equal splits."""
    from dtviz.data.encoding import encode
    from dtviz.tree.routing import arrivals

    tree = model.project_.tree
    if not case["ties"]:
        return np.ones(len(X), bool)
    ends = arrivals(tree, encode(tree.schema, X), np.arange(len(X), dtype=np.int32)).nodes
    return np.array(
        [not any(list(tree.path(end)[: len(tie)]) == tie for tie in case["ties"]) for end in ends]
    )


def assert_same_answers(model, case, expected, X):
    clear = rows_clear_of_ties(model, case, X)
    ours, theirs = model.predict(X)[clear].tolist(), np.array(expected["predictions"])[clear].tolist()
    assert ours == (theirs if case["classes"] else pytest.approx(theirs, rel=1e-9))
    if "probabilities" in expected:
        np.testing.assert_allclose(model.predict_proba(X), expected["probabilities"], rtol=0, atol=1e-6)


def test_all_the_cases_are_here():
    assert sorted(path.stem for path in (REFERENCE / "cases").glob("*.json")) == CASES
    assert sorted(path.stem for path in (REFERENCE_2 / "cases").glob("*.json")) == CASES_2
    assert (len(CASES), len(CASES_2)) == (154, 54)


@pytest.mark.parametrize("name", CASES)
def test_the_tree_matches_its_peer(name):
    assert_matches(load_case(name))


@pytest.mark.parametrize("name", [n for n in CASES_2 if ".rpart." in n or ".sklearn." in n])
def test_weights_and_ordered_categories_match_too(name):
    assert_matches(load_case_2(name))


def assert_matches(case):
    X, y = load_rows(case)
    model = estimator_for(case).fit(X, y, load_weights(case))
    assert_same_tree(model.to_dict(), case)
    assert case["ties"] or model.get_n_leaves() == case["leaves"]
    assert_same_answers(model, case, case, X)
    if "probe" in case:
        assert_same_answers(model, case, case["probe"], load_rows(case, case["probe"]["data"])[0])
    if "ccp_path" in case:
        alphas, impurities = np.array(case["ccp_path"]["alphas"]), np.array(case["ccp_path"]["impurities"])
        last_of_equals = np.append(~np.isclose(alphas[1:], alphas[:-1], rtol=1e-9, atol=1e-15), True)
        path = model.pruning_path()
        np.testing.assert_allclose(path["alpha"], alphas[last_of_equals], rtol=1e-9, atol=1e-9)
        np.testing.assert_allclose(path["cost"], impurities[last_of_equals], rtol=1e-9, atol=1e-9)
