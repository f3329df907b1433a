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
from dtviz.data.limits import MAX_CELLS
from dtviz.data.matching import check_matched, check_sources, read_for, source_names, unseen_remarks
from dtviz.data.parsers.spelling import Formatted
from dtviz.data.preparing import for_scoring
from dtviz.data.reading import Ambiguity, Reading, ReadOptions, read
from dtviz.data.reading.report import gathered, shortened
from dtviz.data.reading.stored import stored_cells
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.explain.case import asked_columns
from dtviz.export.cells import shown, typed
from dtviz.export.sheets import check_length, csv_bytes, csv_lines, guarded_cells, xlsx_bytes
from dtviz.i18n import Translator
from dtviz.tree.routing import all_arrivals, decide, predict
from dtviz.tree.tree import Tree

SHOWN_DIGITS = 4  # of a predicted number, where people read it
PIECE_CELLS = 2_000_000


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
        return [one for one in self.reading.ambiguities if one.concerns(self._sources)]

    def only(self, mask: np.ndarray) -> "ScoredFile":
        """Have `frame`, `csv` and `xlsx` give just the marked rows. All else is of the whole file."""
        part = copy(self)  # with what has been worked out so far
        object.__setattr__(part, "chosen", np.asarray(mask, bool) & (self.chosen is None or self.chosen))
        return part

    def frame(self, most: int | None = None) -> pd.DataFrame:
        rows = self._rows[:most]
        return _beside(self.as_written, rows, self._answers(rows))

    @cached_property
    def added(self) -> list[str]:
        """The names of our columns, none of them the file's own."""
        names: list[str] = []
        shares = (f"probability_{label}" for label in self.tree.schema.class_labels)
        for name in ("prediction", *shares, "rule", *["segment"] * bool(self.names)):
            while name in self.as_written.columns or name in names:
                name += "_new"
            names.append(name)
        return names

    @property
    def fits_in_memory(self) -> bool:
        """Whether all the answers can be held at once, as a workbook or a download must."""
        return len(self._rows) * len(self.added) <= MAX_CELLS

    def class_counts(self) -> list[tuple[str, int]]:
        """How many rows got each class, the commonest first; nothing for regression."""
        if self.tree.schema.regression:
            return []
        counts = pd.Series(decide(self.tree, self.values)).value_counts()
        return [(self.tree.schema.class_labels[label], count) for label, count in counts.items()]

    def csv(self, *, for_excel: bool = True) -> bytes:
        return b"".join(self.csv_pieces(for_excel=for_excel))

    def csv_pieces(self, *, for_excel: bool, rounded: bool = False) -> Iterator[bytes]:
        """`rounded` shortens the answers, for someone who reads them on a screen."""
        cells, end = self.as_written, "\r\n" if for_excel else "\n"
        if self.reading.sheets and self._stored is not None:
            cells = self._stored.map(shown).astype("str").fillna(cells)
        yield csv_bytes(self.frame(0), for_excel=for_excel)
        length = PIECE_CELLS // (cells.shape[1] + len(self.added)) + 1
        for start in range(0, len(self._rows), length):
            rows = self._rows[start : start + length]
            # The rows of one rule have the same answers, which are spelt once.
            rules = np.where(self._rules[rows] > 0, self._rules[rows], -1 - rows)
            _, firsts, places = np.unique(rules, return_index=True, return_inverse=True)
            answers = self._answers(rows[firsts])
            ours = csv_lines(answers.round(self._decimals) if rounded else answers)
            lines = zip(csv_lines(cells.iloc[rows]), places.tolist(), strict=True)
            yield "".join(f"{own},{ours[place]}{end}" for own, place in lines).encode("utf-8", "replace")

    def csv_remark(self, t: Translator) -> str | None:
        """Tell of the apostrophes that keep the CSV's texts from running as formulas."""
        cells = self.guarded
        return t("scored.apostrophes", count=len(cells), example=shortened(cells[0])) if cells else None

    def xlsx(self, t: Translator) -> bytes:
        check_length(len(self._rows))
        if not self.fits_in_memory:
            raise DtvizError("scored.too_many_cells", limit=MAX_CELLS)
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
        answers = self._answers(self._rows)
        prediction, *shares = answers.columns[: 1 + len(schema.class_labels)]
        if schema.regression:
            look = self._number_format
            answers[prediction] = [Formatted(value, look) for value in answers[prediction]]
        else:
            answers[prediction] = typed(answers[prediction], are_numbers=False)
        return xlsx_bytes({t("sheet.predictions"): _beside(cells, self._rows, answers)}, shares)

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

    @cached_property
    def table(self) -> Table:
        """Its rows as the tree knows them."""
        return Table(self._prepared)

    def remarks(self, t: Translator) -> Iterator[str]:
        schema = self.tree.schema
        notes = (
            one for one in self.reading.remarks if one.parameters.get("column") in (None, *self._sources)
        )
        yield from (note.message(t) for note in gathered(notes) if note.warning)
        if absent := [name for name in schema.names if name not in self._prepared.columns]:
            yield t("scored.absent", columns=source_names(schema, absent))
        yield from unseen_remarks(schema, self.tree.consulted, self._features, t)
        if (self.tree.class_weight != 1).any():
            yield t("scored.weighted")
        if without_rule := np.count_nonzero(self._rules == 0):
            yield t("scored.blended" if self.tree.blends else "scored.stopped", rows=without_rule)

    @property
    def _rows(self) -> np.ndarray:
        return np.arange(len(self.as_written)) if self.chosen is None else np.flatnonzero(self.chosen)

    def _answers(self, rows: np.ndarray) -> pd.DataFrame:
        tree, lines = self.tree, predict(self.tree, self.values.take(rows, axis=1))
        rules = pd.Series(self._rules[rows], dtype="Int64").mask(self._rules[rows] == 0)
        columns: list[Any] = [*lines.T, rules]
        if not tree.schema.regression:
            columns.insert(0, np.array(tree.schema.class_labels, object)[tree.likeliest(lines)])
        if self.names:
            by_rule = {tree.first_rules[leaf]: name for leaf, name in self.names.items()}
            columns.append(rules.astype(object).map(by_rule))
        return pd.DataFrame(dict(zip(self.added, columns, strict=True)))

    @cached_property
    def guarded(self) -> list[str]:
        ours = pd.DataFrame({"": [*self.tree.schema.class_labels, *self.names.values()]}, dtype="str")
        return guarded_cells(self.as_written) + guarded_cells(ours)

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
    def _rules(self) -> np.ndarray:
        """Each row's rule; 0 if the row ended above the leaves, or at several."""
        by_node = np.where(self.tree.is_leaf, self.tree.first_rules, 0)
        rules = np.zeros(len(self.as_written), np.int64)
        for ended in all_arrivals(self.tree, self.values):
            rules[ended.rows] = by_node[ended.nodes] * (ended.shares > 1 - 1e-12)
        return rules


def score_file(
    tree: Tree, content: bytes, name: str, options: ReadOptions, segments: Mapping[int, str] | None = None
) -> ScoredFile:
    """Match the file's columns to the tree's by name. Only those that the tree asks about must be there."""
    schema = tree.schema
    reading = read_for(schema, content, name, options)
    names = list(reading.frame.columns)
    asked = [schema.columns[column] for column in asked_columns(tree)]
    check_sources(schema, reading.frame, [column.name for column in asked])
    check_matched(schema, reading, asked)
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


def _beside(cells: pd.DataFrame, rows: np.ndarray, answers: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([cells.iloc[rows].reset_index(drop=True), answers], axis=1)


def _aligned(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Put back the wholly blank rows that reading skips, so that the answers line up with the file's rows."""
    rows = reading.rows
    span = range(reading.options.header_row + 1 if reading.options.header_row else rows[0], rows[-1] + 1)
    set_aside = any(note.remedy and note.remedy.code == "keep" for note in reading.remarks)
    if set_aside or not len(rows) < len(span) < 2 * len(rows) - 1:  # more gaps than that are mere spacing
        return frame
    return frame.set_axis(rows).reindex(span).reset_index(drop=True)
