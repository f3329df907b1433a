"""The story over the whole window, with a way back and its download."""

from functools import partial

import streamlit as st

from dtviz.draw.story import story_data
from dtviz.export.formats import export
from dtviz.export.kinds import FORMATS, file_stem
from dtviz.ui.export.panels import download
from dtviz.ui.session.inbox import abandonable
from dtviz.ui.session.session import Session
from dtviz.ui.views.component import mount, web_file
from dtviz.ui.views.widgets import button


def story_screen(session: Session, way_back: str) -> None:
    """`way_back` is the file of the page that closing the story leads to."""
    project, t, details = session.project, session.t, FORMATS["story"]
    leave = abandonable(session, partial(st.switch_page, way_back))
    story = story_data(project, t)
    st.html(f"<style>{web_file('alpha_view.css')}{web_file('story_player.css')}</style>")
    mount(session, "story_view", "story", {"story": story}, {"leave": lambda _: leave()})
    with st.container(key="story_tools", horizontal=True, gap="small"):
        button(session, t("story.leave"), "leave_story", leave, icon=":material/close:")
        make, name = partial(export, project, "story", t), file_stem(project) + details.ending
        download(t("export.get.story"), "get_story", make, name, details.media_type)
