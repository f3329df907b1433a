"""What the Grow page remembers."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dtviz.project import NodeRef
from dtviz.tree.split import Split
from dtviz.ui.session.state import Choice, PageState


class Tried(NamedTuple):
    place: NodeRef
    position: int = 0  # in the table of candidates
    variation: Split | None = None


@dataclass
class GrowState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    tried: Tried | None = None
