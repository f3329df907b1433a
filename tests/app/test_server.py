"""The server as it is really started. These also fail when a private part of Streamlit that we use moves."""

import ast
import asyncio
import os
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest
import streamlit
from packaging.requirements import Requirement
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from dtviz.ui.server import hooks
from tests.browser.harness import running_server
from tests.shared import REPOSITORY

# Runs a module with Streamlit's ways out of the process replaced by a note in a file.
RECORDED = """
import runpy, sys
from streamlit import cli_util, net_util

notes, module = sys.argv[1], sys.argv[2]
del sys.argv[1:3]

def note(text):
    with open(notes, "a") as file:
        print(text, file=file)

for owner, name, stand_in in (
    (net_util, "get_external_ip", lambda: note("outside address")),
    (net_util, "get_internal_ip", lambda: None),
    (cli_util, "open_browser", note),
):
    assert hasattr(owner, name)
    setattr(owner, name, stand_in)
runpy.run_module(module, run_name="__main__")
"""


@pytest.fixture
def notes(tmp_path):
    (tmp_path / "notes").touch()
    return tmp_path / "notes"


@pytest.fixture
def serve(notes, tmp_path):
    def started(line, **env):
        def command(port):
            return [sys.executable, "-c", RECORDED, notes, *line.format(port=port).split()]

        return running_server(command, env={"HOME": str(tmp_path), "DISPLAY": ":0"} | env)

    return started


def accepts(server, name, origin=None):
    """Connect to our own server on loopback, as a page would that knows it under this name."""
    port = int(server.rsplit(":", 1)[1])
    with socket.create_connection(("127.0.0.1", port)) as own:
        try:
            with connect(
                f"ws://{name}:{port}/_stcore/stream", sock=own, origin=origin or f"http://{name}:{port}"
            ):
                return True
        except InvalidStatus:
            return False


def first_note(notes):
    deadline = time.monotonic() + 30
    while not notes.read_text() and time.monotonic() < deadline:
        time.sleep(0.05)
    return notes.read_text()


def test_dtviz_opens_a_browser_and_accepts_only_local_names(serve, notes):
    with serve("dtviz open --port {port}") as server:
        assert first_note(notes) == f"{server}\n"
        assert all(accepts(server, name) for name in ("127.0.0.1", "localhost", "[::1]"))
        assert not accepts(server, "trees.test")


def test_without_a_browser_other_names_and_other_local_pages_are_refused_with_the_remedy(serve, notes):
    with serve("dtviz open --port {port} --no-browser") as server:
        assert accepts(server, "127.0.0.1") and not accepts(server, "trees.test")
        for other_page in ("http://127.0.0.1:1", "http://localhost:1", "null"):
            assert not accepts(server, "127.0.0.1", origin=other_page)
        with pytest.raises(HTTPError) as refusal:
            urlopen(Request(server, headers={"Host": "trees.test"}))
        with refusal.value as answer:
            assert answer.code == 403 and "--allow-host trees.test" in answer.read().decode()
    assert notes.read_text() == ""


def test_a_proxys_name_is_accepted_once_its_owner_gives_it(serve):
    with serve("dtviz open --port {port} --no-browser --allow-host trees.test") as server:
        assert accepts(server, "trees.test") and accepts(server, "localhost")
        assert not accepts(server, "other.test")
        assert not accepts(server, "127.0.0.1", origin="http://127.0.0.1:1")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_dtviz_is_no_failure(serve, stop):
    with serve("dtviz open --port {port} --no-browser") as server:
        os.kill(server.pid, stop)
        ended = os.waitid(os.P_PID, server.pid, os.WEXITED | os.WNOWAIT)
    assert (ended.si_code, ended.si_status) == (os.CLD_EXITED, 0)


def test_the_owners_list_of_names_is_kept(serve):
    with serve("dtviz open --port {port}", STREAMLIT_SERVER_ALLOWED_HOSTS="trees.test") as server:
        assert accepts(server, "trees.test") and not accepts(server, "other.test")


def test_plain_streamlit_run_opens_a_browser_and_never_looks_up_the_outside_address(serve, notes):
    with serve("streamlit run app.py --server.port={port}") as server:
        assert first_note(notes) == f"{server}\n"
        assert accepts(server, "localhost") and not accepts(server, "trees.test")
        assert not accepts(server, "127.0.0.1", origin="http://other.test")
    assert "outside address" not in notes.read_text()


def test_another_app_would_look_it_up(serve, notes, tmp_path):
    (tmp_path / "bare.py").touch()
    with serve(f"streamlit run {tmp_path}/bare.py --server.port={{port}} --server.headless=true") as server:
        assert not accepts(server, "127.0.0.1", origin="http://other.test")
    assert notes.read_text() == "outside address\n"


def test_only_one_file_reaches_inside_streamlit():
    def reaches_inside(node):
        if isinstance(node, ast.ImportFrom):
            return (node.module or "").split(".")[0] == "streamlit"
        if isinstance(node, ast.Import):
            return any(alias.name.startswith("streamlit.") for alias in node.names)
        on_st = isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "st"
        return on_st and (node.attr.startswith("_") or node.attr in private_modules)

    folder = Path(streamlit.__file__).parent
    modules = {path.stem for path in folder.iterdir()} - {"column_config", "components", "typing"}
    private_modules = {name for name in modules if isinstance(vars(streamlit).get(name), ModuleType)}
    files = [REPOSITORY / "app.py", *REPOSITORY.glob("pages/*.py"), *REPOSITORY.glob("dtviz/**/*.py")]
    found = [f.name for f in files if any(map(reaches_inside, ast.walk(ast.parse(f.read_text("utf-8")))))]
    assert found == ["streamlit_internals.py"]


def test_accepted_connections_send_without_delay():
    def delays(listener):
        with socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
            return not accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert delays(listener)
        hooks.send_without_delay()
        assert not delays(listener)


def test_the_server_starts_where_it_may_not_list_its_sockets(monkeypatch):
    def refuse(*_):
        raise psutil.AccessDenied

    async def start():
        async with hooks.lifespan(None):
            return True

    monkeypatch.setattr(psutil.Process, "net_connections", refuse)
    monkeypatch.setattr(streamlit, "get_option", {"server.headless": True}.get)
    with ThreadPoolExecutor() as pool:  # Playwright may have left a loop running on this thread
        assert pool.submit(asyncio.run, start()).result()


def test_the_psutil_required_can_list_sockets():
    lines = (REPOSITORY / "requirements.txt").read_text().splitlines()
    (psutil_required,) = (Requirement(line) for line in lines if line.startswith("psutil"))
    assert "5.9.8" not in psutil_required.specifier  # `net_connections` came in 6.0


def test_the_server_says_where_it_is_and_nothing_else(tmp_path):
    def command(port):
        return [sys.executable, "-m", "dtviz", "open", "--no-browser", f"--port={port}"]

    with (tmp_path / "log").open("w") as log, running_server(command, log=log) as server:
        lines = [line for line in (tmp_path / "log").read_text().splitlines() if "Uvicorn" not in line]
    assert lines == [f"dtviz is running at {server}. Press Ctrl+C to stop it."]
