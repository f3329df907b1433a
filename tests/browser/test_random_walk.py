"""A seeded walk over all pages that never waits. Wherever it ends, the screen tells one story."""

import os
import random

import pytest

PAGES = ("Data", "Grow", "Prune", "Segments", "Compare", "Predict", "Export", "Learn")
SEEDS = range(int(os.environ.get("DTVIZ_WALKS", "1")))
ACTS_ON_A_PAGE = 10
CLICKED = (
    "[data-path] .figures",
    "[data-path] :is(.fold, .refold)",
    ".stepper button:not([data-role=play])",
    "[data-role=curve]",
    ".dtviz-table tbody[tabindex]",
    "[class*=st-key-tabs_] button",
    ":is(.st-key-algorithm, .st-key-preset, .st-key-method) [role=radio]",
    ":is(.st-key-undo, .st-key-redo, .st-key-discard, .st-key-keep_edits) button",
    ":is(.st-key-lowest, .st-key-simplest) button, [data-role=form]",
    ".dtviz-panel :is(summary, button:not([data-download]))",
    ":is(.st-key-size, .st-key-clear_case) button",
    "[data-segment] .badge, [data-role=budget]",
    ":is(.st-key-next, .st-key-back, .st-key-show, .st-key-next_node) button",
)
KEYS = {
    ".frame": ("ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight"),
    "[data-role=alpha]": ("ArrowLeft", "ArrowRight"),
}
# The middle of one of the things on screen just now, picked by two numbers from 0 to 1.
SOMETHING = """([selectors, kind, which]) => {
    const middle = (one) => {
        const box = one.getBoundingClientRect();
        return [box.x + box.width / 2, box.y + box.height / 2];
    };
    const inSight = (one) => one.contains(document.elementFromPoint(...middle(one)));
    const kinds = selectors.map((selector) => [...document.querySelectorAll(selector)].filter(inSight))
        .filter((all) => all.length);
    const all = kinds[Math.floor(kind * kinds.length)];
    return all ? middle(all[Math.floor(which * all.length)]) : null;
}"""
FOCUS = "(one) => (document.querySelector(one)?.focus(), document.activeElement.matches(one))"
ERRORS = "[data-testid=stException], [data-testid=stAlertContentError], [role=dialog]:has-text('rror')"


def wander(app, chance):
    """One act. It draws the same numbers whatever it finds, so that a seed always takes the same route."""
    kind, which, on_keys, pause = (
        chance.random(),
        chance.random(),
        chance.random() < 0.25,
        chance.choice((0, 50, 100, 200)),
    )
    selector = chance.choice(list(KEYS))
    keys = chance.choices(KEYS[selector], k=3)
    if on_keys and app.page.evaluate(
        FOCUS,
        selector,
    ):
        for key in keys:
            app.page.keyboard.press(key)
    elif point := app.page.evaluate(SOMETHING, [CLICKED, kind, which]):
        app.page.mouse.click(*point)
    app.page.wait_for_timeout(pause)


def walk(app, chance, pages):
    for name in pages:
        app.page.get_by_test_id("stTopNavLink").filter(has_text=name).dispatch_event("click")
        for _ in range(ACTS_ON_A_PAGE):
            wander(app, chance)
    app.settle()
    app.page.keyboard.press("Escape")
    assert app.page.locator(ERRORS).all_inner_texts() == []


@pytest.mark.parametrize("seed", SEEDS)
def test_after_a_walk_that_never_waits_everything_agrees(app, seed):
    chance = random.Random(seed)
    app.open(f"grow?sample=credit&goal={('rates', 'answers')[seed % 2]}")
    walk(app, chance, [*chance.sample(PAGES, len(PAGES)), "Prune", "Grow", "Grow"])
    on_grow = app.highlighted(), app.inspected(), app.text("summary")
    assert on_grow[0] == on_grow[1]
    app.page.reload()  # now the screen knows only what was stored
    app.widget("inspector").wait_for()
    assert (app.settle().highlighted(), app.inspected(), app.text("summary")) == on_grow

    app.go("Prune").pruner("CCP")
    slider = app.page.locator("[data-role=alpha]")
    walk(app, chance, ["Grow", "Prune"])
    if not slider.count() or "Leaves control" in app.text("pruning"):  # the walk sized the tree another way
        app.pruner("CCP")
    stop, leaves = slider.input_value(), app.leaves("[data-role=readout]")
    assert leaves == app.go("Grow").leaves(".st-key-summary")
    assert app.go("Prune").page.locator("[data-role=alpha]").input_value() == stop
