import json
import logging

import pytest
import streamlit as st
from lxml import html
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from dtviz.ui.session import current
from dtviz.ui.session.environment import DATA_FOLDER, KEEP
from dtviz.ui.session.inbox import Inbox
from dtviz.ui.session.keeping.keeper import stop_keeping
from dtviz.ui.session.owner import COOKIE
from tests.shared import REPOSITORY


class Driver:
    """The app without a browser. `visit` is the server's side of it."""

    def __init__(self, page="data", **query):
        self.at = AppTest.from_file(str(REPOSITORY / "app.py"), default_timeout=180)
        self.at.query_params.update(query)
        self.at.run()
        if page != "data":
            self.go(page)

    def go(self, page):
        self.at.switch_page(f"pages/{page}.py").run()
        return self

    @property
    def session(self):
        key = self.at.session_state["session_key"]
        return next(entry.session for (_, name), entry in current.STORE._entries.items() if name == key)

    @property
    def project(self):
        return self.session.project

    def widget(self, key):
        """Whichever edition of it is drawn. The settings' menu is opened for one that is in there."""
        if (found := self._drawn(key)) is None:
            found = self.unfold("settings_menu")._drawn(key)
        assert found is not None, f"{key} is not drawn"
        return found

    def _drawn(self, key):
        every = (*self.at.main, *self.at.sidebar)
        return next((one for one in every if (getattr(one, "key", None) or "").rstrip() == key), None)

    def data(self, key):
        """What a component is drawn with."""
        return next(
            json.loads(one.proto.json)
            for one in self.at.get("bidi_component")
            if one.proto.id.endswith(f"-{key}")
        )

    def read(self, key, **query):
        """Ask a component's reader, as its route does."""
        reader = self.session.state(Inbox).reader(self.data(key)["read"]["ticket"])
        return reader({name: str(value) for name, value in query.items()})

    def panel(self, role="inspector", **query):
        return html.fromstring(
            f"<div>{''.join(self.read(f'{role}_panel', **{'node': 'root'} | query)['parts'])}</div>"
        )

    def said(self, role="inspector", **query):
        return self.panel(role, **query).text_content()

    def row_of(self, column, node="root"):
        """Its place among a node's candidates."""
        return self.panel(node=node).xpath("//*[@data-role='candidates']//tbody/tr/th/text()").index(column)

    def edit_event(self, action, node="root", **query):
        (button,) = self.panel(node=node, **query).xpath(f"//button[@data-role='{action}'][not(@disabled)]")
        return (
            self.ticket("inspector_panel"),
            "edit",
            json.loads(button.get("data-value")) | {"node": node} | query,
        )

    def set(self, key, value):
        self.widget(key).set_value(value).run()
        return self

    def ticket(self, key):
        """What a component or a button is drawn with, and what its events bring back."""
        for one in self.at.get("bidi_component"):
            if one.proto.id.endswith(f"-{key}"):
                return json.loads(one.proto.json)["ticket"]
        holders = (
            one
            for one in (*self.at.main, *self.at.sidebar)
            if "-ticket-" in getattr(getattr(one, "proto", 0), "id", "")
        )
        return next(one.proto.id.split("-ticket-")[1] for one in holders if one.button[0].key == key)

    def post(self, *events, first=None):
        """Deliver events, each a ticket, a name and a value, as the browser's outbox does."""
        first = first or self.session.state(Inbox).applied.get("test", 0) + 1
        numbered = [
            {"number": number, "ticket": ticket, "name": name, "value": value}
            for number, (ticket, name, value) in enumerate(events, first)
        ]
        self.at.session_state["outbox"] = {"post": {"window": "test", "events": numbered}}
        self.at.run()
        return self

    def send(self, key, name, value):
        return self.post((self.ticket(key), name, value))

    def click(self, key):
        """Press a button as a browser does: through the outbox, unless it submits a form."""
        if key == "recommend":
            self.widget(key)
        drawn = {button.key: button for button in self.at.button}
        assert key in drawn, f"{key} is not among the buttons drawn: {list(drawn)}"
        assert not drawn[key].disabled, f"{key} is disabled"
        if not drawn[key].proto.is_form_submitter:
            return self.send(key, "press", None)
        drawn[key].click().run()
        return self

    def unfold(self, key):
        """Open an expander or menu, whose content is only made while it is open."""
        self.at.session_state[key] = True
        self.at.run()
        return self

    def edit(self, action, node="root", **query):
        return self.post(self.edit_event(action, node, **query))

    def upload(self, name, content):
        self.at.file_uploader[0].set_value((name, content, "application/octet-stream")).run()
        return self

    @property
    def text(self):
        """Everything written on the page, components' data included."""
        parts = [
            element.proto.body
            for kind in ("html", "markdown", "error", "warning", "info", "success")
            for element in self.at.get(kind)
        ]
        return "\n".join(
            [
                *parts,
                *(
                    json.dumps(json.loads(one.proto.json), ensure_ascii=False)
                    for one in self.at.get("bidi_component")
                ),
            ]
        )


def table_in(markup):
    """The first table's headings, and each row's cells, note and verdict."""
    table = (html.fromstring(markup) if isinstance(markup, str) else markup).xpath("//table")[0]
    rows = [
        {
            "cells": [cell.text_content() for cell in body[0]],
            "picked": body.get("aria-selected") == "true",
            **dict(
                zip(
                    ("note", "verdict"),
                    [one.text_content() for one in body.iter("span")] or ["", ""],
                    strict=True,
                )
            ),
        }
        for body in table.iter("tbody")
    ]
    return [cell.text_content() for cell in table[0][0]], rows


@pytest.fixture
def cookies(monkeypatch):
    """What the browser sends when it connects. Every start is a new tab of it."""
    jar = {COOKIE: "a" * 64}
    monkeypatch.setattr(type(st.context), "cookies", jar)
    return jar


@pytest.fixture
def start(caplog, cookies, monkeypatch, tmp_path):
    """Starts the app: `start("grow", sample="credit")`. The test fails on any unexpected error."""
    drivers = []
    monkeypatch.setenv(DATA_FOLDER, str(tmp_path / "data"))
    monkeypatch.delenv(KEEP, raising=False)
    # Each AppTest would search all installed packages for components, though dtviz registers its own.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)

    def make(page="data", **query):
        drivers.append(Driver(page, **query))
        return drivers[-1]

    yield make
    stop_keeping()
    assert [error.value for driver in drivers for error in driver.at.exception] == []
    assert [
        r.exc_info for r in caplog.get_records("call") if r.name == "dtviz" and r.levelno >= logging.ERROR
    ] == []
