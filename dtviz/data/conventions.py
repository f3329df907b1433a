"""How a file was written, so that another can be read, or an export written, in the same way."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from msgspec import Meta

MOST_WIDTH = 1_000_000  # empty columns count too, so this is more than a table may have


@dataclass(frozen=True, slots=True)
class ColumnForm:
    """None means that nothing in the file said."""

    name: str
    position: Annotated[int, Meta(ge=0)]  # among the file's columns, from 0, counting empty ones
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    sign: str | None = None  # "%", whose numbers were divided by 100, or a currency as written
    unit: str | None = None  # what followed the numbers, such as "kg"
    variable: str | None = None  # its name in an SPSS or Stata file, where `name` is its label


@dataclass(frozen=True, slots=True)
class Conventions:
    has_header: bool
    width: Annotated[int, Meta(ge=0, lt=MOST_WIDTH)]  # the file's columns, counting empty ones
    columns: tuple[ColumnForm, ...]

    def __post_init__(self) -> None:
        places = {form.position for form in self.columns if form.position < self.width}
        if not len(places) == len({form.name for form in self.columns}) == len(self.columns):
            raise ValueError("Each column needs a name and a place of its own.")

    def form_of(self, name: str) -> ColumnForm | None:
        return next((form for form in self.columns if form.name == name), None)

    def about(self, names: Collection[str]) -> Self:
        """Forget the other columns, whose names a tree has no reason to carry. Made-up names can stay."""
        forms = tuple(form for form in self.columns if form.name in names or not self.has_header)
        return replace(self, columns=forms)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Keep only the columns in `names`, each under its new name."""
        forms = tuple(replace(form, name=names[form.name]) for form in self.columns if form.name in names)
        return replace(self, columns=forms)
