"""What the Segments page remembers."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from dtviz.evaluate.segments import Segments
from dtviz.project import Project
from dtviz.ui.session.state import Choice, PageState


@dataclass
class SegmentsState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    selected: tuple[Hashable, int] | None = None  # a segment's rank, on the tree that it was picked in
    # Of the money, until both have been given.
    amounts: dict[str, float | None] = field(default_factory=lambda: {"hit_value": None, "action_cost": None})

    def selected_of(self, project: Project, found: Segments) -> int | None:
        subject, rank = self.selected or (None, 0)
        return rank if subject == subject_of(project, found) else None


def subject_of(project: Project, found: Segments) -> Hashable:
    """Names one ranking of one tree, without keeping either alive."""
    return project.tree_id, found.outcome
