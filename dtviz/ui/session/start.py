"""What a new session starts from: a link to a sample, a file given to dtviz, or the first sample."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from dtviz.change import with_target
from dtviz.errors import DtvizError
from dtviz.export.disk import read_file
from dtviz.ui.session import links
from dtviz.ui.session.document import Document, from_file, from_sample
from dtviz.ui.session.environment import OPEN_FILE, OPEN_TARGET
from dtviz.ui.session.handover import handed_file
from dtviz.ui.session.session import Session

FIRST_SAMPLE = "loan"


def new_session(query: dict[str, str], language: str) -> Session:
    try:
        document = _first_document(query, language)
    except DtvizError as error:
        session = Session(from_sample(FIRST_SAMPLE, language), language)
        session.tell("error", error.message(session.t))
        return session
    return Session(document, language)


def _first_document(query: dict[str, str], language: str) -> Document:
    if links.names_sample(query):
        return links.document_from(query, language)
    if file := handed_file(query):
        return from_file(read_file(file), file.name)
    if not os.environ.get(OPEN_FILE):
        return from_sample(FIRST_SAMPLE, language)
    return _opened_file(os.environ[OPEN_FILE], os.environ.get(OPEN_TARGET, ""))


@cache
def _opened_file(path: str, target: str) -> Document:
    try:
        document = from_file(Path(path).read_bytes(), Path(path).name)
    except OSError as error:
        raise DtvizError("unreadable_file", path=Path(path).name, reason=error.strerror) from None
    project = document.project
    if target in ("", project.target) or not project.table.has_rows:
        return document
    # Asking for another target is asking for another tree.
    return replace(document, project=with_target(project.regrown(), target))
