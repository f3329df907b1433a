"""A worked solution: the derivation of a whole tree, node by node, as one page that prints well."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from dtviz.draw.elements import FONTS
from dtviz.draw.equations import equations_html
from dtviz.draw.spread import spreads_of
from dtviz.draw.svg import tree_svg
from dtviz.explain import words
from dtviz.explain.caveats import caveats
from dtviz.explain.explainer import deciding_steps, node_sentence, verdict_text, working_tables
from dtviz.explain.tables import counting_notes, split_note
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.significance import search_at
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.tree import Tree

MOST_NODES = 1000
MOST_CELLS_SEARCHED = 400_000_000  # each node routes the table again
MOST_WORKED_IN_FULL = 150  # candidates; in a larger tree, only each node's winner is worked out
PICTURE_NODES = 63


def worked_solution(project: Project, t: Translator) -> str:
    tree, training = project.tree, project.fit.training
    title = t("solution.title", target=project.target)
    most = max(min(MOST_NODES, MOST_CELLS_SEARCHED // training.dataset.values.size), 3)
    in_full = (len(tree) - tree.n_leaves) * len(tree.schema.columns) <= MOST_WORKED_IN_FULL
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    parts = [
        f'<!doctype html><html lang="{t.language}"><meta charset="utf-8">',
        _tag("title", title),
        f"<style>body {{ font-family: {FONTS}; }}\n{style}</style>",
        _tag("h1", title),
        *(_tag("p", note) for note in _introduction(project, most, t)),
        tree_svg(tree, t, most_nodes=PICTURE_NODES, spreads=spreads_of(project)),
        *(part for node in _depth_first(tree, most) for part in _section(project, node, in_full, t)),
        "</html>\n",
    ]
    return "\n".join(parts)


def _introduction(project: Project, most: int, t: Translator) -> Iterator[str]:
    tree, recipe = project.tree, project.recipe
    yield t(
        "solution.method",
        algorithm=recipe.learner.name,
        convention=t(f"convention.{recipe.convention}"),
        rows=words.rows_text(tree.rows[0], t),
    )
    yield from caveats(project.fit.training, t)
    yield t("solution.symbols")
    yield from counting_notes(tree, recipe.learner, t)
    if most < len(tree):
        yield t("solution.cut_short", count=most, total=len(tree))


def _depth_first(tree: Tree, most: int) -> Iterator[int]:
    """The top `most` nodes, in the order in which a book would work through them."""
    stack = [0]
    while stack:
        node = stack.pop()
        yield node
        stack += [child for child in reversed(tree.children(node)) if child < most]


def _section(project: Project, node: int, in_full: bool, t: Translator) -> Iterator[str]:
    tree, fit = project.tree, project.fit
    search = search_at(fit.training, fit.grown, int(tree.nodes["origin"][node]), kept=not tree.is_leaf[node])
    way, rows = words.way_to(tree, node, t, most=8, exact=True), words.rows_text(tree.rows[node], t)
    yield _tag("h2", f"{way} ({rows})")
    if search.tree.path(search.node) != tree.path(node):
        yield _tag("p", t("inspector.raised", rows=words.rows_text(search.tree.rows[search.node], t)))
    if tree.is_leaf[node]:
        answer = _tag("b", t("solution.answer", answer=words.answer_text(tree, node)))
        yield f"<p>{escape(node_sentence(search, t, tree.stop(node)))} {answer}</p>"
        return
    splits = [candidate for candidate in search.candidates if candidate.split is not None]
    for candidate in sorted(splits, key=lambda one: one.column) if in_full else splits[:1]:
        yield from _working(search, candidate, t)
    yield _tag("h3", t("solution.compared"))
    yield _comparison(search, t)
    yield f"<p>{_tag('b', node_sentence(search, t))}</p>"


def _comparison(search: NodeSearch, t: Translator) -> str:
    measures = search.shown
    headings = [t("working.column"), t("solution.split"), *(t(f"measure.{m}.name") for m in measures), ""]
    rows = (
        [
            search.tree.schema.names[candidate.column],
            split_note(search, candidate, t, 6),
            *(words.figure_text(name, getattr(candidate, name)) for name in measures),
            verdict_text(search, candidate, t),
        ]
        for candidate in search.candidates
    )
    return _table(headings, rows)


def _working(search: NodeSearch, candidate: Candidate, t: Translator) -> Iterator[str]:
    yield _tag("h3", search.tree.schema.names[candidate.column])
    for table in working_tables(search, candidate, t):
        yield _tag("small", table.caption) * bool(table.caption) + _table(table.headings, table.rows)
    yield equations_html(deciding_steps(search, candidate), t)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [[_tag("th", text) for text in headings], *([_tag("td", text) for text in row] for row in rows)]
    return f"<table>{''.join('<tr>' + ''.join(line) + '</tr>' for line in lines)}</table>"
