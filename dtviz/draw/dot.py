"""Cards as DOT, for people who want to restyle the tree or render it with their own Graphviz."""

import graphviz

from dtviz.draw import scene
from dtviz.draw.colours import tint
from dtviz.draw.elements import EDGE
from dtviz.draw.marks import opacity
from dtviz.draw.text import printable
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree


def tree_dot(tree: Tree, t: Translator, focus: scene.Focus = scene.NO_FOCUS) -> str:
    """The whole tree, without its empty branches."""
    cards = scene.Cards(tree, t, focus)
    font = {"fontname": "Helvetica", "fontsize": "12"}
    graph = graphviz.Digraph(
        "tree",
        graph_attr={
            "ordering": "out",
            "label": _label(*(key.text for key in cards.key() if not (key.colour or key.acted))),
            "labelloc": "t",
            **font,
        },
        node_attr={"shape": "box", "color": EDGE, **font},
        edge_attr={"color": EDGE, "arrowhead": "none", **font},
    )
    for card in cards.scene(range(len(tree))):
        look = {
            "style": "rounded,filled,dashed" if card.tiny else "rounded,filled",
            "color": card.colour,
            "fillcolor": tint(card.colour, opacity(card.strength)),
        }
        action = cards.plan.actions.get(card.node, "") if cards.plan else ""
        ending = t("draw.segment", number=card.number) if card.number else ""
        label = _label(*card.edge, card.figures, ending, *card.title, action and f"→ {action}", card.fold)
        graph.node(f"n{card.node}", label, **look if card.is_leaf else {})
        if card.node:
            graph.edge(f"n{card.parent}", f"n{card.node}", penwidth=f"{scene.edge_width(card):.1f}")
    return str(graph.source)


def _label(*lines: str) -> str:
    """Graphviz reads backslashes, entities and <…> in labels, so users' text is guarded against all three."""
    escaped = (printable(line).replace("\\", "\\\\").replace("&", "&amp;") for line in lines if line)
    return graphviz.nohtml("\\n".join(escaped))
