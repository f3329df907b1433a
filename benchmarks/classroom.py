"""A class at once on loopback, speaking Streamlit's own protocol: alone, and beside one large table."""

import asyncio
import json
import random
import re
import secrets
import statistics
import tempfile
import time
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks import tables
from benchmarks.size import sized
from dtviz.ui.server.reads import TOKEN_HEADER
from dtviz.ui.session.owner import COOKIE
from tests.browser.harness import running_server
from tests.nginx import USER, nginx_before

ON_ONE, ON_TWO, OTHERS, SECONDS, LARGE_ROWS = sized((60, 100, 30, 240, 1_000_000), (3, 3, 3, 4, 20_000))
PAUSE = sized((2.0, 5.0), (0.1, 0.3))
ARRIVAL_SECONDS = sized(20, 1)
MEMORY_READINGS = 8
AS_FOR_A_CLASS = {"DTVIZ_KEEP": "0"}
DIRECT = build_opener(ProxyHandler({}))


class User:
    """A browser's side of a connection. So many real browsers would use up the cores themselves."""

    def __init__(self, socket: Any, server: str, query: str) -> None:
        self.headers = {name: socket.request.headers[name] for name in ("Cookie", "Authorization")}
        self.socket, self.server, self.query, self.page = socket, server, query, "grow"
        self.widgets: dict[str, str] = {}  # their ids, by key
        self.components: dict[str, str] = {}  # and their data
        self.planned: list[tuple[str, Any]] = []
        self.errors = 0

    async def rerun(self, key: str = "", value: Any = None) -> float:
        """Change one widget, and return the seconds until the page is whole."""
        message = BackMsg()
        message.rerun_script.query_string, message.rerun_script.page_name = self.query, self.page
        if key:
            state = message.rerun_script.widget_states.widgets.add(id=self.widgets[key])
            if isinstance(value, bool):
                state.bool_value = value
            elif isinstance(value, int):
                state.double_value = value
            else:
                state.string_array_value.data.append(value)
        self.widgets.clear()
        start = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        while (reply := ForwardMsg.FromString(await self.socket.recv())).WhichOneof(
            "type"
        ) != "script_finished":
            self._note(reply.delta)
        return time.perf_counter() - start

    def _note(self, delta: Any) -> None:
        element = delta.new_element
        kind = element.WhichOneof("type")
        self.errors += kind == "exception" or (
            kind == "alert" and element.alert.format == element.alert.ERROR
        )
        is_widget = kind in ("button_group", "number_input", "bidi_component")
        widget = getattr(element, kind) if is_widget else delta.add_block.popover
        key = widget.id.rsplit("-", 1)[-1].rstrip()  # editions differ by spaces
        self.widgets[key] = widget.id
        if kind == "bidi_component":
            self.components[key] = widget.json

    async def click_node(self, dice: random.Random) -> float:
        drawing, read = self.components["tree"], json.loads(self.components["inspector_panel"])["read"]
        node = dice.choice(re.findall(r'data-path=\\"([\w.]+)', drawing))
        query = urlencode({"node": node, "ticket": read["ticket"]})
        request = Request(
            f"{self.server}/{read['url']}?{query}", headers=self.headers | {TOKEN_HEADER: read["token"]}
        )
        start = time.perf_counter()
        await asyncio.to_thread(lambda: DIRECT.open(request).read())
        return time.perf_counter() - start

    async def act(self, dice: random.Random) -> float:
        """Opening a menu or a tab, and closing it, are actions too."""
        if self.planned:
            return await self.rerun(*self.planned.pop(0))
        roll = dice.random()
        if roll < 0.15:
            self.page = "prune" if self.page == "grow" else "grow"
            return await self.rerun()
        if roll < 0.35:
            return await self.rerun("algorithm", dice.choice(["ID3", "C4.5", "CART"]))
        if roll < 0.45:
            self.planned = [("max_depth", dice.randint(2, 12)), ("settings_menu", False)]
            return await self.rerun("settings_menu", True)
        if self.page == "grow":
            return await self.click_node(dice)
        if "method" not in self.widgets:
            return await self.rerun("prune_tab", "Other methods")
        return await self.rerun("method", dice.choice(["CCP", "REP", "PEP", "MEP", "EBP"]))


Waits = list[tuple[float, float]]  # when each action began, and the seconds that it took


def joining(server: str) -> Any:
    address = f"{server.replace('http', 'ws')}/_stcore/stream"
    password = b64encode("{username}:{password}".format(**USER).encode()).decode()
    own = {"Cookie": f"{COOKIE}={secrets.token_hex(32)}", "Authorization": f"Basic {password}"}
    options: dict[str, Any] = {"max_size": None, "proxy": None, "ping_interval": None}
    return connect(address, subprotocols=["streamlit"], additional_headers=own, **options)


