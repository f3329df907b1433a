"""The learners, as rows of one table. The rest of the code asks a row for what it needs, never for its name.

The command lists these before it loads the engine, so nothing here imports a kernel.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from dtviz.grow.kernels.records import BY_INFERENCE, BY_MERGING, BY_SCORE, FALL, GAIN, GAIN_RATIO, Splitter
from dtviz.tree.layout import EPSILON, STAYS, Comparison, Criterion

READABLE_DEPTH = 6  # conditions, that a segment can be told by
_SETTINGS_OF_SEARCH = {
    BY_SCORE: ("min_gain", "min_impurity"),
    BY_MERGING: ("significance", "merge_significance"),
    BY_INFERENCE: ("significance",),
}


class NumberRule(Enum):
    """How a column of numbers or dates is divided."""

    RANGES = auto()  # once, before growing; the ranges then act as categories
    QUANTILES = auto()  # the same, but the ranges stay in order
    ROUND_RANGES = auto()  # as RANGES, with round edges
    ROUND = auto()  # in two, at the roundest number that scores about as well as the best
    LOWER_VALUE = auto()  # in two, at the value below the cut
    MIDPOINT = auto()  # in two, halfway between neighbours
    SEEN_VALUE = auto()  # in two, at the largest training value up to that midpoint


class BlankRule(Enum):
    OWN_BRANCH = auto()  # a blank is one more category; where there is no branch for it, the node answers
    BY_SHARE = auto()
    SURROGATES = auto()  # and failing those, the larger branch
    LARGER = auto()
    MERGED = auto()  # a blank is one more category; where it has no group, the largest branch


@dataclass(frozen=True)
class Figures:
    """What a learner's candidates show for one task. Each name is a field of Candidate, and has its texts."""

    criterion: Criterion
    listed: tuple[str, ...]  # all that the task has
    shown: tuple[str, ...]  # the columns of the candidate table
    deciding: str  # the one that people read the winner by
    deciding_if_adjusted: str  # with blanks or an allowance for chance, the lowest Gini or error may lose
    decrease: str  # of impurity: `min_gain` is held against it, and it picks among a column's cuts
    plotted: str  # along a column's cuts
    idle_steps: tuple[str, ...] = ()  # of the arithmetic, which play no part in the choice


@dataclass(frozen=True)
class Defaults:
    """For the fields of a Recipe that are left unset."""

    bins: int = 4
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_depth: int | None = None


@dataclass(frozen=True, eq=False)
class Learner:
    algorithm: str
    convention: str
    name: str  # as people write it
    figures: Mapping[str, Figures]  # for each task that it can do
    splitter: Splitter
    numbers: NumberRule
    blanks: BlankRule
    pruner: str = ""  # under the Practical preset; none if the learner sizes its tree itself
    practical: bool = True  # whether that preset takes this row for its algorithm
    defaults: Defaults = Defaults()
    comparison: Comparison = Comparison.AT_MOST
    drops_blank_rows: bool = False  # those with no value at all
    keeps_every_weighted_row: bool = False  # even one that weighs nothing, or has no value
    # A split is taken back unless it saves more training errors than this many, plus this share of them.
    least_saving: tuple[float, float] | None = None
    twin: str = ""  # the stem of scikit-learn's estimators that grow the same tree on complete numbers
    class_stem: str = ""  # of its estimators, if that is not its name
    parameter_names: tuple[tuple[str, str], ...] = ()  # fields of a Recipe that its estimators call otherwise

    @property
    def estimator(self) -> str:
        """The stem of its estimators' names."""
        return self.class_stem or self.name.replace(".", "")

    @property
    def tests_significance(self) -> bool:
        """Whether it splits only where a test says so."""
        return self.splitter.search != BY_SCORE

    @property
    def tie(self) -> float:
        """Class shares closer than this are equal."""
        return self.splitter.margin or 1e-12

    def method(self, task: str) -> str:
        """The key of the texts that say how it works."""
        return self.algorithm if self.tests_significance else self.figures[task].deciding

    @property
    def makes_ranges(self) -> bool:
        return self.numbers in (NumberRule.RANGES, NumberRule.ROUND_RANGES, NumberRule.QUANTILES)

    @cached_property
    def for_rates(self) -> "Learner":
        """Every row has one leaf, every leaf is large enough, and every split is round and beats chance."""
        if self.splitter.search == BY_MERGING:
            return self
        splitter = self.splitter._replace(
            allows_for_chance=True,
            blank_is_answer=True,
            two_large_branches=False,
            least_gain=max(self.splitter.least_gain, 1e-300),
            even_branch=0,
        )
        return replace(
            self,
            splitter=splitter,
            numbers=NumberRule.ROUND_RANGES if self.makes_ranges else NumberRule.ROUND,
            blanks=BlankRule.LARGER,
            defaults=replace(self.defaults, max_depth=READABLE_DEPTH),
            comparison=Comparison.AT_MOST,
            drops_blank_rows=False,
            keeps_every_weighted_row=False,
            least_saving=None,
        )

    @property
    def own_settings(self) -> tuple[str, ...]:
        """Those of LEARNERS_SETTINGS that mean something to it."""
        has = {"convention": len(conventions(self.algorithm)) > 1, "bins": self.makes_ranges}
        return (*filter(has.get, has), *_SETTINGS_OF_SEARCH[self.splitter.search])


