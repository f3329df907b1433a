"""What a picture of a tree holds, before it has a format: one card for each node drawn."""

import heapq
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from dtviz.draw.card import SIZE, Card
from dtviz.draw.colours import SCALE, class_colour
from dtviz.draw.spread import Spreads
from dtviz.draw.text import LONGEST, clipped, wrap, wrap_list
from dtviz.evaluate.policy import Policy, policy
from dtviz.evaluate.segments import at_odds
from dtviz.explain import words
from dtviz.explain.weighting import weighted_by
from dtviz.i18n import Translator
from dtviz.i18n.numbers import row_count
from dtviz.project import Project
from dtviz.tree.split import Groups, Path
from dtviz.tree.tree import Tree

MOST_NODES_DRAWN = 1000  # layout time grows faster than the node count, and stalls other users
MOST_BRANCHES_DRAWN = 60  # of one node at a time, the largest first
MOST_CATEGORIES_NAMED, MOST_IN_OUTLINE = 20, 8
TINY_ROWS, TINY_SHARE = 5, 0.02  # a leaf with fewer rows, and less of the table, is marked as tiny
CLASS_STRENGTH = 0.55


class Shape(NamedTuple):
    """How a card's texts are wrapped."""

    width: float
    lines: int  # at most, for a branch's answer
    stacked: bool = False  # the rows go under the figure


# From the fullest to the tightest.
SHAPES = (
    Shape(135, 4),
    Shape(105, 3),
    Shape(80, 3),
    Shape(135, 2),
    Shape(100, 2),
    Shape(72, 2),
    Shape(80, 2, True),
    Shape(100, 1),
)


@dataclass(frozen=True)
class Focus:
    """What a picture's nodes put first."""

    outcome: str | None = None  # the class that the user chose
    rates: bool = False  # a leaf leads with its rate, since its likeliest class says little
    plan: Policy | None = None  # gives the leaves of its own tree their numbers, names and actions
    events: bool = False  # a node has the outcome's rows over all its rows
    p_values: tuple[tuple[int, float], ...] = ()  # by node, of the splits that a test chose

    @classmethod
    def of(cls, project: Project) -> "Focus":
        is_numbered = project.recipe.for_rates or project.decision or project.names
        return cls(project.outcome, project.recipe.for_rates, policy(project) if is_numbered else None)

    def outcome_in(self, tree: Tree) -> int | None:
        """The class whose share every node shows, if not that of its own commonest."""
        return (
            tree.outcome_index(self.outcome, always=True) if self.rates or self.outcome is not None else None
        )

    def for_any_size(self) -> "Focus":
        """For a tree that is drawn with the branches that were pruned from it."""
        return self if self.plan and self.plan.segments.training.odds != 1 else replace(self, plan=None)


NO_FOCUS = Focus()


class Key(NamedTuple):
    """One entry of a picture's key."""

    text: str
    colour: str = ""
    strengths: tuple[float, ...] = ()  # of a swatch for each
    acted: bool = False  # it has the badge of a segment to act on


def path_text(path: Path) -> str:
    return ".".join(map(str, path)) or "root"


def parse_path(text: str) -> Path:
    return () if text == "root" else tuple(map(int, text.split(".")))


def nearest_node(tree: Tree, text: str) -> int:
    """The node at a path or, if this tree lacks it, the nearest one above."""
    node = 0
    for branch in parse_path(text):
        if not 0 <= branch < len(children := tree.children(node)):
            break
        node = children[branch]
    return node


def branches_by_size(tree: Tree, node: int) -> np.ndarray:
    """A node's children, without the empty ones; the largest first."""
    span = tree.children(node)
    rows = tree.rows[span.start : span.stop]
    return np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)] + span.start


