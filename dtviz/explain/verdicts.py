"""What a recommendation, a scoreboard or a test of stability comes to, in sentences."""

import math
from collections import Counter
from collections.abc import Sequence

from dtviz.evaluate.recommend import Option, Recommendation
from dtviz.evaluate.scoreboard import Entry, Scoreboard
from dtviz.evaluate.stability import Stability
from dtviz.grow.recipe import Recipe
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, rounded
from dtviz.project import Project
from dtviz.prune.methods import Pruning

STEADY, SHAKY = 0.8, 0.5  # shares of the resamples that the usual winner takes


def tree_name(recipe: Recipe, pruning: Pruning | None, t: Translator) -> str:
    algorithm = recipe.learner.name
    if pruning is None:
        return t("compare.name.unpruned", algorithm=algorithm)
    return t("compare.name.pruned", algorithm=algorithm, method=pruning.name.upper())


def contender_names(projects: Sequence[Project], pinned: Sequence[bool], t: Translator) -> list[str]:
    """The shortest names that tell the trees apart."""
    algorithms = Counter(p.recipe.algorithm for p, held in zip(projects, pinned, strict=True) if not held)
    names = []
    for project, held in zip(projects, pinned, strict=True):
        name = project.recipe.learner.name
        if held:
            name = t("compare.name.edited" if project.hand_edits else "compare.name.pinned", algorithm=name)
        elif algorithms[project.recipe.algorithm] > 1:
            name = tree_name(project.recipe, project.pruning, t)
        names.append(name)
    return [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def recommendation_text(recommendation: Recommendation, t: Translator) -> str:
    chosen, best, project = recommendation.chosen, recommendation.best, recommendation.project

    def score(option: Option) -> str:
        if project.task == "regression":
            return t("recommend.score.rmse", value=rounded(math.sqrt(option.error), 3))
        weights = project.recipe.weights_for(project.training_rows)
        if (weights == weights[0]).all():
            return t("recommend.score.accuracy", value=percent(1 - option.error, 1))
        mean_weight = weights[project.training_rows.target.astype(int)].mean()
        return t("recommend.score.cost", value=rounded(option.error * mean_weight, 3))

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


def entry_name(entry: Entry, board: Scoreboard, names: Sequence[str], t: Translator) -> str:
    if isinstance(entry.model, int):
        return names[entry.model]
    return t(f"compare.guess.{board.ranked_by}" if entry.model == "guess" else f"compare.name.{entry.model}")


def measured_on(board: Scoreboard, t: Translator) -> str:
    return t(f"compare.measured.{board.scheme.method}", rows=board.rows, folds=board.folds)


def score_verdicts(board: Scoreboard, names: Sequence[str], t: Translator) -> list[str]:
    """The best tree against the other trees, against guessing, and against any ensembles."""

    def name(entry: Entry) -> str:
        return entry_name(entry, board, names, t)

    def score(entry: Entry) -> str:
        value = entry.scores[board.ranked_by]
        shown = percent(value, 1) if board.ranked_by == "accuracy" else rounded(value, 3)
        return t(f"compare.score.{board.ranked_by}", value=shown)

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
    if stability.shares.sum() < SHAKY:
        return t("compare.stability.no_split", name=name)
    case = "steady" if share >= STEADY else "leaning" if share >= SHAKY else "shaky"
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
