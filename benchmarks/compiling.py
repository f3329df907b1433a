"""The one wait: `dtviz compile` with an empty cache, against the same with a full one."""

import os
import subprocess
import sys
import tempfile


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for cache in ("An empty", "A full"):
            before = os.times()
            command = [sys.executable, "-m", "dtviz", "compile"]
            subprocess.run(
                command, check=True, capture_output=True, env=os.environ | {"NUMBA_CACHE_DIR": folder}
            )
            *_, user, system, seconds = (now - then for now, then in zip(os.times(), before, strict=True))
            print(f"{cache} cache: {seconds:.0f} s, with {user + system:.0f} s of CPU", flush=True)
