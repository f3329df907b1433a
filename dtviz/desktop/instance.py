"""The one server that a user's double clicks share."""

import time
from pathlib import Path

import psutil

SECONDS_BETWEEN_LOOKS = 0.1


class Instance:
    """A file in the data folder: a line that names the process, and then one with its address."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.file = folder / "running.txt"

    def running_address(self) -> str | None:
        """Wait for a server that is starting. None means that this process is to be the server."""
        while not self._claim():
            time.sleep(SECONDS_BETWEEN_LOOKS)  # whoever has just made the file writes its first line
            if self._process() is None:
                self.leave()
            elif lines := self._lines()[1:]:
                return lines[0]
        return None

    def announce(self, address: str) -> None:
        with self.file.open("a") as file:
            file.write(f"{address}\n")

    def leave(self) -> None:
        self.file.unlink(missing_ok=True)

    def stop(self) -> None:
        if process := self._process():
            everyone = [process, *process.children(recursive=True)]
            process.terminate()
            psutil.wait_procs(everyone, timeout=10)

    def _claim(self) -> bool:
        try:
            with self.file.open("x") as file:
                file.write(f"{_name(psutil.Process())}\n")
        except FileExistsError:
            return False
        return True

    def _lines(self) -> list[str]:
        try:
            return self.file.read_text().splitlines()
        except FileNotFoundError:
            return []

    def _process(self) -> psutil.Process | None:
        try:
            name = self._lines()[0]
            process = psutil.Process(int(name.split()[0]))
            return process if _name(process) == name else None
        except (IndexError, ValueError, psutil.Error):
            return None


def _name(process: psutil.Process) -> str:
    """A later process may get the same number, but not at the same time."""
    return f"{process.pid} {process.create_time():.0f}"
