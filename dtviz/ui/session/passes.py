"""What lets a window read its session outside a run. Streamlit's sign-in does not cover our routes."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import streamlit as st

from dtviz.ui.session.owner import COOKIE, Owner

READ_PATH = "_dtviz"
ACCOUNT_COOKIES = "_streamlit_user"  # how their names begin
_STATE = "pass"


@dataclass
class Pass:
    """It lasts as long as its window's connection, and only with the cookies that this had."""

    owner: Owner
    key: str
    credentials: str
    has_browser_cookie: bool
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))


_passes: WeakValueDictionary[str, Pass] = WeakValueDictionary()


def issue_pass(owner: Owner, key: str) -> None:
    if _STATE not in st.session_state:  # read once, since a run can outlast its connection
        cookies = dict(st.context.cookies)
        known = COOKIE in cookies
        issued = st.session_state[_STATE] = Pass(owner, key, _credentials(cookies, known), known)
        _passes[issued.token] = issued
    st.session_state[_STATE].owner, st.session_state[_STATE].key = owner, key


def own_token() -> str:
    return str(st.session_state[_STATE].token)


def pass_for(token: str, cookies: Mapping[str, str]) -> Pass | None:
    if (found := _passes.get(token)) is None:
        return None
    return (
        found
        if secrets.compare_digest(found.credentials, _credentials(cookies, found.has_browser_cookie))
        else None
    )


def _credentials(cookies: Mapping[str, str], with_browser: bool) -> str:
    names = (
        name for name in cookies if name.startswith(ACCOUNT_COOKIES) or (with_browser and name == COOKIE)
    )
    return hashlib.sha256(json.dumps([(name, cookies[name]) for name in sorted(names)]).encode()).hexdigest()
