"""The one value that the app, the command line and the estimators share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import numpy as np

from dtviz.data.dataset import Dataset, make_dataset
from dtviz.data.encoding import encode, encode_target
from dtviz.data.folds import hold_out
from dtviz.data.schema import Task
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.fit import Fit, fit_tree, kept_for_pruning
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.recipe import Edit, Recipe, check_whole
from dtviz.prune.decisions import Pruned
from dtviz.prune.methods import CCP, EBP, Pruning
from dtviz.tree.style import Algorithm
from dtviz.tree.tree import Tree

Result = TypeVar("Result")
Preset = Literal["textbook", "practical"]

ROWS_FOR_PRACTICAL = 100
PRACTICAL_TEST_SHARE = 0.25
LARGEST_SEED = 2**32 - 1  # scikit-learn's folds take no larger


@dataclass(frozen=True)
class Project:
    """A table, its column roles and all settings. A change makes a new project; the old one is the undo.

    Results are worked out at first need and remembered by the table, so a new alpha grows nothing again.
    """

    table: Table | None  # None if the project was saved without its rows
    target: str
    task: Task
    features: tuple[str, ...]
    recipe: Recipe = Recipe()  # noqa: RUF009 (it is frozen)
    pruning: Pruning | None = None
    edits: tuple[Edit, ...] = ()
    test_share: float = 0.0  # of the table's rows, held out to score the tree
    test_table: Table | None = None  # scores the tree in place of a hold-out
    seed: int = 0
    stored: Tree | None = None  # the tree as it was saved, when it cannot be grown again from `table`

    def __post_init__(self) -> None:
        check_whole("random_state", self.seed, 0)
        if self.seed > LARGEST_SEED:
            raise DtvizError("bad_seed", value=repr(self.seed), most=LARGEST_SEED)
        if not 0 <= self.test_share < 1:
            raise DtvizError("bad_share", name="test_share", value=repr(self.test_share))

    def changed(self, **changes: Any) -> "Project":
        """Return the project with other settings. Edits are dropped if they no longer mean the same."""
        new = replace(self, **changes)
        if new != self and new.table is not None:
            new = replace(new, stored=None)
        return new if "edits" in changes or new._edit_key == self._edit_key else replace(new, edits=())

    def with_recipe(self, **changes: Any) -> "Project":
        return self.changed(recipe=replace(self.recipe, **changes))

    def with_preset(self, preset: Preset, algorithm: Algorithm | None = None) -> "Project":
        """Apply Textbook or Practical, keeping the user's limits and class weights."""
        algorithm = algorithm or self.recipe.algorithm
        as_j48 = preset == "practical" and algorithm == "c45"
        recipe = replace(self.recipe, algorithm=algorithm, convention="j48" if as_j48 else "textbook")
        if preset == "textbook":
            return self.changed(recipe=recipe, pruning=None, test_share=0.0)
        # ID3's wide splits cost so many leaves that CCP often keeps none of them.
        pruning = CCP() if algorithm == "cart" else EBP()
        return self.changed(recipe=recipe, pruning=pruning, test_share=PRACTICAL_TEST_SHARE)

    @property
    def preset(self) -> Preset:
        """The preset that the settings started from: only Practical holds rows out."""
        return "practical" if self.test_share else "textbook"

    @property
    def has_rows(self) -> bool:
        """Whether the tree comes from rows that are here, so that its working can be shown."""
        return self.table is not None and self.stored is None

    @property
    def hand_edits(self) -> int:
        return sum(edit.by_hand for edit in self.edits)

    def remember(self, kind: str, key: Hashable, work: Callable[[], Result]) -> Result:
        """Keep a result with the table. With `self.key` in the key, it lasts until a setting changes."""
        return work() if self.table is None else self.table.remember(kind, key, work)

    @property
    def key(self) -> Hashable:
        return self._growth_key, self.pruning, self.test_table, self.stored

    @property
    def dataset(self) -> Dataset:
        """All the rows that have a target."""
        if self.table is None:
            raise DtvizError("needs_table")
        frame = self.table.frame
        return self.remember(
            "dataset", self._roles, lambda: make_dataset(frame, self.features, frame[self.target], self.task)
        )

    @property
    def training_rows(self) -> Dataset:
        """All but the hold-out. REP keeps some of these from growing too: see `fit.dataset`."""
        return self._divided[0]

    @property
    def test_rows(self) -> Dataset | None:
        """The rows that choose nothing, in the tree's codes. Their `rows` point into any `test_table`."""
        if self.table is None:
            return None
        schema, table = self.fit.grown.schema if self.has_rows else self.tree.schema, self.test_table
        if table is None:
            held = self._divided[1]
            return (
                None
                if held is None
                else self.remember("test", (self._rows_key, schema), lambda: held.recoded(schema))
            )
        if self.target not in table.frame.columns:
            raise DtvizError("columns_absent", columns=[self.target])

        def encoded() -> Dataset:
            target = encode_target(schema, table.frame[self.target])
            rows = np.flatnonzero(~np.isnan(target))
            if not len(rows):
                raise DtvizError("no_rows", target=self.target)
            return Dataset(schema, encode(schema, table.frame), target, np.arange(len(target))).take(rows)

        return table.remember("test", schema, encoded)

    @property
    def fit(self) -> Fit:
        kept = kept_for_pruning(self.pruning)
        return self.remember(
            "fit", self._growth_key, lambda: Fit(self.training_rows, self.recipe, self.edits, self.seed, kept)
        )

    @property
    def pruned(self) -> Pruned | None:
        method = self.pruning
        if method is None:
            return None
        return self.remember("pruned", (self._growth_key, method), lambda: self.fit.prune(method))

    @property
    def tree(self) -> Tree:
        """The finished tree: grown, edited and pruned."""
        if self.stored is not None:
            return self.stored
        return self.fit.grown if (pruned := self.pruned) is None else pruned.tree

    def search(self, node: int) -> NodeSearch:
        """The candidates at a node of `tree`, on the rows that it had when it was grown."""
        if not self.has_rows:
            raise DtvizError("needs_table")
        fit, origin, kept = self.fit, int(self.tree.nodes["origin"][node]), not self.tree.is_leaf[node]
        return self.remember(
            "search",
            (self._growth_key, origin, kept),
            lambda: NodeSearch(fit.training, fit.grown, origin, kept=kept),
        )

    def refit(self, positions: np.ndarray) -> Tree:
        """Grow and prune by the same settings on some rows of `dataset`, learning nothing from the others."""
        rows = self.dataset.take(positions)
        # Edits name categories by code, so an edited tree keeps its codes.
        rows = rows.recoded(self.training_rows.schema) if self.edits else rows.with_own_categories()
        return fit_tree(rows, self.recipe, self.pruning, self.edits, self.seed)

    @property
    def _divided(self) -> tuple[Dataset, Dataset | None]:
        def divide() -> tuple[Dataset, Dataset | None]:
            dataset = self.dataset
            if not self._held_share:
                return dataset, None
            training, test = hold_out(dataset, self._held_share, self.seed)
            return dataset.take(training).with_own_categories(), dataset.take(test) if len(test) else None

        return self.remember("divided", self._rows_key, divide)

    @property
    def _held_share(self) -> float:
        return self.test_share if self.test_table is None else 0.0

    @property
    def _roles(self) -> Hashable:
        return self.target, self.task, self.features

    @property
    def _rows_key(self) -> Hashable:
        return self._roles, self._held_share, self.seed if self._held_share else 0

    @property
    def _growth_key(self) -> Hashable:
        return self._rows_key, self.recipe, self.edits, self.seed, kept_for_pruning(self.pruning)

    @property
    def _edit_key(self) -> Hashable:
        """Whatever gives an edit's path and codes their meaning. ID3's ranges depend on its very rows."""
        weights = self.recipe.class_weight if isinstance(self.recipe.class_weight, tuple) else ()
        left_out = frozenset(label for label, weight in weights if not weight)
        ranges = self.recipe.bins, kept_for_pruning(self.pruning), self.seed, left_out
        return (
            self.table,
            self._rows_key,
            self.recipe.style,
            ranges if self.recipe.algorithm == "id3" else None,
        )


def default_preset(rows: int) -> Preset:
    return "textbook" if rows < ROWS_FOR_PRACTICAL else "practical"
