"""While the pointer rests on an algorithm or a size, its tree is grown and drawn, ready for the click."""

from typing import Any

from dtviz import steer
from dtviz.change import with_algorithm
from dtviz.evaluate.headline import headline
from dtviz.grow.learners import ALGORITHM_NAMES
from dtviz.ui.grow.inspector import read_panel
from dtviz.ui.server.run_queue import RUNS
from dtviz.ui.session.session import Session
from dtviz.ui.views.tree_controls import SIZE_SIGNS
from dtviz.ui.views.tree_view import project_view

MOST_CELLS = 200_000  # nobody can stop this work, so it must be short


def draw_ahead(session: Session, key: str, label: str) -> dict[str, Any]:
    """Only spare time goes on it, since the click may never come."""
    project = session.project
    if not RUNS.is_idle or project.dataset.values.size > MOST_CELLS or project.edits:  # those may ask first
        return {}
    if label in SIZE_SIGNS:
        coming = steer.with_next_size(project, SIZE_SIGNS[label])
    else:
        coming = with_algorithm(project, {name: own for own, name in ALGORITHM_NAMES.items()}[label])
    if coming.tree_id == project.tree_id:
        return {}
    headline(coming)
    read_panel(coming, session.t, {"node": "root"})
    return project_view(session, key, project=coming).first_drawing()
