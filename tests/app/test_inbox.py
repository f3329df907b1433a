"""Events from the browser: once, in order, and on what was drawn."""

import pytest

from dtviz.tree.split import Cut
from dtviz.ui.session import inbox
from dtviz.ui.session.document import from_sample
from dtviz.ui.session.session import Session

REFUSED = "had just changed"


def press(ticket):
    return ticket, "press", None


def leaf_button(app, path):
    return (
        app.send("tree", "select", path).unfold(f"steer_menu_{hash(app.project.edits)}").ticket("steer_leaf")
    )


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


def test_an_edit_goes_to_its_own_node_whatever_is_selected(start):
    app = start("grow", sample="credit", pruning="none")
    make_leaf = leaf_button(app, "0")
    assert edited(app.send("tree", "select", "1").post(press(make_leaf))) == [(0,)]
    assert app.widget("node").value == "0" and REFUSED not in app.text


def test_an_edit_outlasts_a_change_elsewhere_but_not_one_of_its_node(start):
    app = start("grow", sample="credit", pruning="none")
    below, above, beside = (leaf_button(app, path) for path in ("0.0", "0", "1"))
    assert edited(app.post(press(above), press(beside))) == [(0,), (1,)] and REFUSED not in app.text
    before = app.project
    assert app.post(press(below)).project is before and REFUSED in app.text
    assert REFUSED in app.send("tree", "select", "1").text


def test_a_stop_of_another_trees_slider_is_refused(start):
    app = start("prune", sample="credit", pruning="none")
    slider = app.ticket("alpha")
    assert app.set("max_depth", 2).post((slider, "alpha", 20)).project.pruning is None
    assert REFUSED in app.text


def test_a_late_click_on_one_tree_selects_nothing_in_the_next(start):
    app = start("grow", sample="credit", pruning="none")
    first_tree = app.ticket("tree")
    assert app.set("max_depth", 3).post((first_tree, "select", "0.1")).widget("node").value == "root"
    assert app.send("tree", "select", "0.1").widget("node").value == "0.1"


def test_a_press_uses_the_threshold_that_arrives_with_it(start):
    app = (
        start("grow", sample="iris", goal="answers")
        .set("inspector_tab", "cuts")
        .set("threshold_number_0.0", 4.0)
    )
    use, before = press(app.ticket("use_split")), app.project
    app.widget("threshold_number_0.0").set_value(99.0)
    assert app.post(use).project is before and "same way" in app.at.error[0].value
    app.widget("threshold_number_0.0").set_value(5.0)
    assert app.post(use).project.tree.split(0) == Cut(2, (5.0,))


def test_nothing_offered_keeps_an_earlier_table_alive(start):
    app = start("grow", sample="credit", goal="answers")
    tree = app.ticket("tree")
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
