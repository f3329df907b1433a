"""The pruning methods as values. They are part of the public interface."""

from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, Literal

from dtviz.errors import DtvizError
from dtviz.grow.recipe import check_choice, check_not_negative

Cost = Literal["impurity", "error"]
COSTS = ("impurity", "error")


@dataclass(frozen=True)
class _Method:
    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Lets scikit-learn clone the method and list names such as `pruning__alpha`."""
        return asdict(self)

    @property
    def name(self) -> str:
        return type(self).__name__.lower()


@dataclass(frozen=True)
class CCP(_Method):
    """Cost-complexity pruning. Without an `alpha`, cross-validation picks the simplest tree within one
    standard error of the best."""

    alpha: float | None = None
    cost: Cost = "impurity"

    def __post_init__(self) -> None:
        check_choice("cost", self.cost, COSTS)
        if self.alpha is not None:
            check_not_negative("alpha", self.alpha)


@dataclass(frozen=True)
class REP(_Method):
    """Reduced-error pruning, judged on a `fraction` of the rows that is kept out of growing."""

    fraction: float = 1 / 3

    def __post_init__(self) -> None:
        if not isinstance(self.fraction, Real) or not 0 < self.fraction < 1:
            raise DtvizError("bad_share", name="fraction", value=repr(self.fraction))


@dataclass(frozen=True)
class PEP(_Method):
    """Pessimistic error pruning."""


@dataclass(frozen=True)
class MEP(_Method):
    """Minimum-error pruning with the m-estimate or, without an `m`, Niblett and Bratko's estimate."""

    m: float | None = None

    def __post_init__(self) -> None:
        if self.m is not None:
            check_not_negative("m", self.m)


@dataclass(frozen=True)
class EBP(_Method):
    """C4.5's error-based pruning. A lower `confidence` prunes more."""

    confidence: float = 0.25
    subtree_raising: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.confidence, Real) or not 0 < self.confidence <= 0.5:
            raise DtvizError("bad_confidence", value=repr(self.confidence))


Pruning = CCP | REP | PEP | MEP | EBP
METHODS: dict[str, type[Pruning]] = {"ccp": CCP, "rep": REP, "pep": PEP, "mep": MEP, "ebp": EBP}
REGRESSION_METHODS = ("ccp", "rep")
