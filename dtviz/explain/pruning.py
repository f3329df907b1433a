"""MEP's and EBP's formulas at one node, with its numbers filled in. Each result is the pruner's own."""

import math
from statistics import NormalDist

import numpy as np

from dtviz.explain.formulas import MOST_TERMS, Equation, number
from dtviz.prune.decisions import Decisions, Verdict
from dtviz.prune.kernels.raising import estimated_errors
from dtviz.prune.mep import static_errors
from dtviz.prune.methods import EBP, MEP
from dtviz.tree.tree import Tree


def worked_verdict(grown: Tree, method: MEP | EBP, decisions: Decisions, node: int) -> list[Equation]:
    """For the first time that a node was judged: after raising, EBP judges it again on other rows."""
    index = int(np.flatnonzero(decisions.nodes == node)[0])
    as_leaf, as_subtree = float(decisions.as_leaf[index]), float(decisions.as_subtree[index])
    children, below = list(grown.children(node)), _passed_up(grown, decisions, index)
    if isinstance(method, MEP):
        static, total = static_errors(grown, method.m), grown.weight[children].sum()
        parts = [(grown.weight[child], below.get(child, static[child])) for child in children]
        terms = [
            (rf"\frac{{{number(w)}}}{{{number(total)}}} \cdot {number(e)}", w * e / total)
            for w, e in parts
            if w
        ]
        return [
            _static(grown, node, method.m, as_leaf),
            Equation("mep_subtree", "E(T_t)", _sum(terms), as_subtree),
        ]
    confidence, z = float(method.confidence), NormalDist().inv_cdf(1 - method.confidence)
    estimates = [
        below.get(child, estimated_errors(grown.weight[child], grown.error[child], confidence, z))
        for child in children
    ]
    return [
        *_upper_bound(grown.weight[node], grown.error[node], confidence, z, as_leaf),
        Equation("ebp_subtree", "U(T_t)", _sum([(number(one), one) for one in estimates]), as_subtree),
    ]


def _passed_up(grown: Tree, decisions: Decisions, index: int) -> dict[int, float]:
    """What each judged child of a node came to: the result of the last verdict given within its branch."""
    node, parent, depth = decisions.nodes[index], grown.nodes["parent"], grown.nodes["depth"]
    branch = decisions.nodes[:index].copy()
    while (deeper := depth[branch] > depth[node] + 1).any():
        branch[deeper] = parent[branch[deeper]]
    results = {
        Verdict.COLLAPSE: decisions.as_leaf,
        Verdict.RAISE: decisions.evidence.get("raised", decisions.as_leaf),
    }
    last = {int(branch[one]): one for one in np.flatnonzero(parent[branch] == node).tolist()}
    return {
        child: float(results.get(Verdict(decisions.verdicts[one]), decisions.as_subtree)[one])
        for child, one in last.items()
    }


def _sum(terms: list[tuple[str, float]]) -> tuple[str, ...]:
    texts = [text for text, _ in terms[:MOST_TERMS]]
    if rest := terms[MOST_TERMS:]:
        texts.append(number(sum(value for _, value in rest)))
    return texts[0], *(f"+ {text}" for text in texts[1:])


def _static(grown: Tree, node: int, m: float | None, value: float) -> Equation:
    counts, rows = grown.class_weights[node], number(grown.weight[node])
    if m is None:
        filled = rf"1 - \frac{{{number(counts.max())} + 1}}{{{rows} + {len(counts)}}}"
        return Equation("mep_leaf", r"E(t) = 1 - \frac{n + 1}{N + k}", (filled,), value)
    best = int((counts + m * grown.answers[0]).argmax())
    above = rf"{number(counts[best])} + {number(m)} \cdot {number(grown.answers[0, best])}"
    filled = rf"1 - \frac{{{above}}}{{{rows} + {number(m)}}}"
    return Equation("mep_leaf_m", r"E(t) = 1 - \frac{n + m p}{N + m}", (filled,), value)


def _upper_bound(rows: float, errors: float, confidence: float, z: float, value: float) -> list[Equation]:
    """The cases of `estimated_errors`."""
    n, e, symbol = number(rows), number(errors), "U(t)"
    if errors < 1:
        spotless = rf"{n} \cdot (1 - {number(confidence)}^{{1/{n}}})"
        if errors < 1e-9:
            return [Equation("ebp_spotless", rf"{symbol} = N (1 - CF^{{1/N}})", (spotless,), value)]
        one = number(estimated_errors(rows, 1.0, confidence, z))
        return [
            Equation("ebp_fraction", symbol, (rf"(1 - {e}) \cdot {spotless}", rf"+ {e} \cdot {one}"), value)
        ]
    if errors + 0.5 >= rows:
        return [Equation("ebp_all", f"{symbol} = N", (), value)]
    rate = (errors + 0.5) / rows
    spread = math.sqrt(rate * (1 - rate) / rows + z**2 / (4 * rows**2))
    f, s, deviate = number(rate), number(spread), number(z)
    root = rf"\sqrt{{\frac{{{f} \cdot (1 - {f})}}{{{n}}} + \frac{{{deviate}^2}}{{4 \cdot {n}^2}}}}"
    above = rf"{f} + {deviate}^2 / (2 \cdot {n}) + {deviate} \cdot {s}"
    return [
        Equation("ebp_leaf", r"f = \frac{e + 0.5}{N}", (rf"\frac{{{e} + 0.5}}{{{n}}}",), rate),
        Equation("ebp_leaf", r"s = \sqrt{\frac{f (1 - f)}{N} + \frac{z^2}{4 N^2}}", (root,), spread),
        Equation(
            "ebp_leaf",
            rf"{symbol} = N \frac{{f + z^2 / 2N + z s}}{{1 + z^2 / N}}",
            (rf"{n} \cdot \frac{{{above}}}{{1 + {deviate}^2 / {n}}}",),
            value,
        ),
    ]
