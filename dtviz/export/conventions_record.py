"""How a table's file was written, as fields of a project file, and back."""

from typing import Any

from dtviz.data.conventions import ColumnForm, Conventions
from dtviz.export.fields import Record, index, require, take, typed

MOST_WIDTH = 1_000_000  # empty columns count too, so this is more than a table may have
_SAID = {"decimal": str, "day_first": bool, "sign": str, "unit": str, "variable": str}


def conventions_record(conventions: Conventions | None) -> Record | None:
    if conventions is None:
        return None
    columns = [
        {field: getattr(form, field) for field in ("name", "position", *_SAID)}
        for form in conventions.columns
    ]
    return {"has_header": conventions.has_header, "width": conventions.width, "columns": columns}


def read_conventions(record: Any) -> Conventions | None:
    if record is None:
        return None
    width = index(take(record, "width", int), MOST_WIDTH, "width")
    forms = tuple(_form(column, width) for column in take(record, "columns", list))
    require(
        len({form.name for form in forms}) == len({form.position for form in forms}) == len(forms), "columns"
    )
    return Conventions(take(record, "has_header", bool), width, forms)


def _form(record: Any, width: int) -> ColumnForm:
    name = take(record, "name", str)
    said: Record = {
        key: typed(record[key], kind, key) for key, kind in _SAID.items() if record.get(key) is not None
    }
    require(said.get("decimal", ".") in (".", ","), "decimal")
    return ColumnForm(name, index(record.get("position"), width, "position"), **said)
