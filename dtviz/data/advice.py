"""Warnings about a table that would teach a tree the wrong thing, each with a remedy."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.blank_codes import likely_codes
from dtviz.data.copies import originals
from dtviz.data.leakage import gives_away
from dtviz.data.limits import MAX_CLASSES
from dtviz.data.preparing import blanks_step, column_for_scoring, is_among
from dtviz.data.reading.convert import spelling
from dtviz.data.reading.report import first_few, for_others_too, runs_of_alike
from dtviz.data.reading.variants import as_pairs, variants_in
from dtviz.data.roles import is_constant, is_id_like, is_repeating_id, kind_of
from dtviz.data.schema import as_text
from dtviz.data.steps import BLANK, Blanks, DropCopies, DropRows, Relabel, Step
from dtviz.data.table import Table
from dtviz.i18n import Translator

LEAK_SAMPLE = 20_000
RARE_ROWS = 5  # fewer cannot put one row in each fold of a cross-validation
MANY_CATEGORIES = 20
RARE_SHARE = 0.1  # of the largest class, since in a small table every class has few rows

_REMEDIES = {
    "id_left_out": "use",
    "constant_left_out": "use",
    "id_in_use": "leave_out",
    "repeating_id_left_out": "use",
    "repeating_id_in_use": "leave_out",
    "constant_in_use": "leave_out",
    "empty_in_use": "leave_out",
    "gives_away": "leave_out",
    "many_categories": "leave_out",
    "case_variants": "merge",
    "blank_codes": "blanks",
    "no_target": "drop_blank",
    "rare_classes": "drop_rare",
    "copied_rows": "drop_copies",
    "copied_rows_apart": "drop_copies",
}


@dataclass(frozen=True, slots=True)
class Advice:
    code: str
    column: str
    parameters: dict[str, Any]
    also: tuple[str, ...] = ()  # other columns that it holds for

    @property
    def warning(self) -> bool:
        """False when this only tells of a column that is already left out."""
        return not self.code.endswith("_left_out")

    def message(self, t: Translator) -> str:
        return for_others_too(t(f"advice.{self.code}", column=self.column, **self.parameters), self.also, t)

    def remedy_label(self, t: Translator) -> str | None:
        """Return the text of the button, or None if nothing can be done with one click."""
        remedy = _REMEDIES.get(self.code)
        return t(f"advice.remedy.{remedy}", **self.parameters) if remedy else None

    def apply(self, table: Table, features: Sequence[str]) -> tuple[Table, tuple[str, ...]]:
        """Return the table and features after the remedy. A change to the table is one of its steps."""
        columns = (self.column, *self.also)
        match remedy := _REMEDIES[self.code]:
            case "use":
                return table, tuple(name for name in table.frame if name in (*features, *columns))
            case "leave_out":
                return table, tuple(name for name in features if name not in columns)
        steps = (replace(self, column=name)._step(remedy, table, features) for name in columns)
        return table.prepared(table.preparation.with_steps(*steps)), tuple(features)

    def _step(self, remedy: str, table: Table, features: Sequence[str]) -> Step:
        """It takes in any earlier step of its sort for the column."""
        preparation, column = table.preparation, table.frame[self.column]
        source = preparation.source_of(self.column)

        def behind(labels: Sequence[str]) -> list[str]:
            values = table.original_frame[source].drop_duplicates()
            found = is_among(column_for_scoring(values, self.column, preparation), labels)
            return [as_text(value) for value in values[found]]

        if remedy == "merge":
            usual, labels = variants_in(column), preparation.labels(source)
            labels = {value: usual.get(label, label) for value, label in labels.items()}
            return Relabel(source, tuple((usual | labels).items()))
        if remedy == "blanks":
            earlier = preparation.step(Blanks, source) or Blanks(source, ())
            return blanks_step(
                table.original_frame[source], (*earlier.codes, *behind(self.parameters["codes"]))
            )
        if remedy == "drop_copies":
            return DropCopies(
                source, tuple(dict.fromkeys(one for name in features for one in preparation.sources_of(name)))
            )
        rare = [] if remedy == "drop_blank" else [as_text(label) for label in _rare_classes(column)]
        dropped = preparation.step(DropRows, source) or DropRows(source, ())
        return DropRows(source, (*dropped.values, *(behind(rare) if rare else [BLANK])))


def advise(frame: pd.DataFrame, target: str, task: str, features: Sequence[str]) -> list[Advice]:
    advice = list(_about_target(frame[target], target, task))
    if copies := _copies(frame, target, features):
        advice.append(Advice("copied_rows", target, {"count": copies}))
    sample = frame.sample(LEAK_SAMPLE, random_state=0) if len(frame) > LEAK_SAMPLE else frame
    sample = sample[sample[target].notna()]
    for name in frame.columns:
        if name == target:
            continue
        column, state = frame[name], "in_use" if name in features else "left_out"
        if is_constant(column):
            advice.append(Advice(f"{'constant' if column.count() else 'empty'}_{state}", name, {}))
        elif is_id_like(column):
            advice.append(Advice(f"id_{state}", name, {}))
        elif is_repeating_id(column):
            advice.append(Advice(f"repeating_id_{state}", name, {"count": column.nunique()}))
        elif name in features:
            if gives_away(sample[name], sample[target], task):
                advice.append(Advice("gives_away", name, {"target": target}))
            elif (count := _too_many_categories(column)) is not None:
                advice.append(Advice("many_categories", name, {"count": count}))
            advice += _about_values(column, name)
    return sorted(advice, key=lambda one: not one.warning)


def gathered_advice(advice: Iterable[Advice]) -> list[Advice]:
    """Say once what holds for many columns, such as one code for blanks throughout a survey."""
    runs = runs_of_alike(advice, lambda one: (one.code, *one.parameters.get("codes", ())))
    return [replace(first, also=tuple(one.column for one in others)) for first, *others in runs]


def _about_target(column: pd.Series, name: str, task: str) -> Iterator[Advice]:
    blanks = int(column.isna().sum())
    if blanks == len(column):
        yield Advice("empty_target", name, {})
        return
    if blanks:
        yield Advice("no_target", name, {"count": blanks})
    if column.nunique() == 1:
        yield Advice("one_value", name, {"value": spelling(column.dropna().iloc[0])})
    yield from _about_values(column, name)
    if task == "classification" and (rare := _rare_classes(column)):
        found = {"classes": first_few([spelling(label) for label in rare]), "limit": RARE_ROWS}
        yield Advice("rare_classes", name, found | {"count": int(column.isin(rare).sum())})


def _copies(frame: pd.DataFrame, target: str, features: Sequence[str]) -> int:
    known = frame[target].notna().to_numpy()
    answers, *columns = (_codes(frame[name])[known] for name in (target, *features))
    firsts = originals(columns, answers) if columns else None
    return 0 if firsts is None else len(firsts) - len(np.unique(firsts))


def _codes(column: pd.Series) -> np.ndarray:
    return column.to_numpy(float, na_value=np.nan) if kind_of(column) == "number" else pd.factorize(column)[0]


def _too_many_categories(column: pd.Series) -> int | None:
    count = column.nunique() if kind_of(column) == "category" else 0
    return count if count >= MANY_CATEGORIES and column.count() < RARE_ROWS * count else None


def _about_values(column: pd.Series, name: str) -> Iterator[Advice]:
    if codes := likely_codes(column):
        yield Advice("blank_codes", name, {"codes": codes, "count": int(is_among(column, codes).sum())})
    if variants := variants_in(column):
        yield Advice("case_variants", name, {"pairs": as_pairs(variants)})


def _rare_classes(column: pd.Series) -> list[Any]:
    counts, variants = column.value_counts(), variants_in(column)
    counts = counts[counts > 0]
    rare = counts[(counts < RARE_ROWS) & (counts <= RARE_SHARE * counts.max())]
    remarked = [*variants, *variants.values(), *likely_codes(column)]  # they have a remark of their own
    rare = rare[~rare.index.map(as_text).isin(remarked)]
    # With this many classes the trouble is the choice of target, and dropping rows would hide it.
    return (
        [] if len(counts) - len(rare) > MAX_CLASSES or 2 * rare.sum() > counts.sum() else rare.index.tolist()
    )
