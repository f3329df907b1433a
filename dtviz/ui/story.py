"""The story over the whole window, with a way back and its download."""

from functools import partial

import streamlit as st

from dtviz.draw.story import story_data
from dtviz.export.formats import export
from dtviz.export.kinds import FORMATS, file_stem
from dtviz.ui.component import mount, web_file
from dtviz.ui.export_panels import download
from dtviz.ui.inbox import abandonable
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import button


def story_screen(visit: Visit, way_back: str) -> None:
    """`way_back` is the file of the page that closing the story leads to."""
    project, t, details = visit.project, visit.t, FORMATS["story"]
    leave = abandonable(visit, partial(st.switch_page, way_back))
    story = story_data(project, t)
    st.html(f"<style>{web_file('story_player.css')}</style>")
    mount(visit, "story_view", "story", {"story": story}, {"leave": lambda _: leave()})
    with st.container(key="story_tools", horizontal=True, gap="small"):
        button(visit, t("story.leave"), "leave_story", leave, icon=":material/close:")
        make, name = partial(export, project, "story", t), file_stem(project) + details.ending
        download(t("export.get.story"), "get_story", make, name, details.media_type)
