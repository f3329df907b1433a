"""The rows that reached a node, and what is asked when one of them has a blank."""

import pandas as pd

from dtviz.data.schema import as_text
from dtviz.draw.text import clipped
from dtviz.explain import words
from dtviz.grow.candidates import NodeSearch
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent
from dtviz.project import Project
from dtviz.ui.views.panel import paragraph, push_button
from dtviz.ui.views.rows_view import with_clock_times
from dtviz.ui.views.table_view import Heading, Row, table

ROWS_SHOWN, COLUMNS_SHOWN = 50, 60


def rows_part(project: Project, search: NodeSearch, t: Translator) -> str:
    frame = _frame(project, search, t, ROWS_SHOWN).iloc[:, :COLUMNS_SHOWN]
    rows = [Row([_cell(value) for value in line]) for line in frame.itertuples(index=False)]
    return "".join(
        [
            paragraph(t("inspector.way", conditions=words.way_to(search.tree, search.node, t, most=12))),
            table([Heading(str(name)) for name in frame.columns], rows, height=210, role="rows", wide=True),
            push_button(
                t("inspector.download", rows=len(search.rows)),
                data_download="rows.csv",
                data_role="node-rows",
            ),
            _surrogates(search, t),
        ]
    )


def rows_file(project: Project, search: NodeSearch, t: Translator) -> bytes:
    from dtviz.export.sheets import csv_bytes  # slow to import

    return csv_bytes(_frame(project, search, t), for_excel=True)


def _frame(project: Project, search: NodeSearch, t: Translator, count: int | None = None) -> pd.DataFrame:
    positions = search.training.dataset.rows[search.rows[:count]]
    rows = with_clock_times(project.table.frame.iloc[positions], project.table.conventions)
    if (search.shares < 1).any():
        rows.insert(0, t("inspector.share"), search.shares[:count].round(6), allow_duplicates=True)
    return rows


def _cell(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return "" if pd.isna(value) else clipped(as_text(value))


def _surrogates(search: NodeSearch, t: Translator) -> str:
    tree, made = search.tree, search.made
    if made is None or made.blanks is not None or not tree.nodes["asks_surrogates"][search.node]:
        return ""
    surrogates, first = tree.surrogates(search.node), words.branch_label(tree, made, 0, t, most=3)
    rows = [
        Row(
            [t.name(tree.schema.names[one.split.column]), percent(one.agreement)],
            t(
                "inspector.stands_for",
                own=words.branch_label(tree, one.split, one.to.index(0), t, most=4),
                first=first,
            ),
        )
        for one in surrogates
    ]
    note = t(
        "inspector.surrogates" if rows else "inspector.no_surrogates",
        column=t.name(tree.schema.names[made.column]),
    )
    headings = [Heading(t("inspector.surrogate")), Heading(t("inspector.agreement"))]
    return paragraph(note, "quiet") + table(headings, rows) * bool(rows)
