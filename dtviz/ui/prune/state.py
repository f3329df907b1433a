"""What the Prune page remembers."""

from dataclasses import dataclass, field

from dtviz.prune.methods import Cost
from dtviz.ui.session.state import Choice, PageState


@dataclass
class PruneState(PageState):
    tab: Choice[str] = field(default_factory=Choice)
    cost: Cost = "impurity"  # the slider's first stop is no pruning at all, which has no cost of its own
