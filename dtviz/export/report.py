"""One HTML file that tells a tree's story. It needs no network, runs no script and holds no rows."""

from collections.abc import Iterable
from functools import partial
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from dtviz.draw.calibration import calibration_svg
from dtviz.draw.scene import Focus
from dtviz.draw.spread import spreads_of
from dtviz.draw.svg import tree_svg
from dtviz.draw.text import printable
from dtviz.errors import DtvizError
from dtviz.evaluate.finding import finding
from dtviz.evaluate.headline import scored_rows
from dtviz.evaluate.policy import policy
from dtviz.evaluate.segments import segments
from dtviz.explain import summary, words
from dtviz.explain.decision import decision_sentences
from dtviz.explain.finding import headline_text, measured_on
from dtviz.explain.formulas import TextTable
from dtviz.explain.paper import auc_sentence, cut_off_table, methods_text, recurrence_tables
from dtviz.explain.rules import RuleBook
from dtviz.explain.segments import gains_table
from dtviz.export.sharing import FEWEST_TO_HIDE_IN, telling_leaves
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent, row_count
from dtviz.project import Project
from dtviz.tree.routing import decide
from dtviz.tree.tree import Tree

MOST_RULES, MOST_VALUES, MOST_CLASSES, MOST_NODES = 100, 12, 12, 400
NODE_BUDGETS = (63, 47, 39, 31, 23, 19, 15, 11, 7)
LEGIBLE_SIDE = 1100  # pixels; any larger, and the text is too small on a page
POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def report_html(project: Project, t: Translator) -> str:
    tree, title = project.tree, t("draw.title", target=project.target)
    sections = {
        "segments": _segments(project, t),
        "tree": _picture(project, t),
        "scores": _scores(project, t),
        "cut_offs": _cut_offs(project, t),
        "importance": _importance(tree, t),
        "stability": "".join(map(_captioned, recurrence_tables(project, t))) if project.has_working else "",
        "settings": _tag("p", methods_text(project, t)),
        "rules": _rules(RuleBook.of(project), t),
    }
    body = "\n".join(
        f'<section id="{name}">{_tag("h2", t(f"report.heading.{name}"))}{content}</section>'
        for name, content in sections.items()
        if content
    )
    footer = t("report.footer_few" if len(telling_leaves(tree)) else "report.footer", least=FEWEST_TO_HIDE_IN)
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    return (
        f'<!doctype html>\n<html lang="{t.language}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"{_tag('title', title)}<style>{style}</style></head>\n<body>{_tag('h1', title)}"
        f"{_tag('p', summary.size_sentence(tree, t))}\n"
        f"{body}\n{_tag('footer', footer)}</body></html>\n"
    )


def _tag(name: str, text: object, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(printable(str(text)))}</{name}>"


def _table(headings: Iterable[str], rows: Iterable[Iterable[object]], kind: str) -> str:
    head = "".join(_tag("th", heading) for heading in headings)
    body = "\n".join(f"<tr>{''.join(_tag('td', cell) for cell in row)}</tr>" for row in rows)
    return f'<table class="{kind}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def _segments(project: Project, t: Translator) -> str:
    found = segments(project)
    table = gains_table(policy(project), t, MOST_RULES)
    notes = [measured_on(finding(project), t), *[t("segments.mark_help")] * found.has_doubts]
    notes += [t("segments.top_listed", count=len(table.rows), total=len(found))] * (
        len(table.rows) < len(found)
    )
    return (
        _tag("p", headline_text(finding(project), t), "finding")
        + "".join(_tag("p", sentence, "decision") for sentence in decision_sentences(project, t))
        + _table(table.headings, table.rows, "segments")
        + "".join(_tag("p", note, "note") for note in notes)
    )


