"""Learn: short lessons on trees that can be changed, and practice on the user's own table."""

from dtviz.ui.learn.course import PRACTICE, contents, lesson
from dtviz.ui.learn.practice import practice
from dtviz.ui.shell import open_page


def show() -> None:
    visit = open_page(settings=False)
    if contents(visit) == PRACTICE:
        practice(visit)
    else:
        lesson(visit)


show()
