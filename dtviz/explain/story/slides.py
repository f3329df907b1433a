"""What a story is made of. Every text is plain, and every number is a count or made from counts."""

from dataclasses import dataclass, field

from dtviz.explain.story.crowd import Crowd, Nodes
from dtviz.i18n import Translator


@dataclass(frozen=True)
class Pile:
    """Some rows, drawn as dots."""

    label: str
    nodes: Nodes
    figure: str
    captions: list[str]
    lit: bool = False  # the step speaks of it

    @classmethod
    def of(cls, crowd: Crowd, nodes: Nodes, label: str, t: Translator, *, lit: bool) -> "Pile":
        facts, kind = crowd.facts(nodes, t), crowd.kind
        # "3 of 10" would not give the weighted rate above it.
        size = t(f"story.size.{kind}" if crowd.tree.schema.weight is None else "words.rows", **facts)
        return cls(label, nodes, t(f"story.figure.{kind}", **facts), [size], lit)


@dataclass(frozen=True)
class Fork:
    """A question, and where its answers lead."""

    label: str
    question: str
    branches: list["Fork | Pile"]
    lit: bool = False


@dataclass(frozen=True)
class Rival:
    """A column that the tree tried."""

    column: str
    strength: float  # from 0 to 1, against the strongest
    figure: str
    verdict: str
    chosen: bool


@dataclass(frozen=True)
class Why:
    lead: str
    measure: str = ""
    rivals: list[Rival] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Way:
    """How one algorithm begins."""

    name: str
    method: str
    question: str
    why: str
    result: str


@dataclass(frozen=True)
class Slide:
    place: str  # "question 2 of 6"
    sentence: str
    detail: str
    picture: list[Fork | Pile]
    notes: list[str] = field(default_factory=list)
    why: Why | None = None
    stops: tuple[int, int] | None = None  # in place of a picture: the slider glides from one to the other
    ways: list[Way] = field(default_factory=list)  # or these stand side by side
