"""Handing a file to a server that is already running. An address holds a token, and never a path."""

import os
import re
import secrets
from pathlib import Path

from dtviz.ui.session.environment import data_folder

QUERY = "handed"


def hand_over(file: Path) -> str:
    """Return the query that opens the file, once. Only this computer's user can leave such a note."""
    note = _note(token := secrets.token_hex(16))
    note.parent.mkdir(0o700, parents=True, exist_ok=True)
    note.write_bytes(os.fsencode(file.resolve()))
    return f"{QUERY}={token}"


def handed_file(query: dict[str, str]) -> Path | None:
    if not re.fullmatch("[0-9a-f]{32}", token := query.get(QUERY, "")):
        return None
    try:
        path = _note(token).read_bytes()
        _note(token).unlink()
    except FileNotFoundError:
        return None
    return Path(os.fsdecode(path))


def _note(token: str) -> Path:
    return data_folder() / "handed" / token
