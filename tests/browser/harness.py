"""A real server on loopback, and a real Chromium to drive it."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from functools import partial
from pathlib import Path

from tests.shared import REPOSITORY

FIRST_START = 180_000  # milliseconds; the kernels may have to compile
SLOWDOWN = 4  # of the browser's processor, while it is hurried
# The shell is the same engine without the toolbars, which the others build for every new window.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
IDLE = '[data-test-script-state="notRunning"]'
SETTLED = Path(__file__).with_name("settled.js").read_text("utf-8")


@contextlib.contextmanager
def running_server(command=None, *, log=subprocess.DEVNULL, cwd=REPOSITORY, env=None, port=None, base=""):
    """Yield the address of the app, and kill it afterwards. `command` makes the command line from a port."""
    if port is None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    default = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        f"--server.port={port}",
        "--server.headless=true",
    ]
    data = tempfile.TemporaryDirectory()  # never the user's own
    env = os.environ | {"DTVIZ_DATA_DIR": data.name} | (env or {})
    process = subprocess.Popen(
        command(port) if command else default, cwd=cwd, stdout=log, stderr=log, env=env
    )
    address = f"http://127.0.0.1:{port}{base}"
    try:
        while not _answers(address):
            assert process.poll() is None, "the server stopped"
            time.sleep(0.05)
        yield Server(address, process.pid)
    finally:
        process.kill()
        process.wait()
        data.cleanup()


class Server(str):
    """An address that knows its process."""

    def __new__(cls, address, pid):
        server = super().__new__(cls, address)
        server.pid = pid
        return server


def _answers(address):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{address}/_stcore/health", timeout=5
        ).close()
    except OSError:
        return False
    return True


def launch_chromium(playwright):
    """Use the system's Chromium if there is one, else Playwright's own."""
    found = next(filter(None, map(shutil.which, CHROMIUMS)), None)
    return playwright.chromium.launch(executable_path=found)


class App:
    """One user's window at 1366 × 768. It notes script errors, and requests to any other host."""

    def __init__(self, browser, address, **context):
        self.address = address
        self.context = browser.new_context(
            **{"viewport": {"width": 1366, "height": 768}, "locale": "en-GB"} | context
        )
        self.context.add_init_script(SETTLED)
        self.page = self.context.new_page()
        self.page.set_default_timeout(30_000)
        self.outside, self.errors = [], []
        self.page.on("request", self._note_request)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def _note_request(self, request):
        if not request.url.startswith((self.address, "data:", "blob:")):
            self.outside.append(request.url)

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        return self.settle()

    def settle(self):
        """Wait for the revision that answers all that this window has sent."""
        self.revision = self.page.evaluate(f"settled({FIRST_START})")
        return self

    @contextlib.contextmanager
    def revising(self):
        """Round an act that Streamlit sends only after a delay: wait for a new revision."""
        before = self.settle().revision
        yield
        self.page.wait_for_function("(old) => dtvizRevision() > old", arg=before, timeout=FIRST_START)
        self.settle()

    def hurry(self, pause, *acts):
        """Do the acts `pause` milliseconds apart on a slow processor, whatever the page is doing."""
        session = self.context.new_cdp_session(self.page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
        for act in acts:
            act()
            self.page.wait_for_timeout(pause)
        session.send("Emulation.setCPUThrottlingRate", {"rate": 1})
        session.detach()
        return self.settle()

    def keys(self, *names):
        """Acts for `hurry`."""
        return [partial(self.page.keyboard.press, name) for name in names]

    def click(self, selector, *, held=None, touch=False):
        """An act for `hurry`: a tap or a click where the element is now."""
        box = self.page.locator(f"{selector}:visible").first.bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        if touch:
            return partial(self.page.touchscreen.tap, *middle)
        return partial(self.page.mouse.click, *middle, delay=held)

    def highlighted(self):
        return self.page.locator('[data-path][aria-selected="true"]').get_attribute("data-path")

    def inspected(self):
        return self.role("inspector").get_attribute("data-node")

    def role(self, name):
        return self.page.locator(f'[data-role="{name}"]')

    def act(self, role):
        self.role(role).click()
        return self.settle()

    def pick(self, column):
        """A row of the inspector's candidates."""
        self.role("candidates").get_by_role("rowheader", name=column, exact=True).click()
        return self.settle()

    def pruner(self, name):
        if not self.widget("method").count():
            self.press("prune_tab", re.compile("Other methods|其他剪枝方法"))
        return self.press("method", name)

    def leaves(self, selector):
        return int(re.search(r"(\d+) lea", self.page.locator(selector).inner_text())[1])

    def go(self, name):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
        return self.settle()

    def upload(self, file):
        with self.revising():
            self.page.locator("input[type=file]").first.set_input_files(file)
        return self

    def widget(self, key):
        return self.page.locator(f".st-key-{key}")

    def press(self, key, text=None):
        """Click a button or, given its text, one option of a segmented control."""
        self.widget(key).locator("button:visible").filter(has_text=text).last.click()
        return self.settle()

    def choose(self, key, text):
        self.widget(key).locator("input").click()
        self.page.get_by_role("option").filter(has_text=text).first.click()
        return self.settle()

    def sample(self, name):
        """The cards are in a menu while the user's own table is open."""
        if not self.widget("sample").is_visible():
            self.page.get_by_role("button", name="Samples").click()
        self.widget("sample").locator("label").filter(has_text=name).click()
        return self.settle()

    def type(self, key, text):
        field = self.widget(key).locator("input")
        field.fill(text)
        field.press("Enter")
        return self.settle()

    def node(self, path):
        return self.page.locator(f'[data-path="{path}"]')

    def click_node(self, path):
        self.node(path).locator(".figures").first.click(force=True)
        return self.settle()

    def text(self, key=None):
        return (self.widget(key) if key else self.page.locator("body")).inner_text()

    def close(self):
        self.context.close()
