"""Categories that are probably one, typed in different ways."""

import pandas as pd

from dtviz.data.cells.text import folded
from dtviz.data.reading.report import first_few
from dtviz.data.roles import is_id_like, kind_of

MANY_CODES = 100


def variants_in(column: pd.Series) -> dict[str, str]:
    """Map each spelling to the commonest one that is the same once folded."""
    if kind_of(column) != "category" or (len(column) > MANY_CODES and is_id_like(column)):
        return {}
    counts = column.value_counts()
    spellings = pd.Series(counts.index[counts > 0].astype("str"))
    keys = spellings.map(folded)
    if keys.is_unique:
        return {}
    usual = spellings.groupby(keys).transform("first")
    return dict(zip(spellings[spellings != usual], usual[spellings != usual], strict=True))


def as_pairs(variants: dict[str, str]) -> list[str]:
    return first_few([f"{variant} / {usual}" for variant, usual in variants.items()])
