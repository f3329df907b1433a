"""Carrying out the steps of a preparation, on the table to learn from and on new rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from dtviz.data.encoding import codes_of, each_value, seconds_of
from dtviz.data.new_columns import kind_needed, worked_out
from dtviz.data.reading.columns import examine
from dtviz.data.reading.convert import cells_of, convert_column
from dtviz.data.roles import is_ordered, kind_of
from dtviz.data.schema import as_text
from dtviz.data.steps import (
    BLANK,
    Blanks,
    DropCopies,
    DropRows,
    Filter,
    KeepRows,
    NewColumn,
    Notation,
    Order,
    Preparation,
    Relabel,
    Rename,
    Selection,
    SeveralAnswers,
    Step,
    TwoClasses,
    as_number,
    columns_of,
)


def fitted(frame: pd.DataFrame, steps: Sequence[Step]) -> Preparation:
    """Those of the steps that make sense for this table, and leave it some rows."""
    present = Preparation(tuple(step for step in steps if set(columns_of(step)) <= set(frame.columns)))
    cleared = _cleared(frame, present)
    fitting = [step for step in present.steps if isinstance(step, Order) or _fits(step, cleared, present)]
    while clash := _clashing(frame.columns, Preparation(tuple(fitting))):
        fitting.remove(clash)
    kept = np.ones(len(frame), bool)
    for step in Preparation(tuple(fitting)).filters:
        if (narrower := kept & _passes(step, cleared[step.column])).any():
            kept = narrower
        else:
            fitting.remove(step)
    for order in [
        step for step in fitting if isinstance(step, Order)
    ]:  # only the rows that stay need a place
        if not _fits(order, cleared.loc[kept, [order.column]], Preparation(tuple(fitting))):
            fitting.remove(order)
    kinds = {source: kind_of(frame[source]) for step in fitting for source in columns_of(step)}
    return Preparation(tuple(fitting), tuple(kinds.items()))


def to_learn_from(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    """All the steps, on a table that they were `fitted` to."""
    prepared, kept = for_scoring(frame, preparation), learning_rows(frame, preparation)
    for step in preparation.steps:
        if isinstance(step, Order) and not preparation.step(TwoClasses, step.column):
            name = preparation.name_of(step.column)
            prepared[name] = _in_order(
                prepared[name], _labelled(step.levels, preparation.labels(step.column))
            )
    return prepared if kept.all() else prepared[kept].reset_index(drop=True)


def for_scoring(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    """Every row, as a tree knows it. Steps for columns that are not there are passed over."""
    if not preparation:
        return frame.copy(deep=False)
    prepared, names = _recoded(frame, preparation), preparation.names
    displaced = [name for name in frame.columns if name in names.values() and name not in names]
    prepared = prepared.drop(columns=displaced).rename(columns=names)
    for name, cells in _new_columns(frame, preparation).items():
        prepared[name] = cells
    return prepared


def column_for_scoring(cells: pd.Series, name: str, preparation: Preparation) -> pd.Series:
    """The same for one column, given the name that it has once prepared."""
    source = preparation.source_of(name)
    return _recoded(cells.to_frame(source), preparation)[source] if preparation else cells


def outside_filters(frame: pd.DataFrame, preparation: Preparation, target: str) -> np.ndarray:
    """Mark the new rows that a filter would have kept from the tree. An answer yet to come is no reason."""
    outside, cleared = np.zeros(len(frame), bool), _cleared(frame, preparation)
    for step in preparation.filters:
        if step.column in frame.columns:
            cells = cleared[step.column]
            awaited = cells.isna().to_numpy() & (step.column == preparation.source_of(target))
            outside |= ~_passes(step, cells) & ~awaited
    return outside


def learning_rows(frame: pd.DataFrame, preparation: Preparation) -> np.ndarray:
    kept, cleared = np.ones(len(frame), bool), _cleared(frame, preparation)
    for step in preparation.filters:
        kept &= _passes(step, cleared[step.column])
    for copies in preparation.steps:
        if isinstance(copies, DropCopies):
            rows = _recoded(frame, preparation)[kept]
            kept[kept] = ~rows.duplicated([copies.column, *copies.others]).to_numpy()
    return kept


def without_codes(cells: pd.Series, step: Blanks | None) -> pd.Series:
    if step is None:
        return cells
    coded = is_among(cells, step.codes)
    rest = cells.mask(coded)
    if isinstance(rest.dtype, pd.CategoricalDtype):
        rest = rest.cat.remove_categories(cells[coded].dropna().unique().tolist())
    if step.numbers and kind_of(rest) != "number":
        return convert_column(rest, "number", decimal="," if step.numbers == "," else ".")
    return rest


def blanks_step(cells: pd.Series, codes: Iterable[str]) -> Blanks:
    """Numbers that were text only because of words among them become numbers."""
    step = Blanks(str(cells.name), tuple(dict.fromkeys(codes)))
    if kind_of(cells) == "date" or all(as_number(code) is not None for code in step.codes):
        return step
    numbers = "plain" if kind_of(cells) == "number" else notation_of(without_codes(cells, step))
    return Blanks(step.column, step.codes, numbers)


def notation_of(cells: pd.Series) -> Notation | None:
    """How a column of text writes its numbers, if it holds nothing else."""
    texts = pd.Series(cells.dropna().unique()).astype("str")
    column = examine(cells_of(texts)) if len(texts) else None
    if column is None or column.kind != "number" or column.strays.any() or column.unit:
        return None
    if column.evidence() == {False}:
        return ","
    written = texts[column.series().notna()]
    return "plain" if pd.to_numeric(written, errors="coerce").notna().all() else "."


def values_by_label(
    cells: pd.Series, preparation: Preparation, most: int | None = None
) -> dict[str, list[str]]:
    """The values of one of the file's columns, under what each is called now."""
    source, values = str(cells.name), defaultdict(list)
    labels = preparation.labels(source)
    for value in value_counts(without_codes(cells, preparation.step(Blanks, source)), most):
        values[labels.get(value, value)].append(value)
    return dict(values)


