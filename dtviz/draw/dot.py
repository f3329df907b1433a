"""Cards as DOT, for people who want to restyle the tree or render it with their own Graphviz."""

import graphviz

from dtviz.draw import scene
from dtviz.draw.colours import tint
from dtviz.draw.svg import EDGE
from dtviz.draw.text import printable
from dtviz.explain.weighting import weighted_by
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree


def tree_dot(
    tree: Tree, t: Translator, focus: scene.Focus = scene.NO_FOCUS, *, most_nodes: int | None = None
) -> str:
    """The whole tree, without its empty branches, unless `most_nodes` folds it."""
    cards = scene.Cards(tree, t, focus).scene(scene.top_levels(tree, most_nodes or len(tree)))
    font = {"fontname": "Helvetica", "fontsize": "12"}
    graph = graphviz.Digraph(
        "tree",
        graph_attr={
            "ordering": "out",
            "label": _label(tree.schema.target, *weighted_by(tree, t)),
            "labelloc": "t",
            **font,
        },
        node_attr={"shape": "box", "color": EDGE, **font},
        edge_attr={"color": EDGE, "arrowhead": "none", **font},
    )
    for card in cards:
        look = {
            "style": "rounded,filled,dashed" if card.tiny else "rounded,filled",
            "color": card.colour,
            "fillcolor": tint(card.colour),
        }
        graph.node(
            f"n{card.node}", _label(*card.title, *card.details, card.fold), **look if card.is_leaf else {}
        )
        if card.node:
            graph.edge(
                f"n{card.parent}",
                f"n{card.node}",
                _label(*card.edge),
                penwidth=f"{scene.edge_width(card):.1f}",
            )
    return str(graph.source)


def _label(*lines: str) -> str:
    """Graphviz reads backslashes, entities and <…> in labels, so users' text is guarded against all three."""
    escaped = (printable(line).replace("\\", "\\\\").replace("&", "&amp;") for line in lines if line)
    return graphviz.nohtml("\\n".join(escaped))
