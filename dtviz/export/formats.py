"""Every export of a project, by the name of its format."""

import pandas as pd

from dtviz.draw.dot import tree_dot
from dtviz.draw.scene import Focus
from dtviz.draw.spread import spreads_of
from dtviz.draw.svg import tree_svg
from dtviz.evaluate.policy import policy
from dtviz.evaluate.segments import segments
from dtviz.explain import summary
from dtviz.explain.decision import decision_sentences
from dtviz.explain.rules import RuleBook
from dtviz.explain.segments import segments_frame
from dtviz.export import pictures
from dtviz.export.calculator import calculator_bytes
from dtviz.export.kinds import FORMATS
from dtviz.export.python import python_module
from dtviz.export.report import report_html
from dtviz.export.script import rebuild_script
from dtviz.export.sheets import csv_bytes, xlsx_bytes
from dtviz.export.slides import slides_bytes
from dtviz.export.sql import tree_sql
from dtviz.export.story import story_html
from dtviz.grow.recipe import check_choice
from dtviz.i18n import Translator
from dtviz.project import Project


def export(
    project: Project,
    kind: str,
    t: Translator,
    *,
    table: str = "data",
    dialect: str = "sqlite",
    project_file: str | None = None,
) -> bytes:
    check_choice("format", kind, tuple(FORMATS))
    tree, focus, t = project.tree, Focus.of(project), t.worded(project.wording)

    def diagram() -> str:
        return tree_svg(tree, t, focus, spreads=spreads_of(project))

    content = {
        "sql": lambda: tree_sql(policy(project), table, dialect, t),
        "python": lambda: python_module(policy(project), t),
        "script": lambda: rebuild_script(project, t, project_file),
        "rules": lambda: RuleBook.of(project).text(t),
        "segments": lambda: segments_csv(project, t, for_excel=False),
        "svg": diagram,
        "png": lambda: pictures.svg_as_png(diagram()),
        "pdf": lambda: pictures.svg_as_pdf(diagram()),
        "dot": lambda: tree_dot(tree, t, focus),
        "pptx": lambda: slides_bytes(project, t),
        "xlsx": lambda: _workbook(project, t),
        "calculator": lambda: calculator_bytes(project, t),
        "html": lambda: report_html(project, t),
        "story": lambda: story_html(project, t),
    }[kind]()
    return content if isinstance(content, bytes) else str(content).encode("utf-8", "replace")


def segments_csv(project: Project, t: Translator, *, for_excel: bool) -> bytes:
    found = segments(project)
    return csv_bytes(segments_frame(found, found.training, policy(project), t), for_excel=for_excel)


def _workbook(project: Project, t: Translator) -> bytes:
    rules, tree = RuleBook.of(project), project.tree
    about = [
        summary.size_sentence(tree, t),
        summary.score_sentence(project, t),
        *decision_sentences(project, t),
    ]
    importance = [t("sheet.column"), t("sheet.share")]
    sheets = {
        t("sheet.rules"): rules.frame(t).rename(columns=lambda name: rules.heading(name, t)),
        t("sheet.blanks"): pd.DataFrame({t("sheet.blanks"): list(rules.blank_notes(t))}),
        t("sheet.importance"): pd.DataFrame(summary.ranked_importance(tree), columns=importance),
        t("sheet.about"): pd.DataFrame({t("sheet.about"): about + summary.settings_sentences(project, t)}),
    }
    return xlsx_bytes(
        sheets, shares=[rules.heading("rate", t), rules.heading("test_rate", t), t("sheet.share")]
    )
