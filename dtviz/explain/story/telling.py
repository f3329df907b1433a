"""A whole story, from its opening to its ending."""

from dtviz.explain.story.chapters import chapters
from dtviz.explain.story.crowd import Crowd
from dtviz.explain.story.ending import ending
from dtviz.explain.story.plot import questions
from dtviz.explain.story.question import MOST_RIVALS, question_step
from dtviz.explain.story.slides import Pile, Slide
from dtviz.i18n import Translator
from dtviz.i18n.numbers import row_count
from dtviz.progress import report
from dtviz.project import Project


def tell(project: Project, crowd: Crowd, t: Translator) -> list[Slide]:
    told, count = questions(crowd), int((~crowd.tree.is_leaf).sum())
    steps = [_opening(project, crowd, bool(told), t)]
    for number, node in enumerate(told, 1):
        report("story", (number - 1) / len(told))
        search = project.search(node, MOST_RIVALS) if project.has_working else None
        place = t("story.place.question", number=number, count=len(told))
        steps.append(question_step(crowd, told[:number], place, search, t))
    notes = [t("story.untold", told=len(told), count=count)] if count > len(told) else []
    return steps + chapters(project, t) + ending(project, crowd, notes, t)


def _opening(project: Project, crowd: Crowd, has_questions: bool, t: Translator) -> Slide:
    facts, unseen = crowd.facts([0], t), project.test_rows
    detail = [t("story.opening.ask", **facts)] if has_questions else []
    if unseen is not None:
        detail.append(t("story.opening.kept_back", rows=row_count(len(unseen.target))))
    divided = (abs(crowd.rows - crowd.rows.round()) > 1e-6).any()
    return Slide(
        t("story.place.opening"),
        t(f"story.opening.{crowd.kind}", **facts),
        t("compare.between_sentences").join(detail),
        [Pile.of(crowd, [0], "", t, lit=True)],
        [t("story.divided")] if divided else [],
    )
