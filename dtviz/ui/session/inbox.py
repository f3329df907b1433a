"""The server's end of the browser's events: each is applied once, in order, to what was on screen.

Whatever can be acted on is drawn with a ticket. An event brings that ticket back, and so names its own node
and its own version of the tree, however many runs have passed since. web/outbox.js is the other end.
"""

import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypedDict, TypeVar

from dtviz.ui.session.session import Session
from dtviz.ui.session.state import PageState

MOST_TICKETS = 96  # a few screens' worth
MOST_WINDOWS = 8
NOTICE_SECONDS = 4  # the next of several quick clicks must not wipe a refusal away

Handlers = Mapping[str, Callable[[Any], object]]
Query = Mapping[str, str]
Reader = Callable[[Query], dict[str, Any] | bytes]
Version = Callable[[], Hashable]
Value = TypeVar("Value")


class Event(TypedDict):
    number: int
    ticket: str | None  # None asks only to be acknowledged
    name: str
    value: Any


class Post(TypedDict):
    """Every event of one window that it has not yet seen acknowledged."""

    window: str
    events: list[Event]


class _Offer(NamedTuple):
    handlers: Handlers
    still_holds: Callable[[], bool]
    table: int | None  # the identity of the table that the handlers may keep alive
    reader: Reader | None


@dataclass
class Inbox(PageState):
    applied: dict[str, int] = field(default_factory=dict)  # the last event's number, by window
    offers: dict[str, _Offer] = field(default_factory=dict)  # by ticket
    table: int = 0
    refused_until: float = 0.0

    def refuse(self) -> None:
        """An event was meant for something that has changed since."""
        self.refused_until = time.monotonic() + NOTICE_SECONDS

    def reader(self, ticket: str) -> Reader | None:
        offered = self.offers.get(ticket)
        return offered.reader if offered is not None and offered.still_holds() else None


def offer(
    session: Session,
    key: str,
    handlers: Handlers,
    subject: Hashable = None,
    version: Version = lambda: None,
    reader: Reader | None = None,
) -> str:
    """Return the ticket to draw with a control.

    `subject` names what the handlers close over, such as a node or a table's rows. `version` is asked now and
    again when an event arrives: if its answer has changed, the event is refused.
    """
    inbox, drawn = session.state(Inbox), version()
    ticket = f"{hash((key, subject, drawn)) % 2**64:x}"
    table = None if subject is None else inbox.table
    _keep(inbox.offers, ticket, _Offer(handlers, lambda: version() == drawn, table, reader), MOST_TICKETS)
    return ticket


def receive(session: Session, post: Post) -> None:
    """Queue the events that are new, behind the fields that Streamlit delivered with them."""
    inbox = session.state(Inbox)
    for event in post["events"]:
        if event["number"] > inbox.applied.get(post["window"], 0):
            _keep(inbox.applied, post["window"], event["number"], MOST_WINDOWS)
            if event["ticket"] is not None:
                queue(session, partial(_apply, inbox, event["ticket"], event["name"], event["value"]))


def queue(session: Session, action: Callable[[], object]) -> None:
    """Queue an action that a newer click cannot cancel: cut short before it took effect, it starts again."""

    def run() -> None:
        document, proposal = session.document, session.proposal
        try:
            action()
        except BaseException as stop:  # Streamlit ends a run with one that is no Exception
            if (
                not isinstance(stop, Exception)
                and session.document is document
                and session.proposal is proposal
            ):
                session.actions.insert(0, run)
            raise

    session.actions.append(run)


def abandonable(session: Session, action: Callable[[], object]) -> Callable[[], None]:
    """For a button that starts long work or leaves the page: it keeps its turn, but is not started again."""
    return lambda: session.actions.insert(0, action)


def close_round(session: Session) -> None:
    """After a run's actions: say if one was refused, and let go of what reads an earlier table or tree."""
    inbox, notice = session.state(Inbox), session.t("actions.refused")
    if time.monotonic() < inbox.refused_until and ("warning", notice) not in session.notices:
        session.tell("warning", notice)
    inbox.table = id(session.project.table)
    inbox.offers = {
        ticket: one
        for ticket, one in inbox.offers.items()
        if one.table in (None, inbox.table) and (one.reader is None or one.still_holds())
    }


def _apply(inbox: Inbox, ticket: str, name: str, value: Any) -> None:
    offered = inbox.offers.get(ticket)
    if offered is not None and offered.still_holds():
        offered.handlers[name](value)
    else:
        inbox.refuse()


def _keep(latest: dict[str, Value], key: str, value: Value, most: int) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > most:
        del latest[next(iter(latest))]
