"""Story: the tree, one question at a time, for an audience."""

from dtviz.ui.shell.frame import Trail, open_page, page_file
from dtviz.ui.story.player import story_screen


def show() -> None:
    session = open_page(settings=False)
    story_screen(session, page_file(session.state(Trail).before_story))


show()
