"""Thirty users at once on loopback, speaking Streamlit's own protocol, and one of them with a large table."""

import asyncio
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks import tables
from tests.browser.harness import running_server

USERS, SECONDS, PAUSE = 30, 120, (2.0, 5.0)
LARGE_ROWS = 1_000_000


class User:
    """A browser's side of a connection. Thirty real browsers would use up the cores themselves."""

    def __init__(self, socket: Any, query: str) -> None:
        self.socket, self.query, self.page = socket, query, "grow"
        self.widgets: dict[str, Any] = {}
        self.errors = 0

    async def rerun(self, key: str = "", value: Any = None) -> float:
        """Change one widget, and return the seconds until the page is whole."""
        message = BackMsg()
        message.rerun_script.query_string, message.rerun_script.page_name = self.query, self.page
        if key:
            state = message.rerun_script.widget_states.widgets.add(id=self.widgets[key].id)
            if key == "node":
                state.string_value = value
            elif key == "max_depth":
                state.double_value = value
            else:
                state.string_array_value.data.append(value)
        start = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        while (reply := ForwardMsg.FromString(await self.socket.recv())).WhichOneof(
            "type"
        ) != "script_finished":
            self._note(reply.delta.new_element)
        return time.perf_counter() - start

    def _note(self, element: Any) -> None:
        kind = element.WhichOneof("type")
        self.errors += kind == "exception" or (
            kind == "alert" and element.alert.format == element.alert.ERROR
        )
        if kind in ("selectbox", "button_group", "number_input"):
            self.widgets[getattr(element, kind).id.rsplit("-", 1)[-1]] = getattr(element, kind)

    async def act(self, dice: random.Random) -> float:
        roll = dice.random()
        if roll < 0.15:
            self.page = "prune" if self.page == "grow" else "grow"
            return await self.rerun()
        if roll < 0.35:
            return await self.rerun("algorithm", dice.choice(["ID3", "C4.5", "CART"]))
        if roll < 0.5:
            return await self.rerun("max_depth", dice.randint(2, 12))
        if self.page == "prune":
            return await self.rerun("method", dice.choice(["CCP", "REP", "PEP", "MEP", "EBP"]))
        return await self.rerun("node", dice.choice(self.widgets["node"].options))


async def student(address: str, seed: int, until: float, waits: list[tuple[float, float]]) -> int:
    dice = random.Random(seed)
    await asyncio.sleep(dice.uniform(0, PAUSE[1]))
    async with connect(address, subprotocols=["streamlit"], max_size=None, proxy=None) as socket:
        user = User(socket, f"sample=credit&seed={seed}")
        waits.append((time.monotonic(), await user.rerun()))
        while time.monotonic() < until:
            await asyncio.sleep(dice.uniform(*PAUSE))
            waits.append((time.monotonic(), await user.act(dice)))
        return user.errors


async def analyst(address: str, delay: float) -> tuple[float, float]:
    """Grow and cross-validate a tree on the large table. Return when that began and ended."""
    await asyncio.sleep(delay)
    async with connect(address, subprotocols=["streamlit"], max_size=None, proxy=None) as socket:
        start = time.monotonic()
        await User(socket, "").rerun()
        return start, time.monotonic()


async def lesson(server: Any) -> None:
    address = f"{server.replace('http', 'ws')}/_stcore/stream"
    await student(address, 0, 0, [])  # loads the kernels
    waits: list[tuple[float, float]] = []
    start = time.monotonic()
    students = asyncio.gather(
        *(student(address, seed, start + 1.5 * SECONDS, waits) for seed in range(1, USERS + 1))
    )
    large = asyncio.create_task(analyst(address, SECONDS + 1))
    memory = []
    for _ in range(6):
        await asyncio.sleep(SECONDS / 6)
        memory.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)])) // 1024)
    errors, (began, ended) = sum(await students), await large
    summary(f"{USERS} users for {SECONDS} s", [wait for at, wait in waits if at < began])
    print(f"Memory every {SECONDS // 6} s: {memory} MB")
    summary(
        f"While another reads and fits {LARGE_ROWS:,} rows ({ended - began:.0f} s)",
        [w for at, w in waits if began <= at <= ended],
    )
    print(f"Errors: {errors}")


def summary(what: str, waits: list[float]) -> None:
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    print(f"{what}: {len(waits)} actions, median {median:.2f} s, p95 {p95:.2f} s, longest {max(waits):.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        X, y = tables.classification(LARGE_ROWS)
        X.assign(y=y.map({0: "no", 1: "yes"})).to_parquet(file := Path(folder, "large.parquet"))
        with running_server(env={"DTVIZ_OPEN_FILE": str(file)}) as server:
            asyncio.run(lesson(server))
