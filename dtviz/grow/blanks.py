"""Writing a learner's rule for blanks into the nodes of its tree."""

from dataclasses import replace

import numpy as np

from dtviz.grow.learners import BlankRule, Learner
from dtviz.tree.layout import BY_SHARE, STAYS
from dtviz.tree.tree import Tree, first_records


def with_blank_rules(tree: Tree, learner: Learner) -> Tree:
    """Whatever changes the nodes' rows must call this again, since the larger branch may be another."""
    nodes = first_records(tree.nodes, len(tree))
    if learner.blanks is BlankRule.SURROGATES:
        inner, wide = np.flatnonzero(nodes["n_children"] == 2), nodes["n_children"] > 2
        lead = tree.rows[nodes["first_child"][inner]] - tree.rows[nodes["first_child"][inner] + 1]
        nodes["asks_surrogates"] = ~wide
        nodes["blanks"][inner] = np.where(lead == 0, learner.splitter.even_branch, lead < 0)
        nodes["blanks"][wide] = tree.largest_child[wide] - nodes["first_child"][wide]
    elif learner.blanks in (BlankRule.LARGER, BlankRule.MERGED):
        nodes["blanks"] = nodes["training_blanks"]
    else:
        nodes["blanks"] = nodes["training_blanks"] = (
            BY_SHARE if learner.blanks is BlankRule.BY_SHARE else STAYS
        )
    questions = np.flatnonzero(~tree.is_leaf)
    named = tree.splits["blanks"][nodes["first_split"][questions]]  # by a split itself, which comes first
    placed, branches = questions[named > 0], named[named > 0] - 1
    nodes["blanks"][placed], nodes["training_blanks"][placed], nodes["asks_surrogates"][placed] = (
        branches,
        branches,
        False,
    )
    return replace(tree, nodes=nodes)
