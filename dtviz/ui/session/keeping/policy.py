"""Whether a visitor's work is kept, and where."""

import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from dtviz.ui.session.environment import KEEP, data_folder, is_loopback
from dtviz.ui.session.owner import has_cookie

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip")


def kept_folder() -> Path:
    return data_folder() / "kept"


def is_kept() -> bool:
    """Without a cookie nobody could come back for the work."""
    said = os.environ.get(KEEP, "").strip().lower()
    return has_cookie() and (said in ("1", "true", "yes", "on") if said else on_own_machine())


def on_own_machine() -> bool:
    if "own_machine" not in st.session_state:  # asked once, since a run can outlast its connection
        local = _is_local(st.get_option("server.address") or "", st.context.headers)
        st.session_state["own_machine"] = local and "is_logged_in" not in st.user
    return bool(st.session_state["own_machine"])


def _is_local(listens_on: str, headers: Mapping[str, str]) -> bool:
    try:
        name = urlsplit(f"//{headers.get('Host', '')}").hostname or ""
    except ValueError:
        return False
    # A proxy may put a local name in place of the one that its visitor asked for.
    return is_loopback(listens_on) and is_loopback(name) and not any(one in headers for one in _PROXY_HEADERS)
