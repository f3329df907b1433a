"""What a referee asks for, in tables and sentences."""

import math

from dtviz.evaluate.diagnostics import Estimate, auc_estimate, cut_offs
from dtviz.evaluate.policy import policy
from dtviz.evaluate.recurrence import OVERLAP, recurrence
from dtviz.evaluate.segments import Segments
from dtviz.explain import words
from dtviz.explain.formulas import TextTable
from dtviz.explain.rules import RuleBook
from dtviz.explain.segments import outcome_text, who_text
from dtviz.explain.summary import settings_sentences
from dtviz.explain.verdicts import joined
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.project import Project
from dtviz.version import program_version

MOST_CUT_OFFS, MOST_EDITS_NAMED = 20, 8
_FIGURES = ("sensitivity", "specificity", "positive_value", "negative_value")


def auc_sentence(found: Segments, t: Translator) -> str:
    if (auc := auc_estimate(found)) is None or math.isnan(auc.low):
        return ""
    figures = {name: f"{value:.3f}" for name, value in auc._asdict().items()}
    return t("paper.auc", **figures, outcome=outcome_text(found, t), rows=_rows_judged(found, t))


def cut_off_table(found: Segments, t: Translator) -> TextTable:
    rows = [
        [
            words.numbers_text(map(found.number, range(one.segments)), t),
            words.rate_text(found.training.value[one.segments - 1]),
            *(_with_interval(getattr(one, name)) for name in _FIGURES),
        ]
        for one in cut_offs(found, MOST_CUT_OFFS)
    ]
    notes = [t("paper.cut_offs", rows=_rows_judged(found, t))]
    if (found.judged.effective_rows < found.judged.rows - 1e-6).any():
        notes.append(t("paper.effective"))
    return TextTable(
        [t(f"paper.column.{name}") for name in ("positive", "rate", *_FIGURES)], rows, joined(notes, t)
    )


def _rows_judged(found: Segments, t: Translator) -> str:
    return t(
        "paper.unseen" if found.judged is found.unseen else "paper.training",
        rows=row_count(found.judged.rows.sum()),
    )


def _with_interval(one: Estimate) -> str:
    return (
        "–"
        if math.isnan(one.value)
        else f"{percent(one.value, 1)} ({100 * one.low:.1f}–{100 * one.high:.1f})"
    )


def recurrence_tables(project: Project, t: Translator) -> list[TextTable]:
    if len(tree := project.tree) == 1:
        return []
    found, plan = recurrence(project), policy(project)
    questions = [
        [
            t(
                "prune.node_label",
                place=words.way_to(tree, node, t, most=3),
                column=words.asked_name(tree, node, t),
            ),
            *map(percent, shares),
        ]
        for node, *shares in zip(found.questions, found.anywhere, found.in_place, strict=True)
    ]
    segments = [
        [who_text(plan, leaf, t), percent(share)]
        for leaf, share in zip(found.segments, found.found, strict=True)
    ]
    how = t(
        "paper.resampled_groups" if found.by_groups else "paper.resampled",
        count=found.resamples,
        rows=found.rows,
        column=project.group,
    )
    caption = joined([how, t("paper.much_the_same", share=percent(OVERLAP))], t)
    tables = [
        TextTable(
            [t(f"paper.column.{name}") for name in ("question", "anywhere", "in_place")], questions, caption
        ),
        TextTable([t("paper.column.segment"), t("paper.column.found")], segments),
    ]
    return [table for table in tables if table.rows]


def methods_text(project: Project, t: Translator) -> str:
    """One paragraph that is true of this tree."""
    tree, learner, found = project.tree, project.recipe.learner, policy(project).segments
    facts = {
        "name": learner.name,
        "source": t(f"paper.source.{learner.algorithm}"),
        "version": program_version(),
    }
    sizes = {"rows": row_count(tree.rows[0]), "leaves": tree.n_leaves}
    sentences = [
        t(f"paper.grown_{project.task}", target=project.target, **facts, **sizes),
        *settings_sentences(project, t),
    ]
    by_hand = [int(node) for node in tree.nodes["by_hand"].nonzero()[0][:MOST_EDITS_NAMED]]
    for node in by_hand:
        way = words.way_to(tree, node, t, most=4)
        if tree.is_leaf[node]:
            sentences.append(t("paper.leaf_by_hand", place=way))
        else:
            split = words.split_label(tree, tree.split(node), t, most=6)
            sentences.append(
                t("paper.split_by_hand", place=way, column=words.asked_name(tree, node, t), split=split)
            )
    if learner.tests_significance and project.has_working and project.fit.training.problem.design_effect > 1:
        sentences.append(t("paper.design_effect", value=f"{project.fit.training.problem.design_effect:.2f}"))
    sentences.append(_blanks_sentence(project, t))
    sentences.append(
        t("paper.checked", rows=row_count(found.unseen.rows.sum())) if found.unseen else t("paper.unchecked")
    )
    return joined(list(filter(None, sentences)), t)


def _blanks_sentence(project: Project, t: Translator) -> str:
    if not project.table.has_rows:
        return RuleBook.of(project).blank_policy(t)
    dropped = int(project.table.frame[project.target].isna().sum())
    rule = project.recipe.learner.blanks.name.lower()
    rule = "answer" if project.recipe.learner.splitter.blank_is_answer else rule
    said = t(f"paper.blanks.{rule}") if project.dataset.has_blanks else t("paper.no_blanks")
    return joined([*[t("paper.no_target", count=dropped)] * bool(dropped), said], t)
