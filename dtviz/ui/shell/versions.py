"""The menu in which the tree on screen is kept under a name, and a kept one is brought back."""

from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from dtviz.evaluate.versions import on_table_of, with_version, without_version
from dtviz.project import Version
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import Choice, PageState
from dtviz.ui.views.widgets import button, choice, say

LONGEST_NAME = 40


@dataclass
class VersionsState(PageState):
    name: Choice[str] = field(default_factory=Choice)


def versions_menu(session: Session) -> None:
    t, versions, state = session.t, session.project.versions, session.state(VersionsState)
    label = t("versions.menu_count", count=len(versions)) if versions else t("versions.menu")
    if not (menu := st.popover(label, key="versions_menu", on_change="rerun")).open:
        return
    with menu, st.container(width=420):
        with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
            usual = _usual_name(session)
            choice(
                session,
                st.text_input,
                t("versions.name"),
                state.name,
                key="version_name",
                default="",
                placeholder=usual,
                max_chars=LONGEST_NAME,
            )
            button(session, t("versions.keep"), "keep_version", partial(_keep, session), type="primary")
        for place, version in enumerate(versions):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                say(f"{version.name} · {t('bar.leaves', leaves=version.project.tree.n_leaves)}")
                for name, action in (("restore", _restore), ("remove", _remove)):
                    button(
                        session,
                        t(f"versions.{name}"),
                        f"{name}_version_{place}",
                        partial(action, session, version),
                        subject=version,
                        type="tertiary",
                    )
        say(t("versions.about"), "quiet")


def _usual_name(session: Session) -> str:
    taken = {one.name for one in session.project.versions}
    names = (
        session.t("versions.usual", number=number) for number in range(len(taken) + 1, 2 * len(taken) + 2)
    )
    return next(name for name in names if name not in taken)


def _keep(session: Session) -> None:
    kept = session.state(VersionsState).name
    session.commit(
        with_version(session.project, " ".join(kept.otherwise("").split()) or _usual_name(session))
    )
    kept.pick("")


def _restore(session: Session, version: Version) -> None:
    from dtviz.export.project_record import with_working  # slow to import

    project = session.project
    session.propose(with_working(replace(on_table_of(project, version), test_table=project.test_table), None))


def _remove(session: Session, version: Version) -> None:
    session.commit(without_version(session.project, version.name))
