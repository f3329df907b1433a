"""What a run does about keeping: bring a session back, hand its changes to the writer, and report trouble."""

import errno
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import streamlit as st

from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.ui.session.keeping import shelf
from dtviz.ui.session.keeping.note import Note, read_note
from dtviz.ui.session.keeping.writer import WRITER, Kept
from dtviz.ui.session.session import Session

RENEW_SECONDS = 3600  # a work that is only looked at is still in use
_REASONS = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "full"),
    **dict.fromkeys((errno.EROFS, errno.EACCES, errno.EPERM), "read_only"),
}


def restored(folder: Path, language: str) -> Session | None:
    """Return None if no work is kept there. One that cannot be opened at all is refused."""
    entry = shelf.entry_at(folder)
    if entry is None:
        return None
    from dtviz.ui.session.keeping.packing import from_source, typed_cells, unpack

    note, t = entry.note, Translator(language)
    if note is not None:
        with st.spinner(t("keeping.opening")):
            # Zip, JSON and Parquet each fail in ways of their own.
            with suppress(Exception):
                document = unpack(folder, note)
                session = Session(document, language, note.presenting, draft=typed_cells(document, note))
                kept = session.state(Kept)
                kept.written, kept.asked = (
                    (document, note),
                    (document, Note.of(session, changed=note.changed)),
                )
                return session
            with suppress(Exception):
                session = Session(from_source(folder, note), language)
                session.tell("warning", t("keeping.settings_damaged"))
                return session
    raise DtvizError("kept_damaged")


def follow(session: Session) -> None:
    """Take over what another server has made of this work. Undo leads back to this one's version."""
    kept = session.state(Kept)
    if kept.folder is None or kept.written is None or kept.trouble or WRITER.is_busy_with(kept.folder):
        return
    note = read_note(kept.folder)
    if note is None or note.content == kept.written[1].content:
        return
    newer = None
    with suppress(DtvizError):
        newer = restored(kept.folder, session.language)
    if newer is None or newer.notices:
        kept.written = kept.asked = None  # this version is whole, and takes the damaged one's place
        return
    session.commit(newer.document)
    session.draft = newer.draft
    kept.written, kept.asked = newer.state(Kept).written, newer.state(Kept).asked


def present_note(session: Session) -> Note:
    asked, note = session.state(Kept).asked, Note.of(session, changed=False)
    if asked is None or not note.has_table_of(asked[1]):
        return note
    translated = note.name != asked[1].name
    changed = asked[1].changed or (session.document is not asked[0] and not translated)
    return replace(note, changed=note.changed or changed)


def keep(session: Session) -> None:
    """Call this when a run ends, so that the writer finds its results in the cache."""
    kept = session.state(Kept)
    if kept.folder is None:
        return
    document, note = session.document, present_note(session)
    same = kept.asked is not None and kept.asked[0] is document and kept.asked[1] == note
    if same and (kept.forgotten or time.time() - kept.asked_at < RENEW_SECONDS):
        return
    kept.asked, kept.asked_at, kept.forgotten = (document, note), time.time(), False
    WRITER.ask(kept, document, note)


def tell_of_trouble(session: Session) -> None:
    """Say it once, and again only after a write has succeeded."""
    kept = session.state(Kept)
    if (trouble := kept.trouble) is not None and not kept.told:
        kept.told = True
        session.tell("warning", session.t("keeping.failed", reason=reason_for(trouble, session.t)))


def reason_for(trouble: Exception, t: Translator) -> str:
    if isinstance(trouble, OSError):
        return t(f"keeping.reason.{_REASONS.get(trouble.errno or 0, 'folder')}")
    too_large = isinstance(trouble, MemoryError) or getattr(trouble, "code", "") == "project.too_large"
    return t("keeping.reason.too_large" if too_large else "keeping.reason.other")
