"""What a page remembers for a visit besides the project: choices, places and half-done work."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

T = TypeVar("T")


@dataclass
class Choice(Generic[T]):
    """What the user picked in a widget. Until then the widget follows its default, which may change."""

    picked: T | None = None

    def otherwise(self, default: T) -> T:
        return default if self.picked is None else self.picked

    def pick(self, value: T) -> None:
        self.picked = value


@dataclass
class PageState:
    """Subclass it, give every field a default, and get the visit's own with `visit.state(YourClass)`.

    The class is the key, so declare it under dtviz/ui: a file in pages/ makes its classes anew on every run.
    """

    def copy(self) -> Self:
        """For a second window. Choices and dicts change in place; other values are only ever replaced."""
        changing = {name: value for name, value in vars(self).items() if isinstance(value, Choice | dict)}
        return replace(self, **{name: copy(value) for name, value in changing.items()})

    def files(self) -> list[bytes]:
        """The uploads that it keeps, which count towards the visit's memory."""
        return []
