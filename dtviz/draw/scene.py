"""What a picture of a tree holds, before it has a format: one card for each node drawn."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtviz.draw.colours import class_colour, mean_colour, mean_range, rate_colour
from dtviz.draw.text import text_width, wrap, wrap_list
from dtviz.explain import words
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.project import Project
from dtviz.tree.split import Groups, Path
from dtviz.tree.tree import Tree

MOST_NODES_DRAWN = 1000  # layout time grows faster than the node count, and stalls other users
MOST_BRANCHES_DRAWN = 60  # of one node; its smallest branches are counted instead

TITLE_SIZE, SMALL_SIZE, LINE = 14.0, 12.5, 15.0
PADDING, BAR, FOLD = 6.0, 6.0, 21.0
WRAP_WIDTH, EDGE_WIDTH, LEAST_WIDTH = 126.0, 150.0, 56.0
MOST_CATEGORIES_NAMED, MOST_EDGE_LINES = 20, 5
TINY_ROWS, TINY_SHARE = 5, 0.02  # a leaf with fewer rows, and less of the table, is marked as tiny


@dataclass(frozen=True)
class Focus:
    """What a picture's nodes put first."""

    outcome: str | None = None  # the class that the user chose
    rates: bool = False  # a leaf leads with its rate, since its likeliest class says little

    @classmethod
    def of(cls, project: Project) -> "Focus":
        return cls(project.outcome, project.recipe.goal == "rates")


NO_FOCUS = Focus()


@dataclass(frozen=True)
class Card:
    node: int
    parent: int
    path: Path
    edge: tuple[str, ...]  # lines that name the branch leading here
    title: tuple[str, ...]  # the question, or a leaf's answer
    answer: str  # what a question would say as a leaf
    details: tuple[str, ...]
    bar: tuple[tuple[str, float], ...]  # colours and their shares of the width
    colour: str
    share: float  # of the root's rows
    is_leaf: bool
    tiny: bool
    by_hand: bool
    hidden: int  # nodes folded away beneath
    fold: str
    hint: str  # everything in full

    @cached_property
    def box_width(self) -> float:
        widths = [text_width(line, TITLE_SIZE) * 1.05 for line in self.title]
        widths += [text_width(line, SMALL_SIZE) for line in (*self.details, self.fold)]
        return max(*widths, LEAST_WIDTH) + 2 * PADDING

    @property
    def width(self) -> float:
        return max([self.box_width, *(text_width(line, SMALL_SIZE) for line in self.edge)])

    @property
    def edge_height(self) -> float:
        return LINE * len(self.edge) + 3 if self.edge else 0.0

    @property
    def box_height(self) -> float:
        return (LINE + 1) * len(self.title) + BAR + 5 + LINE * len(self.details) + PADDING + 3

    @property
    def height(self) -> float:
        return self.edge_height + self.box_height + (FOLD if self.hidden else 0.0)


def path_text(path: Path) -> str:
    return ".".join(map(str, path)) or "root"


def parse_path(text: str) -> Path:
    return () if text == "root" else tuple(map(int, text.split(".")))


def drawn_children(tree: Tree, node: int) -> list[int]:
    """A node's children, without the empty ones."""
    span = tree.children(node)
    rows = tree.rows[span.start : span.stop]
    largest = np.argsort(-rows, kind="stable")[:MOST_BRANCHES_DRAWN]
    return (np.sort(largest[rows[largest] > 0]) + span.start).tolist()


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


