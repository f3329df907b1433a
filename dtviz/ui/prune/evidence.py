"""Node by node: the numbers that a pruner compared, and what became of the node."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from dtviz.explain import words
from dtviz.explain.pruning import worked_verdict
from dtviz.i18n import Translator
from dtviz.i18n.numbers import readable
from dtviz.prune.ccp import CcpSequence
from dtviz.prune.decisions import Verdict
from dtviz.prune.methods import EBP, MEP
from dtviz.tree.tree import Tree
from dtviz.ui.prune.ccp import current_cost
from dtviz.ui.session.session import Session
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import say
from dtviz.ui.views.working import formulas

MOST_NODES_LISTED = 400


def links_table(session: Session, view: TreeView) -> None:
    """g(t) for every internal node of the tree as it now stands, weakest first; then for those cut."""
    project, t, cost = session.project, session.t, current_cost(session)
    grown = project.fit.grown
    links = project.cache.result(CcpSequence.links, project.fit.sequence(cost), project.tree)
    columns = [links.nodes, links.as_leaf, links.as_subtree, links.leaves, links.g]
    if (pruned := project.pruned) is not None:
        made = pruned.decisions
        cut = np.flatnonzero(made.verdicts == Verdict.COLLAPSE)[::-1]
        theirs = made.nodes, made.as_leaf, made.as_subtree, made.evidence["leaves"], made.evidence["g"]
        columns = [np.concatenate([own, other[cut]]) for own, other in zip(columns, theirs, strict=True)]
    nodes, as_leaf, as_subtree, leaves, g = columns
    label = _node_labels(session)

    def row(index: int) -> Row:
        node, stands = int(nodes[index]), index < len(links.nodes)
        weakest = stands and not grown.protected[node] and math.isclose(g[index], g[0], rel_tol=1e-9)
        verdict = t("verdict.protected") if grown.protected[node] else t("ccp.weakest") if weakest else ""
        arithmetic = (
            f"({readable(as_leaf[index])} − {readable(as_subtree[index])}) ÷ ({leaves[index]:.0f} − 1)"
        )
        cells = [label(node), readable(g[index])]
        return Row(cells, arithmetic, verdict if stands else t("ccp.cut"), marked=weakest, dimmed=not stands)

    say(t("ccp.formula" if len(nodes) else "ccp.nothing_left"), "quiet")
    _table(session, view, "links", [Heading("g(t)", t("ccp.g_help"))], nodes, row, height=230)


def verdicts_table(session: Session, view: TreeView) -> None:
    """For each node judged, the two numbers compared and the verdict; top nodes first."""
    project, t = session.project, session.t
    method, pruned, grown = project.pruning, project.pruned, project.fit.grown
    assert method is not None and pruned is not None
    decisions, order = pruned.decisions, np.argsort(pruned.decisions.nodes, kind="stable")
    nodes, stands = decisions.nodes[order], np.zeros(len(grown), bool)
    stands[pruned.tree.nodes["origin"]] = True
    label = _node_labels(session)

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
    say(t(rule if len(nodes) else "ccp.nothing_left"), "quiet")
    if project.weight is not None:
        say(t("weights.pruning"), "quiet")
    headings = [Heading(t("prune.as_leaf")), Heading(t("prune.as_subtree"))]
    height = 190 if isinstance(method, MEP | EBP) else 340
    node = _table(session, view, "verdicts", headings, nodes, row, height=height)
    if node is not None and isinstance(method, MEP | EBP):
        say(label(node), "strong")
        formulas(worked_verdict(grown, method, decisions, node), t, "verdict")


def _table(
    session: Session,
    view: TreeView,
    key: str,
    headings: list[Heading],
    nodes: np.ndarray,
    row: Callable[[int], Row],
    *,
    height: int,
) -> int | None:
    """List the first nodes, and the one that explains the selection wherever it comes. Return that one."""
    if not len(nodes):
        return None
    t, listed = session.t, list(range(min(len(nodes), MOST_NODES_LISTED)))
    # A leaf, or a node that went unjudged with an ancestor, is explained by the nearest judged node above it.
    lineage = session.project.fit.grown.lineage(int(view.tree.nodes["origin"][view.selected]))
    node = next((one for one in reversed(lineage) if one in nodes), None)
    place = None if node is None else int((nodes == node).argmax())
    if place is not None and place >= len(listed):
        listed.append(place)
    shown = nodes[listed].tolist()
    show_table(
        session,
        key,
        [Heading(t("prune.node")), *headings],
        [row(index) for index in listed],
        height=height,
        picked=None if place is None else listed.index(place),
        on_pick=lambda picked: show_node(view, shown[picked]),
    )
    if len(nodes) > len(listed):
        say(t("prune.top_listed", count=len(listed), total=len(nodes)), "quiet")
    return node


def _node_labels(session: Session) -> Callable[[int], str]:
    """Names a question of the grown tree, by where it stands and what it asks. Every pruner lists them."""
    return session.project.cache.result(_labeller, session.project.fit.grown, session.t)


def _labeller(grown: Tree, t: Translator) -> Callable[[int], str]:
    @cache
    def label(node: int) -> str:
        column = grown.schema.names[grown.split(node).column]
        return t("prune.node_label", place=words.node_name(grown, node, t, most=2), column=column)

    return label


def show_node(view: TreeView, grown_node: int) -> None:
    """Select a node of the grown tree in a view of it, or of a tree pruned from it."""
    found = np.flatnonzero(view.tree.nodes["origin"] == grown_node)
    if len(found):
        view.select(int(found[0]))
