import gc
import sys
import weakref
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
import streamlit as st

from dtviz.draw import layout
from dtviz.prune.methods import CCP, EBP
from dtviz.ui.session import current, store
from dtviz.ui.session.document import from_sample
from dtviz.ui.session.environment import OPEN_FILE
from dtviz.ui.session.handover import hand_over
from dtviz.ui.session.links import link_query
from dtviz.ui.session.owner import COOKIE
from dtviz.ui.views.widgets import literal
from tests.shared import TABLES

HOUR = 3600
PRIVATE = b"salary,y\n1,a\n2,b\n"


def key_of(app):
    return app.at.session_state["session_key"]


def starts_afresh(app):
    return (
        app.session.document.sample == "loan"
        and not app.session.past
        and "fresh start" in app.at.warning[0].value
    )


@pytest.fixture
def clock(monkeypatch):
    """The app keeps its visits in an empty store, where the time is `clock.now`."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(current.STORE, "_entries", {})
    monkeypatch.setattr(current.STORE, "_clock", lambda: clock.now)
    return clock


def test_a_browser_holds_several_works_and_the_address_names_one(start):
    first, second = start("grow").set("algorithm", "id3").edit("bare"), start().set("sample", "iris")
    assert start(key=key_of(first)).session is first.session and first.project.edits
    assert start(key=key_of(second)).session is second.session
    assert start().project.recipe.algorithm == "cart"


def test_an_unknown_key_says_so_and_is_not_adopted(start):
    app = start(key="guessed")
    assert starts_afresh(app) and key_of(app) != "guessed"


@pytest.mark.parametrize("other", [{COOKIE: "b" * 64}, {COOKIE: ""}, {}])
def test_an_address_leaks_nothing_to_another_browser_or_back(start, cookies, other):
    mine, my_cookies = start().upload("mine.csv", PRIVATE), dict(cookies)
    cookies.clear()
    cookies.update(other)
    theirs = start(key=key_of(mine))
    assert starts_afresh(theirs) and theirs.at.warning[0].value == start(key="none").at.warning[0].value
    theirs.upload("theirs.csv", PRIVATE)
    cookies.update(my_cookies)
    assert start(key=key_of(mine)).project.table.name == "mine.csv"
    assert starts_afresh(start(key=key_of(theirs)))


def test_browsers_without_cookies_share_nothing(start, cookies):
    cookies.clear()
    mine = start().upload("mine.csv", PRIVATE).go("grow")
    assert mine.project.table.name == "mine.csv" and starts_afresh(start(key=key_of(mine)))


def test_under_sign_in_an_address_needs_the_same_account_too(start, monkeypatch):
    user = {"is_logged_in": True, "iss": "provider", "sub": "1"}
    monkeypatch.setattr(st, "user", user)
    mine = start().upload("mine.csv", PRIVATE)
    for other in ({"sub": "2"}, {"iss": "elsewhere"}):
        monkeypatch.setattr(st, "user", user | other)
        assert starts_afresh(start(key=key_of(mine)))
    monkeypatch.setattr(st, "user", user)
    assert start(key=key_of(mine)).session is mine.session


def test_a_link_to_a_sample_starts_a_new_work_even_beside_a_key(start):
    mine = start().upload("mine.csv", PRIVATE)
    linked = start(sample="iris", key=key_of(mine))
    assert linked.session.document.sample == "iris" and not linked.at.warning
    assert start(key=key_of(mine)).project.table.name == "mine.csv"


def test_with_a_file_given_every_new_work_starts_from_it(start, monkeypatch):
    monkeypatch.setenv(OPEN_FILE, str(TABLES / "two-tests.csv"))
    changed = start().set("sample", "iris")
    assert [app.project.table.name for app in (start(), start(key="gone"))] == ["two-tests.csv"] * 2
    assert start(key=key_of(changed)).session.document.sample == "iris"
    assert start(sample="tennis").session.document.sample == "tennis"


def test_work_expires_twelve_hours_after_its_last_use(start, clock):
    idle, closed, busy = (start().upload(f"{name}.csv", PRIVATE) for name in ("idle", "closed", "busy"))
    clock.now = 11.9 * HOUR
    busy.go("grow")
    clock.now = 12.1 * HOUR
    assert starts_afresh(idle.go("grow")) and starts_afresh(start(key=key_of(closed)))
    assert not idle.go("data").at.warning  # it is said once
    clock.now = 23.8 * HOUR
    assert start(key=key_of(busy)).project.table.name == "busy.csv"


def test_the_sweep_frees_an_expired_table_though_nobody_comes(start, clock, monkeypatch):
    app = start().upload("mine.csv", PRIVATE)
    table = weakref.ref(app.project.table)
    app.at = start().at  # its tab is closed
    gc.collect()
    assert table() is not None

    def sleep(seconds):
        if clock.now > 12 * HOUR:
            raise InterruptedError
        clock.now += seconds

    monkeypatch.setattr(store, "time", SimpleNamespace(sleep=sleep))
    with pytest.raises(InterruptedError):
        current.STORE.sweep_for_ever()
    gc.collect()
    assert table() is None


@pytest.mark.parametrize("bound", ["MOST_SESSIONS", "MOST_BYTES"])
def test_the_least_recently_used_work_makes_room(start, clock, monkeypatch, bound):
    first, second = start(sample="iris"), start(sample="iris")
    room = (
        2
        if bound == "MOST_SESSIONS"
        else sum((first.session.memory_use() | second.session.memory_use()).values())
    )
    monkeypatch.setattr(store, bound, room)
    first.go("grow")
    third = start(sample="iris")
    assert [app.go("data").session.document.sample for app in (first, third)] == ["iris", "iris"]
    assert starts_afresh(second.go("data"))


def test_an_upload_makes_room_at_once_and_its_own_work_stays(start, clock, monkeypatch):
    other, mine = start(sample="iris"), start(sample="iris")
    monkeypatch.setattr(store, "MOST_BYTES", 1)
    assert mine.upload("mine.csv", PRIVATE).go("grow").project.table.name == "mine.csv"
    assert starts_afresh(other.go("data"))


def test_switching_language_loses_nothing(start):
    app = start("grow").set("algorithm", "id3").set("max_depth", 1).set("language", "zh")
    assert "“有自己的房子”胜出，因为它的信息增益最大：0.420。" in app.text
    assert app.project.recipe.max_depth == 1 and app.at.query_params["lang"] in ("zh", ["zh"])
    edited = app.edit("bare").project
    assert app.set("language", "en").project == edited


@pytest.mark.parametrize("pruning", [None, CCP(0.0123, "error"), EBP(0.1, False)])
def test_a_link_reopens_a_sample_with_its_settings(start, pruning):
    app = start(sample="credit").set("features", ["duration", "purpose"])
    project = app.project.changed(size=pruning, seed=3, test_share=0.4)
    app.session.commit(project.with_recipe(convention="rpart", max_depth=5, class_weight=(("bad", 5.0),)))
    query = dict(parse_qsl(link_query(app.session.document, "en")))
    reopened = start(**query)
    assert reopened.project.tree_id == app.project.tree_id and reopened.session.language == "en"
    assert "key" not in query


def test_a_link_made_by_the_first_release_still_opens(start):
    link = (
        "sample=credit&lang=zh&task=classification&pruning=ccp&algorithm=cart"
        "&max_depth=5&class_weight=%5B%5B%22bad%22%2C5.0%5D%5D&test_share=0.25&seed=3"
        "&target=20&columns=%5B1%2C3%5D&alpha=0.0123&cost=impurity&present=1"
    )
    app = start(**dict(parse_qsl(link)))
    project = app.project
    assert (project.features, project.pruning, project.seed) == (("期限（月）", "用途"), CCP(0.0123), 3)
    assert (project.recipe.max_depth, project.recipe.class_weight) == (5, (("不良", 5.0),))
    assert (app.session.document.sample, app.session.language) == ("credit", "zh") and not app.at.error


def test_uploaded_data_gets_no_link(start):
    assert link_query(start().upload("a.csv", b"x,y\n1,a\n2,b\n").session.document, "en") is None


@pytest.mark.parametrize(
    "query",
    [
        {"sample": "../../README.md"},
        {"sample": "iris", "max_depth": "[1]"},
        {"sample": "iris", "pruning": "ccp", "alpha": "-1"},
        {"sample": "iris", "target": "99"},
        {"sample": "iris", "class_weight": "[[[1],2]]"},
    ],
)
def test_a_bad_link_opens_the_usual_sample_and_says_so(start, query):
    app = start(**query)
    assert "could not be read" in app.at.error[0].value and app.session.document.sample == "loan"


@pytest.mark.parametrize(
    ("text", "guarded"),
    [
        ("credit_amount is 3. Fine - yes", "credit_amount is 3. Fine - yes"),
        ("> 50K", "` > ` 50K"),
        ("1. a", "` 1. ` a"),
        ("see ![x](y) :smile: `a`", "see ` ![x](y) ` ` :smile: ` `` `a` ``"),
    ],
)
def test_only_words_that_markdown_would_act_on_are_guarded(text, guarded):
    assert literal(text) == guarded


def test_with_sign_in_set_up_a_stranger_sees_only_the_button(start, monkeypatch):
    monkeypatch.setattr(st, "user", {"is_logged_in": False})
    app = start()
    assert [button.key for button in app.at.button] == ["sign_in"]
    assert "session_key" not in app.at.session_state


def test_without_graphviz_the_cause_is_named_and_the_outline_takes_over(start, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    layout._lay_out.cache_clear()
    from_sample("loan", "en").project.cache._results.clear()
    app = start("grow")
    drawn = app.data("tree")["first"]
    assert "Graphviz could not be loaded" in drawn["problem"] and drawn["form"] == "outline"
    assert drawn["svg"].count("data-path") == 5 and "“has a job” wins" in app.said(node="0")
    assert not start("compare", sample="credit", pruning="none").at.error


def test_a_file_that_was_handed_over_opens_once_and_a_path_never(start, tmp_path):
    (file := tmp_path / "我的 表.csv").write_text("x,y\n1,a\n2,b\n")
    query = dict(parse_qsl(hand_over(file)))
    assert start(**query).project.table.name == file.name
    assert [start(**one).session.document.sample for one in (query, {"handed": str(file)})] == ["loan"] * 2
