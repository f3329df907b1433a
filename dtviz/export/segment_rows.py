"""The rows of a file that fall in the top segments, with their own cells: the list to act on."""

from dataclasses import replace

import numpy as np

from dtviz.evaluate.segments import segments
from dtviz.export.scored import ScoredFile
from dtviz.project import Project
from dtviz.tree.routing import single_leaves


def top_rows(project: Project, scored: ScoredFile, count: int) -> ScoredFile:
    """Each row's `segment` is its name, or else its number on the Segments page."""
    leaves = segments(project).leaves[:count].tolist()
    names = {leaf: project.segment_names.get(leaf, str(rank)) for rank, leaf in enumerate(leaves, 1)}
    has_cells = scored.as_written.notna().any(axis=1).to_numpy()
    return replace(scored, names=names).only(
        np.isin(single_leaves(scored.tree, scored.values)[0], leaves) & has_cells
    )
