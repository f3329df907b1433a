"""The steps of a preparation, as fields of a project file, and back."""

from dataclasses import asdict
from typing import Any, get_args

from dtviz.data.reading.options import KINDS
from dtviz.data.steps import (
    Blanks,
    DropCopies,
    DropRows,
    KeepRows,
    Notation,
    Order,
    Preparation,
    Relabel,
    Rename,
    Selection,
    Step,
    TwoClasses,
)
from dtviz.export.fields import Record, choice, number, require, take, typed

_NAMES = {
    Rename: "rename",
    Blanks: "blanks",
    Relabel: "relabel",
    Order: "order",
    TwoClasses: "two_classes",
    KeepRows: "keep_rows",
    DropRows: "drop_rows",
    DropCopies: "drop_copies",
}


def steps_record(preparation: Preparation) -> list[Record]:
    kinds = dict(preparation.kinds)
    return [
        {"step": _NAMES[type(one)], "kind": kinds[one.column], **asdict(one)} for one in preparation.steps
    ]


def read_steps(holder: Record) -> Preparation:
    records = take(holder, "steps", list, [])
    steps = tuple(_step(record) for record in records)
    kinds = {record["column"]: choice(record.get("kind"), KINDS, "kind") for record in records}
    preparation = Preparation(steps, tuple(kinds.items()))
    names = preparation.names
    require(preparation.with_steps() == steps and len(set(names.values())) == len(names), "steps")
    return preparation


def _step(record: Any) -> Step:
    column = take(record, "column", str)
    match choice(record.get("step"), _NAMES.values(), "step"):
        case "rename":
            return Rename(column, take(record, "name", str))
        case "blanks":
            numbers = record.get("numbers")
            notation = None if numbers is None else choice(numbers, get_args(Notation), "numbers")
            return Blanks(column, _texts(record, "codes"), notation)
        case "relabel":
            pairs = [_texts({"labels": pair}, "labels") for pair in take(record, "labels", list)]
            require(all(len(pair) == 2 for pair in pairs), "labels")
            return Relabel(column, tuple((value, label) for value, label in pairs))
        case "order":
            return Order(column, _texts(record, "levels"))
        case "two_classes":
            return TwoClasses(
                column, _selection(record), take(record, "chosen", str), take(record, "rest", str)
            )
        case "keep_rows":
            return KeepRows(column, _selection(record))
        case "drop_rows":
            require(record.get("values"), "values")
            return DropRows(column, _texts(record, "values"))
    return DropCopies(column, _texts(record, "others"))


def _selection(record: Record) -> Selection:
    own = take(record, "selection", dict)
    least, most = (None if own.get(end) is None else number(own[end], end) for end in ("least", "most"))
    values = _texts(own, "values")
    require(values or least is not None or most is not None, "selection")
    return Selection(values, least, most)


def _texts(record: Record, field: str) -> tuple[str, ...]:
    return tuple(typed(text, str, field) for text in take(record, field, list))
