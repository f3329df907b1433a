"""How a file was written, so that another can be read, or an export written, in the same way."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from msgspec import Meta

from dtviz.data.cells.text import tidy_name, unquoted

MOST_WIDTH = 1_000_000  # empty columns count too, so this is more than a table may have


def is_answer_name(name: str) -> bool:
    """Whether a query's own columns could have it. A tree remembers those, so as not to repeat them."""
    return bool(re.fullmatch(r"(?i)(rule|rate|mean|action|segment|prediction)(_new)*", name))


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
    heading: str = ""  # the name as it was written, if it had to be tidied
    padding: tuple[str, ...] = ()  # what stood around its cells, besides plain spaces
    spellings: tuple[
        str, ...
    ] = ()  # categories that were untidy or alike but for their typing; numbers such as 50+
    blanks: tuple[str, ...] = ()  # among numbers or dates: the cells that were taken as blank
    codes: tuple[tuple[str, str], ...] = ()  # in SPSS or Stata, each with its label: "" for a missing value
    zones: tuple[int, ...] = ()  # minutes east of UTC: the usual time zone, then any summer or winter time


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

    def headed(self, headings: Iterable[str]) -> Self:
        """Record how the columns' names were written."""
        written = {tidy_name(unquoted(heading)): heading for heading in reversed(list(headings))}
        untidy = {name: heading for name, heading in written.items() if heading != name}
        forms = (replace(form, heading=untidy.get(form.name, form.heading)) for form in self.columns)
        return replace(self, columns=tuple(forms))

    def about(self, names: Collection[str]) -> Self:
        """Forget the other columns, whose names a tree has no reason to carry. Made-up names can stay."""
        forms = (
            form if form.name in names else ColumnForm(form.name, form.position) for form in self.columns
        )
        return replace(
            self, columns=tuple(form for form in forms if form.name in names or not self.has_header)
        )

    def without_cells_of(self, names: Collection[str]) -> Self:
        forms = (
            replace(form, spellings=(), codes=()) if form.name in names else form for form in self.columns
        )
        return replace(self, columns=tuple(forms))

    def renamed(self, names: Mapping[str, str]) -> Self:
        """Keep only the columns in `names`, each under its new name."""
        forms = tuple(replace(form, name=names[form.name]) for form in self.columns if form.name in names)
        return replace(self, columns=forms)
