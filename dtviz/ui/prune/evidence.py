"""Node by node: the numbers that a pruner compared, and what became of the node."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from dtviz.cache import cached
from dtviz.draw.equations import equations_html
from dtviz.draw.scene import nearest_node
from dtviz.explain import words
from dtviz.explain.pruning import worked_verdict
from dtviz.i18n import Translator
from dtviz.i18n.numbers import readable
from dtviz.project import Project
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.decisions import Verdict
from dtviz.prune.methods import CCP, EBP, MEP, Cost
from dtviz.tree.tree import Tree
from dtviz.ui.prune.ccp import current_cost
from dtviz.ui.session.inbox import Query
from dtviz.ui.views.panel import follow, paragraph
from dtviz.ui.views.table_view import Heading, Row, table
from dtviz.ui.views.tree_view import TreeView

MOST_NODES_LISTED = 200


def evidence_panel(view: TreeView) -> None:
    session = view.session
    given = session.project, current_cost(session), session.t
    follow(view, "evidence", partial(_read, *given), (given[0].tree_id, *given[1:]))


def _read(project: Project, cost: Cost, t: Translator, query: Query) -> dict[str, Any]:
    selected = nearest_node(project.fit.grown, query.get("node", "root"))
    is_by_alpha = project.pruning is None or isinstance(project.pruning, CCP)
    return {"parts": _links(project, selected, cost, t) if is_by_alpha else _verdicts(project, selected, t)}


@cached
def _links(project: Project, selected: int, cost: Cost, t: Translator) -> list[str]:
    """g(t) for every internal node of the tree as it now stands, weakest first; then for those cut."""
    grown = project.fit.grown
    links = project.cache.result(CcpSequence.links, project.fit.sequence(cost), project.tree)
    columns = [links.nodes, links.as_leaf, links.as_subtree, links.leaves, links.g]
    if (pruned := project.pruned) is not None:
        made = pruned.decisions
        cut = np.flatnonzero(made.verdicts == Verdict.COLLAPSE)[::-1]
        theirs = made.nodes, made.as_leaf, made.as_subtree, made.evidence["leaves"], made.evidence["g"]
        columns = [np.concatenate([own, other[cut]]) for own, other in zip(columns, theirs, strict=True)]
    nodes, as_leaf, as_subtree, leaves, g = columns
    label = project.cache.result(_labeller, grown, t)

    def row(index: int) -> Row:
        node, stands = int(nodes[index]), index < len(links.nodes)
        weakest = stands and not grown.protected[node] and math.isclose(g[index], g[0], rel_tol=1e-9)
        verdict = t("verdict.protected") if grown.protected[node] else t("ccp.weakest") if weakest else ""
        arithmetic = (
            f"({readable(as_leaf[index])} − {readable(as_subtree[index])}) ÷ ({leaves[index]:.0f} − 1)"
        )
        cells = [label(node), readable(g[index])]
        return Row(cells, arithmetic, verdict if stands else t("ccp.cut"), marked=weakest, dimmed=not stands)

    drawn = _table([Heading("g(t)", t("ccp.g_help"))], nodes, row, _explaining(grown, nodes, selected), t)
    return [paragraph(t("ccp.formula" if len(nodes) else "ccp.nothing_left"), "quiet"), drawn]


@cached
def _verdicts(project: Project, selected: int, t: Translator) -> list[str]:
    """For each node judged, the two numbers compared and the verdict; top nodes first."""
    method, pruned, grown = project.pruning, project.pruned, project.fit.grown
    assert method is not None and pruned is not None
    decisions, order = pruned.decisions, np.argsort(pruned.decisions.nodes, kind="stable")
    nodes, stands = decisions.nodes[order], np.zeros(len(grown), bool)
    stands[pruned.tree.nodes["origin"]] = True
    label = project.cache.result(_labeller, grown, t)

    def row(place: int) -> Row:
        index, node = order[place], int(nodes[place])
        evidence = {
            part: readable(round(float(values[index]), 12), 4) for part, values in decisions.evidence.items()
        }
        told = evidence and evidence.get("raised") != "inf"
        notes = [t(f"prune.evidence.{method.name}", **evidence)] if told else []
        if place and nodes[place - 1] == node:
            notes.append(t("prune.again"))
        fate = Verdict(decisions.verdicts[index]).name.lower()
        if fate == "keep" and node in nodes[place + 1 : place + 2]:
            fate = "kept_at_first"
        elif fate == "keep" and not stands[node]:
            fate = "removed"
        numbers = [readable(part[index], 4) for part in (decisions.as_leaf, decisions.as_subtree)]
        marked = decisions.verdicts[index] != Verdict.KEEP
        cells = [label(node), *numbers]
        return Row(
            cells, " ".join(notes), t(f"verdict.{fate}"), marked=bool(marked), dimmed=fate == "removed"
        )

    rule = f"prune.rule.{method.name}{'_squared' if project.task == 'regression' else ''}"
    headings = [Heading(t("prune.as_leaf")), Heading(t("prune.as_subtree"))]
    node = _explaining(grown, nodes, selected)
    parts = [
        paragraph(t(rule if len(nodes) else "ccp.nothing_left"), "quiet"),
        paragraph(t("weights.pruning"), "quiet") * (project.weight is not None),
        _table(headings, nodes, row, node, t),
    ]
    if node is not None and isinstance(method, MEP | EBP):
        parts += [
            paragraph(label(node), "strong"),
            equations_html(worked_verdict(grown, method, decisions, node), t),
        ]
    return parts


def _explaining(grown: Tree, nodes: np.ndarray, selected: int) -> int | None:
    """A leaf, or a node that went unjudged with an ancestor, is explained by the nearest judged one."""
    return next((one for one in reversed(grown.lineage(selected)) if one in nodes), None)


def _table(
    headings: list[Heading], nodes: np.ndarray, row: Callable[[int], Row], node: int | None, t: Translator
) -> str:
    """List the first nodes, and `node` wherever it comes. The root does not scroll the first out of sight."""
    listed = list(range(min(len(nodes), MOST_NODES_LISTED)))
    place = int((nodes == node).argmax()) if node else None
    if place is not None and place >= len(listed):
        listed.append(place)
    drawn = table(
        [Heading(t("prune.node")), *headings],
        [row(index) for index in listed],
        height=230,
        picked=None if place is None else listed.index(place),
        control=lambda line: {"data_open": str(nodes[listed[line]])},
    )
    rest = paragraph(t("prune.top_listed", count=len(listed), total=len(nodes)), "quiet")
    return drawn * bool(listed) + rest * (len(nodes) > len(listed))


def _labeller(grown: Tree, t: Translator) -> Callable[[int], str]:
    """Names a question of the grown tree, by where it stands and what it asks."""

    @cache
    def label(node: int) -> str:
        column = words.asked_name(grown, node, t)
        return t("prune.node_label", place=words.node_name(grown, node, t, most=2), column=column)

    return label
