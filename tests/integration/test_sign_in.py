"""Streamlit's sign-in, set up as docs/hosting.md says, against a provider of our own."""

import secrets
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.harness import FIRST_START, IDLE, App, launch_chromium, running_server
from tests.integration.provider import CLIENT, running_provider

TABLE = {"name": "salaries.csv", "mimeType": "text/csv", "buffer": b"x,y\n1,a\n2,b\n"}


@pytest.fixture(scope="module")
def provider():
    with running_provider() as address:
        yield address


@pytest.fixture(scope="module")
def server(provider, tmp_path_factory):
    file = tmp_path_factory.mktemp("auth") / "secrets.toml"

    def command(port):
        settings = {
            "redirect_uri": f"http://127.0.0.1:{port}/oauth2callback",
            "cookie_secret": secrets.token_hex(32),
            "client_id": CLIENT,
            "client_secret": secrets.token_hex(8),
            "server_metadata_url": f"{provider}/.well-known/openid-configuration",
        }
        file.write_text("[auth]\n" + "".join(f'{name} = "{value}"\n' for name, value in settings.items()))
        return [sys.executable, "-m", "dtviz", "open", "--port", str(port), "--no-browser"]

    with running_server(
        command, env={"STREAMLIT_SECRETS_FILES": str(file), "no_proxy": "127.0.0.1"}
    ) as address:
        yield address


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture
def new_app(playwright, server, provider):
    browser, apps = launch_chromium(playwright), []

    def make():
        apps.append(App(browser, server))
        return apps[-1]

    yield make
    browser.close()
    assert [url for app in apps for url in app.outside if not url.startswith(provider)] == []
    assert [error for app in apps for error in app.errors] == []


def meets_only_the_button(app, path):
    app.page.goto(f"{app.address}/{path}")
    app.widget("sign_in").locator("button").wait_for(timeout=FIRST_START)
    app.page.locator(IDLE).wait_for()  # a stranger's page has no components, and so no revision
    return app.page.get_by_test_id("stMain").inner_text().strip() == "Sign in to dtviz"


def sign_in(app, account, path=""):
    assert meets_only_the_button(app, path)
    app.widget("sign_in").locator("button").click()
    app.page.locator("[name=account]").fill(account)
    app.page.keyboard.press("Enter")
    expect(app.widget("chrome" if account else "sign_in")).to_be_visible(timeout=FIRST_START)
    return app.settle() if account else app


def test_a_stranger_gets_no_further_on_any_page(new_app):
    app = new_app()
    assert all(meets_only_the_button(app, path) for path in ("prune", "", "export?sample=iris"))
    assert meets_only_the_button(sign_in(app, ""), "grow")  # the provider refused


def test_a_work_opens_only_for_its_account_in_its_browser(new_app):
    app = sign_in(new_app(), "first").upload(TABLE).go("Grow")
    address = app.page.url.removeprefix(f"{app.address}/")
    assert "salaries.csv" in app.open(address).text()

    assert meets_only_the_button(app, "auth/logout") and meets_only_the_button(app, address)
    for stranger in (sign_in(app, "second"), sign_in(new_app(), "first")):
        text = stranger.open(address).text()
        assert "another browser or account" in text and "salaries.csv" not in text

    assert "salaries.csv" in sign_in(app, "first", "auth/logout").open(address).text()
