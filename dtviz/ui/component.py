"""Mounting our own small browser components, whose code is in web/."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from dtviz.ui.visit import Visit
from dtviz.ui.widgets import later


@cache
def web_file(name: str) -> str:
    return (Path(__file__).parent / "web" / name).read_text("utf-8")


def mount(
    visit: Visit,
    name: str,
    key: str,
    data: dict[str, Any],
    handlers: Mapping[str, Callable[[Any], object]],
    scripts: tuple[str, ...] = (),
) -> None:
    """Show the component in `name`.js, after the `scripts` that it builds on. Its styles are in `name`.css.

    The browser sends `{value, at}` under an event's name; the time makes a repeated value count as a change.
    """

    def callback(event: str) -> Callable[[], None]:
        def received() -> None:
            if (sent := st.session_state[key].get(event)) is not None:
                later(visit, handlers[event], sent["value"])()

        return received

    code = "\n".join(web_file(f"{script}.js") for script in ("dom", *scripts, name))
    component = st.components.v2.component(
        f"dtviz_{name}", js=code, css=web_file(f"{name}.css"), isolate_styles=False
    )
    callbacks: dict[str, Any] = {f"on_{event}_change": callback(event) for event in handlers}
    component(key=key, data=data, **callbacks)
