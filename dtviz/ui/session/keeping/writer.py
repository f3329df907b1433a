"""The one thread that writes kept work, so that no click waits for the disk."""

import logging
import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dtviz.errors import DtvizError
from dtviz.ui.session.document import Document
from dtviz.ui.session.keeping import shelf
from dtviz.ui.session.keeping.note import NOTE, Note, read_note, write_note
from dtviz.ui.session.state import PageState

PAUSE_SECONDS = 0.2  # lets the page reach the browser first, and makes one write of several quick changes
SWEEP_SECONDS = 600


@dataclass(eq=False)
class Kept(PageState):
    """A session's dealings with the disk."""

    folder: Path | None = None  # None if its work is not kept
    asked: tuple[Document, Note] | None = None  # what the writer was last given
    asked_at: float = 0.0
    written: tuple[Document, Note] | None = None
    trouble: Exception | None = None  # of the last write
    told: bool = False  # of that trouble
    forgotten: bool = False  # and not changed since


class Writer:
    def __init__(self) -> None:
        self._waiting: dict[Path, tuple[Kept, Document, Note]] = {}  # only the latest of each work
        self._writing: Path | None = None
        self._root: Path  # of the shelf; the thread starts with the first work, which names it
        self._cancelled = False  # the write under way
        self._change = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="dtviz-keep", daemon=True)

    def ask(self, kept: Kept, document: Document, note: Note) -> None:
        assert kept.folder is not None
        with self._change:
            self._waiting[kept.folder] = kept, document, note
            self._root = kept.folder.parents[1]
            if self._thread.ident is None:
                self._thread.start()
            self._change.notify_all()

    def is_busy_with(self, folder: Path) -> bool:
        with self._change:
            return folder in self._waiting or folder == self._writing

    def remove(self, folder: Path) -> None:
        """A write that is under way removes whatever it still adds."""
        with self._change:
            self._waiting.pop(folder, None)
            self._cancelled |= folder == self._writing
        shelf.remove(folder)

    def finish(self, seconds: float = 30) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._waiting and self._writing is None, seconds)

    def _run(self) -> None:
        if sys.platform == "linux":  # elsewhere it would apply to the whole process
            os.nice(10)  # a large table is written just when its first tree needs the cores
        sweep_at = 0.0
        while True:
            time.sleep(PAUSE_SECONDS)
            grown = False
            while (added := self._write_next()) is not None:
                grown |= added
            if grown or time.monotonic() >= sweep_at:
                with suppress(OSError):
                    shelf.sweep(self._root)
                sweep_at = time.monotonic() + SWEEP_SECONDS
            with self._change:
                self._change.wait_for(lambda: self._waiting, SWEEP_SECONDS)

    def _write_next(self) -> bool | None:
        """Return whether a table was added, or None if nothing was waiting."""
        with self._change:
            if not self._waiting:
                return None
            folder = self._writing = next(iter(self._waiting))
            kept, document, note = self._waiting.pop(folder)
        added, trouble = False, None
        try:
            added = _write(folder, kept, document, note)
        except Exception as error:
            if not isinstance(error, OSError | DtvizError | MemoryError):
                logging.getLogger("dtviz").exception("A work could not be kept")
            trouble = error.with_traceback(None)
        with self._change:
            if self._cancelled:
                with suppress(OSError):
                    shelf.remove(folder)
                kept.written = None
            else:
                kept.trouble, kept.told = trouble, kept.told and trouble is not None
            self._writing, self._cancelled = None, False
            self._change.notify_all()
        return added


def _write(folder: Path, kept: Kept, document: Document, note: Note) -> bool:
    """Replacing the note is the one step that changes what is kept."""
    from dtviz.ui.session.keeping.packing import pack  # Parquet stays off the first screen

    if aside := shelf.aside(shelf.entry_at(folder), note):
        folder.rename(aside)
    shelf.make(folder)
    old = read_note(folder)
    found, before = {file.name for file in folder.iterdir()}, old.parts if old else set()
    try:
        if (packed := pack(folder, document, note, kept.written)) is not None:
            write_note(folder, packed)
            kept.written = document, packed
    finally:
        # Another server may be adding files, so only those that this write made or replaced are ours.
        current = read_note(folder)
        made = {file.name for file in folder.iterdir()} - found if current == old else set()
        for name in (before | made) - {NOTE, *(current.parts if current else ())}:
            (folder / name).unlink(missing_ok=True)
    return packed is not None and bool(packed.parts - before - {packed.settings})


WRITER = Writer()
