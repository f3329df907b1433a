"""The one value that the app, the command line and the estimators share.

A project grows its tree from its rows, or holds a stored one. Only `StoredProject.regrown` crosses over.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, fields, replace
from secrets import token_hex
from typing import Any, Literal, Self, TypeVar

import numpy as np

from dtviz.cache import CACHE, Digest
from dtviz.data.dataset import Dataset, answered_rows, make_dataset
from dtviz.data.folds import hold_out
from dtviz.data.preparing import for_scoring
from dtviz.data.schema import Task
from dtviz.data.table import Table
from dtviz.errors import DtvizError, among_rows
from dtviz.fit import Fit, best_ranking, fit_tree, kept_for_pruning, rankings
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.learners import ALGORITHM_NAMES, conventions
from dtviz.grow.recipe import Edit, Goal, Recipe, check_choice, check_whole
from dtviz.grow.significance import search_at
from dtviz.prune.decisions import Pruned
from dtviz.prune.methods import CCP, METHODS, Pruning
from dtviz.prune.ranking import Ranking
from dtviz.prune.size import within_leaves
from dtviz.tree.names import Names, names_by_leaf
from dtviz.tree.tree import Tree

Result = TypeVar("Result")
Preset = Literal["textbook", "practical"]

ROWS_FOR_PRACTICAL = 100
PRACTICAL_TEST_SHARE = 0.25
LARGEST_SEED = 2**32 - 1  # scikit-learn's folds take no larger


@dataclass(frozen=True)
class _Project(ABC):
    """A table, its column roles and all settings. A change makes a new project; the old one is the undo.

    Results are worked out at first need and kept in the cache, so a new alpha grows nothing again.
    """

    table: Table | None
    target: str
    task: Task
    features: tuple[str, ...]
    recipe: Recipe = Recipe()  # noqa: RUF009 (it is frozen)
    pruning: Pruning | None = None
    edits: tuple[Edit, ...] = ()
    test_share: float = 0.0  # of the table's rows, held out to score the tree
    test_table: Table | None = None  # scores the tree in place of a hold-out; kept as it was read
    seed: int = 0
    max_leaves: int | None = None  # applies after any pruning
    held_alpha: float | None = (
        None  # cross-validation's choice before the hand edits, which must not change it
    )
    outcome: str | None = None  # the class that matters, if the user chose one
    names: Names = ()  # of segments
    copies_together: bool = True  # False if its tree was saved when hold-outs and folds still parted them
    weight: str | None = None  # the column of row weights, which is no feature

    def __post_init__(self) -> None:
        check_whole("random_state", self.seed, 0)
        if self.max_leaves is not None:
            check_whole("max_leaves", self.max_leaves, 1)
        if self.seed > LARGEST_SEED:
            raise DtvizError("bad_seed", value=repr(self.seed), most=LARGEST_SEED)
        if not 0 <= self.test_share < 1:
            raise DtvizError("bad_share", name="test_share", value=repr(self.test_share))

    @property
    @abstractmethod
    def tree(self) -> Tree:
        """The finished tree. It answers for the project's own rows, but may be an outline."""

    @property
    def complete_tree(self) -> Tree:
        """The same, with its surrogates: for rows from elsewhere, and for exports."""
        return self.tree

    @property
    @abstractmethod
    def key(self) -> Hashable:
        """All the settings that the tree and its scores depend on."""

    @property
    @abstractmethod
    def held_share(self) -> float:
        """The share of the table's rows that the tree did not learn from."""

    @property
    @abstractmethod
    def _digest(self) -> Digest: ...

    def remember(self, kind: str, key: Hashable, work: Callable[[], Result]) -> Result:
        """Keep a result for this table. With `self.key` in the key, it holds until a setting changes."""
        return CACHE.remember(self._digest, (kind, key), work)

    @property
    def preset(self) -> Preset:
        """The preset that the settings started from: only Practical holds rows out, or aims at rates."""
        return "practical" if self.test_share or self.recipe.goal == "rates" else "textbook"

    def labelled(self, **labels: Any) -> Self:
        """Set the `outcome` or the `names`, which change no tree."""
        return replace(self, **labels)

    @property
    def segment_names(self) -> dict[int, str]:
        """By leaf of `tree`."""
        return (
            self.remember("names", (self.key, self.names), lambda: names_by_leaf(self.names, self.tree))
            if self.names
            else {}
        )

    @property
    def hand_edits(self) -> int:
        return sum(edit.by_hand for edit in self.edits)

    @property
    def test_key(self) -> str | None:
        return None if self.test_table is None else self.test_table.digest.text

    @property
    def prepared_test_table(self) -> Table | None:
        """All its rows, with the columns that the tree knows."""
        test = self.test_table
        if test is None or self.table is None or not (preparation := self.table.preparation):
            return test
        return self.remember(
            "test_table", self.test_key, lambda: test.with_frame(for_scoring(test.frame, preparation))
        )

    @property
    def dataset(self) -> Dataset:
        """All the rows that have a target."""
        if self.table is None:
            raise DtvizError("needs_table")
        frame, conventions, preparation = self.table.frame, self.table.conventions, self.table.preparation
        original_rows = self.table.original_rows

        def encode() -> Dataset:
            with among_rows(original_rows):
                dataset = make_dataset(
                    frame, self.features, frame[self.target], self.task, conventions, self.weight
                )
            used = preparation.about({*self.features, self.target, *filter(None, [self.weight])})
            schema = replace(dataset.schema, preparation=used)
            return replace(dataset, schema=schema, copies_together=self.copies_together)

        return self.remember("dataset", self._roles, encode)

    @property
    def training_rows(self) -> Dataset:
        """All but the hold-out. REP keeps some of these from growing too: see `fit.dataset`."""
        return self._divided[0]

    @property
    def test_rows(self) -> Dataset | None:
        """The rows that choose nothing, in the tree's codes. Their `rows` point into any `test_table`."""
        if self.table is None:
            return None
        schema, table, held = self.tree.schema, self.prepared_test_table, self._divided[1]
        if table is not None:
            return self.remember("test", (self.test_key, schema), lambda: answered_rows(schema, table.frame))
        if held is None:
            return None
        return self.remember("test", (self._rows_key, schema), lambda: held.recoded(schema))

    @property
    def _divided(self) -> tuple[Dataset, Dataset | None]:
        def divide() -> tuple[Dataset, Dataset | None]:
            dataset = self.dataset
            if not self.held_share:
                return dataset, None
            training, test = hold_out(dataset, self.held_share, self.seed)
            held = dataset.take(test) if dataset.each_weight[test].any() else None
            return dataset.take(training).with_own_categories(), held

        return self.remember("divided", self._rows_key, divide)

    @property
    def _roles(self) -> Hashable:
        return self.target, self.task, self.features, self.copies_together, self.weight

    @property
    def _rows_key(self) -> Hashable:
        return self._roles, self.held_share, self.seed if self.held_share else 0


