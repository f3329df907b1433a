"""The split that the inspector is looking at: a listed candidate, or the user's variation of one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtviz.data.schema import Column
from dtviz.draw.scene import nearest_node
from dtviz.errors import DtvizError
from dtviz.grow import by_hand
from dtviz.grow.alternatives import Alternatives, alternatives
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.project import Project
from dtviz.tree.layout import Comparison
from dtviz.tree.split import Branches, Cut, Split
from dtviz.ui.session.inbox import Query

VARIATIONS = ("cut", "cuts", "groups", "blanks")


@dataclass(frozen=True)
class Tried:
    """The query names a `node` and a `pick` in its table. Then come a listed `cut` of that column, typed
    `cuts` or numbered `groups`, and the branch of the `blanks`.
    """

    project: Project
    query: Query

    @cached_property
    def node(self) -> int:
        return nearest_node(self.project.tree, self.query.get("node", "root"))

    @cached_property
    def search(self) -> NodeSearch:
        return self.project.search(self.node)

    @property
    def position(self) -> int:
        return min(int(self.query.get("pick", 0)), len(self.search.candidates) - 1)

    @property
    def listed(self) -> Candidate:
        return self.search.candidates[self.position]

    @property
    def column(self) -> Column:
        return self.search.tree.schema.columns[self.listed.column]

    @property
    def is_varied(self) -> bool:
        return any(name in self.query for name in VARIATIONS)

    @cached_property
    def has_several_values(self) -> bool:
        values = self.search.values(self.listed.column)
        return bool(np.nanmin(values, initial=np.inf) < np.nanmax(values, initial=-np.inf))

    @property
    def has_blanks(self) -> bool:
        values, column = self.search.values(self.listed.column), self.column
        return bool((values == column.n_codes - 1).any() if column.blank_branch else np.isnan(values).any())

    @property
    def every(self) -> Alternatives:
        return self.project.cache.result(alternatives, self.search, self.listed.column)

    @cached_property
    def of_values(self) -> Split | None:
        """The split before its blanks are placed. What was typed may be refused."""
        query, search, position = self.query, self.search, self.listed.column
        if "cut" in query:
            return self.every.split(int(query["cut"]))
        if "cuts" in query:
            cuts = by_hand.read_cuts(
                query["cuts"], search.tree.schema, position, self.project.fit.dataset.values[position]
            )
            return Cut(
                position,
                cuts,
                search.training.learner.comparison if self.column.continuous else Comparison.AT_MOST,
            )
        if "groups" in query:
            numbers = query["groups"].split(",")
            if len(numbers) != len(by_hand.codes_present(search, position)) or not all(
                map(str.isdecimal, numbers)
            ):
                raise DtvizError("groups_need_numbers")
            return by_hand.numbered_groups(search, position, [*map(int, numbers)])
        return self.listed.split

    @cached_property
    def split(self) -> Split | None:
        split, listed, column = self.of_values, self.listed.split, self.column
        if split is not None and self.query.get("blanks"):
            return by_hand.with_blanks(split, column, int(self.query["blanks"]))
        if split is None or split is listed or "cut" in self.query or not self.has_blanks:
            return split
        if column.blank_branch or (listed and by_hand.blanks_branch(listed, column) == by_hand.OWN_BRANCH):
            return by_hand.with_blanks(split, column, by_hand.OWN_BRANCH)
        assert not isinstance(split, Branches)
        return self.search.with_blanks_placed(split) if self.search.training.can_make(split) else split
