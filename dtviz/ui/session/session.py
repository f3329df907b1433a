"""One user's work and its history. It lives on the server, so that a refresh brings it back."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar, cast

from dtviz.data.table import LARGE_CELLS, Table
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.session.document import Document
from dtviz.ui.session.draft import Draft
from dtviz.ui.session.state import PageState

UNDO_STEPS = 50
BYTES_PER_CELL = 24  # of a table alone, without its cache

Tone = Literal["info", "success", "warning", "error"]
Loss = Literal["edits", "cells", "undo"]
State = TypeVar("State", bound=PageState)


@dataclass(frozen=True)
class Proposal:
    """A change that is waiting for a yes, because of what it would discard."""

    document: Document
    losses: tuple[Loss, ...]


@dataclass(eq=False)
class Session:
    document: Document
    language: str
    past: list[Document] = field(default_factory=list)
    future: list[Document] = field(default_factory=list)
    proposal: Proposal | None = None
    drafts: dict[Table, Draft] = field(
        default_factory=dict
    )  # by unprepared table, so that Redo has its cells
    actions: list[Callable[[], object]] = field(default_factory=list)  # what widgets asked for
    notices: list[tuple[Tone, str]] = field(default_factory=list)  # shown once
    states: dict[type[PageState], PageState] = field(default_factory=dict)
    turn: threading.Lock = field(default_factory=threading.Lock)  # of its tabs, one at a time changes it

    @property
    def project(self) -> Project:
        return self.document.project

    @property
    def t(self) -> Translator:
        return Translator(self.language, self.project.wording)

    @property
    def draft(self) -> Draft | None:
        return self.drafts.get(self.project.table.original)

    @property
    def has_unused_cells(self) -> bool:
        return self.draft is not None and self.draft.changed

    def state(self, kind: type[State]) -> State:
        """A page's own state, made when it is first asked for."""
        if kind not in self.states:
            self.states[kind] = kind()
        return cast(State, self.states[kind])

    def propose(self, change: Project | Document, *, uses_draft: bool = False) -> None:
        """Make a change, but ask first if it would discard hand edits, typed cells or the steps of Undo."""
        document = change if isinstance(change, Document) else replace(self.document, project=change)
        new_table = document.project.table.original is not self.project.table.original
        at_stake: dict[Loss, object] = {
            "edits": self.project.hand_edits and document.project.edits != self.project.edits,
            "cells": new_table and self.has_unused_cells and not uses_draft,
            "undo": self._leaves_large_table(document)
            and (self.past or not document.has_file_of(self.document)),
        }
        if losses := tuple(loss for loss, lost in at_stake.items() if lost):
            self.proposal = Proposal(document, losses)
        else:
            self.commit(document)

    def answer(self, yes: bool) -> None:
        proposal, self.proposal = self.proposal, None
        if yes and proposal is not None:
            self.commit(proposal.document)

    def commit(self, change: Project | Document) -> None:
        document = change if isinstance(change, Document) else replace(self.document, project=change)
        self.proposal = None
        if document == self.document:
            return
        self.past = (
            [] if self._leaves_large_table(document) else [*self.past[1 - UNDO_STEPS :], self.document]
        )
        self.document, self.future = document, []
        tables = {one.project.table.original for one in (document, *self.past)}
        self.drafts = {table: draft for table, draft in self.drafts.items() if table in tables}

    def _leaves_large_table(self, document: Document) -> bool:
        """Undo would keep such a table in memory."""
        table, new = self.project.table, document.project.table
        if new.original is table.original:
            return False
        return bool(table.original_frame.size >= LARGE_CELLS)

    def undo(self) -> None:
        if self.past:
            self.future.append(self.document)
            self.document, self.proposal = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.document)
            self.document, self.proposal = self.future.pop(), None

    def start_again(self, document: Document, keeping: tuple[type[PageState], ...]) -> None:
        """Let go of everything, with no way back."""
        self.document, self.past, self.future, self.proposal, self.drafts = document, [], [], None, {}
        self.states = {kind: state for kind, state in self.states.items() if kind in keeping}

    def drop_from_history(self, openings: set[object]) -> None:
        for steps in (self.past, self.future):
            steps[:] = [one for one in steps if one.opening not in openings]

    def tell(self, tone: Tone, text: str) -> None:
        self.notices.append((tone, text))

    def memory_use(self) -> dict[int, int]:
        """The rough size in bytes of each large thing that this session keeps, by identity."""
        # A page may keep a file of its own, such as one to score, and results several times its size.
        files = [content for state in list(self.states.values()) for content in state.files()]
        sizes = {id(content): 4 * len(content) for content in files}
        proposed = [proposal.document] if (proposal := self.proposal) else []
        for document in (self.document, *self.past, *self.future, *proposed):
            if document.source is not None:
                sizes[id(document.source.content)] = len(document.source.content)
            for table in (document.project.table, document.project.test_table):
                if table is not None:
                    sizes[id(table.original)] = BYTES_PER_CELL * table.original_frame.size
            sizes[id(document.project.cache)] = document.project.cache.bytes
        return sizes
