"""Reading and writing whole files, with refusals in place of OSErrors."""

import os
import secrets
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from dtviz.data import limits
from dtviz.errors import DtvizError

FilePath = str | os.PathLike[str]


def read_file(path: FilePath) -> bytes:
    file = Path(path).expanduser()
    try:
        limits.check_file_size(file.stat().st_size)
        return file.read_bytes()
    except FileNotFoundError:
        raise DtvizError("no_such_file", path=str(path)) from None
    except OSError as error:
        raise DtvizError("unreadable_file", path=str(path), reason=error.strerror) from None


def write_file(path: FilePath, content: bytes | Iterable[bytes]) -> None:
    """Write all or nothing: a failure leaves the old file as it was."""
    file, pieces = Path(path).expanduser(), [content] if isinstance(content, bytes) else content
    try:
        if file.exists() and not file.is_file():  # a pipe or a device must not be replaced
            with file.open("wb") as stream:
                stream.writelines(pieces)
        else:
            _replace(file.resolve(), pieces)
    except OSError as error:
        raise DtvizError("unwritable_file", path=str(path), reason=error.strerror) from None


def write_privately(file: Path, content: bytes) -> None:
    """Write all or nothing, for this user alone. A failure stays an OSError."""
    _replace(file, [content], 0o600)


def _replace(file: Path, pieces: Iterable[bytes], mode: int = 0o666) -> None:
    draft = file.with_name(f".dtviz-{secrets.token_hex(6)}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as stream:
            if file.exists():
                shutil.copymode(file, draft)
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)
