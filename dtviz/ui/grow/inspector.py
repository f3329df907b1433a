"""The panel beside the tree: why a node was split as it was, and the working behind it."""

import pandas as pd
import streamlit as st

from dtviz.draw.scene import drawn_children, parse_path, path_text
from dtviz.explain import words
from dtviz.explain.explainer import node_sentence
from dtviz.grow.candidates import NodeSearch
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.i18n.numbers import percent
from dtviz.tree.split import Path
from dtviz.tree.tree import Tree
from dtviz.ui.grow import steering
from dtviz.ui.grow.state import GrowState
from dtviz.ui.session.session import Session
from dtviz.ui.views.rows_view import show_rows, with_clock_times
from dtviz.ui.views.table_view import Heading, Row, show_table
from dtviz.ui.views.tree_view import TreeView
from dtviz.ui.views.widgets import bound, say, tabs
from dtviz.ui.views.working import arithmetic, candidate_table, picture, tables

MOST_NODES_LISTED = 150  # beyond it, the picker has the nodes drawn and their children
ROWS_SHOWN = 200


def inspector(session: Session, view: TreeView) -> None:
    project, t, node = session.project, session.t, view.selected
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        _node_picker(session, view)
        if project.has_working and not session.presenting:
            steering.node_menu(session, view)
    if not project.has_working:
        say(words.way_to(view.tree, node, t))
        say(t("inspector.without_rows"), "quiet")
        return
    search = project.search(node)
    say(node_sentence(search, t, view.tree.stop(node)))
    if int(view.tree.nodes["origin"][node]) != node and search.tree.path(search.node) != view.tree.path(node):
        say(t("inspector.raised", rows=words.rows_text(search.tree.rows[search.node], t)), "quiet")
    if not len(search.rows):
        return
    preview = steering.SplitPreview(session, view, search)
    if search.tree.impurity[search.node] > 0:
        candidate_table(
            session,
            search,
            "candidates",
            height=430 if session.presenting else 232,
            picked=preview.position,
            on_pick=preview.pick,
        )
    if session.presenting:
        return
    with st.container():
        preview.offer()
    first = ("arithmetic", "picture") if project.preset == "textbook" else ("picture", "arithmetic")
    names = (*first, "cuts", "rows") if preview.splittable else ("rows",)
    ordered = preview.splittable and search.training.is_cut(preview.candidate.column)
    tab = (
        tabs(
            session,
            session.state(GrowState).tab,
            "inspector_tab",
            {name: t(f"inspector.{'groups' if name == 'cuts' and not ordered else name}") for name in names},
        )
        if names[1:]
        else "rows"
    )
    if tab == "rows":
        _rows(session, search)
    elif tab == "cuts":
        preview.explore()
    elif preview.candidate.reason == Reason.ALL_MERGED:
        tables(session, search, preview.candidate, "arithmetic")
    elif preview.candidate.split is None:
        return
    elif tab == "picture":
        picture(session, search, preview.candidate.split)
    else:
        arithmetic(session, search, preview.candidate, "arithmetic")


def _node_picker(session: Session, view: TreeView) -> None:
    tree, t = view.tree, session.t
    opened = set(range(len(tree))) if len(tree) <= MOST_NODES_LISTED else view.reachable()

    labels = session.project.cache.result(_node_labels, tree, frozenset(opened), t)
    selected = path_text(view.state.selected)
    labels = labels if selected in labels else labels | {selected: words.node_name(tree, view.selected, t)}
    bound(
        session,
        st.selectbox,
        t("inspector.node"),
        key="node",
        value=selected,
        change=lambda path: view.select(tree.node_at(parse_path(path))),
        options=list(labels),
        format_func=labels.get,
        label_visibility="collapsed",
    )


def _node_labels(tree: Tree, opened: frozenset[int], t: Translator) -> dict[str, str]:
    labels = {}
    stack: list[tuple[int, Path, bool]] = [(0, (), True)]
    while stack:
        node, path, descend = stack.pop()
        outline = ".".join(str(branch + 1) for branch in path)
        outline = outline if len(path) <= 8 else f"…{outline[-12:]}"
        name = words.node_name(tree, node, t) if node else t("inspector.root")
        labels[path_text(path)] = f"{outline}  {name} · {words.rows_text(tree.rows[node], t)}".strip()
        children = drawn_children(tree, node) if descend else []
        stack += [(child, (*path, tree.branch(child)), child in opened) for child in reversed(children)]
    return labels


def _rows(session: Session, search: NodeSearch) -> None:
    t, tree, table = session.t, search.tree, session.project.table
    say(t("inspector.way", conditions=words.way_to(tree, search.node, t, most=12)))
    positions = search.training.dataset.rows[search.rows]
    divided = bool((search.shares < 1).any())

    def frame(count: int | None = None) -> pd.DataFrame:
        rows = with_clock_times(table.frame.iloc[positions[:count]], table.conventions)
        if divided:
            rows.insert(0, t("inspector.share"), search.shares[:count], allow_duplicates=True)
        return rows

    def download() -> bytes:
        from dtviz.export.sheets import csv_bytes  # slow to import

        return csv_bytes(frame(), for_excel=True)

    show_rows(frame(ROWS_SHOWN), [t("inspector.share")], height=min(210, 38 + 28 * len(positions)))
    st.download_button(
        t("inspector.download", rows=len(positions)),
        download,
        "rows.csv",
        "text/csv",
        key="node_rows",
        on_click="ignore",
    )
    if tree.nodes["asks_surrogates"][search.node] and search.made is not None:
        _surrogates(session, search)


def _surrogates(session: Session, search: NodeSearch) -> None:
    t, tree = session.t, search.tree
    assert search.made is not None
    surrogates, first = tree.surrogates(search.node), words.branch_label(tree, search.made, 0, t, most=3)
    say(
        t(
            "inspector.surrogates" if surrogates else "inspector.no_surrogates",
            column=tree.schema.names[search.made.column],
        ),
        "quiet",
    )
    rows = [
        Row(
            [tree.schema.names[s.split.column], percent(s.agreement)],
            t(
                "inspector.stands_for",
                own=words.branch_label(tree, s.split, s.to.index(0), t, most=4),
                first=first,
            ),
        )
        for s in surrogates
    ]
    if rows:
        show_table(
            session,
            "surrogates",
            [Heading(t("inspector.surrogate")), Heading(t("inspector.agreement"))],
            rows,
        )
