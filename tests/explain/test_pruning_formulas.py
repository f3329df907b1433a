"""The pruners' formulas are read back and recomputed."""

import re

import pytest

from dtviz.explain.pruning import worked_verdict
from dtviz.prune.methods import EBP, MEP
from dtviz.ui.session.document import from_sample


def evaluate(latex):
    text = re.sub(r"\^\{([^{}]*)\}", r"^(\1)", latex)
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
    text = re.sub(r"\\sqrt\{([^{}]*)\}", r"(\1)^0.5", text)
    return eval(text.replace(r"\cdot", "*").replace("^", "**"))


@pytest.mark.parametrize("method", [MEP(), MEP(8.0), EBP(), EBP(0.05)])
@pytest.mark.parametrize(
    ("sample", "recipe"),
    [
        ("credit", {"algorithm": "cart", "class_weight": (("bad", 5.0),)}),
        ("credit", {"algorithm": "id3"}),
        ("penguins", {"algorithm": "c45"}),
    ],
)
def test_every_formula_comes_to_the_pruners_own_number(sample, recipe, method):
    project = (
        from_sample(sample, "en").project.with_preset("textbook").with_recipe(**recipe).changed(size=method)
    )
    decisions = project.pruned.decisions
    assert len(decisions) > 5
    for node in set(decisions.nodes.tolist()):
        for step in worked_verdict(project.fit.grown, method, decisions, node):
            if step.terms:
                assert evaluate(" ".join(step.terms)) == pytest.approx(step.value, rel=2e-3, abs=2e-4), step
