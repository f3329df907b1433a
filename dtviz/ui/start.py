"""What a new visit starts from: a link to a sample, the file given to `dtviz open`, or the first sample."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from dtviz.errors import DtvizError
from dtviz.project import StoredProject
from dtviz.ui import links
from dtviz.ui.launch import OPEN_FILE, OPEN_TARGET
from dtviz.ui.visit import Visit
from dtviz.ui.work import Work, from_file, from_sample, with_target

FIRST_SAMPLE = "loan"


def new_visit(query: dict[str, str], language: str) -> Visit:
    try:
        work = links.work_from(query, language) if links.names_sample(query) else _first_work(language)
    except DtvizError as error:
        visit = Visit(from_sample(FIRST_SAMPLE, language), language)
        visit.tell("error", error.message(visit.t))
        return visit
    return Visit(work, language, presenting=query.get("present") == "1")


def _first_work(language: str) -> Work:
    if not os.environ.get(OPEN_FILE):
        return from_sample(FIRST_SAMPLE, language)
    return _opened_file(os.environ[OPEN_FILE], os.environ.get(OPEN_TARGET, ""))


@cache
def _opened_file(path: str, target: str) -> Work:
    try:
        work = from_file(Path(path).read_bytes(), Path(path).name)
    except OSError as error:
        raise DtvizError("unreadable_file", path=Path(path).name, reason=error.strerror) from None
    project = work.project
    if target in ("", project.target) or project.table is None:
        return work
    # Asking for another target is asking for another tree.
    grown = project.regrown() if isinstance(project, StoredProject) else project
    return replace(work, project=with_target(grown, target))
