"""Finding the visit behind this browser connection, and keeping its key and language in the address."""

import secrets
import threading
from pathlib import Path

import streamlit as st

from dtviz.errors import DtvizError
from dtviz.i18n import LANGUAGES, Translator, language_of
from dtviz.ui import links
from dtviz.ui.inbox import Inbox
from dtviz.ui.keeping.policy import is_kept, kept_folder
from dtviz.ui.keeping.shelf import KEPT_DAYS, is_key
from dtviz.ui.keeping.visits import present_note, restored
from dtviz.ui.keeping.writer import WRITER, Kept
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
    folder = kept_folder() / owner if is_kept() else None
    visit = STORE.use(owner, key)
    if visit is None:
        key, visit = _restored_or_new(key, query, folder)
        visit.state(Kept).folder = folder and folder / key
        visit = STORE.add(owner, key, visit)
    elif connecting and query.get("lang") in LANGUAGES:
        visit.language = query["lang"]
    st.session_state[_KEY] = key
    return visit


def _restored_or_new(key: str, query: dict[str, str], folder: Path | None) -> tuple[str, Visit]:
    t = Translator(language_of(query.get("lang") or st.context.locale))
    # The same words whether it expired, never was, or is someone else's.
    why = t("keeping.gone", days=KEPT_DAYS) if folder else t("shell.expired", hours=LIFETIME_HOURS)
    try:
        if folder is not None and is_key(key) and (visit := restored(folder / key, t.language)):
            return key, visit
    except DtvizError as error:
        why = error.message(t)
    visit = new_visit(query, t.language)
    if key:
        visit.tell("warning", why)
    return secrets.token_hex(8), visit


def forget(visit: Visit, folder: Path) -> None:
    """Remove one of this owner's works from the disk and from memory. The open one starts afresh."""
    if folder == visit.state(Kept).folder:
        visit.start_again(new_visit({}, visit.language).work, keeping=(Inbox,))
        visit.states[Kept] = Kept(folder, (visit.work, present_note(visit)), forgotten=True)
    elif (dropped := STORE.drop(current_owner(), folder.name)) is not None:
        dropped.state(Kept).folder = None
    WRITER.remove(folder)


def address_query(visit: Visit) -> dict[str, str]:
    return {"lang": visit.language, "key": st.session_state[_KEY]}


def keep_in_address(visit: Visit) -> None:
    if st.query_params.to_dict() != address_query(visit):
        st.query_params.from_dict(address_query(visit))


def _key_in(query: dict[str, str]) -> str:
    return "" if links.names_sample(query) else query.get("key", "")
