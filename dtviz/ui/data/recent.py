"""This browser's kept works, each with a way to forget it, and the words on what is kept where."""

import time
from dataclasses import dataclass
from functools import partial
from html import escape
from urllib.parse import urlencode

import streamlit as st

from dtviz.i18n import Translator
from dtviz.ui.session.current import forget
from dtviz.ui.session.keeping.database import KEPT_DAYS, MOST_GIGABYTES, KeptProject, worth_listing
from dtviz.ui.session.keeping.keeper import DISK_ERRORS, Keeper
from dtviz.ui.session.keeping.policy import on_own_machine
from dtviz.ui.session.keeping.sessions import Keeping, keep, name_of, reason_for, trouble
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import PageState
from dtviz.ui.session.store import LIFETIME_HOURS
from dtviz.ui.views.widgets import button, say

IN_VIEW, IN_MENU = 3, 30
_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60))


@dataclass
class _Recent(PageState):
    emptied: int | None = None  # the line that was just forgotten stays, or a double click would take two
    asking: bool = False  # whether to forget all


def short_list(session: Session) -> None:
    with st.container(key="recent"):
        if works := _listed(session):
            with st.container(horizontal=True, vertical_alignment="center"):
                say(session.t("keeping.recent"), "small")
                if len(works) > IN_VIEW:
                    with st.popover(session.t("keeping.more", count=len(works) - IN_VIEW), type="tertiary"):
                        _long_list(session, works, IN_VIEW)
            _lines(session, works, range(IN_VIEW))


def menu(session: Session) -> None:
    if works := _listed(session):
        with st.popover(session.t("keeping.recent"), key="recent_menu"):
            _long_list(session, works, 0)


def what_is_kept(session: Session) -> None:
    t, keeper = session.t, session.state(Keeping).keeper
    if keeper is None or trouble(session) is not None:
        where = t("keeping.in_memory", hours=LIFETIME_HOURS)
    else:
        bounds = {"days": KEPT_DAYS, "size": MOST_GIGABYTES}
        here = t("keeping.on_this_computer", folder=keeper.database.folder, **bounds)
        where = here if on_own_machine() else t("keeping.on_the_server", **bounds)
    with st.container(key="what_is_kept"):
        say(t("keeping.statement", where=where), "quiet")


def _works(session: Session) -> list[KeptProject]:
    """The open one first."""
    state = session.state(Keeping)
    works = state.keeper.works(state.address.owner) if state.keeper else []
    return sorted(works, key=lambda work: not _is_open(work, session))


def _is_open(work: KeptProject, session: Session) -> bool:
    return work.key == session.state(Keeping).address.key


def _listed(session: Session) -> list[KeptProject | None]:
    keeper, state = session.state(Keeping).keeper, session.state(_Recent)
    if keeper is not None and not keeper.has_list:
        _draw_again_with_list(keeper)
    keep(session)  # this run's change must be in the list
    works = _works(session)
    worth = worth_listing(works)
    listed: list[KeptProject | None] = [
        one for one in works if one in worth or (_is_open(one, session) and not one.sample)
    ]
    if state.emptied is not None:
        listed.insert(state.emptied, None)
        state.emptied = None
    return listed


@st.fragment(run_every=0.5)
def _draw_again_with_list(keeper: Keeper) -> None:
    """A server's first page does not wait for the disk."""
    if keeper.has_list:
        st.rerun()


def _long_list(session: Session, works: list[KeptProject | None], first: int) -> None:
    t, state = session.t, session.state(_Recent)
    with st.container(key="recent_in_menu", width=560):
        _lines(session, works, range(first, IN_MENU))
        if state.asking:
            with st.container(key="forget_all_question"):
                say(t("keeping.forget_all_question"))
                with st.container(horizontal=True):
                    no = partial(setattr, state, "asking", False)
                    button(session, t("keeping.forget_none"), "forget_none", no, type="primary")
                    button(session, t("keeping.forget_all"), "forget_all_yes", partial(_forget_all, session))
        elif len(works) > 1:
            button(session, t("keeping.forget_all"), "forget_all", partial(setattr, state, "asking", True))


def _lines(session: Session, works: list[KeptProject | None], places: range) -> None:
    for place, work in zip(places, works[places.start :], strict=False):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            if work is None:
                say(session.t("keeping.forgotten"), "quiet forgotten")
                continue
            st.html(_line(work, session))
            action = partial(_forget, session, work, place)
            label = session.t("keeping.forget")
            button(session, label, f"forget_{place}", action, subject=work.id, type="tertiary")


def _line(work: KeptProject, session: Session) -> str:
    t = session.t
    about = [t("keeping.open_now") if _is_open(work, session) else _ago(work.saved_at, t)]
    if not work.target:
        return f'<p class="recent">{escape(t("keeping.damaged"))} <small>{escape(about[0])}</small></p>'
    about.append(t("keeping.predicts", target=work.target))
    if work.hand_edits:
        about.append(t("keeping.edits", count=work.hand_edits))
    name, query = escape(name_of(work, t)), escape(urlencode({"lang": session.language, "key": work.key}))
    link = f'<a href="{"grow" if work.opens_on_tree else "./"}?{query}" title="{name}">{name}</a>'
    return f'<p class="recent">{link} <small>{escape(" · ".join(about))}</small></p>'


def _ago(moment: float, t: Translator) -> str:
    seconds = time.time() - moment
    said = (t(f"keeping.ago.{unit}", count=int(seconds // size)) for unit, size in _UNITS if seconds >= size)
    return next(said, t("keeping.ago.now"))


def _forget(session: Session, work: KeptProject, place: int) -> None:
    """Unchanged copies of its table go with it, since Recent does not list them."""
    same_table = (one for one in _works(session) if one.table_digest == work.table_digest)
    if _forgot(session, [work, *(one for one in same_table if not (one.changed or _is_open(one, session)))]):
        session.state(_Recent).emptied = place


def _forget_all(session: Session) -> None:
    session.state(_Recent).asking = False
    _forgot(session, _works(session))


def _forgot(session: Session, works: list[KeptProject]) -> bool:
    try:
        forget(session, works)
    except DISK_ERRORS as error:
        session.tell("error", session.t("keeping.not_forgotten", reason=reason_for(error, session.t)))
        return False
    return True
