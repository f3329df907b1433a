import json
import logging

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from dtviz.ui.session import current
from dtviz.ui.session.environment import KEEP
from dtviz.ui.session.inbox import Inbox
from dtviz.ui.session.keeping.keeper import stop_keeping
from dtviz.ui.session.keeping.policy import DATA_FOLDER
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
        """Whichever edition of it is drawn."""
        return next(
            one
            for one in (*self.at.main, *self.at.sidebar)
            if (getattr(one, "key", None) or "").rstrip() == key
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

    def edit(self, action):
        self.unfold(f"steer_menu_{hash(self.project.edits)}")
        return self.click(f"steer_{action}")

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
        return "\n".join([*parts, *(element.proto.json for element in self.at.get("bidi_component"))])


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
