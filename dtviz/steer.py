"""Changing a tree by hand. A node is one of `project.tree`, and a change returns a new project."""

from dataclasses import replace

import numpy as np

from dtviz.errors import DtvizError
from dtviz.grow.by_hand import MOST_CUTS, as_cut
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.recipe import Edit
from dtviz.grow.setup import Training, typed_ranges
from dtviz.grow.significance import search_at
from dtviz.project import Project
from dtviz.prune.ranking import MOST_LEAVES
from dtviz.prune.size import Leaves, Subtrees
from dtviz.tree.builder import check_split
from dtviz.tree.layout import Stop
from dtviz.tree.split import Cut, Groups, Path, Split
from dtviz.tree.tree import Tree


def with_split(project: Project, node: int, split: Split, *, one_level: bool = False) -> Project:
    """Force a split. Its children grow on, unless `one_level` or the node was made a leaf by hand."""
    search, followed = trial(project, node, split)
    path, edits = _grown_path(project, node), []
    if one_level or project.fit.grown.stop(project.search(node).node) == Stop.BY_HAND:
        edits = _stopped_under(path, len(search.measured(followed).branches))
    return _replacing(project, node, [Edit(path, split), *edits])


def trial(project: Project, node: int, split: Split) -> tuple[NodeSearch, Split]:
    """A node's search, and the split as the tree would have it. One that cannot be made is refused."""
    search, followed = project.search(node), split
    if not _fits(split, search.training):
        raise DtvizError("split_does_not_fit")
    if not search.training.can_make(split):  # typed cuts give the column other ranges
        path = _grown_path(project, node)
        fit = _replacing(project, node, [Edit(path, split), *_stopped_under(path, MOST_CUTS + 2)]).fit
        search = project.cache.result(search_at, fit.training, fit.grown, fit.grown.node_at(path))
        followed = fit.training.in_own_terms(split)
    filled = set(search.branch_of_rows(followed).tolist()) - {-1}
    cuts, show = (
        split.thresholds if isinstance(split, Cut) else (),
        search.tree.schema.columns[split.column].show,
    )
    if cuts and (empty := [band for band in range(len(cuts) + 1) if band not in filled]):
        ends = cuts[max(empty[0] - 1, 0) : empty[0] + 1]
        place = "between" if ends[1:] else "above" if empty[0] else "below"
        raise DtvizError(f"cuts.empty_{place}", low=show(ends[0]), high=show(ends[-1]))
    if len(filled) < 2:
        raise DtvizError("split_needs_two_sides")
    return search, followed


def _stopped_under(path: Path, branches: int) -> list[Edit]:
    return [Edit((*path, branch), None, by_hand=False) for branch in range(branches)]


def with_leaf(project: Project, node: int) -> Project:
    return _replacing(project, node, [Edit(_grown_path(project, node), None)])


def with_one_more_level(project: Project, node: int) -> Project:
    """Make the algorithm's best split here, and stop at its children."""
    best = project.search(node).best
    if best is None or best.split is None:
        raise DtvizError("nothing_to_split")
    return with_split(project, node, best.split, one_level=True)


def with_rest_grown(project: Project, node: int) -> Project:
    """Let the algorithm go on from every leaf made by hand at or under this node."""
    path = _grown_path(project, node)
    return _with_edits(
        project, [e for e in project.edits if e.split is not None or not _within(e.path, path)], path
    )


def is_stopped(project: Project, node: int) -> bool:
    """Whether an edit keeps the algorithm from going on at or under this node."""
    path = _grown_path(project, node)
    return any(edit.split is None and _within(edit.path, path) for edit in project.edits)


def bare_root(project: Project) -> Project:
    return _with_edits(project, [Edit((), None)], ())


def with_next_size(project: Project, step: int) -> Project:
    """Go one size up or down among the best subtrees of the tree as grown. This replaces the pruner."""
    grown, now = project.changed(size=None), project.tree.n_filled_leaves
    # The next size that saves anything may lie some splits away, and a split may be wide.
    most = now + MOST_LEAVES + 2 * int(grown.tree.nodes["n_children"].max()) if step > 0 else now
    sizes = Subtrees(grown.tree, most).leaves
    beyond = sizes[sizes > now] if step > 0 else sizes[sizes < now][::-1]
    return grown.changed(size=Leaves(int(beyond[0]))) if len(beyond) else grown if step > 0 else project


