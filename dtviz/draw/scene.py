"""What a picture of a tree holds, before it has a format: one card for each node drawn."""

import heapq
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dtviz.draw.card import SMALL_SIZE, TITLE_SIZE, Card, PaperCard, TightCard
from dtviz.draw.colours import class_colour, mean_colour, mean_range, rate_colour
from dtviz.draw.spread import Spreads
from dtviz.draw.text import LONGEST, clipped, shortened, text_width, wrap, wrap_list
from dtviz.explain import words
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.project import Project
from dtviz.tree.split import Groups, Path
from dtviz.tree.tree import Tree

MOST_NODES_DRAWN = 1000  # layout time grows faster than the node count, and stalls other users
MOST_BRANCHES_DRAWN = 60  # of one node at a time, the largest first

WRAP_WIDTH, EDGE_WIDTH, TIGHT_EDGE_WIDTH = 126.0, 150.0, 125.0
MOST_CATEGORIES_NAMED, MOST_EDGE_LINES = 20, 5
TINY_ROWS, TINY_SHARE = 5, 0.02  # a leaf with fewer rows, and less of the table, is marked as tiny


@dataclass(frozen=True)
class Focus:
    """What a picture's nodes put first."""

    outcome: str | None = None  # the class that the user chose
    rates: bool = False  # a leaf leads with its rate, since its likeliest class says little

    @classmethod
    def of(cls, project: Project) -> "Focus":
        return cls(project.outcome, project.recipe.for_rates)

    def outcome_in(self, tree: Tree) -> int | None:
        return tree.outcome_index(self.outcome, always=self.rates)


NO_FOCUS = Focus()


def path_text(path: Path) -> str:
    return ".".join(map(str, path)) or "root"


def parse_path(text: str) -> Path:
    return () if text == "root" else tuple(map(int, text.split(".")))


def branches_by_size(tree: Tree, node: int) -> np.ndarray:
    """A node's children, without the empty ones; the largest first."""
    span = tree.children(node)
    rows = tree.rows[span.start : span.stop]
    return np.argsort(-rows, kind="stable")[: np.count_nonzero(rows)] + span.start


