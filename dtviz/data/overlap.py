"""Finding the rows of a test file that a tree has learnt from."""

import numpy as np
import pandas as pd

MOST_REPEATS = 0.05  # of a table's rows; beyond it, a match in the file proves nothing
STANDARD_ERRORS = 3


def learnt_rows(table: pd.DataFrame, learnt: np.ndarray, file: pd.DataFrame, are_copied: bool) -> np.ndarray:
    """Mark the rows of `file` that are the table's at the positions `learnt`, by all the columns they share.

    Rows of few categories match by nature. They count only if the file has the whole table, in its order.
    `are_copied` says that the table's own repeats are not of that kind.
    """
    shared = [name for name in table.columns if name in file.columns]
    ours, theirs = _hashes(table[shared], file[shared])
    marked = np.zeros(len(file), bool)
    for start in {0, len(theirs) - len(ours)} if len(theirs) >= len(ours) else ():
        if np.array_equal(theirs[start : start + len(ours)], ours):
            marked[start + learnt] = True
            return marked
    matches = np.isin(theirs, ours[learnt])
    natural = 0.0 if are_copied else _chance_of_match(table[shared].iloc[learnt], ours[learnt])
    by_chance = natural * len(file) + STANDARD_ERRORS * np.sqrt(natural * len(file))
    is_clear = natural <= MOST_REPEATS or (matches.mean() - natural) > (1 - natural) / 2 > MOST_REPEATS
    return matches if is_clear and matches.sum() > by_chance else marked


def _chance_of_match(rows: pd.DataFrame, hashes: np.ndarray) -> float:
    """For a new row: as often as one of these matches another, or as unrelated columns would."""
    counts = (cells.value_counts(dropna=False).to_numpy(float) for _, cells in rows.items())
    pair = np.prod([own @ (own - 1) / max(len(rows) * (len(rows) - 1), 1) for own in counts])
    return float(max(pd.Index(hashes).duplicated(keep=False).mean(), 1 - (1 - pair) ** len(rows)))


def _hashes(table: pd.DataFrame, file: pd.DataFrame) -> list[np.ndarray]:
    """Joined, the two get the same types: 3 beside 3.0, or text beside a category."""
    both = pd.concat([table, file], ignore_index=True)
    return np.split(pd.util.hash_pandas_object(both, index=False).to_numpy(), [len(table)])
