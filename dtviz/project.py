"""The one value that the app, the command line and the estimators share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from dtviz import presets
from dtviz.cache import Cache, cached
from dtviz.data.dataset import Dataset, Roles, answered_rows, make_dataset
from dtviz.data.folds import Division
from dtviz.data.overlap import learnt_rows
from dtviz.data.preparing import for_scoring
from dtviz.data.reading.options import ReadOptions
from dtviz.data.schema import Schema, Task
from dtviz.data.steps import Preparation, Step
from dtviz.data.table import Table, digest_of
from dtviz.decision import Decision
from dtviz.errors import DtvizError, among_rows
from dtviz.fit import Fit, best_ranking, fit_tree, kept_for_pruning, rankings
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.recipe import Edit, Goal, Recipe, check_whole
from dtviz.grow.significance import search_at
from dtviz.i18n import Wording
from dtviz.presets import Preset
from dtviz.prune.decisions import Pruned
from dtviz.prune.methods import CCP, Pruning
from dtviz.prune.ranking import Ranking
from dtviz.prune.size import Leaves, Size, pruning_of, with_pruning, within_leaves
from dtviz.tree.names import Names, names_by_leaf
from dtviz.tree.tree import Tree

LARGEST_SEED = 2**32 - 1  # scikit-learn's folds take no larger

_trees: WeakValueDictionary[str, Tree] = WeakValueDictionary()  # by `tree_id`


@dataclass(frozen=True)
class Origin:
    """The file that a table is just as it was read from."""

    file: str
    options: ReadOptions


@dataclass(frozen=True, eq=False)
class Version:
    """A tree that the user kept. The steps make its table from the cells of the current one."""

    name: str
    project: "Project"  # with the tree as `saved`
    steps: tuple[Step, ...]
    rows: int  # of the file then
    learnt: bytes  # a bit for each of those, if the tree learnt from it


@dataclass(frozen=True)
class Project:
    """A table, its column roles and all settings. A change makes a new project; the old one is the undo.

    Results are worked out at first need and kept in the table's cache, so a new alpha grows nothing again.
    """

    table: Table
    target: str
    task: Task
    features: tuple[str, ...]
    recipe: Recipe = Recipe()  # noqa: RUF009 (it is frozen)
    size: Size = None
    edits: tuple[Edit, ...] = ()
    test_share: float = 0.0  # of the table's rows, held out to score the tree
    seed: int = 0
    weight: str | None = None  # the column of row weights, which is no feature
    counts: str | None = None  # this and the next two are as in `Roles`
    group: str | None = None
    time: str | None = None
    held_out: bytes = b""  # a bit for each row, if a saved tree's hold-out is not the one drawn by its seed
    saved: Tree | None = None  # the tree as it was saved, if its rows are absent or now grow another
    # The rest changes no tree.
    test_table: Table | None = None  # scores the tree in place of the hold-out; kept as it was read
    outcome: str | None = None  # the class that matters, if the user chose one
    names: Names = ()  # of segments
    decision: Decision | None = None
    wording: Wording = Wording()  # noqa: RUF009 (it is immutable)
    origin: Origin | None = None
    versions: tuple[Version, ...] = ()

    def __post_init__(self) -> None:
        check_whole("random_state", self.seed, 0)
        if self.seed > LARGEST_SEED:
            raise DtvizError("bad_seed", value=repr(self.seed), most=LARGEST_SEED)
        if not 0 <= self.test_share < 1:
            raise DtvizError("bad_share", name="test_share", value=repr(self.test_share))

    @cached_property
    def tree_id(self) -> str:
        """The same for two projects only if they have the same tree, from the same rows."""
        growing = self.recipe, self.size, self.edits, self.seed
        return digest_of(self._rows_id, growing, self.saved and self.saved.token)

    @property
    def cache(self) -> Cache:
        return self.table.cache

    @property
    def cache_key(self) -> object:
        labels = self.outcome, self.names, self.decision, self.origin
        return self.tree_id, self.test_table and self.test_table.digest, labels

    @property
    def unlabelled(self) -> "Project":
        """For long work in which the outcome, the names and the decision play no part, to outlast them."""
        return replace(self, outcome=None, names=(), decision=None)

    @property
    def has_working(self) -> bool:
        """Whether the tree comes from the rows, so that its candidates can be shown and settings changed."""
        return self.saved is None

    def changed(self, **changes: Any) -> "Project":
        """Return the project with other settings. Edits are dropped if they no longer mean the same."""
        new = replace(self, **changes)
        if new.tree_id == self.tree_id:
            return new
        self._need_working()
        if new._rows_id != self._rows_id:
            new = replace(new, held_out=b"")
        if "edits" not in changes and new.edits_id != self.edits_id:
            new = replace(new, edits=())
        if isinstance(new.size, Leaves) and not new.edits:
            new = replace(new, size=replace(new.size, for_edits=0))
        return new

    def regrown(self, table: Table | None = None) -> "Project":
        """Give up a saved tree for the one that its table, or another, grows by the same settings."""
        return replace(self, table=table or self.table, saved=None)

    def with_recipe(self, **changes: Any) -> "Project":
        return self.changed(recipe=replace(self.recipe, **changes))

    @property
    def preset(self) -> Preset:
        """The preset that the settings started from: only Practical holds rows out, or aims at rates."""
        return "practical" if self.test_share or self.recipe.for_rates else "textbook"

    def with_preset(
        self, preset: Preset, algorithm: str | None = None, goal: Goal | None = None
    ) -> "Project":
        recipe, algorithm = self.recipe, algorithm or self.recipe.algorithm
        if preset == "textbook":
            return self.changed(**presets.textbook(recipe, algorithm))
        return self.changed(**presets.practical(recipe, algorithm, goal or recipe.goal))

    def with_goal(self, goal: Goal, algorithm: str | None = None) -> "Project":
        """Size the tree for a goal, as Practical does, but keep the hold-out as it is."""
        settings = presets.practical(self.recipe, algorithm or self.recipe.algorithm, goal)
        return self.changed(recipe=settings["recipe"], size=settings["size"])

    @property
    def pruning(self) -> Pruning | None:
        return pruning_of(self.size)

    @property
    def hand_edits(self) -> int:
        return sum(edit.by_hand for edit in self.edits)

    @property
    def segment_names(self) -> dict[int, str]:
        """By leaf of `tree`."""
        return self.cache.result(names_by_leaf, self.names, self.tree) if self.names else {}

    @property
    def roles(self) -> Roles:
        return Roles(self.weight, self.counts, self.group, self.time)

    @property
    def dataset(self) -> Dataset:
        """All the rows that have a target."""
        if not self.table.has_rows:
            raise DtvizError("needs_table")
        return _encoded(self.table, self.target, self.task, self.features, self.roles)

    @property
    def division(self) -> Division:
        return self.cache.result(Division, self.dataset, self.test_share, self._division_seed, self.held_out)

    @property
    def training_rows(self) -> Dataset:
        """All but the hold-out. REP keeps some of these from growing too: see `fit.dataset`."""
        return self.cache.result(Division.training_rows, self.division) if self.test_share else self.dataset

    @property
    def prepared_test_table(self) -> Table | None:
        """All its rows, with the columns that the tree knows."""
        test, preparation = self.test_table, self.table.preparation
        return self.cache.result(_prepared_like, test, preparation) if test and preparation else test

    @property
    def test_rows(self) -> Dataset | None:
        """The rows that choose nothing, in the tree's codes. Their `rows` point into any `test_table`."""
        if self.test_table is not None:
            return self.rows_of_test_file(self.tree.schema)[0]
        if not (self.test_share and self.table.has_rows):
            return None
        return self.cache.result(Division.test_rows, self.division, self.tree.schema)

    def rows_of_test_file(self, schema: Schema) -> tuple[Dataset | None, int]:
        """Those that the tree did not learn from, if any; and how many it did."""
        test, division = self.prepared_test_table, self.division if self.table.has_rows else None
        assert test is not None
        return self.cache.result(_rows_of_file, test, schema, self.group, self.table, division)

    @property
    def outcome_index(self) -> int | None:
        """The class whose rate every node shows. Only a tree for answers, of many classes, may have none."""
        return self.tree.outcome_index(self.outcome, always=self.recipe.for_rates)

    @property
    def rankings(self) -> list[Ranking]:
        """What picks the smallest leaf, if anything does. Hand edits play no part."""
        if not self.recipe.tunes_smallest_leaf:
            return []
        return self.cache.result(rankings, self.training_rows, self.recipe, self.seed)

    @property
    def fit(self) -> Fit:
        self._need_working()
        growing = self.recipe, self.edits, self.seed, kept_for_pruning(self.pruning)
        return self.cache.result(Fit, self.training_rows, *growing, best_ranking(self.rankings))

    @cached_property
    def size_in_force(self) -> Size:
        """Cross-validation chooses alpha without the hand edits, so that an edit moves no other branch."""
        pruning = self.pruning
        if not (self.edits and isinstance(pruning, CCP) and pruning.alpha is None):
            return self.size
        return with_pruning(self.size, replace(pruning, alpha=replace(self, edits=()).alpha))

    @property
    def pruned(self) -> Pruned | None:
        pruning = pruning_of(self.size_in_force)
        return None if pruning is None else self.cache.result(Fit.prune, self.fit, pruning)

    @property
    def alpha(self) -> float | None:
        """The one that CCP applied, whether it was given or cross-validated."""
        return None if (pruned := self.pruned) is None else pruned.alpha

    @property
    def tree(self) -> Tree:
        if self.saved is not None:
            return self.saved
        tree = self.fit.grown if (pruned := self.pruned) is None else pruned.tree
        if isinstance(self.size, Leaves):
            tree = self.cache.result(within_leaves, tree, self.size)
        _trees[self.tree_id] = tree
        return tree

    @property
    def tree_at_hand(self) -> Tree | None:
        """The tree, unless it would first have to be grown."""
        return self.saved or _trees.get(self.tree_id)

    def search(self, node: int, most: int | None = None) -> NodeSearch:
        """The candidates at a node of `tree`, on the rows that it had when it was grown."""
        tree, fit = self.tree, self.fit
        origin, kept = int(tree.nodes["origin"][node]), not tree.is_leaf[node]
        return self.cache.result(search_at, fit.training, fit.grown, origin, kept=kept, most=most)

    def refit(self, positions: np.ndarray) -> Tree:
        """Grow and prune by the same settings on some rows of `dataset`, learning nothing from the others."""
        rows = self.dataset.take(positions)
        # Edits name categories by code, so an edited tree keeps its codes.
        rows = rows.recoded(self.training_rows.schema) if self.edits else rows.with_own_categories()
        ranges = self.fit.edited_ranges if self.edits else None
        return fit_tree(rows, self.recipe, self.size_in_force, self.edits, self.seed, ranges)

    def _need_working(self) -> None:
        if not self.has_working:
            raise DtvizError("tree_is_stored" if self.table.has_rows else "needs_table")

    @property
    def _division_seed(self) -> int:
        return self.seed if self.test_share else 0

    @property
    def _rows_id(self) -> object:
        roles = self.target, self.task, self.features, self.roles
        return self.table.digest, roles, float(self.test_share), self._division_seed, self.held_out

    @property
    def edits_id(self) -> object:
        """Whatever gives an edit's path and codes their meaning. Ranges depend on the very rows."""
        learner = self.recipe.learner
        weights = self.recipe.class_weight if isinstance(self.recipe.class_weight, tuple) else ()
        left_out = frozenset(label for label, weight in weights if not weight)
        ranges = self.recipe.bin_count, kept_for_pruning(self.pruning), self.seed, left_out
        return self._rows_id, learner, learner.makes_ranges and ranges


