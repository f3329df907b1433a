"""The one exception that dtviz raises on purpose."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from dtviz.i18n import Translator


class DtvizError(ValueError):
    """A refusal. `code` is stable, and the catalogues word it under `error.<code>`."""

    def __init__(self, code: str, /, **parameters: Any) -> None:
        self.code = code
        self.parameters = parameters
        super().__init__(self.message(Translator()))

    def message(self, t: Translator) -> str:
        return t(f"error.{self.code}", **self.parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        # Lets the error cross from a worker process, as in a parallel grid search.
        return partial(type(self), self.code, **self.parameters), ()


@contextmanager
def among_rows(positions: Callable[[], Any]) -> Iterator[None]:
    """For work on some rows of a table: a refusal names a row by its place in the whole."""
    try:
        yield
    except DtvizError as error:
        if "row" not in error.parameters:
            raise
        row = int(positions()[error.parameters["row"] - 1]) + 1
        raise DtvizError(error.code, **error.parameters | {"row": row}) from None
