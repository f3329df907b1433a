"""The system's Firefox, driven by WebDriver BiDi. Playwright needs a build of its own."""

import contextlib
import itertools
import json
import shutil
import subprocess
import time

from websockets.sync.client import connect

from tests.browser.harness import SETTLED

# Firefox calls its makers' services by itself; with no names resolved, it reaches only our server.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "intl.accept_languages": "en-GB"}
SECONDS = 180  # the kernels may have to compile


@contextlib.contextmanager
def running_firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Install Firefox (Debian: firefox-esr)."
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = until(lambda: _port(profile), "Firefox to listen")
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
                yield Window(socket)
        finally:
            process.terminate()


def _port(profile):
    with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
        return json.loads((profile / "WebDriverBiDiServer.json").read_text())["ws_port"]


def until(ask, what):
    deadline = time.monotonic() + SECONDS
    while not (answer := ask()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return answer


class Window:
    """One tab at 1366 × 768. It notes script errors, and what the page requests."""

    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count(1)
        self.errors, self.requests = [], []
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        self._send(
            "session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"], contexts=[self._tab]
        )
        self._send("browsingContext.setViewport", context=self._tab, viewport={"width": 1366, "height": 768})
        self._send("script.addPreloadScript", functionDeclaration=f"() => {{{SETTLED}}}")

    def open(self, address):
        self._send("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def all(self, selector, reading="element.textContent"):
        """Evaluate `reading` for each element that matches."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return json.loads(self._evaluate(f"JSON.stringify({found}.map((element) => {reading}))")["value"])

    def shows(self, selector, text=""):
        """Wait for an element with this text, and return all of its text."""
        return until(lambda: [one for one in self.all(selector) if text in one], f"{text!r} in {selector}")[0]

    def box(self, selector, text=""):
        """Where the element is, in the revision that answers all that the window has sent."""
        self._evaluate(f"settled({SECONDS * 1000})")
        found = self.all(selector, "[element.textContent, element.getBoundingClientRect()]")
        return next(box for words, box in found if text in words and box["width"])

    def click(self, selector, text=""):
        self.mouse(move_to(self.box(selector, text)), DOWN, UP)

    def mouse(self, *actions):
        source = {"type": "pointer", "id": "mouse", "actions": actions}
        self._send("input.performActions", context=self._tab, actions=[source])

    def upload(self, file):
        self.shows("input[type=file]")
        field = self._evaluate("document.querySelector('input[type=file]')")
        self._send(
            "input.setFiles", context=self._tab, element={"sharedId": field["sharedId"]}, files=[str(file)]
        )

    def _evaluate(self, code):
        answer = self._send(
            "script.evaluate", expression=code, target={"context": self._tab}, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return answer["result"]

    def _send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(SECONDS))).get("id") != number:
            event = message["params"]
            if "request" in event:
                self.requests.append(event["request"]["url"])
            elif event["type"] == "javascript" and event["level"] == "error":
                self.errors.append(event["text"])
        assert message["type"] == "success", message
        return message["result"]


DOWN, UP = {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}


def move_to(box, across=0.5):
    return {
        "type": "pointerMove",
        "x": round(box["x"] + box["width"] * across),
        "y": round(box["y"] + box["height"] / 2),
    }
