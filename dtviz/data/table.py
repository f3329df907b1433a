"""A user's table, as a value: the cells as they were read, and the steps that prepare them."""

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from secrets import token_hex
from types import SimpleNamespace

import numpy as np
import pandas as pd

from dtviz.cache import Cache, cache_of, cached
from dtviz.data.conventions import Conventions
from dtviz.data.preparing import fitted, learning_rows, to_learn_from
from dtviz.data.steps import Preparation, Step

LARGE_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """Its cells are never changed: a corrected table is a new one. Tables compare by their digests."""

    original_frame: pd.DataFrame
    name: str = ""
    conventions: Conventions | None = None  # of the file that it was read from
    # An estimator's table is not worth hashing: it equals no other, so each `fit` does its own work.
    shared: bool = field(default=True, kw_only=True)
    # These three are set by `prepared`.
    unprepared: "Table | None" = field(default=None, kw_only=True)
    preparation: Preparation = field(default=Preparation(), kw_only=True)
    unfit: tuple[Step, ...] = field(default=(), kw_only=True)  # were asked for, and left out

    @classmethod
    def without_rows(cls) -> "Table":
        """For a tree that was saved without its own."""
        return cls(pd.DataFrame(), shared=False)

    @property
    def has_rows(self) -> bool:
        return bool(len(self.original_frame.columns))

    @property
    def original(self) -> "Table":
        """The table as it was read or typed."""
        return self.unprepared or self

    @property
    def frame(self) -> pd.DataFrame:
        """After the steps. Only the cache holds it, so that Undo holds no copies of rows."""
        return _prepared_frame(self) if self.preparation else self.original_frame

    def prepared(self, steps: Sequence[Step]) -> "Table":
        """The original after those of these steps that fit it."""
        original = self.original
        if not steps:
            return original
        preparation = fitted(original.frame, steps)
        names = {source: source for source in original.frame.columns} | preparation.names
        return replace(
            original,
            conventions=original.conventions and original.conventions.renamed(names),
            unprepared=original,
            preparation=preparation,
            unfit=tuple(step for step in steps if step not in preparation.steps),
        )

    def original_rows(self) -> np.ndarray:
        """Each row's position in the original, before any filter."""
        return np.flatnonzero(learning_rows(self.original_frame, self.preparation))

    def with_frame(self, frame: pd.DataFrame) -> "Table":
        """Another version of the original's cells, after the same steps."""
        return replace(self.original, original_frame=frame).prepared(self.preparation.steps)

    @cached_property
    def digest(self) -> str:
        if self.preparation:
            return digest_of(self.original.digest, self.preparation)
        if self.unprepared is not None:
            return self.unprepared.digest
        if not self.shared:
            return token_hex()
        hasher = hashlib.sha256()
        pickle.dump(
            (self.name, self.frame, repr(self.conventions)), SimpleNamespace(write=hasher.update), protocol=5
        )
        return hasher.hexdigest()

    @cached_property
    def cache(self) -> Cache:
        """One for the original and all that is prepared from it."""
        return self.unprepared.cache if self.unprepared else cache_of(self.digest, self.frame.size)

    @property
    def cache_key(self) -> str:
        return self.digest

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Table) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)


def digest_of(*values: object) -> str:
    """For values whose `repr` says all about them."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()


@cached
def _prepared_frame(table: Table) -> pd.DataFrame:
    return to_learn_from(table.original_frame, table.preparation)
