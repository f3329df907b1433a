"""What an algorithm and its convention mean for a finished tree: its measure, its tests, its blanks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Algorithm = Literal["id3", "c45", "cart"]
Convention = Literal["textbook", "j48", "rpart"]

CONVENTIONS: dict[str, tuple[Convention, ...]] = {
    "id3": ("textbook",),
    "c45": ("textbook", "j48"),
    "cart": ("textbook", "rpart"),
}

J48_EPSILON = 1e-6  # J48 takes numbers closer than this for equal


@dataclass(frozen=True, slots=True)
class Style:
    algorithm: Algorithm
    convention: Convention

    @property
    def blends(self) -> bool:
        """Whether a row with a blank goes down every branch."""
        return self.algorithm == "c45"

    @property
    def strict(self) -> bool:
        """Whether a cut is written `<` rather than `<=`."""
        return self.convention == "rpart"

    @property
    def tie(self) -> float:
        """Class shares closer than this are a tie, which the first class wins."""
        return J48_EPSILON if self.convention == "j48" else 1e-12

    def limit(self, threshold: np.ndarray | float) -> np.ndarray:
        """Return the largest value that takes the first branch of a cut."""
        if self.strict:
            return np.nextafter(threshold, -np.inf)
        return np.add(threshold, J48_EPSILON if self.convention == "j48" else 0.0)
