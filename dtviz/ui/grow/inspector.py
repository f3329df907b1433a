"""The panel beside the tree: why a node was split as it was, and the working behind it."""

from functools import partial
from typing import Any

from dtviz import steer
from dtviz.cache import cached
from dtviz.draw.elements import element
from dtviz.errors import DtvizError
from dtviz.explain import words
from dtviz.explain.bands import unsteady_note
from dtviz.explain.explainer import cost_sentence, node_sentence
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.kernels.records import Reason
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.grow import steering
from dtviz.ui.grow.editing import apply_edit, edit_button, edit_menu
from dtviz.ui.grow.node_rows import rows_file, rows_part
from dtviz.ui.grow.trying import VARIATIONS, Tried
from dtviz.ui.session.inbox import Query
from dtviz.ui.views import working
from dtviz.ui.views.panel import follow, paragraph, setting, tab_row
from dtviz.ui.views.tree_view import TreeView

TABLE_HEIGHT = 232


def inspector(view: TreeView) -> None:
    session = view.session
    project, t = session.project, session.t
    follow(
        view,
        "inspector",
        partial(read_panel, project, t),
        (project.cache_key, t),
        {"edit": partial(apply_edit, session)},
    )


def read_panel(project: Project, t: Translator, query: Query) -> dict[str, Any] | bytes:
    if "download" in query:
        return rows_file(project, Tried(project, query).search, t)
    return {"parts": _parts(project, t, frozenset(pair for pair in query.items() if pair[0] != "ticket"))}


@cached
def _parts(project: Project, t: Translator, query: frozenset[tuple[str, str]]) -> list[str]:
    """Each field has a part to itself, which the browser leaves alone while it is typed in."""
    tried = Tried(project, dict(query))
    tree, node = project.tree, tried.node
    name = words.node_name(tree, node, t) if node else t("inspector.root")
    heading = paragraph(f"{name} · {words.rows_text(tree.rows[node], t)}", "strong")
    if not project.has_working:
        return [
            heading,
            paragraph(words.way_to(tree, node, t)),
            paragraph(t("inspector.without_rows"), "quiet"),
        ]
    search = tried.search
    why = paragraph(node_sentence(search, t, tree.stop(node)))
    if search.tree.path(search.node) != tree.path(node):
        why += paragraph(
            t("inspector.raised", rows=words.rows_text(search.tree.rows[search.node], t)), "quiet"
        )
    parts = [element("div", heading, edit_menu(tried, t), class_="line-up"), why]
    if not len(search.rows):
        return parts
    if search.tree.impurity[search.node] > 0:
        pick = partial(setting, **dict.fromkeys(VARIATIONS))
        parts.append(
            working.candidates(
                search, t, height=TABLE_HEIGHT, picked=tried.position, control=lambda row: pick(pick=row)
            )
        )
        if tried.has_several_values or tried.listed.split is not None:
            return [*parts, *_split_parts(tried, t)]
    return [*parts, rows_part(project, search, t)]


def _split_parts(tried: Tried, t: Translator) -> list[str]:
    search, shown, problem = tried.search, tried.listed, ""
    try:
        if tried.is_varied and tried.split is not None:
            search, split = steer.trial(tried.project, tried.node, tried.split)
            shown = search.measured(split)
    except DtvizError as error:
        problem = paragraph(error.message(t), "problem")
    is_number = tried.column.kind != "category"
    first = ("arithmetic", "picture") if tried.project.preset == "textbook" else ("picture", "arithmetic")
    labels = {
        name: t(f"inspector.{name if is_number or name != 'cuts' else 'groups'}")
        for name in (*first, "cuts", "rows")
    }
    tab = tried.query.get("tab") if tried.query.get("tab") in labels else first[0]
    is_new = bool(problem) or shown.split not in (None, tried.search.made)
    use = edit_button(
        tried, "use-split", t("steer.use"), class_="primary" if is_new and not problem else None
    )
    blanks = steering.blanks_field(tried, search.tree, shown.split, t) if shown.split else ""
    offers = is_number or is_new or tab == "cuts"
    return [
        steering.cuts_field(tried, t) if is_number else "",
        element("div", blanks, use, class_="line-up") if offers else "",
        problem or (_price(tried, search, shown, t) if is_new else ""),
        tab_row(labels, str(tab)),
        steering.groups_field(tried, t) if tab == "cuts" else "",
        _tab(tried, search, shown, str(tab), t),
    ]


def _price(tried: Tried, search: NodeSearch, shown: Candidate, t: Translator) -> str:
    """What the split gives up, and what making it would replace."""
    lost = len(steer.edits_under(tried.project, tried.node))
    sentences = [cost_sentence(search, shown, t), *[t("steer.replaces", count=lost)] * bool(lost)]
    unsteady = unsteady_note(search, shown, tried.project.outcome_index, t)
    return paragraph(unsteady, "problem") + paragraph(" ".join(sentences), "quiet")


def _tab(tried: Tried, search: NodeSearch, shown: Candidate, tab: str, t: Translator) -> str:
    if tab == "rows":
        return rows_part(tried.project, tried.search, t)
    if tab == "cuts":
        return steering.every_split(tried, shown, t)
    if shown.reason == Reason.ALL_MERGED:
        return working.tables(search, shown, t)
    if shown.split is None:
        return ""
    return (
        working.picture(search, shown.split, tried.project.outcome_index, t)
        if tab == "picture"
        else working.arithmetic(search, shown, t)
    )
