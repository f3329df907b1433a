"""Takes the README's picture: `make picture`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.harness import App, launch_chromium, running_server

with running_server() as address, sync_playwright() as playwright:
    app = App(launch_chromium(playwright), address).open("grow?sample=titanic")
    app.page.screenshot(path=Path(__file__).with_suffix(".png"))
