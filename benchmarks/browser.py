"""What a user waits for, measured inside Chromium, beside a rerun of an empty Streamlit app."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks import tables
from benchmarks.size import sized
from tests.browser.harness import IDLE, App, launch_chromium, running_server
from tests.shared import REPOSITORY

REPEATS = sized(9, 2)
POINTING_MILLISECONDS = 100  # a mouse is on its target at least so long before its button comes up
MAP_ROWS, MILLION = sized((70_000, 1_000_000), (500, 2000))
PAGES = ("Grow", "Prune", "Compare", "Predict", "Export", "Learn", "Data")
EMPTY_APP = """
import streamlit as st
from dtviz.ui.server.hooks import send_without_delay
if "runs" not in st.session_state:
    send_without_delay()
st.button("rerun", key="go")
st.session_state.runs = st.session_state.get("runs", 0) + 1
st.container(key="runs").text(st.session_state.runs)
"""
APPEARED = "(selector) => document.querySelector(selector)"  # asked every frame, unlike a locator
# Milliseconds from a click to the first frame in which the watched element's text has changed.
CLICK = """async (target, watched) => {
    const text = () => document.querySelector(watched)?.textContent;
    const [before, start] = [text(), performance.now()];
    target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
    while (text() === before || text() === undefined) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""
# Frames a second while the slider moves in every frame: by one stop, or through all of a long sequence.
DRAG = """async (slider) => {
    const [frames, start] = [120, performance.now()];
    for (let frame = 0; frame < frames; frame++) {
        const stops = Number(slider.max) + 1;
        slider.value = (frame * Math.ceil(stops / frames)) % stops;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }
    return (1000 * frames) / (performance.now() - start);
}"""


def median_click(app: App, targets: list[Any], watched: str, *, pointed: bool = False) -> float:
    times = []
    for target in targets:
        if pointed:
            target.hover(force=True)
            app.page.wait_for_timeout(POINTING_MILLISECONDS)
        times.append(target.evaluate(CLICK, watched))
        app.settle()
    return statistics.median(times)


def node_clicks(app: App, *, pointed: bool = False) -> float:
    """Nodes not looked at before, so that each needs its own search."""
    paths = app.page.locator(".question").evaluate_all("nodes => nodes.map((node) => node.dataset.path)")
    nodes = [app.node(path) for path in paths[1 : REPEATS + 1]]
    return median_click(app, nodes, "[data-role=inspector]", pointed=pointed)


def algorithm_changes(app: App, watched: str, *, pointed: bool) -> float:
    """Each round has a new seed, and goes to the other two algorithms, so every tree is grown afresh."""
    times, names = [], {"id3": "ID3", "c45": "C4.5", "cart": "CART"}
    for seed, first in enumerate(sized([*names] * 2, ["id3"]), 1):
        settings = f"goal=answers&algorithm={first}&pruning=none&max_depth=9&test_share=0.25&seed={seed}"
        app.open(f"grow?sample=credit&{settings}")
        for name in (name for own, name in names.items() if own != first):
            button = app.widget("algorithm").locator("button", has_text=name)
            times.append(median_click(app, [button], watched, pointed=pointed))
    return statistics.median(times)


def size_changes(app: App, watched: str, *, pointed: bool) -> float:
    """One step down from each of several trees, so that no size has been drawn before."""
    times = []
    for seed in range(1, REPEATS + 1):
        app.open(f"grow?sample=credit&goal=answers&max_leaves=12&pruning=none&test_share=0.25&seed={seed}")
        fewer = app.widget("size").locator("button:visible").first
        times.append(median_click(app, [fewer], watched, pointed=pointed))
    return statistics.median(times)


def noisy_table(rows: int, folder: Path) -> Path:
    X, y = tables.classification(rows)
    X.round(5).assign(y=y.map({0: "no", 1: "yes"})).to_csv(folder / "large.csv", index=False)
    return folder / "large.csv"


def through_every_page(app: App, file: Path) -> None:
    received: list[int] = []
    app.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(len(frame)))
    )
    app.open()
    start = time.perf_counter()
    app.upload(file)
    print(f"  upload and read {time.perf_counter() - start:.1f} s")
    for name in PAGES:
        received.clear()
        start = time.perf_counter()
        errors = app.go(name).page.get_by_test_id("stAlertContentError").count()
        took, sent = time.perf_counter() - start, sum(received) / 1024
        print(f"  {name:8} {took:5.1f} s, {sent:5.0f} KB sent, {errors} errors", flush=True)


