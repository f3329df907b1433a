"""Running what the user asked for, with a net under errors."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.ui import inbox
from dtviz.ui.component import acknowledge, posted
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import alert


def run_actions(visit: Visit) -> None:
    """Do all that the browser has asked for, in order, before anything is drawn from the project."""
    place = st.container(key="outbox_place")
    if (post := posted()) is not None:
        inbox.receive(visit, post)
    while visit.actions:
        try:
            visit.actions.pop(0)()
        except Exception as error:
            visit.tell("error", _message(error, visit.t))
    inbox.close_round(visit)
    with place:
        acknowledge(visit)


@contextmanager
def guarded(visit: Visit) -> Iterator[None]:
    """Show a refusal where it happened, and carry on after the block. No traceback reaches the user."""
    try:
        yield
    except Exception as error:  # Streamlit stops and reruns through BaseException, which passes
        alert("error", _message(error, visit.t))


def _message(error: Exception, t: Translator) -> str:
    if isinstance(error, DtvizError):
        return error.message(t)
    if isinstance(error, MemoryError):
        return t("shell.out_of_memory")
    logging.getLogger("dtviz").error("Unexpected error", exc_info=error)
    return t("shell.unexpected")