_BY_GAIN = Figures(
    criterion="entropy",
    listed=("score", "gain", "split_info", "gain_ratio", "gini"),
    shown=("gain", "gain_ratio", "gini"),
    deciding="gain",
    deciding_if_adjusted="gain",
    decrease="gain",
    plotted="gain",
    idle_steps=("split_info", "gain_ratio"),
)
_BY_RATIO = replace(_BY_GAIN, deciding="gain_ratio", deciding_if_adjusted="gain_ratio", idle_steps=())
_BY_GINI = Figures("gini", _BY_GAIN.listed, _BY_GAIN.shown, "gini", "score", "score", "gini")
_BY_ERROR = Figures("squared_error", ("score", "sse"), ("sse", "score"), "sse", "score", "score", "sse")

ID3 = Learner(
    "id3",
    "textbook",
    "ID3",
    {"classification": _BY_GAIN},
    Splitter(GAIN, least_gain=1e-6),
    NumberRule.RANGES,
    BlankRule.OWN_BRANCH,
    pruner="ebp",  # its wide splits cost so many leaves that CCP often keeps none of them
)
C45 = Learner(
    "c45",
    "textbook",
    "C4.5",
    {"classification": _BY_RATIO},
    Splitter(GAIN_RATIO, least_gain=1e-12),
    NumberRule.MIDPOINT,
    BlankRule.BY_SHARE,
    pruner="ebp",
    practical=False,
)
J48 = replace(
    C45,
    convention="j48",
    splitter=Splitter(
        GAIN_RATIO,
        margin=EPSILON,
        least_gap=1e-5,
        share_beside_cut=0.1,
        penalises_cuts=True,
        needs_average_gain=True,
        two_large_branches=True,
    ),
    numbers=NumberRule.SEEN_VALUE,
    practical=True,
    comparison=Comparison.AT_MOST_NEARLY,
    defaults=Defaults(min_samples_leaf=2),
    least_saving=(1e-3, 0.0),
)
CART = Learner(
    "cart",
    "textbook",
    "CART",
    {"classification": _BY_GINI, "regression": _BY_ERROR},
    # It splits even for nothing, as scikit-learn does.
    Splitter(FALL, two_groups=True, needs_mixed_rows=True),
    NumberRule.MIDPOINT,
    BlankRule.SURROGATES,
    pruner="ccp",
    twin="DecisionTree",
)
RPART = replace(
    CART,
    convention="rpart",
    splitter=Splitter(
        FALL,
        two_groups=True,
        least_gain=0.0,
        least_gain_share=1e-10,
        even_branch=STAYS,
        least_misrouted=2,
        most_surrogate_categories=2**62,
    ),
    practical=False,
    comparison=Comparison.UNDER,
    defaults=Defaults(max_depth=30),
    drops_blank_rows=True,
    keeps_every_weighted_row=True,
    least_saving=(0.0, 1e-10),
    twin="",
)


def _by_test(of_cuts: str, *more: str) -> dict[str, Figures]:
    tested = ("statistic", "df", "p_value")
    return {
        task: Figures(
            own.criterion, (*own.listed, *tested, *more), tested, "p_value", "p_value", of_cuts, of_cuts
        )
        for task, own in CART.figures.items()
    }


CHAID = Learner(
    "chaid",
    "textbook",
    "CHAID",
    _by_test("score"),
    Splitter(FALL, BY_MERGING),
    NumberRule.QUANTILES,
    BlankRule.MERGED,
    defaults=Defaults(bins=10, min_samples_split=100, min_samples_leaf=50, max_depth=3),
    drops_blank_rows=True,
    parameter_names=(("significance", "alpha_split"), ("merge_significance", "alpha_merge")),
)
CTREE = Learner(
    "ctree",
    "textbook",
    "ctree",
    _by_test("cut_statistic", "cut_statistic"),
    Splitter(FALL, BY_INFERENCE, two_groups=True, even_branch=1),
    NumberRule.LOWER_VALUE,
    BlankRule.LARGER,
    defaults=Defaults(min_samples_split=20, min_samples_leaf=7),
    class_stem="CTree",
    parameter_names=(("significance", "alpha"),),
)

LEARNERS = (ID3, C45, J48, CART, RPART, CHAID, CTREE)  # an algorithm's first row is its default
DEFAULT = CART
ALGORITHM_NAMES = {learner.algorithm: learner.name for learner in LEARNERS}
IN_FRONT = tuple(dict.fromkeys(learner.algorithm for learner in LEARNERS if not learner.tests_significance))
# Those of a Recipe that only some learners have.
LEARNERS_SETTINGS = ("convention", "bins", "significance", "merge_significance", "min_gain", "min_impurity")


def conventions(algorithm: str) -> dict[str, Learner]:
    return {learner.convention: learner for learner in LEARNERS if learner.algorithm == algorithm}


def learners_for(task: str) -> list[Learner]:
    return [learner for learner in LEARNERS if task in learner.figures]


def algorithms_for(task: str) -> list[str]:
    return list(dict.fromkeys(learner.algorithm for learner in learners_for(task)))