def large_table(browser: Any, address: str, rows: int, folder: Path, empty: float) -> None:
    print(f"{rows:,} rows:")
    app = App(browser, address)
    through_every_page(app, noisy_table(rows, folder))
    app.go("Grow").press("preset", "Textbook")
    print(f"  full tree: {app.text('summary').splitlines()[0]}")
    show("  node click to table", node_clicks(app), empty)
    folds = [app.page.locator(".fold").last] * 5
    show("  opening a fold", median_click(app, folds, ".dtviz-tree .frame"), empty)
    app.close()


def tree_map(browser: Any, address: str, folder: Path) -> None:
    """A full tree on this many noisy rows has over 10,000 nodes."""
    X, y = tables.classification(MAP_ROWS)
    X.round(3).assign(y=y.map({0: "no", 1: "yes"})).to_csv(folder / "map.csv", index=False)
    app = App(browser, address).open().upload(folder / "map.csv").go("Grow").press("preset", "Textbook")
    leaves = int(app.text("summary").split()[0].replace(",", ""))
    frames = app.go("Prune").page.locator("[data-role=alpha]").evaluate(DRAG)
    print(f"Dragging alpha over a map of {2 * leaves - 1:,} nodes: {frames:.0f} frames a second")
    app.close()


def _command(port: int) -> list[str]:
    return [sys.executable, "-m", "dtviz", "open", f"--port={port}", "--no-browser"]


def seconds_to_start(browser: Any, name: str, kernels: Path) -> float:
    """From starting the command to the first tree."""
    app = App(browser, "")
    began = time.perf_counter()
    with running_server(_command, env=sized({"NUMBA_CACHE_DIR": str(kernels)}, {})) as address:
        app.address, answered = address, time.perf_counter() - began
        app.page.goto(f"{address}/grow")
        app.page.wait_for_function(APPEARED, arg=".st-key-algorithm")
        page = time.perf_counter() - began
        app.page.wait_for_function(APPEARED, arg="[data-path=root]", timeout=180_000)
        tree = time.perf_counter() - began
        print(f"{name}: server after {answered:.1f} s, page {page:.1f} s, tree {tree:.1f} s")
        app.close()
    return tree


def show(what: str, milliseconds: float, empty: float) -> None:
    print(f"{what:42} {milliseconds:5.0f} ms  {milliseconds / empty:4.1f}× the empty rerun", flush=True)


@contextmanager
def chromium() -> Iterator[tuple[Any, Path]]:
    """A browser, and a folder to work in."""
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        yield launch_chromium(playwright), Path(name)


def empty_rerun(browser: Any, folder: Path) -> float:
    (folder / "empty.py").write_text(EMPTY_APP)
    shutil.copytree(REPOSITORY / ".streamlit", folder / ".streamlit")
    run = [sys.executable, "-m", "streamlit", "run", "empty.py", "--server.headless=true"]
    with running_server(
        lambda port: [*run, f"--server.port={port}"], cwd=folder, env={"PYTHONPATH": str(REPOSITORY)}
    ) as address:
        app, times = App(browser, address), []
        for _ in range(2):  # only the second connection is free of Nagle's delay, as dtviz's are
            app.page.goto(address)
            app.page.locator(f"{IDLE} .st-key-runs").wait_for()
        for _ in range(REPEATS):
            app.page.locator(f"{IDLE} .st-key-runs").get_by_text(str(len(times) + 1)).wait_for()
            times.append(app.widget("go").locator("button").evaluate(CLICK, ".st-key-runs"))
        empty = statistics.median(times)
        show("Empty Streamlit rerun", empty, empty)
        app.close()
    return empty