@dataclass(frozen=True)
class GrownProject(_Project):
    """Its tree comes from its rows, so the working can be shown and any setting can change."""

    table: Table

    def changed(self, **changes: Any) -> "GrownProject":
        """Return the project with other settings. Edits are dropped if they no longer mean the same."""
        new = replace(self, **changes)
        if "edits" not in changes and new.edit_key != self.edit_key:
            new = replace(new, edits=())
        same_tree = (new.recipe, new.features, new.pruning) == (self.recipe, self.features, self.pruning)
        return new if new.edits and same_tree else replace(new, held_alpha=None)

    def with_recipe(self, **changes: Any) -> "GrownProject":
        return self.changed(recipe=replace(self.recipe, **changes))

    def pruned_by(self, pruning: Pruning | None) -> "GrownProject":
        """Let a pruner alone set the size."""
        return self.changed(pruning=pruning, max_leaves=None)

    def with_preset(
        self, preset: Preset, algorithm: str | None = None, goal: Goal | None = None
    ) -> "GrownProject":
        """Apply a preset, keeping the user's limits and class weights. Only Practical has a goal."""
        algorithm = algorithm or self.recipe.algorithm
        check_choice("algorithm", algorithm, tuple(ALGORITHM_NAMES))
        learners, pruning = list(conventions(algorithm).values()), None
        goal = "answers" if preset == "textbook" else goal or self.recipe.goal
        if learners[0].pruner and goal == "rates":
            pruning = METHODS["ccp"]()
        elif learners[0].pruner and preset == "practical":
            learners = [learner for learner in learners if learner.practical]
            pruning = METHODS[learners[0].pruner]()
        return self.changed(
            recipe=replace(self.recipe.by(learners[0]), goal=goal),
            pruning=pruning,
            max_leaves=None,
            test_share=PRACTICAL_TEST_SHARE if preset == "practical" else 0.0,
        )

    def with_goal(self, goal: Goal, algorithm: str | None = None) -> "GrownProject":
        """Size the tree for a goal, as Practical does, but keep the hold-out as it is."""
        practical = self.with_preset("practical", algorithm, goal)
        return self.changed(recipe=practical.recipe, pruning=practical.pruning, max_leaves=None)

    @property
    def key(self) -> Hashable:
        return self._growth_key, self._method, self.max_leaves, self.test_key

    @property
    def held_share(self) -> float:
        return self.test_share if self.test_table is None else 0.0

    @property
    def fit(self) -> Fit:
        def grow() -> Fit:
            training, held = self._divided
            asked = None if self.test_table is not None else [] if held is None else [held]
            kept, ranking = kept_for_pruning(self.pruning), best_ranking(self.rankings)
            read_out = self.table.shared or ranking is not None  # an estimator mostly serves a program
            return Fit(training, self.recipe, self.edits, self.seed, kept, asked, ranking, read_out)

        return self.remember("fit", self._growth_key, grow)

    @property
    def rankings(self) -> list[Ranking]:
        """What sizes the tree, if the goal is rates. Hand edits play no part."""
        if not self.recipe.is_sized_by_ranking:
            return []
        key = self._rows_key, self.recipe, self.seed
        return self.remember("rankings", key, lambda: rankings(self.training_rows, self.recipe, self.seed))

    @property
    def _method(self) -> Pruning | None:
        if isinstance(self.pruning, CCP) and self.pruning.alpha is None:
            return replace(self.pruning, alpha=self.held_alpha)
        return self.pruning

    @property
    def pruned(self) -> Pruned | None:
        method = self._method
        if method is None:
            return None
        return self.remember("pruned", (self._growth_key, method), lambda: self.fit.prune(method))

    @property
    def tree(self) -> Tree:
        tree = self.fit.grown if (pruned := self.pruned) is None else pruned.tree
        if self.max_leaves is None:
            return tree
        return self.remember("within", (tree, self.max_leaves), lambda: within_leaves(tree, self.max_leaves))

    @property
    def complete_tree(self) -> Tree:
        tree = self.tree
        return self.remember("complete", tree, lambda: self.fit.completed(tree)) if tree.is_outline else tree

    def search(self, node: int) -> NodeSearch:
        """The candidates at a node of `tree`, on the rows that it had when it was grown."""
        origin, kept = int(self.tree.nodes["origin"][node]), not self.tree.is_leaf[node]
        return self.remember(
            "search",
            (self._growth_key, origin, kept),
            lambda: search_at(self.fit.training, self.fit.grown, origin, kept=kept),
        )

    def refit(self, positions: np.ndarray, asked: Sequence[Dataset] | None = None) -> Tree:
        """Grow and prune by the same settings on some rows of `dataset`, learning nothing from the others."""
        rows = self.dataset.take(positions)
        # Edits name categories by code, so an edited tree keeps its codes.
        rows = rows.recoded(self.training_rows.schema) if self.edits else rows.with_own_categories()
        ranges = self.fit.edited_ranges if self.edits else None
        return fit_tree(
            rows, self.recipe, self._method, self.edits, self.seed, asked, self.max_leaves, ranges
        )

    @property
    def edit_key(self) -> Hashable:
        """Whatever gives an edit's path and codes their meaning. Ranges depend on the very rows."""
        learner = self.recipe.learner
        weights = self.recipe.class_weight if isinstance(self.recipe.class_weight, tuple) else ()
        left_out = frozenset(label for label, weight in weights if not weight)
        ranges = self.recipe.bin_count, kept_for_pruning(self.pruning), self.seed, left_out
        return self._digest.text, self._rows_key, learner, learner.makes_ranges and ranges

    @property
    def _digest(self) -> Digest:
        return self.table.digest

    @property
    def _growth_key(self) -> Hashable:
        growing = self.recipe, self.edits, self.seed, kept_for_pruning(self.pruning)
        return self._rows_key, *growing, self.test_table is None


