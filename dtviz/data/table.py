"""A user's table, as a value."""

import hashlib
import pickle
from dataclasses import dataclass, field, replace
from functools import cached_property
from secrets import token_hex
from types import SimpleNamespace

import pandas as pd

from dtviz.cache import Digest
from dtviz.data.conventions import Conventions

LARGE_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """Its frame is never changed: a corrected table is a new one. Tables compare by their digests."""

    frame: pd.DataFrame
    name: str = ""
    conventions: Conventions | None = None  # of the file that it was read from
    # An estimator's table is not worth hashing: it equals no other, so each `fit` does its own work.
    shared: bool = field(default=True, kw_only=True)

    @cached_property
    def digest(self) -> Digest:
        if not self.shared:
            return Digest(token_hex(), self.frame.size)
        hasher = hashlib.sha256()
        pickle.dump(
            (self.name, self.frame, repr(self.conventions)), SimpleNamespace(write=hasher.update), protocol=5
        )
        return Digest(hasher.hexdigest(), self.frame.size)

    def with_frame(self, frame: pd.DataFrame) -> "Table":
        return replace(self, frame=frame)

    def with_names(self, names: dict[str, str]) -> "Table":
        """Keep only the columns in `names`, each under its new name."""
        conventions = self.conventions and self.conventions.renamed(names)
        return replace(self, frame=self.frame[list(names)].rename(columns=names), conventions=conventions)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Table) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)