def value_counts(cells: pd.Series, most: int | None = None) -> dict[str, int]:
    """Rows of the commonest values. Numbers ascend, and ordered categories keep their order."""
    counts = cells.value_counts().iloc[:most]
    if kind_of(cells) != "category" or is_ordered(cells):
        counts = counts.sort_index()
    return {as_text(value): int(rows) for value, rows in counts.items() if rows}


def is_among(cells: pd.Series, values: Collection[str]) -> np.ndarray:
    named = set(values) - {BLANK}
    if kind_of(cells) == "number":
        found = cells.isin([number for value in named if (number := as_number(value)) is not None]).to_numpy()
    else:
        found = each_value(cells, lambda value: as_text(value) in named, bool)
    return found | (cells.isna().to_numpy() & (BLANK in values))


def _cleared(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for step in preparation.steps:
        if isinstance(step, Blanks) and step.column in frame.columns:
            frame[step.column] = without_codes(frame[step.column], step)
    return frame


def _recoded(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    frame = _cleared(frame, preparation)
    for source in dict.fromkeys(step.column for step in preparation.steps if step.column in frame.columns):
        cells = frame[source]
        if two := preparation.step(TwoClasses, source):
            classes = np.where(_selects(two.selection, cells), two.chosen, two.rest)
            frame[source] = pd.Series(classes, frame.index, "str").mask(cells.isna())
        elif labels := preparation.spec(source, kind_of(cells)).labels:
            frame[source] = _relabelled(cells, labels)
    return frame


def _new_columns(frame: pd.DataFrame, preparation: Preparation) -> dict[str, pd.Series]:
    cleared, columns = _cleared(frame, preparation) if preparation.formulas else frame, {}
    for name, formula in preparation.formulas.items():
        if set(formula.sources) <= set(frame.columns):
            cells, labels = pd.Series(worked_out(formula, cleared), frame.index), preparation.labels(name)
            columns[name] = _relabelled(cells, labels) if labels else cells
    return columns


def _relabelled(cells: pd.Series, labels: dict[str, str]) -> pd.Series:
    relabelled = pd.Series(
        each_value(cells, lambda one: labels.get(as_text(one), as_text(one)), object), cells.index, "str"
    )
    if is_ordered(cells):
        return _in_order(relabelled, _labelled(map(as_text, cells.cat.categories), labels))
    return relabelled


def _labelled(levels: Iterable[str], labels: dict[str, str]) -> list[str]:
    """Merged levels take the place of the lowest of them."""
    return list(dict.fromkeys(labels.get(level, level) for level in levels))


def _in_order(cells: pd.Series, levels: list[str]) -> pd.Series:
    if not levels:
        return cells.astype(object).map(as_text, na_action="ignore").astype("str")
    codes = np.nan_to_num(codes_of(tuple(levels), cells), nan=-1).astype(np.intp)
    ordered = pd.Categorical.from_codes(codes, levels, ordered=True).remove_unused_categories()
    return pd.Series(ordered, cells.index)


def _selects(selection: Selection, cells: pd.Series) -> np.ndarray:
    if selection.values:
        return is_among(cells, selection.values)
    if kind_of(cells) == "date":
        numbers = seconds_of(str(cells.name), cells)
    else:
        numbers = pd.to_numeric(
            cells.astype(object) if kind_of(cells) == "category" else cells, errors="coerce"
        )
        numbers = numbers.to_numpy(float, na_value=np.nan)
    least = -np.inf if selection.least is None else selection.least
    return (numbers >= least) & (numbers <= (np.inf if selection.most is None else selection.most))


def _passes(step: Filter, cells: pd.Series) -> np.ndarray:
    return ~is_among(cells, step.values) if isinstance(step, DropRows) else _selects(step.selection, cells)


def _fits(step: Step, cleared: pd.DataFrame, preparation: Preparation) -> bool:
    cells = cleared[step.column]
    kind, labels = kind_of(cells), preparation.labels(step.column)
    has_labels = kind == "category" or (kind == "number" and bool(is_among(cells, labels).any()))
    match step:
        case Blanks():
            return kind != "date"
        case Relabel():
            return has_labels
        case Order(levels=()):
            return is_ordered(cells)
        case Order(levels=levels):  # a value without a place would have to be given one by guessing
            return has_labels and {*_labelled(value_counts(cells), labels)} <= {*_labelled(levels, labels)}
        case TwoClasses(selection=selection):
            return kind == "number" or (kind == "category" and bool(selection.values))
        case KeepRows(selection=selection):
            return kind != ("date" if selection.values else "category")
        case NewColumn() | SeveralAnswers():
            formulas = step.formulas.items()
            return all(
                name not in cleared and kind_of(cleared[source]) == kind_needed(one)
                for name, one in formulas
                for source in one.sources
            )
        case DropCopies(others=others):
            return set(others) <= set(cleared.columns)
    return True


def _clashing(sources: Iterable[str], preparation: Preparation) -> Rename | None:
    """The latest new name that another column has too."""
    names = preparation.names
    final = [*(names.get(source, source) for source in sources), *preparation.formulas] if names else []
    renames = (step for step in reversed(preparation.steps) if isinstance(step, Rename))
    return next((step for step in renames if final.count(step.name) > 1), None)
