"""Learn: short lessons on trees that can be changed, and practice on the user's own table."""

from dtviz.ui.learn.course import PRACTICE, contents, lesson
from dtviz.ui.learn.practice import practice
from dtviz.ui.shell.frame import open_page


def show() -> None:
    session = open_page(settings=False)
    if contents(session) == PRACTICE:
        practice(session)
    else:
        lesson(session)


show()
