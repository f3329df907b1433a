"""What a recommendation, a scoreboard or a test of stability comes to, in sentences."""

import math
from collections.abc import Sequence
from functools import partial

from dtviz.evaluate.recommend import Option, Recommendation
from dtviz.evaluate.scoreboard import Scoreboard, ScoreLine
from dtviz.evaluate.stability import Stability
from dtviz.grow.recipe import Recipe
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, readable, rounded
from dtviz.project import Project
from dtviz.prune.methods import CCP, Pruning
from dtviz.prune.size import Leaves

STEADY, LIKELY, HALF = 0.8, 2 / 3, 0.5  # shares of the resamples that the usual winner takes


def tree_name(recipe: Recipe, pruning: Pruning | None, t: Translator) -> str:
    algorithm = recipe.learner.name
    if pruning is None:
        return t("compare.name.unpruned", algorithm=algorithm)
    if isinstance(pruning, CCP) and pruning.alpha is not None:  # as Compare names it
        return t(
            "compare.name.other",
            algorithm=algorithm,
            traits=t("compare.trait.alpha", alpha=rounded(pruning.alpha, 2)),
        )
    return t("compare.name.pruned", algorithm=algorithm, method=pruning.name.upper())


def contender_names(projects: Sequence[Project], own: int | None, t: Translator) -> list[str]:
    """Each tree by its algorithm and, if need be, by what sized it. `own` is the place of the user's."""
    names = []
    for place, project in enumerate(projects):
        recipe, traits = project.recipe, _traits(project, t)
        if any(
            p.recipe.algorithm == recipe.algorithm and p.recipe.convention != recipe.convention
            for p in projects
        ):
            traits.insert(0, t(f"compare.convention.{recipe.convention}"))
        is_alone = sum(p.recipe.algorithm == recipe.algorithm for p in projects) == 1
        key = "compare.name.own" if place == own else "compare.name.other"
        is_short = is_alone and not project.hand_edits
        names.append(
            recipe.learner.name if is_short else t(key, algorithm=recipe.learner.name, traits=traits)
        )
    return [f"{name} {place}" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def _traits(project: Project, t: Translator) -> list[str]:
    if not project.has_working:
        return [t("compare.trait.stored")]
    pruning, traits = project.pruning, []
    if project.recipe.for_rates and pruning == CCP():
        traits.append(t("compare.trait.rates"))
    elif isinstance(pruning, CCP) and pruning.alpha is not None:
        traits.append(t("compare.trait.alpha", alpha=rounded(pruning.alpha, 2)))
    elif pruning is not None:
        traits.append(t("compare.trait.pruned", method=pruning.name.upper()))
    elif project.recipe.learner.tests_significance and project.size is None:
        traits.append(t("compare.trait.tested"))
    if isinstance(project.size, Leaves):
        traits.append(t("compare.trait.size", leaves=project.size.count))
    return [
        *(traits or [t("compare.trait.unpruned")]),
        *([t("compare.trait.edited")] if project.hand_edits else []),
    ]


def recommendation_text(recommendation: Recommendation, t: Translator) -> str:
    chosen, best, project = recommendation.chosen, recommendation.best, recommendation.project

    def score(option: Option) -> str:
        if project.task == "regression":
            return t("recommend.score.rmse", value=readable(math.sqrt(option.error), 3))
        weights = project.recipe.weights_for(project.training_rows)
        if (weights == weights[0]).all():
            return t("recommend.score.accuracy", value=percent(1 - option.error, 1))
        mean_weight = project.training_rows.mean(weights[project.training_rows.target.astype(int)])
        return t("recommend.score.cost", value=readable(option.error * mean_weight, 3))

    facts = {
        "name": tree_name(chosen.recipe, chosen.pruning, t),
        "leaves": chosen.leaves,
        "score": score(chosen),
        "tried": len(recommendation.options),
        "rows": recommendation.rows,
        "best_leaves": best.leaves,
        "best_score": score(best),
        "guessing": score(recommendation.guessing),
    }
    case = "nothing" if chosen.leaves == 1 else "best" if chosen is best else "simplest"
    sentences = [t(f"recommend.{case}", **facts)]
    if chosen.leaves > 1:
        sentences.append(
            t("recommend.caution" if recommendation.beats_guessing else "recommend.weak", **facts)
        )
    if chosen.recipe.has_limits:
        sentences.append(t("recommend.limits"))
    return joined(sentences, t)


def joined(sentences: Sequence[str], t: Translator) -> str:
    return t("compare.between_sentences").join(sentences)


def listed(names: Sequence[str], t: Translator) -> str:
    return t("compare.pair", one=list(names[:-1]), other=names[-1]) if names[1:] else names[0]


def entry_name(entry: ScoreLine, board: Scoreboard, names: Sequence[str], t: Translator) -> str:
    if isinstance(entry.model, int):
        return names[entry.model]
    return t(
        f"compare.guess.{board.error_measure}" if entry.model == "guess" else f"compare.name.{entry.model}"
    )


def measured_on(board: Scoreboard, project: Project, t: Translator) -> str:
    sentences = [t(f"compare.measured.{board.scheme.method}", rows=board.rows, folds=board.folds)]
    if board.scheme.method == "file":
        if learnt := project.rows_of_test_file(project.dataset.schema)[1]:
            sentences.append(t("finding.check.learnt", rows=learnt))
    elif column := project.time or project.group:
        sentences.append(t(f"finding.check.folds_{'time' if project.time else 'groups'}", column=column))
    if (rows := board.best.predictions.tested).weights is not None:
        sentences.append(t("weights.worth", rows=round(rows.effective_rows)))
    return joined(sentences, t)


def _score_text(board: Scoreboard, t: Translator, entry: ScoreLine) -> str:
    value = entry.scores[board.ranked_by]
    shown = {"accuracy": percent(value, 1), "auc": f"{value:.3f}"}.get(board.ranked_by, readable(value, 3))
    return t(f"compare.score.{board.ranked_by}", value=shown)


def opening_verdict(board: Scoreboard, names: Sequence[str], t: Translator) -> str:
    """In one sentence: which tree does best on unseen rows, and whether by more than chance."""
    guess = next(gap for gap in board.gaps if gap.other.model == "guess")
    rivals = {names[gap.other.model]: gap.is_noise for gap in board.gaps if isinstance(gap.other.model, int)}
    close, beaten = ([name for name in rivals if rivals[name] == is_close] for is_close in (True, False))
    case = (
        "weak"
        if guess.is_noise or guess.ahead
        else "mixed"
        if close and beaten
        else "close"
        if close
        else "clear"
    )
    return t(
        f"compare.opening.{case}",
        best=entry_name(board.best, board, names, t),
        score=_score_text(board, t, board.best),
        rows=board.rows,
        close=listed(close or [""], t),
        beaten=listed(beaten or [""], t),
    )


def score_verdicts(board: Scoreboard, names: Sequence[str], t: Translator) -> list[str]:
    """The best tree against the other trees, against guessing, and against any ensembles."""

    def name(entry: ScoreLine) -> str:
        return entry_name(entry, board, names, t)

    score = partial(_score_text, board, t)
    best = {"best": name(board.best), "score": score(board.best)}
    rivals = [gap for gap in board.gaps if isinstance(gap.other.model, int)]
    level = [gap.other for gap in rivals if gap.other.loss == board.best.loss]
    close = [gap.other for gap in rivals if gap.is_noise and gap.other not in level]
    beaten = [gap.other for gap in rivals if not gap.is_noise]
    trees = [t("compare.verdict.best", **best)]
    for key, others in (("level", level), ("noise", close), ("clear", beaten)):
        if others:
            trees.append(
                t(f"compare.verdict.{key}", others=listed([name(other) for other in others], t), **best)
            )
    smallest = min([board.best, *close], key=lambda entry: entry.scores["leaves"])
    if smallest is not board.best:
        trees.append(t("compare.verdict.smallest", name=name(smallest)))
    verdicts = [joined(trees, t)]
    for gap in board.gaps[len(rivals) :]:
        kind = "guess" if gap.other.model == "guess" else "ensemble"
        case = "noise" if gap.is_noise else "ahead" if gap.ahead else "behind"
        verdicts.append(
            t(f"compare.verdict.{kind}_{case}", other=name(gap.other), other_score=score(gap.other), **best)
        )
    if edited := [name(entry) for entry in board.entries if entry.optimistic]:
        verdicts.append(t("compare.verdict.optimistic", names=listed(edited, t)))
    return verdicts


def stability_text(name: str, stability: Stability, t: Translator) -> str:
    first, *others = stability.ranking
    share = float(stability.shares[first])
    if stability.shares.sum() < HALF:
        return t("compare.stability.no_split", name=name)
    case = "steady" if share >= STEADY else "leaning" if share >= LIKELY else "shaky"
    if not others or not stability.shares[others[0]]:
        case = "steady"
    return t(
        f"compare.stability.{case}",
        name=name,
        column=stability.columns[first],
        share=percent(share),
        second=stability.columns[others[0]] if others else "",
        second_share=percent(float(stability.shares[others[0]])) if others else "",
    )
