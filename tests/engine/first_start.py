"""What a process does before any kernel is compiled. `test_compiled` runs this with an empty cache."""

import pickle
import sys
from pathlib import Path

import numpy as np

from dtviz import progress
from dtviz.compiled.background import COMPILER, MOST_CELLS_UNCOMPILED
from dtviz.prune.size import Leaves
from dtviz.tree.kernels.measures import gini, total


def trees(tables):
    """Grow on each table by every learner that can, prune in turn by every method, and open the root."""
    from dtviz.data.table import Table
    from dtviz.grow.learners import learners_for
    from dtviz.grow.recipe import Recipe
    from dtviz.project import Project
    from dtviz.prune.methods import CCP, EBP, REP
    from dtviz.tree.routing import decide

    for name, (frame, task, weight) in tables.items():
        features = tuple(frame.columns.drop(["y", "w"]))
        for learner in learners_for(task):
            project = Project(Table(frame, name), "y", task, features, Recipe().by(learner), weight=weight)
            pruners = [CCP(0.01), REP(), *([EBP()] if task == "classification" else [])]
            changes = [{}, {"size": Leaves(3)}, *({"size": one} for one in pruners if learner.pruner)]
            for change in changes:
                tree = project.changed(**change).tree
                answers = decide(tree, project.dataset.recoded(tree.schema).values)
                yield (
                    (name, learner.name, change),
                    (tree.nodes, tree.members, tree.splits, tree.statistics, answers),
                )
            scores = [candidate.score for candidate in project.search(0).candidates]
            yield (name, learner.name, "root"), (np.array(scores, float),)


def uncompiled(file):
    COMPILER._work = lambda: None  # so that none of them is ever ready
    grown = list(trees(pickle.loads(file.read_bytes())))
    assert COMPILER._jobs and not any(kernel.signatures for kernel, _ in COMPILER._jobs)
    file.write_bytes(pickle.dumps(grown))


def waiting(where):
    """A small array is answered at once. A large one waits, can be stopped, and then gets compiled code."""
    if where == "here":
        gini._cache = total._cache  # none, as when no folder can be written
    large, stages = np.ones(2 * MOST_CELLS_UNCOMPILED), set()
    assert gini(np.ones(2)) == 0.5

    def stop(stage, done):
        stages.add(stage)
        raise InterruptedError

    try:
        with progress.listening(stop):
            gini(large)
    except InterruptedError:
        assert stages == {"compile"}
    else:
        raise AssertionError("it did not wait")
    assert abs(gini(large) - (1 - 1 / len(large))) < 1e-9
    assert (len(gini.stats.cache_hits), len(gini.stats.cache_misses)) == (
        (0, 1) if where == "here" else (1, 0)
    )


if __name__ == "__main__":
    COMPILER.in_background = True
    waiting(sys.argv[2]) if sys.argv[1] == "waiting" else uncompiled(Path(sys.argv[2]))