@cached
def _encoded(table: Table, target: str, task: Task, features: tuple[str, ...], roles: Roles) -> Dataset:
    frame = table.frame
    if leaks := [name for name in table.preparation.made_from(target) if name in features]:
        raise DtvizError("prepare.from_target", column=leaks[0], target=target)
    with among_rows(table.original_rows):
        dataset = make_dataset(frame, features, frame[target], task, table.conventions, roles)
    used = table.preparation.about({*features, target, *filter(None, [roles.weight, roles.counts])})
    return replace(dataset, schema=replace(dataset.schema, preparation=used))


def _prepared_like(test: Table, preparation: Preparation) -> Table:
    return test.with_frame(for_scoring(test.frame, preparation))


def _rows_of_file(
    test: Table, schema: Schema, group: str | None, table: Table, division: Division | None
) -> tuple[Dataset | None, int]:
    return without_learnt(answered_rows(schema, test.frame, group), test, table, division)


def without_learnt(
    rows: Dataset, file: Table, table: Table, division: Division | None
) -> tuple[Dataset | None, int]:
    """Those of a file's rows that are not among the table's training rows, if any; and how many are."""
    if division is None:
        return rows, 0
    learnt, are_copied = division.dataset.rows[division.training], division.dataset.originals is not None
    new = np.flatnonzero(~learnt_rows(table.frame, np.unique(learnt), file.frame, are_copied)[rows.rows])
    return rows.take(new) if len(new) else None, len(rows) - len(new)
