"""What a run does about keeping: bring a session back, hand in its changes, and pass on the news."""

import errno
import secrets
import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st

from dtviz.data.samples import SAMPLES
from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.ui.session.document import Document
from dtviz.ui.session.keeping.database import KEPT_DAYS, MOST_GIGABYTES, MOST_WORKS, KeptProject
from dtviz.ui.session.keeping.keeper import DISK_ERRORS, Address, Keeper
from dtviz.ui.session.keeping.snapshot import Snapshot, first_document, session_from
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import PageState

_FILE_REASONS = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "full"),
    **dict.fromkeys((errno.EROFS, errno.EACCES, errno.EPERM), "refused"),
}
_DATABASE_REASONS = {
    sqlite3.SQLITE_FULL: "full",
    **dict.fromkeys((sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY), "refused"),
    **dict.fromkeys((sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB), "damaged"),
}


@dataclass(eq=False)
class Keeping(PageState):
    """Only a session whose work is kept has a keeper and an address."""

    keeper: Keeper | None = None
    address: Address = Address("", "")  # noqa: RUF009 (it is frozen)
    works: dict[object, KeptProject] = field(default_factory=dict)  # as last saved, by `Document.opening`
    snapshot: Snapshot | None = None  # the last one saved
    forgotten: Document | None = None  # the fresh start after Forget, which may be the very same file
    told: bool = False  # that a write failed


def restored(keeper: Keeper, address: Address, t: Translator) -> Session | None:
    """Return None if no work is kept there. One that cannot be opened at all is refused."""
    with st.spinner(t("keeping.opening")):
        try:
            found = keeper.read(address)
        except DISK_ERRORS as error:
            raise DtvizError("kept_unreadable", reason=reason_for(error, t)) from None
        if found is None:
            return None
        work, parts = found
        with suppress(Exception):  # zip, JSON and Parquet each fail in ways of their own
            session = session_from(parts, t.language)
            state = session.state(Keeping)
            state.works[session.document.opening] = work
            if "project" in parts:
                state.snapshot = Snapshot.of(session)
            elif session.project.has_working:
                with suppress(DtvizError):
                    _ = session.project.tree
                    session.tell("info", t("keeping.grown_again"))
            return session
        with suppress(Exception):  # as a new work, so that the damaged one is not overwritten
            session = Session(first_document(parts), t.language)
            session.tell("warning", t("keeping.settings_damaged"))
            return session
    raise DtvizError("kept_damaged")


def is_outdated(session: Session) -> bool:
    """Whether another server has written to its address since."""
    state = session.state(Keeping)
    with session.turn:
        own = {work.revision for work in state.works.values()}
        works = state.keeper.works(state.address.owner) if state.keeper else []
        return any(work.key == state.address.key and work.revision not in own for work in works)


def keep(session: Session) -> None:
    with session.turn:
        state = session.state(Keeping)
        if state.keeper is None or (snapshot := Snapshot.of(session)) == state.snapshot:
            return
        if snapshot.document is state.forgotten and not snapshot.cells:
            return
        work = _work(snapshot, state, state.keeper.works(state.address.owner))
        state.works[snapshot.document.opening], state.snapshot = work, snapshot
        state.keeper.save(work, snapshot.parts)


def _work(snapshot: Snapshot, state: Keeping, kept: list[KeptProject]) -> KeptProject:
    document, key, last = snapshot.document, state.address.key, state.snapshot
    project, source = document.project, document.source
    work_id, changed = secrets.token_hex(16), bool(project.edits or snapshot.cells or source is None)
    if (earlier := state.works.get(document.opening)) is not None:
        # Undo may lead back to a work that has since been changed at another address. That one is left alone.
        if any(one.id == earlier.id and (one.key == key or one.revision == earlier.revision) for one in kept):
            work_id = earlier.id
        carried_on = last and last.document.opening is document.opening and last.document != document
        translated = project.table.name != earlier.name
        changed |= earlier.changed or bool(carried_on and not translated)
    return KeptProject(
        id=work_id,
        owner=state.address.owner,
        key=key,
        revision=secrets.token_hex(8),
        saved_at=time.time(),
        table_digest=project.table.original.digest,
        name=project.table.name,
        sample=source.sample if source else None,
        target=project.target,
        hand_edits=project.hand_edits,
        changed=changed,
        opens_on_tree=snapshot.tree is not None and not snapshot.cells,
    )


def tell_news(session: Session) -> None:
    """Of works that were removed, and of a failed write: once, and again only after one has succeeded."""
    state, t = session.state(Keeping), session.t
    if state.keeper is None:
        return
    removed = state.keeper.take_removed(state.address.owner)
    for why in sorted({work.removed for work in removed if work.removed}):
        names = [t("keeping.quoted", name=name_of(work, t)) for work in removed if work.removed == why]
        bounds = {"days": KEPT_DAYS, "size": MOST_GIGABYTES, "most": MOST_WORKS}
        session.tell("warning", t(f"keeping.removed.{why}", names=t.join(names), **bounds))
    failed = trouble(session)
    if failed is not None and not state.told:
        session.tell("warning", t("keeping.failed", reason=reason_for(failed, t)))
    state.told = failed is not None


def trouble(session: Session) -> Exception | None:
    state = session.state(Keeping)
    troubles = map(state.keeper.trouble, list(state.works.values())) if state.keeper else ()
    return next(filter(None, troubles), None)


def name_of(work: KeptProject, t: Translator) -> str:
    return t(f"sample.{work.sample}.name") if work.sample in SAMPLES else work.name or t("keeping.saved_tree")


def reason_for(error: Exception, t: Translator) -> str:
    if isinstance(error, OSError):
        reason = _FILE_REASONS.get(error.errno or 0, "folder")
    elif isinstance(error, sqlite3.Error):
        reason = _DATABASE_REASONS.get(error.sqlite_errorcode & 0xFF, "folder")
    else:
        reason = "too_large" if isinstance(error, MemoryError) else "other"
    return t(f"keeping.reason.{reason}")
