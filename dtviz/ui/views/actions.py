"""Running what the user asked for, with a net under errors."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.ui.session import inbox
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import acknowledge, posted
from dtviz.ui.views.widgets import alert


def run_actions(session: Session) -> None:
    """Do all that the browser has asked for, in order, before anything is drawn from the project."""
    place = st.container(key="outbox_place")
    if (post := posted()) is not None:
        inbox.receive(session, post)
    while session.actions:
        try:
            session.actions.pop(0)()
        except Exception as error:
            session.tell("error", message_of(error, session.t))
    inbox.close_round(session)
    with place:
        acknowledge(session)


@contextmanager
def guarded(session: Session) -> Iterator[None]:
    """Show a refusal where it happened, and carry on after the block. No traceback reaches the user."""
    try:
        yield
    except Exception as error:  # Streamlit stops and reruns through BaseException, which passes
        alert("error", message_of(error, session.t))


def message_of(error: Exception, t: Translator) -> str:
    if isinstance(error, DtvizError):
        return error.message(t)
    if isinstance(error, MemoryError):
        return t("shell.out_of_memory")
    logging.getLogger("dtviz").error("Unexpected error", exc_info=error)
    return t("shell.unexpected")
