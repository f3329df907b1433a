"""Predicting every row of a file, and handing it back with the answers beside its own columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtviz.data.dataset import Dataset
from dtviz.data.encoding import encode, encode_target, unseen_categories
from dtviz.data.matching import read_for
from dtviz.data.reading import Question, Reading, ReadOptions, read
from dtviz.data.reading.report import first_few
from dtviz.data.reading.text import MISSING_TEXT
from dtviz.data.roles import kind_of
from dtviz.errors import DtvizError
from dtviz.evaluate.headline import Headline, score_tree
from dtviz.explain.case import asked_columns
from dtviz.export.sheets import csv_bytes, xlsx_bytes
from dtviz.i18n import Translator
from dtviz.tree.routing import arrivals, chunks, predict
from dtviz.tree.tree import Tree

# Texts that a spreadsheet shows unchanged when they are stored as numbers or dates.
_PLAIN_NUMBER = r"-?(?:0|[1-9][0-9]{0,10})(?:\.[0-9]+)?"
_PLAIN_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9]{2}:[0-9]{2}:[0-9]{2})?"


@dataclass(frozen=True, eq=False)
class ScoredFile:
    tree: Tree
    reading: Reading  # with the tree's kinds for the tree's columns
    as_written: pd.DataFrame  # every cell as text, so that 007, ? and $1,200 come back unchanged
    names: Mapping[int, str] = field(default_factory=dict)  # of segments, by leaf

    @property
    def questions(self) -> list[Question]:
        """Values with two readings. Nothing can be predicted until the user has settled them."""
        needed = (*self.tree.schema.names, self.tree.schema.target)
        return [question for question in self.reading.questions if question.parameters["column"] in needed]

    def frame(self, most: int | None = None) -> pd.DataFrame:
        return pd.concat([self.as_written.iloc[:most], self.answers.iloc[:most]], axis=1)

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

    def csv(self, *, for_excel: bool = True) -> bytes:
        return csv_bytes(self.frame(), for_excel=for_excel)

    def xlsx(self, t: Translator) -> bytes:
        frame = pd.DataFrame({name: _typed(cells) for name, cells in self.frame().items()})
        return xlsx_bytes({t("sheet.predictions"): frame})

    @cached_property
    def score(self) -> Headline | None:
        """How well the tree does here, if the file holds the true answers."""
        schema, frame = self.tree.schema, self.reading.frame
        if schema.target not in frame.columns:
            return None
        truth = encode_target(schema, frame[schema.target])
        known = np.flatnonzero(~np.isnan(truth))
        rows = Dataset(schema, self._values, truth, np.arange(len(truth))).take(known)
        return score_tree(self.tree, rows, "file", optimistic=False) if len(known) else None

    def remarks(self, t: Translator) -> Iterator[str]:
        schema = self.tree.schema
        for note in self.reading.notes:
            if note.warning and note.parameters.get("column") in (None, *schema.names, schema.target):
                yield note.message(t)
        if absent := [name for name in schema.names if name not in self.reading.frame.columns]:
            yield t("scored.absent", columns=absent)
        for column, counts in self._unseen.items():
            values = first_few([f"{value} ({count:,})" for value, count in counts.items()])
            yield t("scored.unseen", column=column, rows=sum(counts.values()), values=values)
        if (self.tree.class_weight != 1).any():
            yield t("scored.weighted")
        if without_rule := int(self._rules.isna().sum()):
            yield t("scored.blended" if self.tree.blends else "scored.stopped", rows=without_rule)

    @cached_property
    def _features(self) -> pd.DataFrame:
        schema = self.tree.schema
        frame = self.reading.frame.reindex(columns=list(schema.names))
        for column in schema.columns:
            if column.name not in self.reading.frame.columns:
                frame[column.name] = pd.Series(None, frame.index, object)
        return frame

    @cached_property
    def _unseen(self) -> dict[str, dict[str, int]]:
        return unseen_categories(self.tree.schema, self._features)

    @cached_property
    def _values(self) -> np.ndarray:
        return encode(self.tree.schema, self._features)

    @cached_property
    def _lines(self) -> np.ndarray:
        return predict(self.tree, self._values)

    @cached_property
    def _rules(self) -> pd.Series:
        """Each row's rule; blank if the row ended above the leaves, or at several."""
        by_node = np.where(self.tree.is_leaf, self.tree.first_rules, 0)
        rules = np.zeros(len(self.as_written), np.int64)
        for rows in chunks(len(rules)):
            ended = arrivals(self.tree, self._values, rows)
            rules[ended.rows] = by_node[ended.nodes] * (ended.shares > 1 - 1e-12)
        return pd.Series(rules, dtype="Int64").mask(rules == 0)


def score_file(
    tree: Tree, content: bytes, name: str, options: ReadOptions, segments: Mapping[int, str] | None = None
) -> ScoredFile:
    """Match the file's columns to the tree's by name. Only those that the tree asks about must be there."""
    schema = tree.schema
    reading = read_for(schema, content, name, options)
    names = list(reading.frame.columns)
    if absent := [schema.names[c] for c in asked_columns(tree) if schema.names[c] not in names]:
        raise DtvizError("columns_absent", columns=absent)
    header_row = reading.options.header_row
    as_written = read(content, name, replace(options, header_row=header_row, as_written=True)).frame
    return ScoredFile(
        tree,
        replace(reading, frame=_aligned(reading.frame, reading)),
        _aligned(as_written, reading),
        segments or {},
    )


def _aligned(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Put back the wholly blank rows that reading skips, so that the answers line up with the file's rows."""
    rows = reading.rows
    span = range(reading.options.header_row + 1 if reading.options.header_row else rows[0], rows[-1] + 1)
    set_aside = any(note.remedy and note.remedy.code == "keep" for note in reading.notes)
    if set_aside or not len(rows) < len(span) < 2 * len(rows) - 1:  # more gaps than that are mere spacing
        return frame
    return frame.set_axis(rows).reindex(span).reset_index(drop=True)


def _typed(cells: pd.Series) -> pd.Series:
    if kind_of(cells) != "category":
        return cells
    text = cells.dropna().astype("str")
    numbers = text.str.fullmatch(_PLAIN_NUMBER)
    if numbers.all():
        return cells.astype(object).astype(float)
    others = text[~numbers & ~text.isin(MISSING_TEXT)]
    if numbers.sum() > len(others) and not others.str.fullmatch("[0-9]+").any():  # 007 makes them all codes
        # A ? or $1,200 stays, and the numbers around it are still numbers.
        typed = cells.astype(object)
        typed[numbers.index[numbers]] = text[numbers].astype(float)
        return typed
    if text.str.fullmatch(_PLAIN_DATE).all():
        dates = pd.to_datetime(cells.astype(object), format="ISO8601", errors="coerce")
        return dates if dates.count() == len(text) else cells
    return cells
