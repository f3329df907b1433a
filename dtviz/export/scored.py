"""Predicting every row of a file, and handing it back with the answers beside its own columns."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.dataset import Dataset, Roles, with_roles
from dtviz.data.encoding import encode, encode_target
from dtviz.data.matching import check_sources, read_for, source_names, unseen_remarks
from dtviz.data.parsers.spelling import Formatted
from dtviz.data.preparing import for_scoring
from dtviz.data.reading import Ambiguity, Reading, ReadOptions, read
from dtviz.data.reading.report import shortened
from dtviz.data.reading.stored import stored_cells
from dtviz.errors import DtvizError
from dtviz.explain.case import asked_columns
from dtviz.export.cells import shown, typed
from dtviz.export.sheets import csv_bytes, guarded_cells, xlsx_bytes
from dtviz.i18n import Translator
from dtviz.tree.routing import all_arrivals, predict
from dtviz.tree.tree import Tree

SHOWN_DIGITS = 4  # of a predicted number, where people read it


@dataclass(frozen=True, eq=False)
class ScoredFile:
    tree: Tree
    reading: Reading  # with the kinds that the tree's columns had before they were prepared
    as_written: pd.DataFrame  # every cell as text, so that 007, ? and $1,200 come back unchanged
    names: Mapping[int, str] = field(default_factory=dict)  # of segments, by leaf
    content: bytes = b""  # the file, whose types and number formats are read again for a download
    chosen: np.ndarray | None = None  # marks the rows to hand back, if not all of them

    @property
    def ambiguities(self) -> list[Ambiguity]:
        """Values with two readings. Nothing can be predicted until the user has settled them."""
        return [one for one in self.reading.ambiguities if one.parameters["column"] in self._sources]

    def only(self, mask: np.ndarray) -> "ScoredFile":
        """Have `frame`, `csv` and `xlsx` give just the marked rows. All else is of the whole file."""
        part = copy(self)  # with what has been worked out so far
        object.__setattr__(part, "chosen", np.asarray(mask, bool) & (self.chosen is None or self.chosen))
        return part

    def frame(self, most: int | None = None) -> pd.DataFrame:
        return self._joined(self.as_written, self.answers).iloc[:most]

    @cached_property
    def answers(self) -> pd.DataFrame:
        schema, lines = self.tree.schema, self._lines
        columns: list[tuple[str, Any]]
        if schema.regression:
            columns = [("prediction", lines[:, 0])]
        else:
            columns = [("prediction", np.array(schema.class_labels, object)[self.tree.likeliest(lines)])]
            columns += [(f"probability_{label}", lines[:, k]) for k, label in enumerate(schema.class_labels)]
        named: dict[str, Any] = {}
        columns.append(("rule", self._rules))
        if self.names:
            by_rule = {self.tree.first_rules[leaf]: name for leaf, name in self.names.items()}
            columns.append(("segment", self._rules.astype(object).map(by_rule)))
        for name, values in columns:
            while name in self.as_written.columns or name in named:
                name += "_new"
            named[name] = values
        return pd.DataFrame(named)

    def class_counts(self) -> list[tuple[str, int]]:
        """How many rows got each class, the commonest first; nothing for regression."""
        return [] if self.tree.schema.regression else list(self.answers.iloc[:, 0].value_counts().items())

    def csv(self, *, for_excel: bool = True, rounded: bool = False) -> bytes:
        """`rounded` shortens the answers, for someone who reads them on a screen."""
        cells, answers = self.as_written, self.answers
        if self.reading.sheets and self._stored is not None:
            cells = self._stored.map(shown).astype("str").fillna(cells)
        return csv_bytes(
            self._joined(cells, answers.round(self._decimals) if rounded else answers), for_excel=for_excel
        )

    def csv_remark(self, t: Translator) -> str | None:
        """Tell of the apostrophes that keep the CSV's texts from running as formulas."""
        cells = self.guarded
        return t("scored.apostrophes", count=len(cells), example=shortened(cells[0])) if cells else None

    def xlsx(self, t: Translator) -> bytes:
        schema, cells = self.tree.schema, self._stored
        if cells is None:
            numbers = {
                column.name
                for column in schema.columns
                if column.kind == "number" and column.numbers != "clock"
            }
            numbers = {*source_names(schema, numbers | ({schema.target} if schema.regression else set()))}
            cells = pd.DataFrame(
                {name: typed(own, are_numbers=name in numbers) for name, own in self.as_written.items()}
            )
        answers = self.answers.copy(deep=False)
        prediction, *shares = answers.columns[: 1 + len(schema.class_labels)]
        if schema.regression:
            look = self._number_format
            answers[prediction] = [Formatted(value, look) for value in answers[prediction]]
        else:
            answers[prediction] = typed(answers[prediction], are_numbers=False)
        return xlsx_bytes({t("sheet.predictions"): self._joined(cells, answers)}, shares)

    @cached_property
    def answered(self) -> Dataset | None:
        """The rows that have their true answers; weighted or repeated, if the file says how."""
        schema, frame = self.tree.schema, self._prepared
        if schema.target not in frame.columns:
            return None
        truth = encode_target(schema, frame[schema.target])
        rows = Dataset(schema, self.values, truth, np.arange(len(truth))).take(
            np.flatnonzero(~np.isnan(truth))
        )
        if len(rows):
            with suppress(DtvizError):  # weights that cannot be used do not stand in the way of the answers
                rows = with_roles(rows, frame, Roles(schema.weight, schema.counts))
        return rows or None

    def remarks(self, t: Translator) -> Iterator[str]:
        schema = self.tree.schema
        for note in self.reading.remarks:
            if note.warning and note.parameters.get("column") in (None, *self._sources):
                yield note.message(t)
        if absent := [name for name in schema.names if name not in self._prepared.columns]:
            yield t("scored.absent", columns=source_names(schema, absent))
        yield from unseen_remarks(schema, schema.columns, self._features, t)
        if (self.tree.class_weight != 1).any():
            yield t("scored.weighted")
        if without_rule := int(self._rules.isna().sum()):
            yield t("scored.blended" if self.tree.blends else "scored.stopped", rows=without_rule)

    def _joined(self, cells: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
        frame = pd.concat([cells, answers], axis=1)
        return frame if self.chosen is None else frame[self.chosen].reset_index(drop=True)

    @cached_property
    def guarded(self) -> list[str]:
        return guarded_cells(pd.concat([self.as_written, self.answers], axis=1))

    @cached_property
    def _stored(self) -> pd.DataFrame | None:
        cells = stored_cells(self.content, self.reading)
        return (
            None if cells is None else _aligned(cells, self.reading).set_axis(self.as_written.columns, axis=1)
        )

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
    def values(self) -> np.ndarray:
        """The rows in the tree's codes, with a line for each column."""
        return encode(self.tree.schema, self._features)

    @cached_property
    def _lines(self) -> np.ndarray:
        return predict(self.tree, self.values)

    @cached_property
    def _rules(self) -> pd.Series:
        """Each row's rule; blank if the row ended above the leaves, or at several."""
        by_node = np.where(self.tree.is_leaf, self.tree.first_rules, 0)
        rules = np.zeros(len(self.as_written), np.int64)
        for ended in all_arrivals(self.tree, self.values):
            rules[ended.rows] = by_node[ended.nodes] * (ended.shares > 1 - 1e-12)
        return pd.Series(rules, dtype="Int64").mask(rules == 0)


def score_file(
    tree: Tree, content: bytes, name: str, options: ReadOptions, segments: Mapping[int, str] | None = None
) -> ScoredFile:
    """Match the file's columns to the tree's by name. Only those that the tree asks about must be there."""
    schema = tree.schema
    reading = read_for(schema, content, name, options)
    names = list(reading.frame.columns)
    check_sources(schema, reading.frame, [schema.names[column] for column in asked_columns(tree)])
    header_row = reading.options.header_row
    as_written = read(content, name, replace(options, header_row=header_row, as_written=True)).frame
    if not reading.conventions.has_header:  # the names are ours, so they must be those in the rules
        as_written = as_written.set_axis(names, axis=1)
    frame = reading.frame.copy(deep=False)
    for spec in schema.specs.values():  # told that it has dates, the reader finds one even in 0001-01-01
        if spec.kind == "date" and spec.source in names:
            frame[spec.source] = frame[spec.source].mask(
                as_written.iloc[:, names.index(spec.source)].isin(spec.blanks)
            )
    return ScoredFile(
        tree,
        replace(reading, frame=_aligned(frame, reading)),
        _aligned(as_written, reading),
        segments or {},
        content,
    )


def _aligned(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Put back the wholly blank rows that reading skips, so that the answers line up with the file's rows."""
    rows = reading.rows
    span = range(reading.options.header_row + 1 if reading.options.header_row else rows[0], rows[-1] + 1)
    set_aside = any(note.remedy and note.remedy.code == "keep" for note in reading.remarks)
    if set_aside or not len(rows) < len(span) < 2 * len(rows) - 1:  # more gaps than that are mere spacing
        return frame
    return frame.set_axis(rows).reindex(span).reset_index(drop=True)
