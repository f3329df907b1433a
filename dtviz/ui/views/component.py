"""Mounting our own small browser components, whose code is in web/."""

import re
from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from dtviz.ui.session.inbox import Handlers, Inbox, Post, Reader, Version, offer
from dtviz.ui.session.passes import READ_PATH, own_token
from dtviz.ui.session.session import Session

_OUTBOX = "outbox"
_REVISION = "revision"  # the number of this window's run, which every component is drawn with
_IMPORT = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)


@cache
def web_file(name: str) -> str:
    return (Path(__file__).parents[1] / "web" / name).read_text("utf-8")


def mount(
    session: Session,
    name: str,
    key: str,
    data: dict[str, Any],
    handlers: Handlers | None = None,
    *,
    subject: Hashable = None,
    version: Version = lambda: None,
    reading: tuple[Reader, Hashable] | None = None,
) -> None:
    """Show the component in `name`.js, styled by `name`.css. Its `send(event, value)` reaches `handlers`.

    `subject` and `version` are those of `inbox.offer`. Its `read(query)` reaches the reader in `reading`,
    which comes with a name for all that it closes over, for as long as the session's tree stays the same.
    """
    if handlers:
        ticket = offer(session, key, handlers, subject, version)
        data = data | {"ticket": ticket, "applied": session.state(Inbox).applied}
    if reading:
        ticket = offer(session, f"read {key}", {}, reading[1], lambda: session.project.tree_id, reading[0])
        base = st.get_option("server.baseUrlPath").strip("/")
        data = data | {
            "read": {"url": f"/{base}/" * bool(base) + READ_PATH, "token": own_token(), "ticket": ticket}
        }
    _component(name, web_file(f"{name}.css"))(key=key, data=data | {_REVISION: st.session_state[_REVISION]})


def posted() -> Post | None:
    """Read as state, not through a callback: Streamlit drops the callbacks of a run that it cuts short."""
    post: Post | None = st.session_state.get(_OUTBOX, {}).get("post")
    return post


def acknowledge(session: Session) -> None:
    """Begin a revision of the page, by telling the outbox which events it answers."""
    revision = st.session_state[_REVISION] = st.session_state.get(_REVISION, 0) + 1
    data = {"applied": session.state(Inbox).applied, _REVISION: revision}
    _component("outbox")(key=_OUTBOX, data=data, on_post_change=lambda: None)


def mark_revision(place: Any) -> None:
    """Draw this last: to the browser, a run that was cut short looks just like one that ended."""
    place.html(f'<span data-revision="{st.session_state[_REVISION]}"></span>')


def _component(name: str, css: str | None = None) -> Any:
    return st.components.v2.component(
        f"dtviz_{name}", js=_joined(f"{name}.js"), css=css, isolate_styles=False
    )


@cache
def _joined(script: str) -> str:
    """A module and all that it imports, as the single text that Streamlit takes."""

    def needed(name: str) -> list[str]:
        return [*(one for imported in _IMPORT.findall(web_file(name)) for one in needed(imported)), name]

    return "\n".join(_IMPORT.sub("", web_file(name)) for name in dict.fromkeys(needed(script)))