class Cards:
    """Makes the cards of one tree."""

    def __init__(self, tree: Tree, t: Translator, focus: Focus = NO_FOCUS, *, impurity: bool = False) -> None:
        self.tree, self.t, self.impurity = tree, t, impurity
        self._below = tree.total_below(tree.rows > 0) - 1
        self._outcome = tree.outcome_index(focus.outcome)
        self._by_rate = focus.rates and self._outcome is not None
        self._made: dict[tuple[int, bool], Card] = {}

    def scene(self, opened: Collection[int]) -> list[Card]:
        """The root, and the children of every opened node that is reached; level by level."""
        cards = [self._card(0, (), 0 in opened)]
        for card in cards:
            if card.node in opened:
                first = self.tree.children(card.node).start
                cards += [
                    self._card(c, (*card.path, c - first), c in opened)
                    for c in drawn_children(self.tree, card.node)
                ]
        return cards

    def _card(self, node: int, path: Path, is_open: bool) -> Card:
        if (node, is_open) not in self._made:
            self._made[node, is_open] = self._make(node, path, is_open)
        return self._made[node, is_open]

    def _make(self, node: int, path: Path, is_open: bool) -> Card:
        tree, t = self.tree, self.t
        is_leaf, rows = bool(tree.is_leaf[node]), float(tree.rows[node])
        answer = self._answer(node)
        title = answer if is_leaf else tree.schema.names[tree.split(node).column]
        by_hand, tiny = (
            bool(tree.nodes["by_hand"][node]),
            is_leaf and rows < min(TINY_ROWS, TINY_SHARE * tree.rows[0]),
        )
        hidden = 0 if is_open or is_leaf else int(self._below[node])
        bar, colour = self._colours(node)
        hint = [
            words.node_name(tree, node, t, most=40),
            title,
            words.node_summary(tree, node, t, self._outcome),
        ]
        return Card(
            node=node,
            parent=tree.parent(node),
            path=path,
            edge=self._edge(node, path[-1]) if node else (),
            title=wrap(("✎ " if by_hand else "") + title, TITLE_SIZE, WRAP_WIDTH, 3),
            answer=answer,
            details=self._details(node, tiny, is_open),
            bar=bar,
            colour=colour,
            share=rows / float(tree.rows[0]),
            is_leaf=is_leaf,
            tiny=tiny,
            by_hand=by_hand,
            hidden=hidden,
            fold=t("draw.fold", count=hidden) if hidden else "",
            hint="\n".join([*hint, t("draw.by_hand")] if by_hand else hint),
        )

    def _answer(self, node: int) -> str:
        tree = self.tree
        if tree.schema.regression:
            return words.amount_text(tree, tree.answers[node, 0])
        return (
            words.share_text(tree, node, self._outcome, self.t)
            if self._by_rate
            else words.answer_text(tree, node)
        )

    def _edge(self, node: int, branch: int) -> tuple[str, ...]:
        tree, t = self.tree, self.t
        split = tree.split(tree.parent(node))
        if not isinstance(split, Groups):
            return wrap(words.branch_label(tree, split, branch, t), SMALL_SIZE, EDGE_WIDTH, 3)
        codes, column = split.groups[branch], tree.schema.columns[split.column]
        names = [words.code_label(column, code, t) for code in codes[:MOST_CATEGORIES_NAMED]]
        while len(lines := wrap_list(names, t("list_separator"), SMALL_SIZE, EDGE_WIDTH)) > MOST_EDGE_LINES:
            names.pop()
        return (*lines, *[t("draw.more", count=len(codes) - len(names))] * (len(names) < len(codes)))

    def _details(self, node: int, tiny: bool, is_open: bool) -> tuple[str, ...]:
        tree, t = self.tree, self.t
        if tree.is_leaf[node] and (tree.schema.regression or self._by_rate):
            parts = [words.rows_text(tree.rows[node], t)]
        elif tree.is_leaf[node] and self._outcome is None:
            share = percent(words.answer_share(tree, node))
            parts = [t("draw.share_and_rows", share=share, rows=row_count(tree.rows[node]))]
        else:
            summary = words.node_summary(tree, node, t, self._outcome)
            parts = [summary] if text_width(summary, SMALL_SIZE) <= WRAP_WIDTH else summary.rsplit(" · ", 1)
        if self.impurity:
            parts.append(t(f"draw.{tree.criterion}", value=words.score_text(tree.impurity[node])))
        if tiny:
            parts.append(t("draw.tiny"))
        span = tree.children(node)
        left_out = np.count_nonzero(tree.rows[span.start : span.stop]) - MOST_BRANCHES_DRAWN
        if is_open and left_out > 0:
            parts.append(t("draw.small_branches", count=left_out))
        return tuple(line for part in parts for line in wrap(part, SMALL_SIZE, WRAP_WIDTH, 2))

    def _colours(self, node: int) -> tuple[tuple[tuple[str, float], ...], str]:
        tree = self.tree
        if tree.schema.regression:
            colour = mean_colour(tree, tree.answers[node, 0])
            return ((colour, 1.0),), colour
        shares = tree.class_shares(node).tolist()
        bar = tuple((class_colour(label), share) for label, share in enumerate(shares) if share > 0)
        if self._by_rate and self._outcome is not None:
            return bar, rate_colour(tree, self._outcome, shares[self._outcome])
        return bar, class_colour(int(tree.labels[node]))


def edge_width(card: Card) -> float:
    return 1.0 + 11.0 * card.share


def legend(tree: Tree) -> list[tuple[str, str]]:
    """Pairs of colour and meaning."""
    if not tree.schema.regression:
        return [(class_colour(index), label) for index, label in enumerate(tree.schema.class_labels)]
    means = sorted({*mean_range(tree), float(tree.answers[0, 0])})
    return [(mean_colour(tree, mean), words.amount_text(tree, mean)) for mean in means]
