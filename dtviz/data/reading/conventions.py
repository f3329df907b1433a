"""How a file was written, so that another can be read, or an export written, in the same way."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class ColumnForm:
    """None means that nothing in the file said."""

    name: str
    position: int  # among the file's columns, from 0, counting empty ones
    decimal: str | None = None  # "." or ","
    day_first: bool | None = None
    sign: str | None = None  # "%", whose numbers were divided by 100, or a currency as written
    unit: str | None = None  # what followed the numbers, such as "kg"


@dataclass(frozen=True, slots=True)
class Conventions:
    """`dataclasses.asdict` makes this fit for JSON, and `from_dict` brings it back."""

    has_header: bool
    width: int  # the file's columns, counting empty ones
    columns: tuple[ColumnForm, ...]

    def form_of(self, name: str) -> ColumnForm | None:
        return next((form for form in self.columns if form.name == name), None)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        columns = tuple(ColumnForm(**form) for form in stored["columns"])
        return cls(stored["has_header"], stored["width"], columns)
