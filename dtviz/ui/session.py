"""Finding the visit behind this browser connection, and keeping its key and language in the address."""

import threading

import streamlit as st

from dtviz.i18n import LANGUAGES, language_of
from dtviz.ui import links
from dtviz.ui.owner import current_owner
from dtviz.ui.start import new_visit
from dtviz.ui.store import LIFETIME_HOURS, Store
from dtviz.ui.visit import Visit

STORE = Store()
threading.Thread(target=STORE.sweep_for_ever, name="dtviz-sweep", daemon=True).start()

_KEY = "visit_key"


def current_visit() -> Visit:
    """The connection holds only a key, so that the store alone decides how long data is kept."""
    owner, query = current_owner(), st.query_params.to_dict()
    connecting = _KEY not in st.session_state
    key = _key_in(query) if connecting else st.session_state[_KEY]
    visit = STORE.use(owner, key)
    if visit is None:
        visit = new_visit(query, language_of(query.get("lang") or st.context.locale))
        if key:  # the same words whether it expired, never was, or is someone else's
            visit.tell("warning", visit.t("shell.expired", hours=LIFETIME_HOURS))
        key = STORE.add(owner, visit)
    elif connecting and query.get("lang") in LANGUAGES:
        visit.language = query["lang"]
    st.session_state[_KEY] = key
    return visit


def address_query(visit: Visit) -> dict[str, str]:
    return {"lang": visit.language, "key": st.session_state[_KEY]}


def keep_in_address(visit: Visit) -> None:
    if st.query_params.to_dict() != address_query(visit):
        st.query_params.from_dict(address_query(visit))


def _key_in(query: dict[str, str]) -> str:
    return "" if links.names_sample(query) else query.get("key", "")
