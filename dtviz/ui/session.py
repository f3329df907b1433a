"""Finding the visit behind this browser connection, and keeping its key and language in the address."""

import threading

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dtviz.errors import DtvizError
from dtviz.i18n import LANGUAGES, language_of
from dtviz.ui import links
from dtviz.ui.store import LIFETIME_HOURS, Store
from dtviz.ui.visit import Visit
from dtviz.ui.work import FIRST_SAMPLE, first_work, from_sample

STORE = Store()
threading.Thread(target=STORE.sweep_for_ever, name="dtviz-sweep", daemon=True).start()

_KEY = "visit_key"


def current_visit() -> Visit:
    """The connection holds only a key, so that the store alone decides how long data is kept."""
    context = get_script_run_ctx()
    session = context.session_id if context else ""
    connecting = _KEY not in st.session_state
    key = st.query_params.get("key", "") if connecting else st.session_state[_KEY]
    found = STORE.peek(key)
    if found is None:
        visit = _new_visit(expired=bool(key))
        key = STORE.add(visit, session)
    else:
        visit, owner = found
        if connecting and runtime.exists() and runtime.get_instance().is_active_session(owner) is True:
            visit = visit.copy()
            key = STORE.add(visit, session)
        if connecting and st.query_params.get("lang") in LANGUAGES:
            visit.language = st.query_params["lang"]
        STORE.touch(key, session)
    st.session_state[_KEY] = key
    return visit


def keep_in_address(visit: Visit) -> None:
    wanted = {"lang": visit.language, "key": st.session_state[_KEY]}
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def _new_visit(*, expired: bool) -> Visit:
    asked = st.query_params.to_dict()
    language = language_of(asked.get("lang") or st.context.locale)
    try:
        work = links.work_from(asked, language) if "sample" in asked else first_work(language)
        visit = Visit(work, language, presenting=asked.get("present") == "1")
    except DtvizError as error:
        visit = Visit(from_sample(FIRST_SAMPLE, language), language)
        visit.tell("error", error.message(visit.t))
    if expired:
        visit.tell("warning", visit.t("shell.expired", hours=LIFETIME_HOURS))
    return visit
