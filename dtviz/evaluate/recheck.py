"""The same tree on later rows: which segments have moved by more than chance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dtviz.data.dataset import Dataset, Roles, with_roles
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import Finding, finding, finding_on
from dtviz.evaluate.segments import Tally, tally
from dtviz.project import Project, without_learnt

CHANCE = 0.05  # of marking any segment when nothing has moved: once for rates, and once for shares


@dataclass(frozen=True, eq=False)
class Recheck:
    then: Finding
    rows: Tally  # all the later rows, whatever their answers
    now: Finding | None  # on those that have their true answers
    witness: Tally | None  # the earlier unseen rows, unless they are the later ones

    @cached_property
    def rate_moved(self) -> np.ndarray:
        """By rank: 1, -1 or 0.

        A tree picks out rows whose rate was high by luck, so some fall is to be expected. The rows that it
        did not see had no such luck, and a rate has moved only if it differs from theirs too.
        """
        training = self.then.segments.training
        if self.now is None or (now := self.now.segments.unseen) is None:
            return np.zeros(len(training.rows), int)
        moved = _moved(training, now, CHANCE / len(training.rows)) * ~now.too_few
        if self.witness is None:
            return np.asarray(moved)
        return np.asarray(moved * (self.witness.too_few | (_moved(self.witness, now, 4 * CHANCE) == moved)))

    @cached_property
    def share_moved(self) -> np.ndarray:
        training = self.then.segments.training
        return _moved(_as_shares(training), _as_shares(self.rows), CHANCE / len(training.rows))

    @property
    def verdict(self) -> str:
        """No news is not enough: the chosen segments must also still stand apart from the rest."""
        if self.now is None:
            return "shares_moved" if self.share_moved.any() else "shares_steady"
        return "moved" if self.rate_moved.any() else self.standing

    @property
    def standing(self) -> str:
        """Of the chosen segments together, where the later rows have their answers."""
        assert self.now is not None and self.now.sides is not None
        verdict = "held" if self.now.is_empty else self.now.comparison(self.now.sides)
        return {"held": "hold", "weaker": "hold", "failed": "failed"}.get(verdict, "unsure")


def recheck(project: Project, rows: Dataset, file: Table) -> tuple[Recheck, int]:
    """For the rows of a `file`, less those that the tree learnt from, which are counted.

    A row's target is NaN if it is not known. The rows are taken to have the outcome's true rate.
    """
    new, learnt = without_learnt(
        rows, file, project.table, project.division if project.table.has_rows else None
    )
    if new is None:
        raise DtvizError("all_rows_learnt", rows=learnt)
    rows = replace(with_roles(new, file.frame, Roles(group=project.group)), weights=new.weights)
    then, known = finding(project), np.flatnonzero(~np.isnan(rows.target))
    found = then.segments
    counted = tally(found.tree, found.leaves, found.outcome, replace(rows, target=np.nan_to_num(rows.target)))
    return Recheck(
        then, counted, finding_on(project, rows.take(known)) if len(known) else None, found.unseen
    ), learnt


def recheck_on_unseen(project: Project) -> Recheck:
    then = finding(project)
    assert then.segments.unseen is not None
    return Recheck(then, then.segments.unseen, then, None)


def _as_shares(rows: Tally) -> Tally:
    """Each segment's share, as a rate among all the rows."""
    whole = rows.merged(np.zeros(len(rows.rows), np.intp), 1)
    everyone = np.full(len(rows.rows), np.nan_to_num(whole.effective_rows[0]) or whole.rows[0])
    return Tally(rows.rows, None, np.ones(len(rows.rows)), rows.shares, everyone)


def _moved(then: Tally, now: Tally, chance: float) -> np.ndarray:
    """Newcombe's interval of a difference, from those of its two terms."""
    (then_low, then_high), (now_low, now_high) = then.interval_at(chance), now.interval_at(chance)
    gap = now.value - then.value
    noise = 1e-9 * np.abs(then.value)
    rose = gap > np.hypot(now.value - now_low, then_high - then.value) + noise
    return np.asarray(1 * rose - (-gap > np.hypot(now_high - now.value, then.value - then_low) + noise))
