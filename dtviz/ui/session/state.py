"""What a page remembers for a session besides the project: choices, places and half-done work."""

from dataclasses import dataclass
from typing import Generic, TypeVar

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
    """Subclass it, give every field a default, and get the session's own with `session.state(YourClass)`.

    The class is the key, so declare it under dtviz/ui: a file in pages/ makes its classes anew on every run.
    """

    def files(self) -> list[bytes]:
        """The uploads that it keeps, which count towards the session's memory."""
        return []
