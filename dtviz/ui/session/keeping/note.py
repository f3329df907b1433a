"""The small file that says what a kept work is, and which other files hold it."""

import json
import re
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from dtviz.data.samples import SAMPLES
from dtviz.export.disk import write_privately
from dtviz.export.fields import require, typed
from dtviz.ui.session.session import Session

NOTE = "work.json"


@dataclass(frozen=True)
class Note:
    name: str  # of the table
    sample: str | None
    target: str
    hand_edits: int
    changed: bool  # since its table was opened
    stored: bool  # its tree is a saved one, and is not to be grown again
    presenting: bool
    cells: dict[str, Any] | None  # typed, but not used yet
    # File names. Each follows from the file's content, so an old note never meets a newer file.
    tables: str | None = None
    settings: str | None = None
    source: str | None = None
    reading: dict[str, Any] | None = None  # how the source becomes the table
    roles: dict[str, Any] | None = None  # only while they give no tree, which a project file cannot say

    @classmethod
    def of(cls, session: Session, *, changed: bool) -> "Note":
        """It names no files yet."""
        project, source, draft = session.project, session.document.source, session.draft
        cells = None
        if draft is not None and session.has_unused_cells:
            cells = {"corrects": draft.corrects, "rows": draft.cells.to_numpy().tolist()}
        return cls(
            name="" if not project.table.has_rows else project.table.name,
            sample=source.sample if source else None,
            target=project.target,
            hand_edits=project.hand_edits,
            changed=changed or bool(project.edits),
            stored=not project.has_working,
            presenting=session.presenting,
            cells=cells,
        )

    @property
    def parts(self) -> set[str]:
        return {name for name in (self.tables, self.settings, self.source) if name}

    @property
    def content(self) -> str:
        """Equal for two copies of one work."""
        return json.dumps([sorted(self.parts), self.target, self.reading, self.roles, self.cells])

    @property
    def is_own(self) -> bool:
        """False for a sample that was only looked at."""
        return self.sample is None or self.changed

    @property
    def is_listed(self) -> bool:
        return self.is_own or self.cells is not None

    def has_table_of(self, other: "Note") -> bool:
        """A table stays the same one when it is corrected, and a sample when it is translated."""
        return self.name == other.name or (self.sample is not None and self.sample == other.sample)


def write_note(folder: Path, note: Note) -> None:
    write_privately(folder / NOTE, json.dumps(asdict(note)).encode())


def read_note(folder: Path) -> Note | None:
    """Return None if it is missing or damaged."""
    try:
        record = typed(json.loads((folder / NOTE).read_bytes()), dict, NOTE)
        note = Note(**{field.name: record[field.name] for field in fields(Note)})
        require(isinstance(note.name, str) and isinstance(note.target, str), NOTE)
        require(note.sample in (None, *SAMPLES) and isinstance(note.hand_edits, int), NOTE)
        require(all(re.fullmatch(r"\w+-[0-9a-f]+\.\w+", name) for name in note.parts), NOTE)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return note
