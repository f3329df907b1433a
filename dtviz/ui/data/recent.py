"""This browser's kept works, each with a way to forget it, and the words on what is kept where."""

import time
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from dtviz.i18n import Translator
from dtviz.ui.session.current import forget
from dtviz.ui.session.keeping import shelf
from dtviz.ui.session.keeping.policy import on_own_machine
from dtviz.ui.session.keeping.sessions import present_note, reason_for
from dtviz.ui.session.keeping.shelf import Entry
from dtviz.ui.session.keeping.writer import Kept
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import PageState
from dtviz.ui.session.store import LIFETIME_HOURS
from dtviz.ui.views.widgets import button, say

IN_VIEW, IN_MENU = 3, 30
_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60))


@dataclass
class _Recent(PageState):
    emptied: int | None = None  # the line that was just forgotten stays, or a double click would take two


def short_list(session: Session) -> None:
    with st.container(key="recent"):
        if works := _works(session):
            with st.container(horizontal=True, vertical_alignment="center"):
                say(session.t("keeping.recent"), "small")
                if len(works) > IN_VIEW:
                    with st.popover(session.t("keeping.more", count=len(works) - IN_VIEW), type="tertiary"):
                        _long_list(session, works, IN_VIEW)
            _lines(session, works, range(IN_VIEW))


def menu(session: Session) -> None:
    if works := _works(session):
        with st.popover(session.t("keeping.recent"), key="recent_menu"):
            _long_list(session, works, 0)


def what_is_kept(session: Session) -> None:
    t, kept = session.t, session.state(Kept)
    if kept.folder is None or kept.trouble is not None:
        where = t("keeping.in_memory", hours=LIFETIME_HOURS)
    else:
        bounds = {"days": shelf.KEPT_DAYS, "size": shelf.MOST_GIGABYTES}
        here = t("keeping.on_this_computer", folder=kept.folder.parents[1], **bounds)
        where = here if on_own_machine() else t("keeping.on_the_server", **bounds)
    with st.container(key="what_is_kept"):
        say(t("keeping.statement", where=where), "quiet")


def _works(session: Session) -> list[Entry | None]:
    """Copies are listed once. The open work is taken from memory, since its write may be yet to come."""
    kept, state = session.state(Kept), session.state(_Recent)
    if kept.folder is None:
        return []
    found = sorted(shelf.entries(kept.folder.parent), key=lambda entry: entry.folder != kept.folder)
    distinct: dict[str, Entry] = {}
    for entry in found:
        distinct.setdefault(entry.content, entry)
    works = [entry for entry in distinct.values() if entry.folder != kept.folder]
    note, on_disk = present_note(session), next((one for one in found if one.folder == kept.folder), None)
    if on_disk and (aside := shelf.aside(on_disk, note)):
        works.insert(0, replace(on_disk, folder=aside))
    if not (kept.forgotten and kept.asked and kept.asked[0] is session.document):
        works.insert(0, Entry(kept.folder, time.time(), note))
    listed: list[Entry | None] = [entry for entry in works if entry.is_listed]
    if state.emptied is not None:
        listed.insert(state.emptied, None)
        state.emptied = None
    return listed


def _long_list(session: Session, works: list[Entry | None], first: int) -> None:
    with st.container(key="recent_in_menu", width=560):
        _lines(session, works, range(first, IN_MENU))
        if len(works) > 1:
            button(session, session.t("keeping.forget_all"), "forget_all", partial(_forget_all, session))


def _lines(session: Session, works: list[Entry | None], places: range) -> None:
    for place, entry in zip(places, works[places.start :], strict=False):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            if entry is None:
                say(session.t("keeping.forgotten"), "quiet forgotten")
                continue
            st.html(_line(entry, session))
            action = partial(_forget, session, entry, place)
            label, subject = session.t("keeping.forget"), (entry.folder, entry.content)
            button(session, label, f"forget_{place}", action, subject=subject, type="tertiary")


def _line(entry: Entry, session: Session) -> str:
    t, note = session.t, entry.note
    is_open = entry.folder == session.state(Kept).folder
    about = [t("keeping.open_now") if is_open else _ago(entry.used, t)]
    if note is None:
        return f'<p class="recent">{escape(t("keeping.damaged"))} <small>{escape(about[0])}</small></p>'
    name = t(f"sample.{note.sample}.name") if note.sample else note.name or t("keeping.saved_tree")
    about.append(t("keeping.predicts", target=note.target))
    if note.hand_edits:
        about.append(t("keeping.edits", count=note.hand_edits))
    query = urlencode({"lang": session.language, "key": entry.folder.name})
    page = "./" if note.roles or note.cells else "grow"
    link = f'<a href="{page}?{escape(query)}" title="{escape(name)}">{escape(name)}</a>'
    return f'<p class="recent">{link} <small>{escape(" · ".join(about))}</small></p>'


def _ago(moment: float, t: Translator) -> str:
    seconds = time.time() - moment
    said = (t(f"keeping.ago.{unit}", count=int(seconds // size)) for unit, size in _UNITS if seconds >= size)
    return next(said, t("keeping.ago.now"))


def _forget(session: Session, entry: Entry, place: int) -> None:
    """Its copies go with it."""
    found = shelf.entries(entry.folder.parent)
    content = next((one.content for one in found if one.folder == entry.folder), None)
    if _removed(session, {entry.folder, *(one.folder for one in found if one.content == content)}):
        session.state(_Recent).emptied = place
        if entry.note is not None and not entry.note.has_table_of(present_note(session)):
            session.drop_from_history(entry.note.name)


def _forget_all(session: Session) -> None:
    own = session.state(Kept).folder
    assert own is not None
    _removed(session, {own, *shelf.works_in(own.parent)})


def _removed(session: Session, folders: set[Path]) -> bool:
    try:
        for folder in folders:
            forget(session, folder)
    except OSError as error:
        session.tell("error", session.t("keeping.not_forgotten", reason=reason_for(error, session.t)))
        return False
    return True
