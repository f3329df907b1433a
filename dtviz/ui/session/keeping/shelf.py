"""The kept works on disk: a folder for each owner, and in it one for each work. Servers may share it."""

import hashlib
import os
import re
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dtviz.ui.session.keeping.note import NOTE, Note, read_note

KEPT_DAYS = 30  # since the last use
MOST_GIGABYTES = 2
MOST_WORKS = 1000
WRITING_SECONDS = 600  # a file that no note names may be another server's write, until it is this old


@dataclass(frozen=True)
class Entry:
    folder: Path
    used: float
    note: Note | None  # None if it is damaged

    @property
    def content(self) -> str:
        return self.folder.name if self.note is None else self.note.content

    @property
    def is_listed(self) -> bool:
        return self.note is None or self.note.is_listed


def is_key(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{16}", text) is not None


def entry_at(folder: Path) -> Entry | None:
    try:
        used = (folder / NOTE).stat().st_mtime
    except OSError:
        return None
    return Entry(folder, used, read_note(folder)) if time.time() - used < KEPT_DAYS * 86400 else None


def entries(owner_folder: Path) -> list[Entry]:
    """The latest first."""
    found = filter(None, map(entry_at, works_in(owner_folder)))
    return sorted(found, key=lambda entry: -entry.used)


def make(folder: Path) -> None:
    """Make a work's folder, and those of dtviz above it, for this user alone."""
    for level in (*reversed(folder.parents[:3]), folder):
        level.mkdir(0o700, parents=True, exist_ok=True)


def aside(entry: Entry | None, next_note: Note) -> Path | None:
    """Where a work goes when its address moves on to another table. None if it is simply replaced."""
    if entry is None or entry.note is None or not entry.note.is_own or next_note.has_table_of(entry.note):
        return None
    return entry.folder.with_name(hashlib.sha256(f"{entry.folder} {entry.used}".encode()).hexdigest()[:16])


def remove(folder: Path) -> None:
    with suppress(FileNotFoundError):
        (folder / NOTE).unlink()  # first, so that what an interruption leaves is no work
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)


def sweep(root: Path) -> None:
    """Remove what has expired, what an interrupted write left, and then what is past the bounds."""
    sized: list[tuple[bool, float, int, Path]] = []
    for owner_folder in root.glob("[0-9a-f]" * 64):
        seen = set()
        for entry in (alive := entries(owner_folder)):
            with suppress(OSError):
                wanted = entry.is_listed and entry.content not in seen
                seen.add(entry.content)
                sized.append((wanted, entry.used, _tidied_size(entry), entry.folder))
        for folder in set(works_in(owner_folder)) - {entry.folder for entry in alive}:
            with suppress(OSError):
                if (folder / NOTE).exists() or _is_abandoned(folder):
                    remove(folder)
    latest = max((used for _, used, _, _ in sized), default=0)
    count, total = len(sized), sum(size for _, _, size, _ in sized)
    for _, used, size, folder in sorted(sized):  # copies and untouched samples go first
        if used < latest and (count > MOST_WORKS or total > MOST_GIGABYTES * 2**30):
            with suppress(OSError):
                remove(folder)
                count, total = count - 1, total - size


def works_in(owner_folder: Path) -> list[Path]:
    try:
        return [owner_folder / name for name in os.listdir(owner_folder) if is_key(name)]
    except OSError:
        return []


def _tidied_size(entry: Entry) -> int:
    for file in entry.folder.iterdir():
        if entry.note is not None and file.name not in (NOTE, *entry.note.parts) and _is_abandoned(file):
            file.unlink()
    return sum(file.stat().st_size for file in entry.folder.iterdir())


def _is_abandoned(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > WRITING_SECONDS
