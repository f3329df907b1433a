"""Finding the session behind this browser connection, and keeping its key and language in the address."""

import secrets
import threading
from pathlib import Path

import streamlit as st

from dtviz.errors import DtvizError
from dtviz.i18n import LANGUAGES, Translator, language_of
from dtviz.ui.session import links
from dtviz.ui.session.inbox import Inbox
from dtviz.ui.session.keeping.policy import is_kept, kept_folder
from dtviz.ui.session.keeping.sessions import present_note, restored
from dtviz.ui.session.keeping.shelf import KEPT_DAYS, is_key
from dtviz.ui.session.keeping.writer import WRITER, Kept
from dtviz.ui.session.owner import current_owner
from dtviz.ui.session.session import Session
from dtviz.ui.session.start import new_session
from dtviz.ui.session.store import LIFETIME_HOURS, Store

STORE = Store()
threading.Thread(target=STORE.sweep_for_ever, name="dtviz-sweep", daemon=True).start()

_KEY = "visit_key"


def current_session() -> Session:
    """The connection holds only a key, so that the store alone decides how long data is kept."""
    owner, query = current_owner(), st.query_params.to_dict()
    connecting = _KEY not in st.session_state
    key = _key_in(query) if connecting else st.session_state[_KEY]
    folder = kept_folder() / owner if is_kept() else None
    session = STORE.use(owner, key)
    if session is None:
        key, session = _restored_or_new(key, query, folder)
        session.state(Kept).folder = folder and folder / key
        session = STORE.add(owner, key, session)
    elif connecting and query.get("lang") in LANGUAGES:
        session.language = query["lang"]
    st.session_state[_KEY] = key
    return session


def _restored_or_new(key: str, query: dict[str, str], folder: Path | None) -> tuple[str, Session]:
    t = Translator(language_of(query.get("lang") or st.context.locale))
    # The same words whether it expired, never was, or is someone else's.
    why = t("keeping.gone", days=KEPT_DAYS) if folder else t("shell.expired", hours=LIFETIME_HOURS)
    try:
        if folder is not None and is_key(key) and (session := restored(folder / key, t.language)):
            return key, session
    except DtvizError as error:
        why = error.message(t)
    session = new_session(query, t.language)
    if key:
        session.tell("warning", why)
    return secrets.token_hex(8), session


def forget(session: Session, folder: Path) -> None:
    """Remove one of this owner's works from the disk and from memory. The open one starts afresh."""
    if folder == session.state(Kept).folder:
        session.start_again(new_session({}, session.language).document, keeping=(Inbox,))
        session.states[Kept] = Kept(folder, (session.document, present_note(session)), forgotten=True)
    elif (dropped := STORE.drop(current_owner(), folder.name)) is not None:
        dropped.state(Kept).folder = None
    WRITER.remove(folder)


def address_query(session: Session) -> dict[str, str]:
    return {"lang": session.language, "key": st.session_state[_KEY]}


def keep_in_address(session: Session) -> None:
    if st.query_params.to_dict() != address_query(session):
        st.query_params.from_dict(address_query(session))


def _key_in(query: dict[str, str]) -> str:
    return "" if links.names_sample(query) else query.get("key", "")
