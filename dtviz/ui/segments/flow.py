"""The flow with its table, and under it the segment that was clicked."""

import streamlit as st

from dtviz.cache import cached
from dtviz.draw.segment_table import HEAD, MOST_SEGMENTS, SegmentTable
from dtviz.evaluate.policy import policy
from dtviz.evaluate.portrait import segment_traits
from dtviz.evaluate.segments import Segments, segments
from dtviz.explain.segments import doubt, portrait, unseen_sentence
from dtviz.explain.verdicts import joined
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.names import LONGEST_NAME, names_in_use, with_name
from dtviz.ui.segments.decide import ticked, with_tick
from dtviz.ui.segments.state import SegmentsState, subject_of
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount
from dtviz.ui.views.widgets import bound, button, say


@cached
def drawn_table(project: Project, t: Translator) -> SegmentTable:
    return SegmentTable(policy(project), t)


def flow_panel(session: Session, found: Segments) -> None:
    project, t, state = session.project, session.t, session.state(SegmentsState)
    if len(found) > MOST_SEGMENTS:
        st.info(t("segments.too_many", count=len(found), most=MOST_SEGMENTS))
        return
    table, subject, rank = (
        drawn_table(project, t),
        subject_of(project, found),
        state.selected_of(project, found),
    )

    ranks = {found.number(rank): rank for rank in range(len(found))}

    def select(number: int) -> None:
        state.selected = subject, ranks[number]

    def tick(event: tuple[int, bool]) -> None:
        session.commit(with_tick(session.project, ranks[event[0]], event[1]))

    data = {
        "head": table.head,
        "body": project.cache.result(SegmentTable.body, table),
        "width": table.width,
        "heights": (HEAD, table.height),
        "label": t("page.segments"),
        "ticked": [found.number(one) for one in ticked(project)],
        "selected": None if rank is None else found.number(rank),
    }
    mount(
        session,
        "flow_view",
        "flow",
        data,
        {"select": select, "tick": tick},
        subject=subject,
        version=lambda: subject_of(session.project, segments(session.project)),
    )
    with st.container(key="segment", horizontal=True, wrap=False, vertical_alignment="center"):
        if rank is not None and len(found) > 1:
            _segment(session, found, rank)
        elif len(found) > 1:
            say(joined([t("segments.click"), *[t("segments.mark_help")] * found.has_doubts], t), "quiet")


def _segment(session: Session, found: Segments, rank: int) -> None:
    project, t, leaf = session.project, session.t, int(found.leaves[rank])

    def name(new: str) -> None:
        session.commit(session.project.changed(names=with_name(session.project.names, found.tree, leaf, new)))

    sentences = [
        portrait(found, rank, segment_traits(project, leaf), t),
        doubt(found, rank, t) or unseen_sentence(found, rank, t),
    ]
    say(joined(list(filter(None, sentences)), t), "small")
    bound(
        session,
        st.text_input,
        t("segments.name"),
        key="segment_name",
        subject=(subject_of(project, found), rank),
        value=project.segment_names.get(leaf, ""),
        change=name,
        placeholder=t("segments.name"),
        max_chars=LONGEST_NAME,
        label_visibility="collapsed",
        width=190,
    )


def unused_names_note(session: Session) -> None:
    """A name stays in the project, and comes back with its segment, until the user removes it."""
    project, t = session.project, session.t
    if len(project.names) == len(project.segment_names):
        return
    used = project.cache.result(names_in_use, project.names, project.tree)
    unused = [t("keeping.quoted", name=name) for key, name in project.names if (key, name) not in used]
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        say(t("segments.unused_names", names=unused, count=len(unused)), "quiet")
        button(
            session,
            t("segments.remove_names", count=len(unused)),
            "remove_names",
            lambda: session.commit(session.project.changed(names=used)),
            version=lambda: (session.project.tree_id, session.project.names),
        )
