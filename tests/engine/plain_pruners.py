"""The pruners as the books give them: recursion over the oracle's trees."""

import math

from scipy.stats import norm


def as_leaf(node):
    return {"rows": node["rows"], "answer": node["answer"]}


def leaves(node):
    return [leaf for child in node["children"] for leaf in leaves(child)] if "children" in node else [node]


def errors(oracle, rows):
    return oracle.mass(rows) if oracle.regression else oracle.weight(rows) - max(oracle.counts(rows))


def subtrees(node):
    """Every pruned subtree, the node as a leaf included."""
    if "children" not in node:
        return [node]
    combined = [[]]
    for child in node["children"]:
        combined = [[*done, option] for option in subtrees(child) for done in combined]
    return [as_leaf(node), *(node | {"children": children} for children in combined)]


def cost(oracle, root, kind):
    parts = [leaf["rows"] for leaf in leaves(root) if leaf["rows"]]
    total = sum(oracle.mass(rows) if kind == "impurity" else errors(oracle, rows) for rows in parts)
    return total / oracle.weight(oracle.rows)


def ccp(oracle, node, alpha, kind):
    if "children" not in node:
        return node
    kept = node | {"children": [ccp(oracle, child, alpha, kind) for child in node["children"]]}
    saved = cost(oracle, as_leaf(node), kind) - cost(oracle, kept, kind)
    return as_leaf(node) if saved <= alpha * (len(leaves(kept)) - 1) + 1e-12 else kept


def rep(oracle, root, held_out):
    ending = {}
    for row in held_out:
        for node, share in oracle.ends(root, row):
            ending.setdefault(id(node), []).append(row | {"share": share})

    def loss(node, rows):
        answer = node["answer"]
        if oracle.regression:
            return sum((row["y"] - answer[0]) ** 2 for row in rows)
        label = next(c for c, p in enumerate(answer) if p > max(answer) - 1e-12)
        return oracle.weight(rows) - oracle.counts(rows)[label]

    def visit(node):
        own = ending.get(id(node), [])
        below = [visit(child) for child in node.get("children", [])]
        rows = own + [row for _, rows, _ in below for row in rows]
        kept = loss(node, own) + sum(error for _, _, error in below)
        if loss(node, rows) <= kept + 1e-9:
            return as_leaf(node), rows, loss(node, rows)
        return node | {"children": [child for child, _, _ in below]}, rows, kept

    return visit(root)[0]


def pep(oracle, node):
    if "children" not in node:
        return node
    weight = oracle.weight(node["rows"])
    corrected = sum(errors(oracle, leaf["rows"]) + 0.5 for leaf in leaves(node) if leaf["rows"])
    spread = math.sqrt(max(corrected * (weight - corrected), 0) / weight)
    if errors(oracle, node["rows"]) + 0.5 <= corrected + spread + 1e-9:
        return as_leaf(node)
    return node | {"children": [pep(oracle, child) for child in node["children"]]}


def mep(oracle, root, m):
    prior = [1.0 if m is None else m * share for share in root["answer"]]

    def visit(node):
        weight, counts = oracle.weight(node["rows"]), oracle.counts(node["rows"])
        static = 1 - max(c + p for c, p in zip(counts, prior, strict=True)) / (weight + sum(prior))
        below = [visit(child) for child in node.get("children", [])]
        backed_up = sum(oracle.weight(child["rows"]) / weight * error for child, error in below)
        if not below or static <= backed_up + 1e-12:
            return as_leaf(node), static
        return node | {"children": [child for child, _ in below]}, backed_up

    return visit(root)[0]


def ebp(oracle, root, confidence, raising):
    z = float(norm.ppf(1 - confidence))

    def upper(n, e):
        if n == 0:
            return 0
        if e == 0:
            return n * (1 - confidence ** (1 / n))
        if e < 1:
            return upper(n, 0) + e * (upper(n, 1) - upper(n, 0))
        if e + 0.5 >= n:
            return max(n, e)
        f = (e + 0.5) / n
        return n * (f + z * z / 2 / n + z * math.sqrt(f * (1 - f) / n + z * z / 4 / n / n)) / (1 + z * z / n)

    def estimate(node):
        return sum(upper(oracle.weight(leaf["rows"]), errors(oracle, leaf["rows"])) for leaf in leaves(node))

    def refilled(node, rows, parent):
        node = node | oracle.leaf(rows, parent)
        if "children" in node:
            pairs = zip(node["children"], oracle.send(node, rows), strict=True)
            node["children"] = [refilled(child, part, node) for child, part in pairs]
        return node

    def visit(node):
        if "children" not in node:
            return node
        node = node | {"children": [visit(child) for child in node["children"]]}
        heaviest = max(reversed(node["children"]), key=lambda child: round(oracle.weight(child["rows"]), 6))
        raised = refilled(heaviest, node["rows"], None)
        if_raised = estimate(raised) if raising else math.inf
        if estimate(as_leaf(node)) <= min(estimate(node), if_raised) + 0.1 + 1e-6:
            return as_leaf(node)
        return visit(raised) if if_raised <= estimate(node) + 0.1 + 1e-6 else node

    return visit(root)
