"""Events from the browser: once, in order, and on what was drawn."""

import pytest

from dtviz.change import with_algorithm
from dtviz.steer import with_next_size
from dtviz.ui.server.run_queue import RUNS
from dtviz.ui.session import inbox
from dtviz.ui.session.document import from_sample
from dtviz.ui.session.session import Session

REFUSED = "had just changed"


def press(ticket):
    return ticket, "press", None


def edited(app):
    return [edit.path for edit in app.project.edits if edit.by_hand]


def test_events_sent_again_are_applied_once_and_in_order(start):
    app = (
        start("grow", sample="credit", goal="answers")
        .set("max_depth", 3)
        .set("max_depth", 2)
        .set("max_depth", 1)
    )
    undo, redo = press(app.ticket("undo")), press(app.ticket("redo"))
    assert app.post(undo, undo, first=1).project.recipe.max_depth == 3
    assert app.post(undo, undo, first=1).project.recipe.max_depth == 3
    assert app.post(undo, undo, redo, redo, undo, first=1).project.recipe.max_depth == 2


def test_an_edit_goes_to_its_own_node_and_the_view_goes_there(start):
    app = start("grow", sample="credit", pruning="none")
    assert edited(app.edit("leaf", "0")) == [(0,)]
    assert app.data("tree")["selected"] == "0" and REFUSED not in app.text


def test_an_edit_outlasts_a_change_elsewhere_but_not_one_of_its_node(start):
    app = start("grow", sample="credit", pruning="none")
    below, above, beside = (app.edit_event("leaf", path) for path in ("0.0", "0", "1"))
    assert edited(app.post(above, beside)) == [(0,), (1,)] and REFUSED not in app.text
    before = app.project
    assert app.post(below).project is before and REFUSED in app.text
    assert REFUSED in app.set("max_depth", 3).text


def test_a_stop_of_another_trees_slider_is_refused(start):
    app = start("prune", sample="credit", pruning="none")
    slider = app.ticket("alpha")
    assert app.set("max_depth", 2).post((slider, "alpha", 20)).project.pruning is None
    assert REFUSED in app.text


def test_a_reader_of_one_tree_does_not_answer_for_the_next(start):
    app = start("grow", sample="credit", pruning="none")
    tickets, inboxed = (
        [app.data(key)["read"]["ticket"] for key in ("tree", "inspector_panel")],
        app.session.state(inbox.Inbox),
    )
    assert all(map(inboxed.reader, tickets))
    app.set("max_depth", 3)
    assert not any(map(inboxed.reader, tickets))


def test_nothing_offered_keeps_an_earlier_table_alive(start):
    app = start("grow", sample="credit", goal="answers")
    tree = app.data("tree")["read"]["ticket"]
    assert tree not in app.go("data").set("sample", "iris").session.state(inbox.Inbox).offers


@pytest.mark.parametrize(("takes_effect", "waiting"), [(False, 1), (True, 0)])
def test_an_action_that_is_cut_short_starts_again_unless_it_took_effect(takes_effect, waiting):
    session = Session(from_sample("loan", "en"), "en")

    def action():
        if takes_effect:
            session.commit(session.project.with_recipe(max_depth=1))
        raise KeyboardInterrupt

    inbox.queue(session, action)
    with pytest.raises(KeyboardInterrupt):
        session.actions.pop()()
    assert len(session.actions) == waiting


@pytest.mark.parametrize("label", ["C4.5", "−"])
def test_the_tree_that_is_pointed_at_is_made_in_spare_time_only(start, label):
    app = start("grow", sample="credit", pruning="none", seed=str(ord(label[0])))
    project, read = app.project, app.session.state(inbox.Inbox).reader(app.data("tree")["read"]["ticket"])
    coming = with_algorithm(project, "c45") if label == "C4.5" else with_next_size(project, -1)
    with RUNS.turn():
        read({"pointed": label})
    assert coming.tree_at_hand is None
    read({"pointed": label})
    assert coming.tree_at_hand is not None and app.session.project is project
