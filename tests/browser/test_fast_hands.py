"""Acting before the last run has ended, on a slow processor. Only the end of each burst is waited for."""

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PAUSES = (0, 50, 100, 200)  # milliseconds between one act and the next
NOTE_SLIDER = """() => {
    const slider = document.querySelector('[data-role=alpha]');
    window.stops = [];
    (function note() { stops.push(Number(slider.value)); requestAnimationFrame(note); })();
}"""


@pytest.fixture
def app(new_app):
    return new_app(has_touch=True)


def test_quick_arrow_keys_then_an_edit_hit_the_highlighted_node(app):
    app.open("grow?sample=credit&goal=answers&pruning=none")
    for pause in PAUSES:
        app.page.locator(".frame").focus()
        app.hurry(
            pause,
            *app.keys("Home", "ArrowDown", "ArrowDown", "ArrowRight"),
            app.click("[data-role=edit]"),
            lambda: app.role("leaf").dispatch_event("click"),
        )
        assert app.highlighted() == app.inspected() == "0.1"
        assert app.page.locator("[data-path]", has_text="✎").get_attribute("data-path") == "0.1"
        app.press("undo")


def test_quick_clicks_on_next_split_go_one_step_each(app):
    app.open("grow?sample=credit&goal=answers&pruning=none")
    questions = app.page.locator("[data-path][aria-expanded=true]")
    for pause in PAUSES:
        app.hurry(pause, app.click("[data-role=first]"), *[app.click("[data-role=next]")] * 3)
        assert app.page.locator("[data-role=step]").inner_text().startswith("step 3 /")
        made = questions.and_(app.page.locator(":not(.unsplit)"))
        assert made.count() == 3 and app.highlighted() == app.inspected() != "root"


def test_twelve_presses_are_twelve_stops(app):
    app.open("prune?sample=credit&goal=answers&pruning=none")
    slider = app.page.locator("[data-role=alpha]")
    slider.focus()
    app.page.evaluate(NOTE_SLIDER)
    for pause, key, stop in zip(PAUSES, ["ArrowRight", "ArrowLeft"] * 2, [12, 0] * 2, strict=True):
        app.page.evaluate("stops.length = 0")
        app.hurry(pause, *app.keys(*[key] * 12))
        seen = app.page.evaluate("stops")
        assert seen == sorted(seen, reverse=stop == 0) and slider.input_value() == str(stop)
        assert app.leaves("[data-role=readout]") == int(app.text("size").split()[2])


def test_use_this_split_takes_the_threshold_in_the_field(app):
    app.open("grow?sample=credit&goal=answers")
    for pause, threshold in zip(PAUSES, (40, 41, 42, 43), strict=True):
        app.pick("age").role("cuts").fill(str(threshold))
        app.hurry(0, app.click("[data-role=use-split]", held=pause or None, touch=not pause))
        assert f"up to {threshold}" in app.node("0").text_content()
        app.press("undo")


def test_a_download_takes_the_name_in_the_field(app):
    app.open("export").press("export_tab", "SQL")
    for held, touch in [(None, True), *((pause, False) for pause in PAUSES)]:
        app.widget("sql_table").locator("input").fill(f"loans_{held}")
        with app.page.expect_download() as download:
            app.hurry(0, app.click(".st-key-get_sql button", held=held, touch=touch))
        assert f'FROM "loans_{held}"' in download.value.path().read_text()


def test_a_click_after_undo_does_not_bring_the_setting_back(app):
    app.open("grow?sample=credit&goal=answers").press("algorithm", "ID3")
    for pause in PAUSES[::2]:
        app.press("algorithm", "C4.5")
        app.hurry(
            pause,
            app.click(".st-key-undo button"),
            *[app.click("[data-role=first]"), app.click("[data-role=last]")] * 2,
        )
        app.hurry(0, app.click("[data-role=first]"))  # the root: a leaf's inspector names no criterion
        assert (
            "information gain" in app.text("inspector")
            and app.widget("redo").locator("button").first.is_enabled()
        )


def test_every_press_of_a_button_counts(app):
    app.open("learn")
    app.hurry(0, *[app.click(".st-key-next button")] * 4)
    expect(app.widget("topic").get_by_role("radio").nth(1)).to_be_checked()
    assert "2 of 3" in app.text()


def test_a_lost_event_is_sent_again(app):
    to_lose = []

    def between(browser_end):
        server_end = browser_end.connect_to_server()
        browser_end.on_message(lambda message: to_lose.pop() if to_lose else server_end.send(message))

    app.page.route_web_socket("**/_stcore/stream", between)
    app.open("grow")
    to_lose.append("one")
    assert "2 leaves" in app.press("fewer_leaves").text("summary") and not to_lose


def test_the_server_never_counts_on_the_browsers_cache_of_messages(app):
    """A reference to a message that the browser has just dropped would stop the page for good."""
    kinds = set()

    def note(frame):
        kinds.add(ForwardMsg.FromString(frame).WhichOneof("type"))

    app.page.on("websocket", lambda socket: socket.on("framereceived", note))
    app.open("grow?sample=credit&goal=answers").go("Data")
    assert "delta" in kinds and "ref_hash" not in kinds
