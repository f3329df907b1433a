"""A worked solution: the derivation of a whole tree, node by node, as one page that prints well."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape
from itertools import groupby

from latex2mathml.converter import convert

from dtviz.draw.svg import FONTS, tree_svg
from dtviz.explain import words
from dtviz.explain.arithmetic import worked
from dtviz.explain.reasons import caveats, node_sentence, reason_text
from dtviz.explain.tables import branch_table, shown_measures, split_note
from dtviz.grow.candidates import Candidate, NodeSearch
from dtviz.grow.recipe import ALGORITHM_NAMES
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.tree.tree import Tree

MOST_NODES = 1000
MOST_CELLS_SEARCHED = 400_000_000  # each node routes the table again
MOST_WORKED_IN_FULL = 150  # candidates; in a larger tree, only each node's winner is worked out
PICTURE_NODES = 63

_STYLE = f"""
body {{ font: 11pt/1.45 {FONTS}; max-width: 50em; margin: 2em auto; padding: 0 1em; color: #1f2933; background: #fff }}
h2 {{ font-size: 1.15em; margin-top: 1.6em; border-top: 1px solid #a9b4bf; padding-top: .6em }}
h3 {{ font-size: 1em; margin-bottom: .3em }} h2, h3 {{ break-after: avoid; overflow-wrap: anywhere }}
svg {{ max-width: 100%; height: auto; max-height: 22cm }} table {{ border-collapse: collapse; margin: .4em 0 }}
th, td {{ border: 1px solid #ccd3da; padding: .1em .6em; text-align: left; overflow-wrap: anywhere }}
tr, .step {{ break-inside: avoid }} .step {{ margin: .35em 0 }} .step small {{ display: block; color: #52606d }}
math {{ math-style: normal; margin: .2em .1em }}
"""


def worked_solution(project: Project, t: Translator) -> str:
    tree, recipe = project.tree, project.recipe
    title = t("solution.title", target=project.target)
    method = t(
        "solution.method",
        algorithm=ALGORITHM_NAMES[recipe.algorithm],
        convention=t(f"convention.{recipe.convention}"),
        rows=words.rows_text(tree.rows[0], t),
    )
    notes = [method, *caveats(project.fit.training, t), t("solution.symbols")]
    if (tree.class_weight != 1).any():
        notes.append(t("working.weighted"))
    most = max(min(MOST_NODES, MOST_CELLS_SEARCHED // project.fit.training.dataset.values.size), 3)
    nodes = list(_depth_first(tree, most))
    if len(nodes) < len(tree):
        notes.append(t("solution.cut_short", count=len(nodes), total=len(tree)))
    in_full = (len(tree) - tree.n_leaves) * len(tree.schema.columns) <= MOST_WORKED_IN_FULL
    sections = [_section(project, node, in_full, t) for node in nodes]
    return (
        f'<!doctype html><html lang="{t.language}"><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
        f"<h1>{escape(title)}</h1>{''.join(f'<p>{escape(note)}</p>' for note in notes)}"
        f"{tree_svg(tree, t, most_nodes=PICTURE_NODES)}{''.join(sections)}</html>\n"
    )


def _depth_first(tree: Tree, most: int) -> Iterator[int]:
    """The top `most` nodes, in the order in which a book would work through them."""
    stack = [0]
    while stack:
        node = stack.pop()
        yield node
        stack += [child for child in reversed(tree.children(node)) if child < most]


def _section(project: Project, node: int, in_full: bool, t: Translator) -> str:
    tree, fit = project.tree, project.fit
    search = NodeSearch(fit.training, fit.grown, int(tree.nodes["origin"][node]), kept=not tree.is_leaf[node])
    heading = f"{words.way_to(tree, node, t, most=8)} ({words.node_summary(tree, node, t)})"
    parts = [f"<h2>{escape(heading)}</h2>"]
    if search.tree.path(search.node) != tree.path(node):
        parts.append(
            f"<p>{escape(t('inspector.raised', rows=words.rows_text(search.tree.rows[search.node], t)))}</p>"
        )
    if tree.is_leaf[node]:
        return "".join(
            [
                *parts,
                f"<p>{escape(node_sentence(search, t))} <b>{escape(t('solution.answer', answer=words.answer_text(tree, node)))}</b></p>",
            ]
        )
    splits = [candidate for candidate in search.candidates if candidate.split is not None]
    parts += [
        _working(search, c, t) for c in (sorted(splits, key=lambda c: c.column) if in_full else splits[:1])
    ]
    measures = shown_measures(search)
    headings = [
        t("working.column"),
        t("solution.split"),
        *(t(f"measure.{name}.name") for name in measures),
        "",
    ]
    rows = (
        [
            tree.schema.names[c.column],
            split_note(search, c, t, 6),
            *(words.score_text(getattr(c, name)) for name in measures),
            reason_text(c.reason, t),
        ]
        for c in search.candidates
    )
    return "".join(
        [
            *parts,
            f"<h3>{escape(t('solution.compared'))}</h3>",
            _table(headings, rows),
            f"<p><b>{escape(node_sentence(search, t))}</b></p>",
        ]
    )


def _working(search: NodeSearch, candidate: Candidate, t: Translator) -> str:
    table = branch_table(search, candidate, t)
    steps = next(iter(worked(search, candidate).values()))
    if search.tree.style.algorithm == "id3":
        steps = [step for step in steps if step.code not in ("split_info", "gain_ratio")]
    parts = [
        f"<h3>{escape(search.tree.schema.names[candidate.column])}</h3>",
        _table(table.headings, table.rows),
    ]
    for code, group in groupby(steps, lambda step: step.code):
        # One element for each term, since browsers do not break a formula across lines.
        lines = "<br>".join(" ".join(map(_mathml, step.pieces)) for step in group)
        parts.append(f'<div class="step"><small>{escape(t(f"step.{code}"))}</small>{lines}</div>')
    return "".join(parts)


@lru_cache(maxsize=4096)
def _mathml(latex: str) -> str:
    return str(convert(latex))


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', cells) for cells in rows)}</table>"
