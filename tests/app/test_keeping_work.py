import sys
from urllib.parse import parse_qsl

import pytest

from dtviz.draw import layout
from dtviz.prune.methods import CCP, EBP
from dtviz.ui import store
from dtviz.ui.compare.state import CompareState
from dtviz.ui.links import link_query
from dtviz.ui.store import Store
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import literal
from dtviz.ui.work import from_sample


def new_visit():
    return Visit(from_sample("loan", "en"), "en")


def test_the_key_in_the_address_brings_the_work_back(start):
    first = start("grow").set("algorithm", "id3").edit("bare")
    again = start(key=first.at.session_state["visit_key"])
    assert again.project == first.project and again.project.edits
    assert start().project.recipe.algorithm == "cart"


def test_an_unknown_key_says_so_and_is_not_adopted(start):
    app = start(key="guessed")
    assert "has expired" in app.at.warning[0].value
    assert len(app.at.session_state["visit_key"]) >= 24


def test_visits_expire_unless_used():
    now = [0.0]
    visits = Store(lambda: now[0])
    idle, busy = visits.add(new_visit(), "a"), visits.add(new_visit(), "b")
    now[0] = 11 * 3600
    visits.touch(busy, "b")
    now[0] = 13 * 3600
    visits.trim()
    assert list(visits._entries) == [busy] and visits.peek(idle) is None


@pytest.mark.parametrize(("bound", "value"), [("MOST_VISITS", 2), ("MOST_BYTES", 2_500_000)])
def test_the_least_recently_used_visit_makes_room(monkeypatch, bound, value):
    monkeypatch.setattr(store, bound, value)
    visits = Store()
    first, second = visits.add(new_visit(), "a"), visits.add(new_visit(), "b")
    visits.touch(first, "a")
    third = visits.add(new_visit(), "c")
    assert [visits.peek(key) is not None for key in (first, second, third)] == [True, False, True]


def test_switching_language_loses_nothing(start):
    app = start("grow").set("algorithm", "id3").set("max_depth", 1).set("language", "zh")
    assert "“有自己的房子”胜出，因为它的信息增益最大：0.420。" in app.text
    assert app.project.recipe.max_depth == 1 and app.at.query_params["lang"] in ("zh", ["zh"])
    edited = app.edit("bare").project
    assert app.set("language", "en").project == edited


@pytest.mark.parametrize("pruning", [None, CCP(0.0123, "error"), EBP(0.1, False)])
def test_a_link_reopens_a_sample_with_its_settings(start, pruning):
    app = start(sample="credit").set("features", ["duration", "purpose"])
    project = app.project.changed(pruning=pruning, seed=3, test_share=0.4)
    app.visit.commit(project.with_recipe(convention="rpart", max_depth=5, class_weight=(("bad", 5.0),)))
    query = dict(parse_qsl(link_query(app.visit.work, "zh")))
    reopened = start(**query)
    assert reopened.project.key == app.project.key and reopened.visit.language == "zh"
    assert "key" not in query


def test_uploaded_data_gets_no_link(start):
    assert link_query(start().upload("a.csv", b"x,y\n1,a\n2,b\n").visit.work, "en") is None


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
    assert "could not be read" in app.at.error[0].value and app.visit.work.sample == "loan"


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
    monkeypatch.setattr("streamlit.user_info._get_user_info", lambda: {"is_logged_in": False})
    app = start()
    assert [button.key for button in app.at.button] == ["sign_in"] and "visit_key" not in app.at.session_state


def test_without_graphviz_the_cause_is_named_and_the_picker_still_works(start, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    layout._lay_out.cache_clear()
    app = start("grow").set("node", "0")
    assert "Graphviz could not be loaded" in app.at.warning[0].value
    assert len(app.at.get("graphviz_chart")) == 1 and "“has a job” wins" in app.text
    assert not start("grow", sample="credit", pruning="none").at.error


def test_a_second_window_changes_its_own_choices_only(start):
    first = start("compare").set("compare_tab", "scores").visit
    second = first.copy().state(CompareState)
    assert second.tab.picked == "scores"
    second.tab.pick("plots")
    second.agreed["trees"] = 1
    assert (first.state(CompareState).tab.picked, first.state(CompareState).agreed) == ("scores", {})
