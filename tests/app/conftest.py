import logging

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from dtviz.ui import session
from dtviz.ui.owner import COOKIE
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
    def visit(self):
        key = self.at.session_state["visit_key"]
        return next(entry.visit for (_, name), entry in session.STORE._entries.items() if name == key)

    @property
    def project(self):
        return self.visit.project

    def set(self, key, value):
        self.at.get_by_key(key).set_value(value).run()
        return self

    def click(self, key):
        self.at.button(key=key).click().run()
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
def start(caplog, cookies):
    """Starts the app: `start("grow", sample="credit")`. The test fails on any unexpected error."""
    drivers = []

    def make(page="data", **query):
        drivers.append(Driver(page, **query))
        return drivers[-1]

    yield make
    assert [error.value for driver in drivers for error in driver.at.exception] == []
    assert [
        r.exc_info for r in caplog.get_records("call") if r.name == "dtviz" and r.levelno >= logging.ERROR
    ] == []
