"""Panels: plain HTML in which users' text stays text. web/panel_view.js gives them their behaviour."""

import json
from collections.abc import Hashable, Sequence
from typing import Any

from dtviz.draw.elements import element, xml_text
from dtviz.ui.session.inbox import Handlers, Reader, Version
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount
from dtviz.ui.views.tree_view import TreeView


def show_panel(
    session: Session,
    key: str,
    parts: Sequence[str],
    handlers: Handlers | None = None,
    *,
    subject: Hashable = None,
    version: Version = lambda: None,
) -> None:
    mount(session, "panel_view", key, {"parts": list(parts)}, handlers, subject=subject, version=version)


def follow(
    view: TreeView, role: str, reader: Reader, about: Hashable, handlers: Handlers | None = None
) -> None:
    """Show the panel that `reader` gives for whichever node is selected. The root's comes with the page."""
    first = reader({"node": "root"})
    assert isinstance(first, dict)
    data = first | {"role": role, "follows": view.address}
    mount(view.session, "panel_view", f"{role}_panel", data, handlers, reading=(reader, about))


def paragraph(text: str, look: str = "") -> str:
    """`look` is as for `say`, or `problem`."""
    return text and element(
        "p", xml_text(text), class_=f"say {look}", role="alert" if look == "problem" else None
    )


def setting(**changes: object) -> dict[str, Any]:
    """The attributes of a control that changes the panel's query. None takes a part away."""
    return {"data_set": json.dumps(changes)}


def sending(event: str, value: object) -> dict[str, Any]:
    return {"data_send": event, "data_value": json.dumps(value)}


def push_button(label: str, **attributes: Any) -> str:
    return element("button", xml_text(label), type="button", **attributes)


def tab_row(labels: dict[str, str], shown: str) -> str:
    tabs = (
        push_button(
            label, aria_pressed=json.dumps(name == shown), data_role=f"tab-{name}", **setting(tab=name)
        )
        for name, label in labels.items()
    )
    return element("div", *tabs, class_="tabs")