@dataclass(frozen=True, kw_only=True)
class StoredProject(_Project):
    """Its tree is as it was saved: the file had no rows, or they now grow another tree.

    The settings only say how that tree was made. A test file and the labels are all that can change.
    """

    stored: Tree
    unseen_share: float = 0.0  # stays as it was, whether a test file comes or goes
    _own_digest: Digest = field(default_factory=lambda: Digest(token_hex(), 0), compare=False, repr=False)

    @classmethod
    def of(cls, tree: Tree, **settings: Any) -> "StoredProject":
        schema = tree.schema
        return cls(
            None, schema.target, schema.task, schema.names, stored=tree, weight=schema.weight, **settings
        )

    def changed(self, *, test_table: Table | None) -> "StoredProject":
        return replace(self, test_table=test_table)

    def regrown(self) -> GrownProject:
        """Give up the stored tree for the one that the rows grow by the same settings."""
        if self.table is None:
            raise DtvizError("needs_table")
        return GrownProject(**{setting.name: getattr(self, setting.name) for setting in fields(_Project)})

    @property
    def tree(self) -> Tree:
        return self.stored

    @property
    def key(self) -> Hashable:
        return self._rows_key, self.stored, self.test_key

    @property
    def held_share(self) -> float:
        return self.unseen_share

    @property
    def _digest(self) -> Digest:
        return self._own_digest if self.table is None else self.table.digest


Project = GrownProject | StoredProject


def as_grown(project: Project) -> GrownProject:
    """Refuse what needs the rows that the tree was grown on, unless they are here."""
    if isinstance(project, StoredProject):
        raise DtvizError("needs_table" if project.table is None else "tree_is_stored")
    return project


def default_preset(rows: int) -> Preset:
    return "textbook" if rows < ROWS_FOR_PRACTICAL else "practical"
