"""Driving an app that keeps its work."""

from dataclasses import replace

import pytest

from dtviz.ui.session.document import from_file
from dtviz.ui.session.environment import KEEP
from dtviz.ui.session.keeping.keeper import Keeper, keeper_of
from dtviz.ui.session.session import Session
from tests.app.keeping import KEY, PRIVATE, at, restart, saved


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv(KEEP, "1")
    monkeypatch.setattr(Keeper, "_run", Keeper.sync)  # after that, the tests say when it writes
    yield tmp_path / "data" / "kept"
    restart()


@pytest.fixture
def keeping(start, root, monkeypatch):
    monkeypatch.setenv(KEEP, "1")

    def started(*page, **query):
        keeper_of(root).sync()
        return start(*page, **query)

    return started


def key_of(app):
    return app.at.session_state["session_key"]


def tables(root):
    keeper_of(root).sync()
    return sorted((root / "tables").iterdir())


def lines(app):
    return app.text.count('<p class="recent">')


def with_seed(app, seed):
    app.session.commit(app.project.changed(seed=seed))
    return app.go("data")


def warnings(app):
    return " ".join(warning.value for warning in app.at.warning)


def new_work(root, name, content=PRIVATE, key=KEY):
    return saved(at(root, Session(from_file(content, name), "en"), key))


def changed(document, **settings):
    return replace(document, project=document.project.changed(**settings))
