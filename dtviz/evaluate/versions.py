"""Trees kept under a name: scored on the rows that none of them saw, and compared row by row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtviz.data.encoding import encode
from dtviz.data.preparing import for_scoring
from dtviz.data.table import Table
from dtviz.decision import Decision
from dtviz.errors import DtvizError
from dtviz.evaluate.policy import policy
from dtviz.evaluate.segments import with_sums
from dtviz.presets import PRACTICAL_TEST_SHARE
from dtviz.project import Project, Version
from dtviz.tree.routing import decide, single_leaves

MOST_VERSIONS = 12


def version_of(project: Project, name: str) -> Version:
    table = project.table
    learnt = np.zeros(len(table.original_frame), bool)
    learnt[table.original_rows()[project.training_rows.rows]] = True
    frozen = replace(
        project, table=Table.without_rows(), test_table=None, saved=with_sums(project), versions=()
    )
    return Version(name, frozen, table.preparation.steps, len(learnt), np.packbits(learnt).tobytes())


def with_version(project: Project, name: str) -> Project:
    """Keep the project's tree."""
    if any(one.name == name for one in project.versions):
        raise DtvizError("version.name_taken", name=name)
    if len(project.versions) >= MOST_VERSIONS:
        raise DtvizError("version.too_many", most=MOST_VERSIONS)
    return replace(project, versions=(*project.versions, version_of(project, name)))


def without_version(project: Project, name: str) -> Project:
    return replace(project, versions=tuple(one for one in project.versions if one.name != name))


def on_table_of(project: Project, version: Version) -> Project:
    """The version's tree, as it was kept, with the current cells."""
    table, own = project.table.prepared(version.steps), version.project
    needed = {*own.features, own.target, *filter(None, own.roles)}
    if absent := sorted(needed - set(table.frame.columns)):
        raise DtvizError("version.columns_gone", name=version.name, columns=absent)
    return replace(own, table=table, versions=project.versions)


def on_same_rows(project: Project, versions: Sequence[Version]) -> list[Project]:
    """Each holds out just the rows that none learnt from; or nothing, if there are no such rows."""
    projects, count = [on_table_of(project, one) for one in versions], len(project.table.original_frame)
    unseen, places = np.ones(count, bool), [one.table.original_rows()[one.dataset.rows] for one in projects]
    for version, own, place in zip(versions, projects, places, strict=True):
        if version.rows != count:
            raise DtvizError("version.other_rows", name=version.name)
        if _question(own) != _question(projects[-1]):
            raise DtvizError("version.other_target", name=version.name, other=versions[-1].name)
        unseen &= np.unpackbits(np.frombuffer(version.learnt, np.uint8), count=count) == 0
        unseen &= np.bincount(place, minlength=count) > 0
    share = PRACTICAL_TEST_SHARE * bool(unseen.any())
    return [
        replace(one, test_share=share, held_out=np.packbits(unseen[place]).tobytes() * bool(share))
        for one, place in zip(projects, places, strict=True)
    ]


def _question(project: Project) -> object:
    """Scores can be compared only where this is the same."""
    return (
        project.table.preparation.source_of(project.target),
        project.tree.schema.class_labels,
        project.counts,
    )


@dataclass(frozen=True, eq=False)
class Changes:
    """The file's rows that two versions treat differently."""

    rows: np.ndarray
    before: np.ndarray  # for each of them: the action, or "" for none
    after: np.ndarray
    of_answers: bool  # neither has a decision, so it is their classes that are compared
    is_assumed: bool  # one has none, and was given the other's budget or the leading segments


def changes(one: Project, other: Project) -> Changes:
    decisions = [own.decision for own in (one, other) if own.decision]
    of_answers = (
        not decisions
        and one.task == "classification"
        and not (one.recipe.for_rates or other.recipe.for_rates)
    )
    usual = replace(decisions[0], ticks=None) if decisions else Decision()

    def treatment(project: Project) -> np.ndarray:
        tree = project.tree
        values = encode(tree.schema, for_scoring(project.table.original_frame, tree.schema.preparation))
        if of_answers:
            return np.array(tree.schema.class_labels, object)[decide(tree, values)]
        actions = policy(replace(project, decision=project.decision or usual)).actions
        return np.array([actions.get(node, "") for node in range(len(tree))], object)[
            single_leaves(tree, values)[0]
        ]

    before, after = treatment(one), treatment(other)
    rows = np.flatnonzero(before != after if of_answers else (before == "") != (after == ""))
    return Changes(rows, before[rows], after[rows], of_answers, not of_answers and len(decisions) < 2)
