"""Story: the tree, one question at a time, for an audience."""

from dtviz.ui.shell import Trail, open_page, page_file
from dtviz.ui.story import story_screen


def show() -> None:
    visit = open_page(settings=False)
    story_screen(visit, page_file(visit.state(Trail).before_story))


show()