def warm(browser: Any, address: str) -> App:
    """A window on a server that has loaded its kernels."""
    return App(browser, address).open("prune?sample=credit&goal=answers")


def start() -> None:
    with chromium() as (browser, folder):
        first = seconds_to_start(browser, "First-ever start", kernels := folder / "kernels")
        # The first tree need not wait for the kernels, so its server may have ended before they were saved.
        compiling = [sys.executable, "-m", "dtviz", "compile"]
        subprocess.run(compiling, check=True, env=os.environ | sized({"NUMBA_CACHE_DIR": str(kernels)}, {}))
        later = [seconds_to_start(browser, "Later start", kernels) for _ in range(sized(3, 1))]
        print(f"The first-ever start takes {first / statistics.median(later):.1f}× a later one")


def clicks() -> None:
    """A mouse points before it clicks, and so has things fetched ahead. A finger or a key does not."""
    with chromium() as (browser, folder):
        empty = empty_rerun(browser, folder)
        for hand, pointed in (("mouse", True), ("touch", False)):
            for what, watched in (("tree", ".dtviz-tree .frame"), ("score", ".st-key-summary")):
                with running_server() as address:  # a new one, with nothing in its cache
                    app = warm(browser, address)
                    for change, measure in (("algorithm", algorithm_changes), ("size", size_changes)):
                        show(
                            f"By {hand}: {change} to new {what}",
                            measure(app, watched, pointed=pointed),
                            empty,
                        )
                    app.close()
            with running_server() as address:
                app = warm(browser, address)
                for tab, share in (("arithmetic", 0), ("picture", 0.25)):
                    app.open(f"grow?sample=credit&goal=answers&pruning=none&test_share={share}")
                    show(f"By {hand}: node to its panel, {tab}", node_clicks(app, pointed=pointed), empty)
                app.close()


def dragging() -> None:
    with chromium() as (browser, folder), running_server() as address:
        app = App(browser, address).open("prune?sample=credit&goal=answers&pruning=none&test_share=0")
        app.page.locator('[data-role="expand"]').click()
        nodes = app.settle().page.locator("[data-path]").count()
        frames = app.page.locator("[data-role=alpha]").evaluate(DRAG)
        print(f"Dragging alpha at {nodes} nodes: {frames:.0f} frames a second")
        app.close()
        tree_map(browser, address, folder)


def million() -> None:
    """Grow is clicked as soon as the table shows, while it is still being written to the disk."""
    with chromium() as (browser, folder), running_server() as address:
        file, app = noisy_table(MILLION, folder), warm(browser, address).open()
        began = time.perf_counter()
        app.upload(file)
        print(f"{MILLION:,} × 20: upload and read {time.perf_counter() - began:.1f} s")
        link = app.page.get_by_test_id("stTopNavLink").filter(has_text="Grow")
        waited = link.evaluate(CLICK, "[data-path=root]") / 1000
        print(f"From there to the first tree on Grow {waited:.1f} s")


def pages() -> None:
    with chromium() as (browser, folder):
        empty = empty_rerun(browser, folder)
        for rows in sized((100_000, MILLION), (MILLION,)):
            with running_server() as address:  # a new one, or it would still hold the smaller table
                warm(browser, address).close()
                large_table(browser, address, rows, folder, empty)


def filters() -> None:
    """The server's memory while one filter is changed fifty times."""
    with chromium() as (browser, folder), running_server() as address:
        app = warm(browser, address).open().upload(noisy_table(MILLION, folder)).go("Grow").go("Data")
        app.press("data_tab", "Prepare").choose("prepare_column", "x0").press(
            "prepare_tool", "Keep some rows"
        )
        for change in range(1, 51):
            app.type("keep_least", f"{change / 100 - 3:.2f}")
            if change % 10 == 0:
                app.go("Grow").go("Data")
                status = Path(f"/proc/{address.pid}/status").read_text()
                now, peak = (int(status.split(name)[1].split()[0]) / 2**20 for name in ("VmRSS:", "VmHWM:"))
                print(f"After {change} changes {now:.2f} GB, at most {peak:.2f} GB", flush=True)