def _picture(project: Project, t: Translator) -> str:
    """As many of the top levels as can be read on a page, and more on request."""
    drawn = partial(tree_svg, project.tree, t, Focus.of(project), spreads=spreads_of(project))
    try:
        whole = drawn(most_nodes=MOST_NODES)
        for most_nodes in NODE_BUDGETS:
            size = ElementTree.fromstring(top := drawn(most_nodes=most_nodes)).attrib
            if max(float(size["width"]), float(size["height"])) <= LEGIBLE_SIDE:
                break
    except DtvizError as error:  # without Graphviz, the rest is still worth having
        return _tag("p", error.message(t))
    more = f"<details>{_tag('summary', t('report.more_of_tree'))}<div>{whole}</div></details>"
    return _tag("p", t("report.how_to_read"), "note") + top + more * (top != whole)


def _scores(project: Project, t: Translator) -> str:
    """The score, and which classes are taken for which."""
    tree, labels = project.tree, project.tree.schema.class_labels
    score = _tag("p", summary.score_sentence(project, t))
    if not project.table.has_rows:
        return score + _tag("p", t("report.no_table"))
    if project.recipe.for_rates or not 2 <= len(labels) <= MOST_CLASSES:
        return score
    rows, kind = scored_rows(project)
    known = rows.target >= 0
    counts = np.zeros((len(labels), len(labels)))
    np.add.at(
        counts,
        (rows.target[known].astype(np.intp), decide(tree, rows.values)[known]),
        rows.each_weight[known],
    )
    headings = [
        t("report.truly"),
        *(t("report.predicted", label=label) for label in labels),
        t("report.found"),
    ]
    weighted = rows.weights is not None
    lines = (
        [
            label,
            *(percent(count / counts.sum(), 1) if weighted and count else f"{count:,.0f}" for count in line),
            percent(line[k] / line.sum()) if line.any() else "–",
        ]
        for k, (label, line) in enumerate(zip(labels, counts, strict=True))
    )
    notes = [t(f"report.confusion.{kind}"), *[t("weights.confusion")] * weighted]
    return score + "".join(_tag("p", note, "note") for note in notes) + _table(headings, lines, "counts")


def _cut_offs(project: Project, t: Translator) -> str:
    found = segments(project)
    if found.auc is None or not (table := cut_off_table(found, t)).rows:
        return ""
    plot = calibration_svg(found, t)
    return (
        _tag("p", auc_sentence(found, t))
        + _captioned(table)
        + (plot and _tag("p", t("paper.calibration"), "note") + plot)
    )


def _captioned(table: TextTable) -> str:
    return _tag("p", table.caption, "note") * bool(table.caption) + _table(
        table.headings, table.rows, "counts"
    )


def _importance(tree: Tree, t: Translator) -> str:
    ranked = summary.ranked_importance(tree)
    bars = "".join(
        f"<tr>{_tag('td', name)}{_tag('td', percent(share))}"
        f'<td><div style="width:{100 * share / ranked[0][1]:.1f}%"></div></td></tr>'
        for name, share in ranked
    )
    return bars and f'{_tag("p", t("report.importance"), "note")}<table class="bars">{bars}</table>'


def _rules(rules: RuleBook, t: Translator) -> str:
    tree, frame = rules.tree, rules.frame(t, MOST_RULES, MOST_VALUES).drop(columns="blanks")
    if "name" in frame:
        names = frame.pop("name")
        frame["conditions"] = [
            t("segments.named", name=name, conditions=way) if name else way
            for name, way in zip(names, frame["conditions"], strict=True)
        ]

    def written(name: str, value: object) -> object:
        if not isinstance(value, float):
            return value
        if pd.isna(value):
            return "–"
        if name.endswith("rows"):
            return row_count(value)
        return words.rate_text(value) if name.endswith("rate") else words.amount_text(tree, value)

    lines = ([written(*pair) for pair in line.items()] for line in frame.to_dict("records"))
    notes = [t("export.rules_shown", shown=len(frame), total=tree.n_leaves)] * (len(frame) < tree.n_leaves)
    return (
        "".join(_tag("p", note, "note") for note in notes)
        + _table((rules.heading(name, t) for name in frame.columns), lines, "rules")
        + _tag("p", rules.blank_policy(t), "note")
    )
