"""What the Compare page remembers."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dtviz.data.reading.report import Ambiguity
from dtviz.data.schema import Task
from dtviz.evaluate.contenders import Contender
from dtviz.evaluate.predictions import Method
from dtviz.ui.session.state import Choice, PageState


class MatrixCell(NamedTuple):
    subject: int  # names the matrices that it was clicked among
    place: int
    truth: int
    answer: int


class UnsettledFile(NamedTuple):
    """A test file that waits for an answer on how to read it."""

    content: bytes
    name: str
    question: Ambiguity


class Workbook(NamedTuple):
    """A test file that waits for a choice of sheet."""

    content: bytes
    name: str
    sheets: tuple[str, ...]


@dataclass
class CompareState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    contenders: dict[Task, tuple[Contender, ...]] = field(default_factory=dict)
    agreed: dict[str, int] = field(default_factory=dict)  # for each kind of long work, what it was asked on
    pair: Choice[str] = field(default_factory=Choice)
    versions: Choice[list[str]] = field(default_factory=Choice)
    version_pair: Choice[str] = field(default_factory=Choice)
    method: Choice[Method] = field(default_factory=Choice)
    folds: Choice[int] = field(default_factory=Choice)
    ensembles: Choice[bool] = field(default_factory=Choice)
    unsettled: UnsettledFile | None = None
    workbook: Workbook | None = None
    plot: Choice[str] = field(default_factory=Choice)
    matrix: Choice[int] = field(default_factory=Choice)
    cell: MatrixCell | None = None
    roc_class: Choice[int] = field(default_factory=Choice)
    across: Choice[str] = field(default_factory=Choice)
    up: Choice[str] = field(default_factory=Choice)

    def files(self) -> list[bytes]:
        return [file.content for file in (self.unsettled, self.workbook) if file]
