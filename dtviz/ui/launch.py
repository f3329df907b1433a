"""Starting the server from the `dtviz` command."""

import gc
import os
import sys
import threading
from pathlib import Path

OPEN_FILE, OPEN_TARGET = "DTVIZ_OPEN_FILE", "DTVIZ_OPEN_TARGET"  # only whoever starts the server sets these


def app_folder() -> Path:
    """Where app.py is: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parent


def serve(file: Path | None, target: str | None, host: str, port: int | None, browser: bool) -> None:
    """Run the app until it is interrupted. With a file, every new visit starts from it."""
    gc.disable()  # until the imports are done, which leave no garbage to find
    from streamlit import net_util
    from streamlit.web import cli

    # Streamlit would ask an outside host for this machine's address when it listens beyond loopback.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    for name, value in ((OPEN_FILE, file and file.resolve()), (OPEN_TARGET, target)):
        os.environ[name] = str(value or "")
    options = {
        "server.address": host,
        "server.port": port,
        "server.headless": None if browser else "true",
        "logger.hideWelcomeMessage": "false",
    }
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    threading.Thread(target=_prepare, name="dtviz-prepare", daemon=True).start()
    cli.main()


def _prepare() -> None:
    """Load the engine while the server and the browser are still starting."""
    try:
        from dtviz.ui import warmup
    finally:
        gc.freeze()
        gc.enable()
    warmup.start()
