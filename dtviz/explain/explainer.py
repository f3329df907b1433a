"""A node's search put into sentences, tables and equations, by the explainer of that kind of search."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

from dtviz.explain.arithmetic import impurity_equations
from dtviz.explain.formulas import Equation, TextTable
from dtviz.explain.reasons import ScoreReasons, SignificanceReasons
from dtviz.explain.significance import chaid_equations, chaid_tables, ctree_equations, ctree_tables
from dtviz.explain.tables import branch_table
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.significance import ChaidSearch, CtreeSearch
from dtviz.i18n import Translator
from dtviz.tree.layout import Stop


class Explainer(NamedTuple):
    reasons: type[ScoreReasons]
    equations: Callable[[Any, Candidate], dict[str, list[Equation]]]
    tables: Callable[[Any, Candidate, Translator], list[TextTable]]


_EXPLAINERS = {
    NodeSearch: Explainer(ScoreReasons, impurity_equations, lambda *about: [branch_table(*about)]),
    ChaidSearch: Explainer(SignificanceReasons, chaid_equations, chaid_tables),
    CtreeSearch: Explainer(SignificanceReasons, ctree_equations, ctree_tables),
}


def verdict_text(search: NodeSearch, candidate: Candidate, t: Translator) -> str:
    return _EXPLAINERS[type(search)].reasons(search, t).verdict(candidate)


def node_sentence(search: NodeSearch, t: Translator, cut_by: Stop = Stop.PRUNED) -> str:
    """`cut_by` is what made the node a leaf, if it was split as the tree grew."""
    return _EXPLAINERS[type(search)].reasons(search, t).node(cut_by)


def cost_sentence(search: NodeSearch, tried: Candidate, t: Translator) -> str:
    """What a split gives up against the algorithm's own choice."""
    return _EXPLAINERS[type(search)].reasons(search, t).cost(tried)


def working_tables(search: NodeSearch, candidate: Candidate, t: Translator) -> list[TextTable]:
    """What the equations take their numbers from."""
    return _EXPLAINERS[type(search)].tables(search, candidate, t)


def worked(search: NodeSearch, candidate: Candidate) -> dict[str, list[Equation]]:
    """The equations of each family of measures, the one that decides first."""
    return _EXPLAINERS[type(search)].equations(search, candidate)


def deciding_steps(search: NodeSearch, candidate: Candidate) -> list[Equation]:
    """Those that lead to the score by which the learner ranks, and no further."""
    steps = next(iter(worked(search, candidate).values()))
    return list(takewhile(lambda step: step.code not in search.figures.idle_steps, steps))
