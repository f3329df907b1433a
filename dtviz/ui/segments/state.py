"""What the Segments page remembers."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from dtviz.evaluate.segments import Segments
from dtviz.project import Project
from dtviz.ui.session.state import Choice, PageState


@dataclass
class SegmentsState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    budget: float | None = None  # once set, a share of the rows, so that it outlasts a change of the tree
    taken: tuple[Hashable, int] | None = None  # the very number of segments, on the tree that it was set on
    selected: tuple[Hashable, int] | None = None  # a segment's rank, likewise

    def taken_of(self, project: Project, found: Segments) -> int:
        subject, count = self.taken or (None, 0)
        if subject == subject_of(project, found):
            return count
        return found.leading if self.budget is None else found.within(self.budget)

    def selected_of(self, project: Project, found: Segments) -> int | None:
        subject, rank = self.selected or (None, 0)
        return rank if subject == subject_of(project, found) else None


def subject_of(project: Project, found: Segments) -> Hashable:
    """Names one ranking of one tree, without keeping either alive."""
    return project.tree_id, found.outcome