def drawn_children(tree: Tree, node: int, page: int = 0) -> list[int]:
    """The children that are drawn together. Only a node with very many has a second page of them."""
    children = branches_by_size(tree, node)
    start = page % -(-max(len(children), 1) // MOST_BRANCHES_DRAWN) * MOST_BRANCHES_DRAWN
    return sorted(children[start : start + MOST_BRANCHES_DRAWN].tolist())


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


_Listed = tuple[list[str], int]  # the first categories of a group, and how many it has


class _Facts(NamedTuple):
    """What is said of a node, on whatever kind of card."""

    answer: str
    name: str
    summary: str
    hint: str
    branch: str | _Listed | None  # that leads to it
    bar: tuple[tuple[str, float], ...]
    colour: str


class Cards:
    """Makes the cards of one tree.

    `across` makes the tight ones of a tree that runs from left to right. If they are also `terse`, a question
    is one line: its column, and its rate or mean. Those `on_paper` name as many categories as the others do,
    since nobody can point at them.
    """

    def __init__(
        self,
        tree: Tree,
        t: Translator,
        focus: Focus = NO_FOCUS,
        *,
        impurity: bool = False,
        across: bool = False,
        terse: bool = False,
        spreads: Spreads | None = None,
        on_paper: bool = False,
    ) -> None:
        self.tree, self.t, self.impurity, self.spreads = _with_short_labels(tree), t, impurity, spreads
        self.across, self.terse, self._focus = across, terse, focus
        self._kind = Card if not across else PaperCard if on_paper else TightCard
        self._edge_room = (TIGHT_EDGE_WIDTH, 2) if across and not on_paper else (EDGE_WIDTH, MOST_EDGE_LINES)
        self._below = tree.total_below(tree.rows > 0) - 1
        self._outcome = focus.outcome_in(tree)
        self._by_rate = focus.rates and self._outcome is not None
        self._made: dict[tuple[int, bool], Card] = {}
        self._facts: dict[int, _Facts] = {}
        self._children: dict[tuple[int, int], list[tuple[int, int]]] = {}  # with branches, by node and page

    def scene(self, opened: Collection[int], *, pages: Mapping[int, int] | None = None) -> list[Card]:
        """The root, and the children of every opened node that is reached; level by level."""
        return [self._card(node, path, node in opened) for node, path in self._reached(opened, pages or {})]

    def ends(self, opened: Collection[int]) -> Iterator[Card]:
        """The leaves and folds of that scene."""
        for node, path in self._reached(opened, {}):
            if node not in opened or self.tree.is_leaf[node]:
                yield self._card(node, path, False)

    def turned(self, *, terse: bool = False) -> "Cards":
        """Tight cards for the same tree. What the two kinds both say is put into words once."""
        twin = Cards(
            self.tree,
            self.t,
            self._focus,
            impurity=self.impurity,
            across=True,
            terse=terse,
            spreads=self.spreads,
        )
        twin._facts, twin._children = self._facts, self._children
        return twin

    def _reached(self, opened: Collection[int], pages: Mapping[int, int]) -> list[tuple[int, Path]]:
        reached: list[tuple[int, Path]] = [(0, ())]
        for node, path in reached:
            if node in opened:
                if (key := (node, pages.get(node, 0))) not in self._children:
                    first = self.tree.children(node).start
                    self._children[key] = [(c, c - first) for c in drawn_children(self.tree, *key)]
                reached += [(child, (*path, branch)) for child, branch in self._children[key]]
        return reached

    def _facts_of(self, node: int, path: Path) -> _Facts:
        if node not in self._facts:
            tree, t, answer = self.tree, self.t, self._answer(node)
            name = answer if tree.is_leaf[node] else tree.schema.names[tree.split(node).column]
            summary = words.node_summary(tree, node, t, self._outcome)
            hint = [words.node_name(tree, node, t, most=40), name, summary]
            hint += [t("draw.by_hand")] if tree.nodes["by_hand"][node] else []
            branch = self._branch(node, path[-1]) if node else None
            self._facts[node] = _Facts(answer, name, summary, "\n".join(hint), branch, *self._colours(node))
        return self._facts[node]

    def _card(self, node: int, path: Path, is_open: bool) -> Card:
        if (node, is_open) not in self._made:
            self._made[node, is_open] = self._make(node, path, is_open)
        return self._made[node, is_open]

    def _make(self, node: int, path: Path, is_open: bool) -> Card:
        tree, facts = self.tree, self._facts_of(node, path)
        is_leaf, rows = bool(tree.is_leaf[node]), float(tree.rows[node])
        by_hand, tiny = (
            bool(tree.nodes["by_hand"][node]),
            is_leaf and rows < min(TINY_ROWS, TINY_SHARE * tree.rows[0]),
        )
        hidden = 0 if is_open or is_leaf else int(self._below[node])
        is_line = self.across and (is_leaf or hidden > 0)
        is_terse = self.terse and not is_line
        title = ("✎ " if by_hand else "") + (facts.answer if is_line else facts.name)
        return self._kind(
            node=node,
            parent=tree.parent(node),
            path=path,
            edge=() if facts.branch is None else self._edge(facts.branch),
            title=(self._terse_title(node, title),) if is_terse else self._title(title),
            answer=facts.answer,
            details=() if is_terse else self._details(node, is_leaf or is_line, tiny),
            bar=facts.bar,
            colour=facts.colour,
            share=float(tree.sizes[node] / tree.sizes[0]),
            is_leaf=is_leaf,
            tiny=tiny,
            by_hand=by_hand,
            hidden=hidden,
            fold=self.fold_text(hidden) if hidden else self._other_branches(node),
            hint=facts.hint,
            spread=self.spreads.at(node) if self.spreads and not is_terse else (),
        )

    def _title(self, text: str) -> tuple[str, ...]:
        if self.across:
            return wrap(text, SMALL_SIZE, WRAP_WIDTH, 2)
        return wrap(text, TITLE_SIZE, WRAP_WIDTH, 3)

    def _terse_title(self, node: int, name: str) -> str:
        figure = self._answer(node)
        if self._outcome is not None:
            figure = words.rate_text(self.tree.class_shares(node)[self._outcome])
        name, figure = shortened(name, SMALL_SIZE, EDGE_WIDTH), shortened(figure, SMALL_SIZE, WRAP_WIDTH / 2)
        return f"{name} · {figure}"

    def fold_text(self, hidden: int) -> str:
        return f"+{hidden:,}" if self.across else self.t("draw.fold", count=hidden)

    def _other_branches(self, node: int) -> str:
        count = len(branches_by_size(self.tree, node))
        if count <= MOST_BRANCHES_DRAWN:
            return ""
        return self.t("draw.many_branches", count=count, most=MOST_BRANCHES_DRAWN)

    def _answer(self, node: int) -> str:
        tree = self.tree
        if tree.schema.regression:
            return words.amount_text(tree, tree.answers[node, 0])
        return (
            words.share_text(tree, node, self._outcome, self.t)
            if self._by_rate
            else words.answer_text(tree, node)
        )

    def _branch(self, node: int, branch: int) -> str | _Listed:
        tree, t = self.tree, self.t
        split = tree.split(tree.parent(node))
        column = tree.schema.columns[split.column]
        if (
            not isinstance(split, Groups)
            or column.ranked
            or column.edges is not None
            or split.blanks is not None
        ):
            return words.edge_label(tree, node, t, MOST_CATEGORIES_NAMED)
        codes = split.groups[branch]
        return [words.code_label(column, code, t) for code in codes[:MOST_CATEGORIES_NAMED]], len(codes)

    def _edge(self, branch: str | _Listed) -> tuple[str, ...]:
        t, (width, most_lines) = self.t, self._edge_room
        if isinstance(branch, str):
            return wrap(branch, SMALL_SIZE, width, min(most_lines, 3))
        names, count = branch
        lines, named = wrap_list(names, t("list_separator"), SMALL_SIZE, width, most_lines)
        if self.across and 1 < named < count:  # the count of the rest takes the last line
            lines, named = wrap_list(names, t("list_separator"), SMALL_SIZE, width, most_lines - 1)
        return (*lines, *[t("draw.more", count=count - named)] * (named < count))

    def _details(self, node: int, answers: bool, tiny: bool) -> tuple[str, ...]:
        """`answers` says that the title has the node's answer."""
        tree, t = self.tree, self.t
        width = WRAP_WIDTH * (1.4 if self.across else 1)
        if answers and (tree.schema.regression or self._by_rate):
            parts = [words.rows_text(tree.rows[node], t)]
        elif answers and self._outcome is None:
            share = percent(words.answer_share(tree, node))
            parts = [t("draw.share_and_rows", share=share, rows=row_count(tree.rows[node]))]
        elif self.across and not answers and tree.schema.regression:
            parts = [self._answer(node)]
        elif self.across and not answers and self._outcome is not None:  # the ends name the outcome
            share = words.rate_text(tree.class_shares(node)[self._outcome])
            parts = [t("draw.share_and_rows", share=share, rows=row_count(tree.rows[node]))]
        else:
            summary = self._facts[node].summary
            parts = [summary] if text_width(summary, SMALL_SIZE) <= width else summary.rsplit(" · ", 1)
        if self.impurity:
            parts.append(t(f"draw.{tree.criterion}", value=words.score_text(tree.impurity[node])))
        if tiny and not self.across:
            parts.append(t("draw.tiny"))
        return tuple(line for part in parts for line in wrap(part, SMALL_SIZE, width, 2))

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
    return 1.0 + (7.0 if isinstance(card, TightCard) else 11.0) * card.share


def legend(tree: Tree) -> list[tuple[str, str]]:
    """Pairs of colour and meaning."""
    if not tree.schema.regression:
        return [(class_colour(index), label) for index, label in enumerate(tree.schema.class_labels)]
    means = sorted({*mean_range(tree), float(tree.answers[0, 0])})
    return [(mean_colour(tree, mean), words.amount_text(tree, mean)) for mean in means]
