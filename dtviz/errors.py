"""The one exception that dtviz raises on purpose."""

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
