"""Takes the manual's pictures, by doing what its guides say: `make pictures`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.harness import App, launch_chromium, running_server


def take(app: App, name: str) -> None:
    app.page.mouse.move(700, 5)
    app.page.screenshot(path=Path(__file__).with_name(f"{name}.png"))


def deciding(app: App) -> None:
    take(app.open().sample("Customer churn"), "data")
    take(app.go("Grow"), "grow")
    with app.go("Segments").revising():
        app.widget("decide").get_by_role("button").first.click()
    app.type("action", "call").type("hit_value", "11").type("action_cost", "3").page.keyboard.press("Escape")
    take(app.settle(), "segments")
    take(app.go("Predict").press("predict_tab", "Check"), "check")


def teaching(app: App) -> None:
    take(app.open("grow?sample=tennis").press("algorithm", "ID3"), "arithmetic")
    app.open("prune?sample=credit").page.get_by_role("button", name="fully grown").click()
    take(app.settle(), "prune")
    take(app.open("compare?sample=titanic"), "compare")


with running_server(env={"DTVIZ_KEEP": "0"}) as address, sync_playwright() as playwright:
    browser = launch_chromium(playwright)
    for guide in (deciding, teaching):
        guide(App(browser, address))
