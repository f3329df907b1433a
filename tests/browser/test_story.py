"""The story in the app, and as the file that it downloads."""

import pytest
from playwright.sync_api import expect

from dtviz.export.formats import export
from dtviz.i18n import Translator
from tests.explain.test_story import grown, project, table

# Every text lies inside the window, and none lies on another.
FAULTS = """() => {
    const parts = [...document.querySelectorAll(
        `.dtviz-story :is(header > *, .question, .answer, .group, .figures, article, .chapter p.quiet,
        .dtviz-alpha, [data-role=story-legend], footer)`
    )].filter((one) => one.innerText && !one.matches('article *'))
        .map((one) => [one.innerText, one.getBoundingClientRect()]);
    return parts.flatMap(([text, a], index) => [
        ...(a.left < 0 || a.top < 0 || a.right > innerWidth || a.bottom > innerHeight ? [text] : []),
        ...parts.slice(0, index).filter(([, b]) =>
            Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2
        ).map(([other]) => `${text} over ${other}`),
    ]);
}"""


def part(page, name):
    return page.locator(f'[data-role="story-{name}"]')


def faults_of_every_step(page):
    return page.evaluate(f"""() => {{
        const [faults, next] = [{FAULTS}, document.querySelector('[data-role=story-next]')];
        const found = faults();
        while (!next.disabled) found.push(...(next.click(), faults()));
        return found;
    }}""")


def test_a_clicker_tells_it_and_leads_back(app):
    page = app.open("prune?sample=tennis").go("Story").page
    expect(part(page, "sentence")).to_have_text("Of 14 days, 36% had no play.")
    app.hurry(20, *app.keys("ArrowRight", "PageDown", "ArrowLeft"))
    expect(part(page, "sentence")).to_contain_text("Among all 14 days, “outlook”")
    part(page, "why").click()
    expect(part(page, "candidates")).to_contain_text("humidity")
    page.keyboard.press("Escape")
    expect(part(page, "candidates")).to_be_hidden()
    app.press("language", "中文")
    expect(part(page, "sentence")).to_contain_text("在全部 14 个日子中")
    app.hurry(20, *app.keys(" ", "PageUp", "PageUp"))
    expect(part(page, "place")).to_have_text("开场")
    assert "lang=zh" in page.url
    for key, full in (("F5", True), ("f", False)):
        page.keyboard.press(key)
        page.wait_for_function("(full) => Boolean(document.fullscreenElement) === full", arg=full)
    with page.expect_download() as download:
        app.press("get_story")
    assert "在全部 14 个日子中" in download.value.path().read_text("utf-8")
    assert "/prune" in app.press("leave_story").page.url
    expect(app.widget("settings")).to_be_visible()
    app.go("故事").page.keyboard.press("Escape")
    page.wait_for_url("**/prune*")


@pytest.fixture
def play(browser, tmp_path):
    """Opens a story's file with the network off."""
    context, faults = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def opened(project, language="en"):
        file = tmp_path / "story.html"
        file.write_bytes(export(project, "story", Translator(language)))
        page.goto(file.as_uri())
        return page

    yield opened
    context.close()
    assert faults == []


@pytest.mark.parametrize(("width", "height", "language"), [(1024, 768, "en"), (1920, 1080, "zh")])
def test_every_step_fits(play, width, height, language):
    for name in ("large", "wide", "regression", "classes", "leaf"):
        page = play(project(name), language)
        page.set_viewport_size({"width": width, "height": height})
        page.reload()
        assert faults_of_every_step(page) == []


def test_long_names_on_a_deep_path_do_not_collide(play):
    frame = table(600).rename(columns={"town": "the_town_in_which_the_customer_last_lived"})
    frame.iloc[:, 2] = frame.iloc[:, 2] + "_upon_the_northern_river"
    page = play(grown(frame, "amount", frame.columns[:3], preset="textbook", max_depth=5))
    page.set_viewport_size({"width": 1024, "height": 735})
    page.reload()
    assert faults_of_every_step(page) == []


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_dots_move_unless_asked_not_to(play, motion, moves):
    page = play(project("rates"))
    page.emulate_media(reduced_motion=motion)
    start, at_once = page.evaluate("""() => {
        const picture = () => document.querySelector('canvas').toDataURL();
        const start = picture();
        document.querySelector('[data-role=story-next]').click();
        return [start, picture()];
    }""")
    page.locator('canvas[data-moving="false"]').wait_for()
    end = page.evaluate("document.querySelector('canvas').toDataURL()")
    assert end != start and (at_once != end) == moves


def test_users_text_stays_text(play):
    column, answer = "</script><b>kind</b>", "<!-- <i>red</i> & co"
    frame = table(200).replace({"red": answer}).rename(columns={"kind": column, "left": "</title>left"})
    page = play(grown(frame, "</title>left", [column], preset="textbook"))
    page.keyboard.press("ArrowRight")
    expect(part(page, "sentence")).to_contain_text(column)
    expect(part(page, "detail")).to_contain_text(answer)
    assert page.title() == "The story of “</title>left”"


def test_the_slider_prunes_the_overgrown_tree_offline_and_the_arrows_go_on(play):
    page = play(project("rates"))
    page.emulate_media(reduced_motion="reduce")
    while part(page, "place").inner_text() != "Why stop here?":
        page.keyboard.press("ArrowRight")
    readout = page.locator("[data-role=readout]")
    expect(readout).to_contain_text("against 1.00 on the rows it learnt from")
    slider = page.locator("[data-role=alpha]")
    slider.click(position={"x": slider.bounding_box()["width"] - 3, "y": 10})
    expect(readout).to_contain_text("1 leaf · AUC 0.50")
    expect(slider).not_to_be_focused()
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    expect(part(page, "way").locator("h2")).to_have_text(["ID3", "C4.5", "CART"])
