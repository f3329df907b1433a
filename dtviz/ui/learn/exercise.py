"""The exercise behind practice: which nodes a learner has split, and what is on offer at the next one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from dtviz import steer
from dtviz.explain import words
from dtviz.explain.tables import branch_name
from dtviz.grow.alternatives import alternatives
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.recipe import Edit, Recipe
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full
from dtviz.project import Project
from dtviz.tree.split import Groups, Path, Split
from dtviz.tree.tree import Tree
from dtviz.ui.views.table_view import Heading, Row

MOST_SPLITS_OFFERED = 15  # nobody works through more by hand
SHORTLIST = 6
MOST_BRANCHES_COUNTED = 200
MOST_VALUES_LISTED = 16


def by_the_book(project: Project, algorithm: str) -> Project:
    """The user's table as a textbook treats it: all rows, and no weights, limits, costs or pruning."""
    recipe = Recipe(algorithm, bins=project.recipe.bins)
    return Project(project.table, project.target, project.task, project.features, recipe, seed=project.seed)


@dataclass(frozen=True)
class Progress:
    """Holds no table, so that a table the user has left can be freed."""

    edits: tuple[Edit, ...] = ()  # where the learner settled a tie the other way
    solved: frozenset[Path] = frozenset()
    moves: tuple[tuple[int, int], ...] = ()  # each solved node by its rows, and the column that split it
    unaided: int = 0

    def project(self, book: Project) -> Project:
        return book.changed(edits=self.edits)

    def waiting(self, book: Project) -> list[int]:
        """The nodes that can be split next, from the top down."""
        tree = self.project(book).tree
        solved = {tree.node_at(path) for path in self.solved}
        reached = {0, *(child for node in solved for child in tree.children(node))}
        return sorted(node for node in reached - solved if not tree.is_leaf[node])

    def tree(self, book: Project) -> Tree:
        """The tree as far as the learner has built it."""
        return book.cache.result(_solved_part, self.project(book).tree, self.solved)

    def after(self, book: Project, node: int, split: Split, *, unaided: bool) -> "Progress":
        project = self.project(book)
        search = project.search(node)
        own = search.divides_alike(split, search.made)
        return Progress(
            self.edits if own else steer.with_split(project, node, split).edits,
            self.solved | {project.tree.path(node)},
            (*self.moves, (_rows_key(search), split.column)),
            self.unaided + unaided,
        )

    def in_translation(self, twin: Project) -> "Progress":
        """The same splits on a sample's twin in another language, whose categories sort differently."""
        progress = Progress()
        for rows, column in self.moves:
            for node in progress.waiting(twin):
                search = progress.project(twin).search(node)
                split = next(c.split for c in search.candidates if c.column == column)
                if _rows_key(search) == rows and split is not None:
                    progress = progress.after(twin, node, split, unaided=False)
                    break
        return replace(progress, unaided=min(self.unaided, len(progress.solved)))


def _rows_key(search: NodeSearch) -> int:
    return hash(search.rows.tobytes())


def usable_columns(search: NodeSearch) -> list[int]:
    """In the table's order: the ranking would give the answer away."""
    return sorted({c.column for c in search.candidates if c.split is not None})


def splits_on_offer(search: NodeSearch, column: int) -> tuple[list[Split], int]:
    """A column's splits or, of too many, the best among a few others. Also how many there are."""
    every = alternatives(search, column)
    if len(every) <= MOST_SPLITS_OFFERED:
        return [every.split(index) for index in range(len(every))], len(every)
    ranks = every.scores[search.figures.decrease]
    spread = np.linspace(0, len(every) - 1, SHORTLIST + 2)[1:-1].round().astype(int)
    best = int(ranks.argmax())
    spread[np.abs(spread - best).argmin()] = best  # in its neighbour's place, so that it does not stand out
    return [every.split(index) for index in spread.tolist()], len(every)


def offer_labels(tree: Tree, splits: list[Split], t: Translator) -> list[str]:
    """A grouping is named by its smaller side, to fit a line, and numbered, as short names can agree."""
    labels = []
    for number, split in enumerate(splits, 1):
        if isinstance(split, Groups):
            group = words.code_list(
                tree.schema.columns[split.column], min(split.groups, key=len), t, most=4, exact=True
            )
            labels.append(t("practice.grouping", number=number, group=group))
        else:
            labels.append(words.split_label(tree, split, t))
    return labels


def counts_table(search: NodeSearch, split: Split, t: Translator) -> tuple[list[Heading], list[Row]]:
    """All that the score is worked out from, and none of the working."""
    tree, branch = search.tree, search.branch_of_rows(split)
    present = np.flatnonzero(search.statistics > 0)

    def row(name: str, within: np.ndarray) -> Row:
        if not tree.schema.regression:
            counts = search.tally(np.where(within, 0, -1), 1)[0, present]
            # C4.5 divides rows, and a count rounded further would not give the right score.
            return Row([name, *(in_full(round(count, 3)) for count in (*counts, counts.sum()))])
        values = search.target[within]
        listed = t.join(map(in_full, values)) if len(values) <= MOST_VALUES_LISTED else ""
        return Row(
            [name, str(len(values)), in_full(math.fsum(values)), in_full(math.fsum(values**2))], listed
        )

    filled = np.unique(branch[branch >= 0]).tolist()
    rows = [
        row(
            f"{branch_name(index)}: {words.branch_label(tree, split, index, t, most=6, exact=True)}",
            branch == index,
        )
        for index in filled[:MOST_BRANCHES_COUNTED]
    ]
    if rest := filled[MOST_BRANCHES_COUNTED:]:
        rows.append(row(t("working.more_branches", count=len(rest)), branch >= rest[0]))
    if (branch < 0).any():
        rows.append(row(t("words.blank"), branch < 0))
    rows.append(row(t("working.whole_node"), np.ones(len(branch), bool)))
    names = (
        [t("working.rows"), t("practice.sum"), t("practice.sum_of_squares")]
        if tree.schema.regression
        else [*(tree.schema.class_labels[label] for label in present), t("working.rows")]
    )
    return [Heading(name) for name in (tree.schema.names[split.column], *names)], rows


def _solved_part(tree: Tree, solved: frozenset[Path]) -> Tree:
    unsolved = np.ones(len(tree), bool)
    unsolved[[tree.node_at(path) for path in solved]] = False
    return tree.collapsed(unsolved)
