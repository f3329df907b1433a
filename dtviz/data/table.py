"""A user's table, as a value."""

import hashlib
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from secrets import token_hex
from types import SimpleNamespace

import numpy as np
import pandas as pd

from dtviz.cache import Digest
from dtviz.data.conventions import Conventions
from dtviz.data.preparing import fitted, learning_rows, to_learn_from
from dtviz.data.steps import Preparation, Step

LARGE_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """Its frame is never changed: a corrected table is a new one. Tables compare by their digests."""

    frame: pd.DataFrame
    name: str = ""
    conventions: Conventions | None = None  # of the file that it was read from
    # An estimator's table is not worth hashing: it equals no other, so each `fit` does its own work.
    shared: bool = field(default=True, kw_only=True)
    # These three are set by `prepared`.
    unprepared: "Table | None" = field(default=None, kw_only=True)
    preparation: Preparation = field(default=Preparation(), kw_only=True)
    unfit: tuple[Step, ...] = field(default=(), kw_only=True)  # were asked for, and left out

    @property
    def original(self) -> "Table":
        """The table as it was read or typed."""
        return self.unprepared or self

    def prepared(self, steps: Sequence[Step]) -> "Table":
        """The original after those of these steps that fit it."""
        original = self.original
        if not steps:
            return original
        preparation = fitted(original.frame, steps)
        names = {source: source for source in original.frame.columns} | preparation.names
        return replace(
            original,
            frame=to_learn_from(original.frame, preparation),
            conventions=original.conventions and original.conventions.renamed(names),
            unprepared=original,
            preparation=preparation,
            unfit=tuple(step for step in steps if step not in preparation.steps),
        )

    def original_rows(self) -> np.ndarray:
        """Each row's position in the original, before any filter."""
        return np.flatnonzero(learning_rows(self.original.frame, self.preparation))

    @property
    def own_cells(self) -> int:
        """Those that it does not share with its original."""
        if self.unprepared is None or len(self.frame) < len(self.unprepared.frame):
            return int(self.frame.size)
        return len(self.frame) * len(self.preparation.kinds)

    @cached_property
    def digest(self) -> Digest:
        if self.unprepared is not None and not self.preparation:
            return self.unprepared.digest
        if self.unprepared is not None:
            text = ascii((self.unprepared.digest.text, self.preparation))
            return Digest(hashlib.sha256(text.encode()).hexdigest(), self.frame.size)
        if not self.shared:
            return Digest(token_hex(), self.frame.size)
        hasher = hashlib.sha256()
        pickle.dump(
            (self.name, self.frame, repr(self.conventions)), SimpleNamespace(write=hasher.update), protocol=5
        )
        return Digest(hasher.hexdigest(), self.frame.size)

    def with_frame(self, frame: pd.DataFrame) -> "Table":
        """Another version of the original's cells, after the same steps."""
        return replace(self.original, frame=frame).prepared(self.preparation.steps)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Table) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)
