"""The steps of a preparation, as fields of a project file, and back."""

from typing import Any

import msgspec

from dtviz.data.schema import Kind
from dtviz.data.steps import Preparation, Step, columns_of
from dtviz.tree.builder import require

StepsRecord = list[dict[str, Any]]  # each is a `Step`, with the `kind` that its column has in the file


class _ColumnKind(msgspec.Struct):
    column: str
    kind: Kind
    other: str | None = None
    other_kind: Kind = "number"


def steps_record(preparation: Preparation) -> StepsRecord:
    kinds = dict(preparation.kinds)
    return [
        msgspec.to_builtins(step)
        | dict(zip(("kind", "other_kind"), map(kinds.get, columns_of(step)), strict=False))
        for step in preparation.steps
    ]


def read_steps(record: StepsRecord) -> Preparation:
    steps = msgspec.convert(record, tuple[Step, ...])
    kinds = {
        column: kind
        for one in msgspec.convert(record, list[_ColumnKind])
        for column, kind in ((one.column, one.kind), (one.other, one.other_kind))
        if column is not None
    }
    preparation = Preparation(steps, tuple(kinds.items()))
    names = preparation.names
    require(preparation.with_steps() == steps and len(set(names.values())) == len(names), "steps")
    return preparation
