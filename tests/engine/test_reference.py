"""Node for node with Weka's Id3 and J48, rpart, scikit-learn, partykit and two CHAIDs."""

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
    assert ours.get("thresholds", []) == pytest.approx(
        theirs.get("thresholds", []), rel=tolerance, abs=1e-9
    ), where
    assert ours.get("blank") == theirs.get("blank"), where
    if "statistic" in theirs:
        assert_same_significance(ours, theirs, where)


def assert_same_significance(ours, theirs, where):
    assert ours["statistic"] == pytest.approx(theirs["statistic"], rel=1e-8, abs=1e-9), where
    assert ours["p_value"] == pytest.approx(theirs["p_value"], rel=1e-6, abs=1e-300), where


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


@pytest.mark.parametrize("name", CASES_2)
def test_weights_orders_and_tests_match_too(name):
    assert_matches(load_case_2(name))


def assert_matches(case):
    X, y = load_rows(case)
    model = estimator_for(case).fit(X, y, load_weights(case))
    assert_same_tree(model.to_dict(), case)
    assert case["ties"] or model.get_n_leaves() == case["leaves"]
    assert_same_answers(model, case, case, X)
    if "probe" in case:
        assert_same_answers(model, case, case["probe"], load_rows(case, case["probe"]["data"])[0])
    if "root_tests" in case:
        listed = model.candidates().set_index("feature")
        for name, theirs in case["root_tests"].items():
            if theirs is None:
                assert np.isnan(listed.loc[name, "p_value"]), name
            else:
                assert_same_significance(listed.loc[name], theirs, name)
    edges = {column.name: column.edges for column in model.project_.tree.schema.columns}
    for name, theirs in (case.get("bins") or {}).items():
        assert edges[name] == pytest.approx(theirs), name
    if "ccp_path" in case:
        alphas, impurities = np.array(case["ccp_path"]["alphas"]), np.array(case["ccp_path"]["impurities"])
        last_of_equals = np.append(~np.isclose(alphas[1:], alphas[:-1], rtol=1e-9, atol=1e-15), True)
        path = model.pruning_path()
        np.testing.assert_allclose(path["alpha"], alphas[last_of_equals], rtol=1e-9, atol=1e-9)
        np.testing.assert_allclose(path["cost"], impurities[last_of_equals], rtol=1e-9, atol=1e-9)
