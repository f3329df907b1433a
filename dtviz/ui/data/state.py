"""What the Data page remembers."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from dtviz.ui.session.state import Choice, PageState


@dataclass
class DataState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    column: Choice[str] = field(default_factory=Choice)  # being prepared, by its name in the file
    tool: Choice[str] = field(default_factory=Choice)
    placed: dict[Hashable, list[str]] = field(
        default_factory=dict
    )  # the levels clicked so far, for one column
    column_edits: int = 0  # each one starts the grid of columns again from the project
    cells_received: str = ""  # the stamp on the grid's latest copy
    task_refused: bool = False  # until the page has said why
