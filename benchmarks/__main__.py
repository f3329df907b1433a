"""`python -m benchmarks [--tiny] [NAME ...]`: one part at a time, each under its own cap and deadline."""

import argparse
import os
import sys
from typing import NamedTuple

from benchmarks import guard


class Part(NamedTuple):
    function: str  # as module.function
    gigabytes: float
    minutes: float


PARTS = {
    "fitting": Part("fitting.main", 6, 20),
    "compiling": Part("compiling.main", 3, 10),
    "scale": Part("scale.main", 4, 5),
    "reading": Part("reading.main", 4, 10),
    "accuracy": Part("accuracy.main", 4, 30),
    "rates": Part("rates.main", 6, 30),
    "honesty": Part("honesty.main", 4, 40),
    "bounded": Part("bounded.main", 6, 15),
    "limits": Part("limits.main", 9, 60),
    "browser.start": Part("browser.start", 4, 10),
    "browser.clicks": Part("browser.clicks", 4, 10),
    "browser.dragging": Part("browser.dragging", 4, 10),
    "browser.million": Part("browser.million", 8, 10),
    "browser.filters": Part("browser.filters", 6, 15),
    "browser.pages": Part("browser.pages", 10, 20),
    "classroom.costs": Part("classroom.cost_of_actions", 3, 5),
    "classroom.class": Part("classroom.on_one_process", 3, 10),
    "classroom.nginx": Part("classroom.behind_nginx", 4, 10),
    "classroom.large": Part("classroom.beside_a_large_fit", 6, 10),
}
USUAL = ("fitting", "compiling", "scale", "reading", "accuracy", "rates", "honesty", "bounded")


def run(name: str) -> int:
    print(f"\n== {name}", flush=True)
    part = PARTS[name]
    module, function = part.function.split(".")
    call = f"from benchmarks.{module} import {function}; {function}()"
    return guard.run([sys.executable, "-u", "-c", call], 1024 * part.gigabytes, 60 * part.minutes)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("names", nargs="*", default=USUAL, help=f"browser, classroom, {', '.join(PARTS)}")
    parser.add_argument("--tiny", action="store_true", help="try the browser and classroom parts in seconds")
    options = parser.parse_args()
    chosen = {name: [one for one in PARTS if name in (one, one.split(".")[0])] for name in options.names}
    if not all(chosen.values()):
        parser.error(f"choose from: browser, classroom, {', '.join(PARTS)}")
    if options.tiny:
        os.environ["DTVIZ_BENCH_TINY"] = "1"
    with guard.one_at_a_time():
        failed = [one for group in chosen.values() for one in group if run(one)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
