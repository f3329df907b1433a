import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.harness import App, launch_chromium, running_server

expect.set_options(timeout=30_000)  # as for every other wait: a busy machine is slow, not wrong

# Without a graphics card, painting Streamlit's spinners and fades takes a third of the browser's time.
STILL = """{
    const still = new CSSStyleSheet();
    still.replaceSync('*, ::before, ::after { animation: none !important; transition: none !important }');
    document.adoptedStyleSheets.push(still);
}"""


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log.txt"


@pytest.fixture(scope="session")
def data_folder(tmp_path_factory):
    """The environment of a server that shares its kept work with `server`."""
    return {"DTVIZ_DATA_DIR": str(tmp_path_factory.mktemp("data"))}


@pytest.fixture(scope="session")
def server(server_log, data_folder):
    with server_log.open("w") as log, running_server(log=log, env=data_folder) as address:
        yield address


@pytest.fixture
def new_app(browser, server, server_log):
    """Opens windows. The test fails if one contacts another host, or either side hits an error."""
    apps, logged = [], len(server_log.read_text())

    def make(address=server, *, animated=False, **context):
        apps.append(App(browser, address, **context))
        if not animated:
            apps[-1].context.add_init_script(STILL)
        return apps[-1]

    yield make
    for app in apps:
        app.close()
    assert [(app.outside, app.errors) for app in apps] == [([], [])] * len(apps)
    assert "Traceback" not in server_log.read_text()[logged:]


@pytest.fixture
def app(new_app):
    return new_app()
