"""Finding the session behind this browser connection, and keeping its key and language in the address."""

import re
import secrets
import threading
from collections.abc import Collection

import streamlit as st

from dtviz.errors import DtvizError
from dtviz.i18n import LANGUAGES, Translator, language_of
from dtviz.ui.session import links
from dtviz.ui.session.inbox import Inbox
from dtviz.ui.session.keeping.database import KEPT_DAYS, KeptProject
from dtviz.ui.session.keeping.keeper import Keeper, keeper_of
from dtviz.ui.session.keeping.policy import is_kept, kept_folder
from dtviz.ui.session.keeping.sessions import Keeping, is_outdated, restored
from dtviz.ui.session.owner import Owner, current_owner
from dtviz.ui.session.passes import issue_pass
from dtviz.ui.session.session import Session
from dtviz.ui.session.start import new_session
from dtviz.ui.session.store import LIFETIME_HOURS, Store

STORE = Store()
threading.Thread(target=STORE.sweep_for_ever, name="dtviz-sweep", daemon=True).start()

_KEY = "session_key"


def current_session() -> Session:
    """The connection holds only a key, so that the store alone decides how long data is kept."""
    owner, query = current_owner(), st.query_params.to_dict()
    connecting = _KEY not in st.session_state
    key = _key_in(query) if connecting else st.session_state[_KEY]
    session = STORE.use(owner, key)
    if session is not None and connecting and is_outdated(session):
        STORE.drop(owner, key)
        session = None
    if session is None:
        keeper = keeper_of(kept_folder()) if is_kept() else None
        key, session = _restored_or_new(owner, key, query, keeper)
        if keeper is not None:
            state = session.state(Keeping)
            state.keeper, state.address = keeper, keeper.address(owner, key)
        session = STORE.add(owner, key, session)
    elif connecting and query.get("lang") in LANGUAGES:
        session.language = query["lang"]
    issue_pass(owner, key)
    st.session_state.update({_KEY: key, "open_address": session.state(Keeping).address})
    return session


def _restored_or_new(
    owner: Owner, key: str, query: dict[str, str], keeper: Keeper | None
) -> tuple[str, Session]:
    t = Translator(language_of(query.get("lang") or st.context.locale))
    # The same words whether it expired, never was, or is someone else's.
    why = t("keeping.gone", days=KEPT_DAYS) if keeper else t("shell.expired", hours=LIFETIME_HOURS)
    try:
        if keeper and re.fullmatch("[0-9a-f]{16}", key):
            address = st.session_state["open_address"] = keeper.address(owner, key)
            if session := restored(keeper, address, t):
                return key, session
    except DtvizError as error:
        why = error.message(t)
    session = new_session(query, t.language)
    if key:
        session.tell("warning", why)
    return secrets.token_hex(8), session


def forget(session: Session, works: Collection[KeptProject]) -> None:
    """Remove this owner's works from the disk, and from all its sessions. The open one starts afresh."""
    owner, keeper, ids = current_owner(), keeper_of(kept_folder()), {work.id for work in works}
    keeper.forget(owner, ids)
    for key, one in STORE.sessions_of(owner).items():
        state = one.state(Keeping)
        openings = {opening for opening, work in list(state.works.items()) if work.id in ids}
        if one.document.opening not in openings:
            one.drop_from_history(openings)
        elif one is session:
            session.start_again(new_session({}, session.language).document, keeping=(Inbox,))
            session.states[Keeping] = Keeping(keeper, state.address, forgotten=session.document)
        else:
            STORE.drop(owner, key)
            state.keeper = None


def address_query(session: Session) -> dict[str, str]:
    return {"lang": session.language, "key": st.session_state[_KEY]}


def keep_in_address(session: Session) -> None:
    if st.query_params.to_dict() != address_query(session):
        st.query_params.from_dict(address_query(session))


def _key_in(query: dict[str, str]) -> str:
    return "" if links.names_sample(query) else query.get("key", "")
