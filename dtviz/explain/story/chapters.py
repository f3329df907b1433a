"""The story's two chapters on method: why the tree stops where it does, and how other algorithms begin."""

from contextlib import suppress

import numpy as np

from dtviz.errors import DtvizError
from dtviz.evaluate.examples import overgrown, sampled, three_ways
from dtviz.evaluate.pruning_curve import PruningCurve
from dtviz.evaluate.scoreboard import quick_scoreboard
from dtviz.explain import words
from dtviz.explain.explainer import node_sentence
from dtviz.explain.score_line import score_value, tree_caption
from dtviz.explain.story.slides import Slide, Way
from dtviz.explain.verdicts import listed, opening_verdict
from dtviz.i18n import Translator
from dtviz.project import Project

CLOSER = 0.5  # of the full tree's gap between its two scores


def chapters(project: Project, t: Translator) -> list[Slide]:
    """Without the rows, or with too few to grow and score on, a chapter is left out."""
    slides = []
    for chapter in (_why_stop, _three_ways) if project.table.has_rows else ():
        with suppress(DtvizError):
            slides += chapter(project, t)
    return slides


def _why_stop(project: Project, t: Translator) -> list[Slide]:
    full, curve = overgrown(project)
    new = curve.validated if curve.unseen is None else curve.unseen
    if new is None or len(full.tree) == 1:
        return []
    sign = 1 if curve.of_rates else -1
    gaps, merits = sign * (curve.training - new), sign * new
    stop = int(np.flatnonzero(merits >= merits.max() - 1e-12)[-1])
    if project.pruning is not None:  # as large as the tree that the story has told
        stop = int(np.abs(curve.leaves - project.tree.n_leaves).argmin())

    def slide(sentence: str, at: int, start: int) -> Slide:
        scores = {
            name: _score(curve, float(line[at]), t) for name, line in (("own", curve.training), ("new", new))
        }
        facts = {"groups": int(curve.leaves[at]), "rows": round(full.tree.rows[0]), **scores}
        notes = [t("story.stop.note", name=full.recipe.learner.name), *_sample_note(project, t)]
        texts = t(f"story.stop.{sentence}", **facts), t("story.stop.scores", **facts)
        return Slide(t("story.place.stop"), *texts, [], notes, stops=(start, at))

    grown = slide("memorises" if gaps[0] > 1e-9 else "ends", 0, len(curve.leaves) - 1)
    if curve.leaves[stop] == curve.leaves[0]:
        return [grown, slide("kept" if merits[0] >= merits.max() - 1e-12 else "try", 0, 0)]
    is_closer = gaps[stop] <= CLOSER * gaps[0]
    return [
        grown,
        slide("better" if merits[stop] > merits[0] else "closer" if is_closer else "simpler", stop, 0),
    ]


def _score(curve: PruningCurve, value: float, t: Translator) -> str:
    if curve.of_rates:
        return t(f"story.stop.{'r2' if curve.measure == 'r2' else 'auc'}", value=f"{value:.2f}")
    is_number = curve.measure == "rmse"
    return t(f"story.stop.{'rmse' if is_number else 'wrong'}", value=score_value(value, is_number))


def _three_ways(project: Project, t: Translator) -> list[Slide]:
    projects, median = three_ways(project)
    ways, askers = [_way(one, t) for one in projects], dict[str, list[str]]()
    for one, way in zip(projects, ways, strict=True):
        askers.setdefault(words.asked_name(one.tree, 0, t) if len(one.tree) > 1 else "", []).append(way.name)
    parts = [
        t(
            "story.ways.starts" if column else "story.ways.none",
            names=listed(names, t),
            count=len(names),
            column=column,
        )
        for column, names in askers.items()
    ]
    notes = _sample_note(project, t)
    if median is not None:
        notes.append(
            t(
                "story.ways.median",
                target=t.name(project.target),
                value=words.amount_text(project.tree, median),
            )
        )
    sentence = t("finding.sentence", text=t("story.ways.between").join(parts))
    verdict = opening_verdict(quick_scoreboard(projects), [way.name for way in ways], t)
    return [Slide(t("story.place.ways"), sentence, verdict, [], notes, ways=ways)]


def _way(project: Project, t: Translator) -> Way:
    tree, learner = project.tree, project.recipe.learner
    question = t("story.question", column=words.asked_name(tree, 0, t)) if len(tree) > 1 else "–"
    why = node_sentence(project.search(0), t, tree.stop(0))
    return Way(learner.name, t(f"story.ways.{learner.algorithm}"), question, why, tree_caption(project, t))


def _sample_note(project: Project, t: Translator) -> list[str]:
    some = sampled(project)
    if some.table is project.table and some.features == project.features:
        return []
    return [t("story.sampled", rows=len(some.table.frame), columns=len(some.features))]
