"""Telling a saved project from a table, without loading the engine."""

import io
import zipfile

SUFFIX = ".dtviz"
DOCUMENT = "project.json"


def is_project(content: bytes, name: str) -> bool:
    """A damaged project is still known by its name, and a renamed one by its content."""
    if name.lower().endswith(SUFFIX):
        return True
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return DOCUMENT in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