def drawn_children(tree: Tree, node: int, page: int = 0, most: int = MOST_BRANCHES_DRAWN) -> list[int]:
    """The children that are drawn together. Only a node with very many has a second page of them."""
    if len(span := tree.children(node)) <= most:
        return [child for child in span if tree.rows[child]]
    children = branches_by_size(tree, node)
    start = page % -(-max(len(children), 1) // most) * most
    return sorted(children[start : start + most].tolist())


def opening_order(tree: Tree, top: int = 0, lasting: np.ndarray | None = None) -> Iterator[int]:
    """Yield the internal nodes from `top` down: the most `lasting` first, then upper levels, then by rows."""
    waiting = [(0.0, 0, 0.0, top)]
    while waiting:
        _, depth, _, node = heapq.heappop(waiting)
        if not tree.is_leaf[node]:
            yield node
            for child in drawn_children(tree, node):
                urgency = 0.0 if lasting is None else -float(lasting[child])
                heapq.heappush(waiting, (urgency, depth + 1, -float(tree.rows[child]), child))


def top_levels(tree: Tree, most_nodes: int) -> set[int]:
    """The nodes to open so that at most `most_nodes` are drawn."""
    opened: set[int] = set()
    count = 1
    for node in opening_order(tree):
        count += len(drawn_children(tree, node))
        if count > most_nodes and opened:
            break
        opened.add(node)
    return opened


def _with_short_labels(tree: Tree) -> Tree:
    """Cut once, since a category is put into words again at every level."""
    columns = tree.schema.columns
    if all(len(label) <= LONGEST for column in columns for label in column.labels):
        return tree
    short = tuple(
        replace(column, categories=tuple(map(clipped, column.labels)))
        if column.kind == "category"
        else column
        for column in columns
    )
    return replace(tree, schema=replace(tree.schema, columns=short))


class Cards:
    """Makes the cards of one tree."""

    def __init__(
        self,
        tree: Tree,
        t: Translator,
        focus: Focus = NO_FOCUS,
        *,
        impurity: bool = False,
        spreads: Spreads | None = None,
    ) -> None:
        self.tree, self.t, self.impurity, self.spreads = _with_short_labels(tree), t, impurity, spreads
        self.shape, self.most_branches = SHAPES[0], MOST_BRANCHES_DRAWN
        self.outcome, self.plan = (
            focus.outcome_in(tree),
            focus.plan if focus.plan and focus.plan.tree is tree else None,
        )
        self.names_classes = not (focus.rates or tree.schema.regression)
        self.hue = SCALE[2] if self.outcome is None else class_colour(self.outcome)
        self._p_values = dict(focus.p_values)
        self._event = tree.outcome_index(focus.outcome, always=True) if focus.events else None
        self._values = self._figures(tree, focus)
        shown = self._values[(tree.rows > 0) & (tree.is_leaf | (self.plan is None))]
        self._ends = float(shown.min()) if tree.schema.regression else 0.0, float(shown.max())
        self._below = tree.total_below(tree.rows > 0) - 1
        self._made: dict[tuple[Shape, int, int, bool], Card] = {}
        self._facts: dict[int, dict[str, Any]] = {}

    def shaped(self, shape: Shape, most_branches: int = MOST_BRANCHES_DRAWN) -> "Cards":
        """What both say is put into words once."""
        twin = copy(self)
        twin.shape, twin.most_branches = shape, most_branches
        return twin

    def scene(
        self, opened: Collection[int], *, pages: Mapping[int, int] | None = None, top: int = 0
    ) -> list[Card]:
        """The top, and the children of every opened node that is reached; level by level."""
        reached = [top]
        for node in reached:
            if node in opened:
                reached += drawn_children(self.tree, node, (pages or {}).get(node, 0), self.most_branches)
        return [self._card(node, node in opened) for node in reached]

    def fold_text(self, hidden: int) -> str:
        return f"+{hidden:,}"

    def key(self) -> list[Key]:
        tree, t = self.tree, self.t
        facts = words.outcome_facts(tree, self.outcome, t) | {"target": t.name(tree.schema.target)}
        if self.names_classes:
            labels = range(len(tree.schema.class_labels))
            keys = [Key(words.class_name(tree, one, t), class_colour(one), (1.0,)) for one in labels]
            keys.insert(0, Key(t("draw.key.classes" if self.outcome is None else "draw.key.rate", **facts)))
        else:
            kind = "mean" if self.outcome is None else "rate"
            keys = [
                Key(t(f"draw.key.{kind}", **facts)),
                Key(t("draw.key.darker"), self.hue, (0.15, 0.55, 1.0)),
            ]
        if self._event is not None:
            keys.append(Key(t("draw.key.events", **words.outcome_facts(tree, self._event, t))))
        if self.plan and self.plan.decision and self.plan.actions:
            keys.append(Key(self.plan.decision.action, acted=True))
        return keys + [
            Key(note) for note in (*([self.spreads.key(t)] if self.spreads else []), *weighted_by(tree, t))
        ]

    def _figures(self, tree: Tree, focus: Focus) -> np.ndarray:
        """By node: the mean, the outcome's rate, or the share of the class that it answers."""
        if tree.schema.regression:
            return tree.answers[:, 0]
        shares = tree.statistics[tree.speakers] / tree.statistics[tree.speakers].sum(axis=1, keepdims=True)
        if self.outcome is None:
            return np.asarray(shares[np.arange(len(tree)), tree.labels])
        return at_odds(shares[:, self.outcome], focus.plan.segments.training.odds if focus.plan else 1.0)

    def _card(self, node: int, is_open: bool) -> Card:
        if (key := (self.shape, self.most_branches, node, is_open)) not in self._made:
            if node not in self._facts:
                self._facts[node] = self._facts_of(node)
            facts = dict(self._facts[node])
            listed, hidden = facts.pop("listed"), 0 if is_open or facts["is_leaf"] else int(self._below[node])
            if self.shape.stacked:
                facts |= {"count": "", "details": (facts["count"], *facts["details"])}
            self._made[key] = Card(
                title=tuple(
                    line for text in facts.pop("titles") for line in wrap(text, SIZE, self.shape.width, 3)
                ),
                edge=self._edge(facts["branch"], *listed) if node else (),
                hidden=hidden,
                fold=self.fold_text(hidden) if hidden else self._other_branches(node),
                **facts,
            )
        return self._made[key]

    def _facts_of(self, node: int) -> dict[str, Any]:
        """What a card says, whatever its shape."""
        tree, t, plan, value = self.tree, self.t, self.plan, float(self._values[node])
        is_leaf, rows, by_hand = (
            bool(tree.is_leaf[node]),
            float(tree.rows[node]),
            bool(tree.nodes["by_hand"][node]),
        )
        answer = words.class_name(tree, tree.labels[node], t) if self.names_classes else ""
        figure = words.amount_text(tree, value) if tree.schema.regression else words.rate_text(value)
        label = answer if self.outcome is None else words.class_name(tree, self.outcome, t)
        in_full = (
            t("words.share", share=figure, label=wrap(label, SIZE, SHAPES[-1].width, 1)[0])
            if answer
            else figure
        )
        figure = figure if is_leaf and self.outcome is None else in_full  # a leaf has its class below
        titles = [answer, plan.names.get(node, "") if plan else ""]
        titles = (
            list(filter(None, titles))
            if is_leaf
            else [t("story.question", column=words.asked_name(tree, node, t))]
        )
        number, action = (int(plan.numbers[node]), plan.actions.get(node)) if plan else (0, None)
        hints = [
            words.node_name(tree, node, t, most=40),
            t("draw.figures", figure=in_full, rows=words.rows_text(rows, t)),
            *titles,
            number and t("draw.segment", number=number),
            action and t("predict.action", action=action),
            by_hand and t("draw.by_hand"),
        ]
        impurity = (
            t(f"draw.{tree.criterion}", value=words.score_text(tree.impurity[node])) if self.impurity else ""
        )
        low, high = self._ends
        strength = min((value - low) / (high - low), 1.0) if high > low else 0.0
        return {
            "node": node,
            "parent": tree.parent(node),
            "path": tree.path(node),
            "asked": words.asked_name(tree, tree.parent(node), t) if node else "",
            "branch": words.edge_label(tree, node, t, MOST_IN_OUTLINE) if node else t("words.root"),
            "listed": self._listed(node),
            "figure": figure,
            "figure_in_full": in_full,
            "name": plan.names.get(node, "") if plan else "",
            "count": row_count(rows)
            if self._event is None
            else f"{row_count(tree.counts[node, self._event])}/{row_count(rows)}",
            "details": tuple(
                filter(None, [impurity, words.p_text(self._p_values[node]) if node in self._p_values else ""])
            ),
            "titles": ["✎ " + "".join(titles[:1]), *titles[1:]] if by_hand else titles,
            "answer": wrap(answer, SIZE, SHAPES[-1].width, 1)[0],
            "number": number,
            "acted": bool(action),
            "bar": self._bar(node, strength),
            "colour": class_colour(int(tree.labels[node])) if answer else self.hue,
            "strength": CLASS_STRENGTH if answer else strength,
            "share": float(tree.sizes[node] / tree.sizes[0]),
            "is_leaf": is_leaf,
            "tiny": is_leaf and rows < min(TINY_ROWS, TINY_SHARE * tree.rows[0]),
            "by_hand": by_hand,
            "hint": "\n".join(hint for hint in hints if isinstance(hint, str)),
            "spread": self.spreads.at(node) if self.spreads else (),
        }

    def _bar(self, node: int, strength: float) -> tuple[tuple[str, float], ...]:
        if not self.names_classes:
            return ((self.hue, strength if self.outcome is None else float(self._values[node])),)
        shares = enumerate(self.tree.class_shares(node).tolist())
        return tuple((class_colour(label), share) for label, share in shares if share > 0)

    def _other_branches(self, node: int) -> str:
        if (count := len(branches_by_size(self.tree, node))) <= self.most_branches:
            return ""
        return self.t("draw.many_branches", count=count, most=self.most_branches)

    def _listed(self, node: int) -> tuple[list[str], int]:
        """If its branch is a group of categories: the first of them, and how many they are."""
        tree, t = self.tree, self.t
        split = tree.split(tree.parent(node)) if node else None
        if (
            not isinstance(split, Groups)
            or (column := tree.schema.columns[split.column]).ranked
            or column.edges is not None
        ):
            return [], 0
        codes, blank = (
            split.groups[tree.branch(node)],
            [t("words.blank")] * (split.blanks == tree.branch(node)),
        )
        return blank + [words.code_label(column, code, t) for code in codes[:MOST_CATEGORIES_NAMED]], len(
            blank
        ) + len(codes)

    def _edge(self, branch: str, names: list[str], count: int) -> tuple[str, ...]:
        width, most_lines, _ = self.shape
        if count < 2:  # a range must be said in full
            return wrap(branch, SIZE, width, 4)
        lines, named = wrap_list(names, self.t("list_separator"), SIZE, width, most_lines)
        return (*lines[:-1], f"{lines[-1]} +{count - named:,}") if named < count else tuple(lines)


def edge_width(card: Card) -> float:
    return 1.2 + 9.0 * card.share
