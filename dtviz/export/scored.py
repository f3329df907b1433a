"""The answers for every row of a file, and why a row has none."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.dataset import Dataset, Roles, with_roles
from dtviz.data.encoding import encode, encode_target
from dtviz.data.limits import MAX_CELLS
from dtviz.data.matching import check_matched, check_sources, read_for, source_names, unseen_remarks
from dtviz.data.parsers.spelling import Formatted
from dtviz.data.preparing import for_scoring
from dtviz.data.reading import Ambiguity, Reading, ReadOptions
from dtviz.data.reading.report import first_few, gathered, shortened
from dtviz.data.schema import Column
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.evaluate.policy import Policy
from dtviz.explain.case import asked_columns
from dtviz.export.cells import typed
from dtviz.export.kinds import unused_names
from dtviz.export.own_file import Additions, OwnFile
from dtviz.export.sheets import guarded_cells
from dtviz.i18n import Translator
from dtviz.tree.conditions import bounds_on
from dtviz.tree.routing import all_arrivals, decide, predict, single_leaves
from dtviz.tree.tree import Tree

SHOWN_DIGITS = 4  # of a predicted number, where people read it
_ENGLISH = Translator()


@dataclass(frozen=True, eq=False)
class ScoredFile:
    plan: Policy
    own: OwnFile  # its reading has the kinds that the tree's columns had before they were prepared
    unreadable: dict[int, tuple[str, str]] = field(
        default_factory=dict
    )  # by position: a column, and its cell
    listed: np.ndarray | None = None  # the positions of the rows to act on, if only they are handed back

    @property
    def tree(self) -> Tree:
        return self.plan.tree

    @property
    def reading(self) -> Reading:
        return self.own.reading

    @property
    def ambiguities(self) -> list[Ambiguity]:
        """Values with two readings. Nothing can be predicted until the user has settled them."""
        return [one for one in self.reading.ambiguities if one.concerns(self._sources)]

    @cached_property
    def scored(self) -> np.ndarray:
        """The positions of the rows that get an answer."""
        return np.flatnonzero(self._is_readable)

    @cached_property
    def leaves(self) -> np.ndarray:
        """By position: the one that each row counts in."""
        return single_leaves(self.tree, self.values)[0]

    def only(self, positions: np.ndarray) -> "ScoredFile":
        """A list to act on. It gives each row's rate and action, and no predicted class."""
        part = copy(self)  # with what has been worked out so far
        object.__setattr__(part, "listed", positions)
        return part

    def in_leaves(self, leaves: list[int]) -> np.ndarray:
        return np.asarray(self.scored[np.isin(self.leaves[self.scored], leaves)])

    @property
    def added(self) -> dict[str, str]:
        """Our columns' names in this file, by their usual ones."""
        plan, is_list = self.plan, self.listed is not None
        usual = [
            *([] if is_list else ["prediction", *self._probabilities]),
            "rule",
            *["segment"] * bool(plan.names),
            *[plan.measure] * is_list,
            *["action"] * bool(plan.decision),
            *["reason"] * bool((self.unreadable or self.reading.aside) and not is_list),
        ]
        return dict(zip(usual, unused_names(usual, self.own.headings), strict=True))

    @property
    def shares(self) -> list[str]:
        return [name for usual, name in self.added.items() if usual in ("rate", *self._probabilities)]

    def frame(self, most: int | None = None, t: Translator = _ENGLISH) -> pd.DataFrame:
        """The table's rows alone, for a preview."""
        numbers = (self.reading.rows if self.listed is None else self.reading.rows[self.listed])[:most]
        (answers, places), forms = self._answers(t, numbers), self.reading.conventions.columns
        cells = self.own.cells.reindex(numbers, columns=[form.position for form in forms])
        cells.columns = unused_names([form.name for form in forms], answers.columns)
        return pd.concat([cells, answers.iloc[places].set_axis(numbers)], axis=1).reset_index(drop=True)

    @property
    def fits_in_memory(self) -> bool:
        """Whether all the answers can be held at once, as a workbook or a download must."""
        return len(self.reading.rows if self.listed is None else self.listed) * len(self.added) <= MAX_CELLS

    def class_counts(self) -> list[tuple[str, int]]:
        """How many rows got each class, the commonest first; nothing for regression."""
        if self.tree.schema.regression:
            return []
        counts = pd.Series(decide(self.tree, self.values)[self.scored]).value_counts()
        return [(self.tree.schema.class_labels[label], count) for label, count in counts.items()]

    def csv(self, t: Translator = _ENGLISH, *, for_excel: bool = True) -> bytes:
        return b"".join(self.csv_pieces(t, for_excel=for_excel))

    def csv_pieces(self, t: Translator, *, for_excel: bool, rounded: bool = False) -> Iterator[bytes]:
        """`rounded` shortens the answers, for someone who reads them on a screen."""

        def answers(numbers: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
            lines, places = self._answers(t, numbers)
            return lines.round(self._decimals) if rounded else lines, places

        ours = Additions(list(self.added.values()), self.shares, answers)
        return self.own.csv_pieces(ours, self._listed_numbers, self._marks, for_excel=for_excel)

    def csv_remark(self, t: Translator) -> str | None:
        """Tell of the apostrophes that keep the CSV's texts from running as formulas."""
        cells = self.guarded
        return t("scored.apostrophes", count=len(cells), example=shortened(cells[0])) if cells else None

    def xlsx(self, t: Translator) -> bytes:
        if not self.fits_in_memory:
            raise DtvizError("scored.too_many_cells", limit=MAX_CELLS)
        schema = self.tree.schema
        own = (one for one in schema.columns if one.name not in schema.preparation.formulas)
        numeric = [one.name for one in own if one.kind == "number" and one.numbers != "clock"]
        ours = Additions(list(self.added.values()), self.shares, partial(self._typed_answers, t))
        sources = source_names(schema, [*numeric, *[schema.target] * schema.regression])
        return self.own.xlsx(ours, self._listed_numbers, t("sheet.predictions"), sources)

    def xlsx_remark(self, t: Translator) -> str | None:
        """Name what a workbook loses, if it cannot come back whole."""
        reading = self.reading
        if not reading.sheets or self.own.is_kept_whole:
            return None
        others = [name for name in reading.sheets if name != reading.options.sheet]
        return t("scored.rebuilt_without" if others else "scored.rebuilt", sheets=first_few(others))

    @cached_property
    def rows(self) -> Dataset:
        """Those that get an answer, weighted or repeated if the file says how. An unknown target is NaN."""
        schema, frame = self.tree.schema, self._prepared
        truth = (
            encode_target(schema, frame[schema.target])
            if schema.target in frame
            else np.full(len(frame), np.nan)
        )
        rows = Dataset(schema, self.values, truth, np.arange(len(truth)))
        return self._with_roles(rows.take(self.scored) if self.unreadable else rows)

    @cached_property
    def answered(self) -> Dataset | None:
        """Those of them that have their true answers."""
        known = self.rows.take(np.flatnonzero(~np.isnan(self.rows.target)))
        return (
            known if self.rows.weights is not None or self.tree.schema.counts else self._with_roles(known)
        ) or None

    @cached_property
    def table(self) -> Table:
        """Its rows as the tree knows them."""
        return Table(self._prepared)

    def remarks(self, t: Translator) -> Iterator[str]:
        schema, notes = self.tree.schema, self.reading.remarks
        asked = source_names(schema, [column.name for column in self.tree.consulted])
        notes = tuple(
            n for n in notes if not (n.code.startswith("strays") and n.parameters["column"] in asked)
        )
        own = (one for one in notes if one.parameters.get("column") in (None, *self._sources))
        yield from (note.message(t) for note in gathered(own) if note.warning)
        if self.unreadable:
            (column, cell), rows = (
                next(iter(self.unreadable.values())),
                self.reading.rows[list(self.unreadable)],
            )
            yield t(
                "scored.unreadable",
                count=len(rows),
                rows=first_few(rows),
                column=column,
                cell=shortened(cell),
            )
        if absent := [name for name in schema.names if name not in self._prepared.columns]:
            yield t("scored.absent", columns=source_names(schema, absent))
        yield from unseen_remarks(schema, self.tree.consulted, self._features, t)
        if unplaced := np.count_nonzero(self._is_unplaced[self.scored]):
            yield t("scored.blended" if self.tree.blends else "scored.stopped", rows=unplaced)

    @cached_property
    def guarded(self) -> list[str]:
        texts = [*self.tree.schema.class_labels, *self.plan.names.values(), *{*self.plan.actions.values()}]
        return guarded_cells(self.own.cells) + guarded_cells(pd.DataFrame({"": texts}, dtype="str"))

    @cached_property
    def values(self) -> np.ndarray:
        """The rows in the tree's codes, with a line for each column."""
        return encode(self.tree.schema, self._features)

    def _with_roles(self, rows: Dataset) -> Dataset:
        schema = self.tree.schema
        with suppress(DtvizError):  # weights that cannot be used do not stand in the way of the answers
            return (
                with_roles(rows, self._prepared, Roles(schema.weight, schema.counts)) if len(rows) else rows
            )
        return rows

    def _answers(self, t: Translator, numbers: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        """For the file's rows of these numbers: the distinct lines of our columns, and each row's line."""
        positions = np.minimum(np.searchsorted(self.reading.rows, numbers), len(self.reading.rows) - 1)
        has_answer = (self.reading.rows[positions] == numbers) & self._is_readable[positions]
        answered = positions[has_answer]
        # The rows of one rule have the same answers, unless they were blended.
        kinds = np.where(self._is_unplaced[answered], -1 - answered, self.leaves[answered])
        _, firsts, lines = np.unique(kinds, return_index=True, return_inverse=True)
        why = map(partial(self._reason, t), numbers[~has_answer].tolist(), positions[~has_answer].tolist())
        others, reasons = pd.factorize(pd.Series(list(why), dtype="str"), use_na_sentinel=False)
        places = np.empty(len(numbers), np.intp)
        places[has_answer], places[~has_answer] = lines, len(firsts) + others
        frame = self._lines(answered[firsts]).reindex(range(len(firsts) + len(reasons)))
        frame["reason"] = pd.Series([*[None] * len(firsts), *reasons], dtype="str")
        return frame[list(self.added)].rename(columns=self.added), places

    def _lines(self, positions: np.ndarray) -> pd.DataFrame:
        tree, plan, values = self.tree, self.plan, self.values.take(positions, axis=1)
        leaves, answers = self.leaves[positions].tolist(), decide(tree, values)
        columns: dict[str, Any] = {
            "prediction": answers
            if tree.schema.regression
            else np.array(tree.schema.class_labels, object)[answers],
            **dict(zip(self._probabilities, predict(tree, values, plan.answers).T, strict=False)),
            "rule": pd.array(plan.numbers[leaves], "Int64"),
            "segment": pd.array(list(map(plan.names.get, leaves)), "str"),
            plan.measure: plan.values[leaves],
            "action": pd.array(list(map(plan.actions.get, leaves)), "str"),
        }
        return pd.DataFrame(columns)

    def _reason(self, t: Translator, number: int, position: int) -> str | None:
        """Of a row without an answer. An empty one needs none."""
        if self.reading.rows[position] == number:
            column, cell = self.unreadable[position]
            return t("scored.reason.unreadable", column=column, cell=shortened(cell))
        return t(f"scored.reason.{self._aside[number]}") if number in self._aside else None

    def _typed_answers(self, t: Translator, numbers: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        lines, places = self._answers(t, numbers)
        for name in filter(None, map(self.added.get, ("prediction", "mean"))):
            if self.tree.schema.regression:
                lines[name] = lines[name].map(
                    partial(Formatted, number_format=self._number_format), na_action="ignore"
                )
            else:
                lines[name] = typed(lines[name], are_numbers=False)
        return lines, places

    @property
    def _probabilities(self) -> list[str]:
        return [f"probability_{label}" for label in self.tree.schema.class_labels]

    @property
    def _listed_numbers(self) -> np.ndarray | None:
        return None if self.listed is None else self.reading.rows[self.listed]

    @property
    def _marks(self) -> tuple[str, str]:
        """The file's separator and decimal mark. Where it shows none, semicolons go with decimal commas."""
        reading, separator = self.reading, self.reading.options.separator
        shown = [reading.options.decimal, *(form.decimal for form in reading.conventions.columns)]
        decimal = next(filter(None, shown), "," if separator == ";" else ".")
        if separator is None:
            return ",", "."
        if len(self.own.headings) > 1:
            return separator, decimal
        return (";", ",") if decimal == "," and self.own.cells[0].str.contains(",").any() else (",", ".")

    @property
    def _decimals(self) -> int:
        """Enough to show the typical answer, and to tell the tree's answers apart."""
        if not self.tree.schema.regression:
            return SHOWN_DIGITS
        answers = self.tree.answers[self.tree.is_leaf]
        size = min(np.median(np.abs(answers)) or 1.0, 10 * np.ptp(answers) or np.inf)
        return max(SHOWN_DIGITS - 1 - int(np.floor(np.log10(size))), 0)

    @property
    def _number_format(self) -> str:
        is_share = self.tree.schema.form_of(self.tree.schema.target).sign == "%"
        decimals = self._decimals - 2 * is_share
        return "0.000E+00" if decimals > 15 else f"#,##0.{'0' * decimals}".rstrip(".") + "%" * is_share

    @cached_property
    def _is_readable(self) -> np.ndarray:
        readable = np.ones(len(self.reading.rows), bool)
        readable[list(self.unreadable)] = False
        return readable

    @cached_property
    def _aside(self) -> dict[int, str]:
        """By row number: why the reader left it out."""
        return {row: code for code, rows in self.reading.aside.items() for row in rows}

    @cached_property
    def _sources(self) -> list[str]:
        return source_names(self.tree.schema, (*self.tree.schema.names, self.tree.schema.target))

    @cached_property
    def _prepared(self) -> pd.DataFrame:
        return for_scoring(self.reading.frame, self.tree.schema.preparation)

    @cached_property
    def _features(self) -> pd.DataFrame:
        schema = self.tree.schema
        frame = self._prepared.reindex(columns=list(schema.names))
        for column in schema.columns:
            if column.name not in self._prepared.columns:
                frame[column.name] = pd.Series(None, frame.index, object)
        return frame

    @cached_property
    def _is_unplaced(self) -> np.ndarray:
        """By position: whether a row's answer is a blend, or else not that of the leaf that it counts in."""
        unplaced = np.zeros(len(self.leaves), bool)
        for ended in () if self.tree.places_every_row else all_arrivals(self.tree, self.values):
            unplaced[ended.rows[ended.nodes != self.leaves[ended.rows]]] = True
        return unplaced


def _is_cut_beyond_one(tree: Tree, column: Column) -> bool:
    cuts = [cut.threshold for cut in bounds_on(tree, tree.schema.names.index(column.name))]
    return any(abs(value) > 1 for value in (*cuts, *(column.edges or column.categories)))


def score_file(plan: Policy, content: bytes, name: str, options: ReadOptions) -> ScoredFile:
    """Match the file's columns to the tree's by name. Only those that the tree asks about must be there."""
    tree, schema = plan.tree, plan.tree.schema
    own_numbers = (
        one for one in tree.consulted if one.kind == "number" and not schema.specs[one.name].formula
    )
    large = [one.name for one in own_numbers if _is_cut_beyond_one(tree, one)]
    reading = read_for(schema, content, name, replace(options, keep=(*options.keep, "filtered")), large)
    asked = [schema.columns[column] for column in asked_columns(tree)]
    check_sources(schema, reading.frame, [column.name for column in asked])
    check_matched(schema, reading, asked)
    own, unreadable = OwnFile(content, reading), dict[int, tuple[str, str]]()
    for spec in schema.file_specs(column.name for column in tree.consulted):
        if spec.kind == "category" or spec.source not in reading.frame:
            continue
        cells = own.column(spec.source).reset_index(drop=True)
        if spec.kind == "date":  # told that it has dates, the reader finds one even in 0001-01-01
            reading.frame[spec.source] = reading.frame[spec.source].mask(cells.isin(spec.blanks))
        lost = cells[reading.frame[spec.source].isna()].dropna()
        lost = lost[lost.isin([cell for cell in lost.unique() if not spec.is_blank(cell)])]
        unreadable |= {position: (spec.source, cell) for position, cell in lost.items()}
    return ScoredFile(plan, own, dict(sorted(unreadable.items())))
