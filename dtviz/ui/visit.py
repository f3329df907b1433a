"""One user's work and its history. It lives on the server, so that a refresh brings it back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar, cast

from dtviz.data.table import LARGE_CELLS, Table
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.state import PageState
from dtviz.ui.work import Work

UNDO_STEPS = 50

Tone = Literal["info", "success", "warning", "error"]
State = TypeVar("State", bound=PageState)


@dataclass(eq=False)
class Visit:
    work: Work
    language: str
    presenting: bool = False
    past: list[Work] = field(default_factory=list)
    future: list[Work] = field(default_factory=list)
    proposal: Work | None = None  # a change that would discard hand edits, waiting for a yes
    actions: list[Callable[[], object]] = field(default_factory=list)  # what widgets asked for
    notices: list[tuple[Tone, str]] = field(default_factory=list)  # shown once
    states: dict[type[PageState], PageState] = field(default_factory=dict)

    @property
    def project(self) -> Project:
        return self.work.project

    @property
    def t(self) -> Translator:
        return Translator(self.language)

    def state(self, kind: type[State]) -> State:
        """A page's own state, made when it is first asked for."""
        if kind not in self.states:
            self.states[kind] = kind()
        return cast(State, self.states[kind])

    def propose(self, change: Project | Work) -> None:
        """Make a change, but ask first if it would discard hand edits."""
        work = change if isinstance(change, Work) else replace(self.work, project=change)
        if self.project.hand_edits and work.project.edits != self.project.edits:
            self.proposal = work
        else:
            self.commit(work)

    def commit(self, change: Project | Work) -> None:
        work = change if isinstance(change, Work) else replace(self.work, project=change)
        self.proposal = None
        if work == self.work:
            return
        table = self.project.table
        leaves_large_table = (
            table is not None and table is not work.project.table and table.frame.size >= LARGE_CELLS
        )
        self.past = [] if leaves_large_table else [*self.past[1 - UNDO_STEPS :], self.work]
        self.work, self.future = work, []

    def undo(self) -> None:
        if self.past:
            self.future.append(self.work)
            self.work, self.proposal = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.work)
            self.work, self.proposal = self.future.pop(), None

    def tell(self, tone: Tone, text: str) -> None:
        self.notices.append((tone, text))

    def copy(self) -> "Visit":
        """The same work, for a second window to go its own way with."""
        return Visit(
            self.work,
            self.language,
            self.presenting,
            list(self.past),
            list(self.future),
            states={kind: state.copy() for kind, state in list(self.states.items())},
        )

    def held(self) -> dict[int, int]:
        """The rough size in bytes of each large thing that this visit keeps, by identity."""
        # A page may keep a file of its own, such as one to score, and results several times its size.
        files = [content for state in list(self.states.values()) for content in state.files()]
        sizes = {id(content): 4 * len(content) for content in files}
        for work in (self.work, *self.past, *self.future, *filter(None, [self.proposal])):
            if work.source is not None:
                sizes[id(work.source.content)] = len(work.source.content)
            for table in (work.project.table, work.project.test_table):
                if table is not None:
                    sizes[id(table)] = _weight(table)
        return sizes


def _weight(table: Table) -> int:
    """A table and what it remembers: encoded copies, trees and searches."""
    cells = table.frame.size
    return 1_000_000 + cells * (64 if cells >= LARGE_CELLS else 400)
