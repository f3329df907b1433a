"""Changing a tree by hand. Each function takes a node of `project.tree` and returns a new project."""

from dtviz.errors import DtvizError
from dtviz.grow.recipe import Edit
from dtviz.grow.setup import Training
from dtviz.project import GrownProject
from dtviz.tree.builder import check_split
from dtviz.tree.layout import Stop
from dtviz.tree.split import Groups, Path, Split


def with_split(project: GrownProject, node: int, split: Split, *, one_level: bool = False) -> GrownProject:
    """Force a split. Its children grow on, unless `one_level` or the node was made a leaf by hand."""
    search = project.search(node)
    if not _fits(split, search.training):
        raise DtvizError("split_does_not_fit")
    if len(set(search.branch_of_rows(split).tolist()) - {-1}) < 2:
        raise DtvizError("split_needs_two_sides")
    path = search.tree.path(search.node)
    edits = [Edit(path, split)]
    if one_level or search.tree.stop(search.node) == Stop.BY_HAND:
        edits += [Edit((*path, branch), None) for branch in range(len(search.measured(split).branches))]
    return _replacing(project, node, edits)


def with_leaf(project: GrownProject, node: int) -> GrownProject:
    return _replacing(project, node, [Edit(_grown_path(project, node), None)])


def with_one_more_level(project: GrownProject, node: int) -> GrownProject:
    """Make the algorithm's best split here, and stop at its children."""
    best = project.search(node).best
    if best is None or best.split is None:
        raise DtvizError("nothing_to_split")
    return with_split(project, node, best.split, one_level=True)


def with_rest_grown(project: GrownProject, node: int) -> GrownProject:
    """Let the algorithm go on from every leaf made by hand at or under this node."""
    path = _grown_path(project, node)
    return _with_edits(
        project, [e for e in project.edits if e.split is not None or not _within(e.path, path)]
    )


def bare_root(project: GrownProject) -> GrownProject:
    return project.changed(edits=(Edit((), None),))


def without_edits(project: GrownProject) -> GrownProject:
    return project.changed(edits=())


def edits_under(project: GrownProject, node: int) -> list[Edit]:
    """The hand edits strictly beneath a node, which a new split there would discard."""
    path = _grown_path(project, node)
    return [edit for edit in project.edits if edit.by_hand and edit.path != path and _within(edit.path, path)]


def _fits(split: Split, training: Training) -> bool:
    try:
        check_split(split, training.dataset.schema)
    except DtvizError:
        return False
    # An empty side of two is left for the plainer refusal: all rows would go the same way.
    has_empty_branch = isinstance(split, Groups) and len(split.groups) > 2 and not all(split.groups)
    return training.can_make(split) and not has_empty_branch


def _grown_path(project: GrownProject, node: int) -> Path:
    return project.fit.grown.path(int(project.tree.nodes["origin"][node]))


def _within(path: Path, top: Path) -> bool:
    return path[: len(top)] == top


def _replacing(project: GrownProject, node: int, new: list[Edit]) -> GrownProject:
    """Put new edits in place of all at or under a node, and hold the splits above it where they are."""
    grown, path = project.fit.grown, _grown_path(project, node)
    held = {
        path[:depth]: Edit(path[:depth], grown.split(above), by_hand=False)
        for depth, above in enumerate(grown.lineage(grown.node_at(path))[:-1])
    }
    held |= {edit.path: edit for edit in project.edits if not _within(edit.path, path)}
    return _with_edits(project, [*held.values(), *new])


def _with_edits(project: GrownProject, edits: list[Edit]) -> GrownProject:
    needed = {edit.path[:depth] for edit in edits if edit.by_hand for depth in range(len(edit.path) + 1)}
    return project.changed(edits=tuple(sorted((e for e in edits if e.path in needed), key=lambda e: e.path)))
