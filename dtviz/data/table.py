"""A user's table, as a value."""

import hashlib
import pickle
from dataclasses import dataclass, field
from functools import cached_property
from secrets import token_hex
from types import SimpleNamespace

import pandas as pd

from dtviz.cache import Digest

LARGE_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """Its frame is never changed: a corrected table is a new one. Tables compare by their digests."""

    frame: pd.DataFrame
    name: str = ""
    # An estimator's table is not worth hashing: it equals no other, so each `fit` does its own work.
    shared: bool = field(default=True, kw_only=True)

    @cached_property
    def digest(self) -> Digest:
        if not self.shared:
            return Digest(token_hex(), self.frame.size)
        hasher = hashlib.sha256()
        pickle.dump((self.name, self.frame), SimpleNamespace(write=hasher.update), protocol=5)
        return Digest(hasher.hexdigest(), self.frame.size)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Table) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)
