"""The steps of a preparation as lines of pandas, for the script that grows a tree again."""

from collections.abc import Iterator, Mapping, Sequence

from dtviz.data.schema import as_moment
from dtviz.data.steps import (
    BLANK,
    Blanks,
    DropCopies,
    DropRows,
    Order,
    Preparation,
    Selection,
    TwoClasses,
    as_number,
)


def can_be_written(preparation: Preparation) -> bool:
    """pandas does not read numbers as people write them."""
    return all(step.numbers in (None, "plain") for step in preparation.steps if isinstance(step, Blanks))


def step_lines(preparation: Preparation, levels: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """They change a DataFrame called `table`, as the app does. `levels` are those of the ordered columns."""
    steps = preparation.steps
    for blanks in steps:
        if isinstance(blanks, Blanks):
            cells = _cells(blanks.column)
            rest = f"{cells}.mask({_among(cells, blanks.codes)})"
            if blanks.numbers:
                rest = f'pd.to_numeric({rest}.astype(object), errors="coerce")'
            yield f"{cells} = {rest}"
    for step in preparation.filters:
        if isinstance(step, DropRows):
            yield f"table = table[~{_among(_cells(step.column), step.values)}]"
        else:
            yield f"table = table[{_selects(preparation, step.column, step.selection)}]"
    for source, _ in preparation.kinds:
        yield from _recoding(preparation, source, levels.get(preparation.name_of(source), ()))
    for copies in steps:
        if isinstance(copies, DropCopies):
            yield f"table = table.drop_duplicates({[copies.column, *copies.others]!r})"
    if preparation.names:
        yield f"table = table.rename(columns={preparation.names!r})"


def _recoding(preparation: Preparation, source: str, levels: Sequence[str]) -> Iterator[str]:
    cells, labels, order = _cells(source), preparation.labels(source), preparation.step(Order, source)
    if two := preparation.step(TwoClasses, source):
        classes = {True: two.chosen, False: two.rest}
        selected = _selects(preparation, source, two.selection)
        yield f"{cells} = {selected}.map({classes!r}).mask({cells}.isna())"
        return
    if not (labels or order or (levels and preparation.step(Blanks, source))):
        return
    values = [*labels, *(order.levels if order else ())]
    label_of = {form: labels.get(value, value) for value in values for form in _forms(value)}
    new = f"{cells}.astype(object)"
    if changes := {form: label for form, label in label_of.items() if form != label}:
        new += f".replace({changes!r})"
    yield f"{cells} = " + (f"pd.Categorical({new}, {list(levels)!r}, ordered=True)" if levels else new)


def _cells(source: str) -> str:
    return f"table[{source!r}]"


def _forms(value: str) -> list[str | float]:
    """A file's digits may be read as numbers or as text."""
    number = as_number(value)
    return [value] if number is None else [value, int(number) if number.is_integer() else number]


def _among(cells: str, values: Sequence[str]) -> str:
    named = f"{cells}.isin({[form for value in values if value != BLANK for form in _forms(value)]!r})"
    return f"({named} | {cells}.isna())" if BLANK in values else named


def _selects(preparation: Preparation, source: str, selection: Selection) -> str:
    if selection.values:
        return _among(_cells(source), selection.values)
    is_date = preparation.kind_of(source) == "date"
    ends = [
        f"({_cells(source)} {sign} {str(as_moment(end)) if is_date else end!r})"
        for sign, end in ((">=", selection.least), ("<=", selection.most))
        if end is not None
    ]
    return f"({' & '.join(ends)})" if ends[1:] else ends[0]