async def student(server: str, seed: int, over: asyncio.Event, waits: Waits) -> int:
    """A seed of their own gives each student other rows to learn from, so no two share a tree."""
    dice = random.Random(seed)
    await asyncio.sleep(dice.uniform(0, ARRIVAL_SECONDS))
    async with joining(server) as socket:
        user = User(socket, server, f"sample=credit&seed={seed}")
        waits.append((time.monotonic(), await user.rerun()))
        while not over.is_set():
            await asyncio.sleep(dice.uniform(*PAUSE))
            waits.append((time.monotonic(), await user.act(dice)))
        return user.errors


@asynccontextmanager
async def lesson(server: str, students: int, processes: list[Any]) -> AsyncIterator[Waits]:
    for process in processes:  # the lecturer loads the kernels
        async with joining(process) as socket:
            lecturer = User(socket, process, "sample=credit")
            await lecturer.rerun()
            lecturer.page = "prune"
            await lecturer.rerun()
            await lecturer.rerun("prune_tab", "Other methods")
            await lecturer.rerun("method", "EBP")
    over, waits = asyncio.Event(), []
    everyone = asyncio.gather(*(student(server, seed, over, waits) for seed in range(1, students + 1)))
    yield waits
    over.set()
    print(f"Errors: {sum(await everyone)}")


def summary(what: str, waits: list[float]) -> None:
    if len(waits) < 2:
        print(f"{what}: too few actions")
        return
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20, method="inclusive")[-1]
    print(f"{what}: {len(waits)} actions, median {median:.2f} s, p95 {p95:.2f} s, longest {max(waits):.2f} s")


async def whole_class(server: str, users: int, processes: list[Any]) -> None:
    memory, watched = [], [psutil.Process(one.pid) for one in processes]
    async with lesson(server, users, processes) as waits:
        before = sum(sum(one.cpu_times()[:2]) for one in watched)
        for _ in range(MEMORY_READINGS):
            await asyncio.sleep(SECONDS / MEMORY_READINGS)
            memory.append(sum(one.memory_info().rss for one in watched) // 2**20)
    summary(f"{users} users for {SECONDS} s", [wait for _, wait in waits])
    print(
        f"CPU: {1000 * (sum(sum(one.cpu_times()[:2]) for one in watched) - before) / len(waits):.0f} ms each"
    )
    print(f"Memory every {SECONDS / MEMORY_READINGS:g} s: {memory} MB")


def on_one_process() -> None:
    with running_server(env=AS_FOR_A_CLASS) as server:
        asyncio.run(whole_class(server, ON_ONE, [server]))


def behind_nginx() -> None:
    with (
        running_server(env=AS_FOR_A_CLASS) as first,
        running_server(env=AS_FOR_A_CLASS) as second,
        tempfile.TemporaryDirectory() as folder,
        nginx_before([first, second], Path(folder)) as port,
    ):
        asyncio.run(whole_class(f"http://127.0.0.1:{port}", ON_TWO, [first, second]))


def cost_of_actions() -> None:
    """The server's CPU for one user's actions, once it has done each before."""

    async def measure(server: Any) -> None:
        process, dice = psutil.Process(server.pid), random.Random(0)
        async with joining(server) as socket:
            user = User(socket, server, "sample=credit&goal=answers&pruning=none")
            await user.rerun()
            await asyncio.sleep(ARRIVAL_SECONDS / 2)  # it is still warming up
            for name, act in {"unchanged page": user.rerun, "node": lambda: user.click_node(dice)}.items():
                await act()
                before = sum(process.cpu_times()[:2])
                for _ in range(OTHERS):
                    await act()
                print(f"{name}: {1000 * (sum(process.cpu_times()[:2]) - before) / OTHERS:.0f} ms of CPU")

    with running_server(env=AS_FOR_A_CLASS) as server:
        asyncio.run(measure(server))


def beside_a_large_fit() -> None:
    async def measure(server: Any) -> None:
        async with lesson(server, OTHERS, [server]) as waits:
            await asyncio.sleep(1.5 * ARRIVAL_SECONDS)
            async with joining(server) as socket:
                analyst, began = User(socket, server, ""), time.monotonic()
                took = await analyst.rerun()
                assert not analyst.errors
        summary(
            f"{OTHERS} users, while another reads and fits {LARGE_ROWS:,} rows ({took:.1f} s)",
            [wait for at, wait in waits if began - wait <= at <= began + took],
        )

    with tempfile.TemporaryDirectory() as folder:
        X, y = tables.classification(LARGE_ROWS)
        X.assign(y=y.map({0: "no", 1: "yes"})).to_parquet(file := Path(folder, "large.parquet"))
        with running_server(env=AS_FOR_A_CLASS | {"DTVIZ_OPEN_FILE": str(file)}) as server:
            asyncio.run(measure(server))
