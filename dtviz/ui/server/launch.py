"""Starting the server from the `dtviz` command."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from dtviz.ui.session.environment import KEEP, OPEN_FILE, OPEN_TARGET

LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


def app_folder() -> Path:
    """Where app.py is: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parents[2]
    return package / "_app" if (package / "_app").is_dir() else package.parent


def serve(
    file: Path | None,
    target: str | None,
    host: str,
    port: int | None,
    browser: bool,
    keep: bool | None = None,
    names: Sequence[str] = (),
) -> None:
    """Run the app until it is interrupted. Every new session starts from any `file`."""
    gc.disable()  # until the imports are done, which leave no garbage to find
    from dtviz.ui.server import streamlit_internals

    streamlit_internals.never_look_up_outside_address()  # the address is printed before app.py is imported
    for name, value in ((OPEN_FILE, file and file.resolve()), (OPEN_TARGET, target)):
        os.environ[name] = str(value or "")
    if keep is not None:
        os.environ[KEEP] = str(int(keep))
    options = {
        "server.address": host,
        "server.port": port,
        "server.headless": None if browser else "true",
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    flags += [f"--server.allowedHosts={name}" for name in (*names, *LOCAL_HOSTS) if names]
    for stop in (signal.SIGINT, signal.SIGTERM):  # the server passes these on once it has shut down
        signal.signal(stop, lambda *_: sys.exit(0))
    threading.Thread(target=_prepare, name="dtviz-prepare", daemon=True).start()
    streamlit_internals.run_command(["run", str(app_folder() / "app.py"), *flags])


def _prepare() -> None:
    """Load the engine while the server and the browser are still starting."""
    try:
        from dtviz.ui.server import warmup

        warmup.start()
    finally:
        gc.enable()
