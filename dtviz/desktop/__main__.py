"""Open the browser on the running server, or become that server. The installer uses `--quit`."""

import os
import signal
import sys
import threading
import traceback
import webbrowser
from functools import partial
from pathlib import Path

from dtviz.desktop.instance import Instance
from dtviz.desktop.window import show_failure, show_status
from dtviz.i18n import Translator, language_of, system_locale
from dtviz.ui.session.environment import data_folder
from dtviz.ui.session.handover import hand_over

LINES_OF_CAUSE = 4


def main(arguments: list[str], t: Translator) -> None:
    instance = Instance(data_folder())
    if arguments == ["--quit"]:
        instance.stop()
        return
    query = f"/?{hand_over(Path(arguments[0]))}" if arguments else ""
    if address := instance.running_address():
        webbrowser.open(address + query)
        return
    log = data_folder() / "log.txt"
    sys.stdout = sys.stderr = log.open("w", encoding="utf-8", buffering=1)  # there is no console
    try:
        stopped = _serve(instance, query, t)
    except Exception:
        stopped = False
        traceback.print_exc()
    if not stopped:
        cause = "\n".join(log.read_text("utf-8").splitlines()[-LINES_OF_CAUSE:])
        show_failure(t, t("desktop.cause", cause=cause, log=log))
    instance.leave()


def _serve(instance: Instance, query: str, t: Translator) -> bool:
    """Return whether the server ended as it was asked to."""
    addresses: list[str] = []

    def ready(address: str) -> None:
        addresses.append(address)
        instance.announce(address)
        threading.Thread(target=webbrowser.open, args=[address + query], daemon=True).start()

    stop = partial(signal.raise_signal, signal.SIGINT)
    shown = (t, lambda: bool(addresses), lambda: webbrowser.open(addresses[0]), stop)
    threading.Thread(target=show_status, args=shown, name="dtviz-window", daemon=True).start()
    try:
        from dtviz.ui.server import hooks, launch  # slow, so the window comes first

        hooks.WHEN_READY.append(ready)
        launch.serve(None, None, "127.0.0.1", None, browser=False)
    except SystemExit as end:
        return not end.code
    except KeyboardInterrupt:
        pass
    return True


if __name__ == "__main__":
    translator = Translator(language_of(system_locale()))
    try:
        main(sys.argv[1:], translator)
    except OSError as error:  # such as a data folder that cannot be written
        show_failure(translator, str(error))
    os._exit(0)  # Tk cannot be shut down from another thread than its own
