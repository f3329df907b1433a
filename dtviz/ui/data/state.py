"""What the Data page remembers."""

from dataclasses import dataclass, field

from dtviz.ui.state import Choice, PageState


@dataclass
class DataState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    column_edits: int = 0  # each one starts the grid of columns again from the project
    task_refused: bool = False  # until the page has said why