def can_resize(project: Project, step: int) -> bool:
    tree = project.tree
    if step > 0:
        return tree.n_filled_leaves < project.fit.grown.n_filled_leaves
    return bool((~tree.is_leaf & ~tree.protected).any())


def without_edits(project: Project) -> Project:
    return project.changed(edits=())


def edits_under(project: Project, node: int) -> list[Edit]:
    """The hand edits strictly beneath a node, which a new split there would discard."""
    path = _grown_path(project, node)
    return [edit for edit in project.edits if edit.by_hand and edit.path != path and _within(edit.path, path)]


def _fits(split: Split, training: Training) -> bool:
    try:
        check_split(split, training.dataset.schema)
    except DtvizError:
        return False
    # An empty side of two is left for the plainer refusal: all rows would go the same way.
    has_empty_branch = (
        isinstance(split, Groups)
        and len(split.groups) > 2
        and not all(group or branch == split.blanks for branch, group in enumerate(split.groups))
    )
    return not has_empty_branch


def _grown_path(project: Project, node: int) -> Path:
    return project.fit.grown.path(int(project.tree.nodes["origin"][node]))


def _within(path: Path, top: Path) -> bool:
    return path[: len(top)] == top


def _replacing(project: Project, node: int, new: list[Edit]) -> Project:
    """Put new edits in place of all at or under a node, and hold the splits above it where they are."""
    grown, path = project.fit.grown, _grown_path(project, node)
    pinned = {
        path[:depth]: Edit(path[:depth], grown.split(above), by_hand=False)
        for depth, above in enumerate(grown.lineage(grown.node_at(path))[:-1])
    }
    pinned |= {edit.path: edit for edit in project.edits if not _within(edit.path, path)}
    return _with_edits(project, [_lasting(project, edit, new) for edit in (*pinned.values(), *new)], path)


def _lasting(project: Project, edit: Edit, new: list[Edit]) -> Edit:
    """Typed cuts change what the codes of a column's ranges mean, so its other edits become cuts too."""
    if edit.split is None or edit.split.column not in typed_ranges([*project.edits, *new]):
        return edit
    column = project.fit.grown.schema.columns[edit.split.column]
    if (cut := as_cut(edit.split, column)) is None:
        raise DtvizError("cuts.ranges_regrouped", column=column.name)
    return replace(edit, split=cut)


def _with_edits(project: Project, edits: list[Edit], path: Path) -> Project:
    """Apply edits that differ from the old ones only at and under `path`, and leave the rest as it is."""
    by_hand = {edit.path for edit in edits if edit.by_hand}
    needed = {own[:depth] for own in by_hand for depth in range(len(own) + 1)}
    kept = (e for e in edits if e.path in needed or (e.split is None and e.path[:-1] in by_hand))
    new, size = project.changed(edits=tuple(sorted(kept, key=lambda e: e.path))), project.size
    if not (isinstance(size, Leaves) and path and new.edits):
        return new
    # Leaves that the edit frees or takes must not go to other branches, or come from them.
    outside = splits_outside(project, path)
    sizes = Subtrees(new.changed(size=size.after).tree, size.count + MOST_LEAVES)
    fitting = (
        n
        for n in sizes.leaves[::-1].tolist()
        if _splits_outside(new.fit.grown, sizes.subtree(n), path) == outside
    )
    return new.changed(size=replace(size, for_edits=next(fitting, size.count) - size.most))


def splits_outside(project: Project, path: Path) -> bytes:
    """A value that stays the same for as long as the tree does, apart from what is at and under a path."""
    return _splits_outside(project.fit.grown, project.tree, path)


def _splits_outside(grown: Tree, tree: Tree, path: Path) -> bytes:
    """For each node of the grown tree that is not at or under a path, whether the pruned tree splits it."""
    splits, elsewhere = np.zeros(len(grown), bool), np.ones(len(grown), bool)
    splits[tree.nodes["origin"][~tree.is_leaf]] = True
    if (top := grown.find(path)) is not None:
        elsewhere[top] = False
    return splits[grown.least_above(elsewhere)].tobytes()
