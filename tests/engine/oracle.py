"""A slow, plain grower for the textbook convention. It shares no code with dtviz.

A row is a dictionary with None for a blank, its answer under "y" and its share under "share".
"""

import math
from dataclasses import dataclass, field
from itertools import pairwise


def mean(rows):
    return sum(row["y"] for row in rows) / len(rows)


def size(rows):
    return sum(row["share"] for row in rows)


def bits(weights):
    return -sum(w / sum(weights) * math.log2(w / sum(weights)) for w in weights if w > 0)


def earliest_best(options):
    """Options begin with their score."""
    top = max((option[0] for option in options), default=0)
    return next((option for option in options if option[0] >= top * (1 - 1e-9) - 1e-12), None)


def outcome(test, row):
    value = row[test["feature"]]
    if "threshold" in test:
        return None if value is None else int(value > test["threshold"])
    found = next((side for side, group in enumerate(test["groups"]) if value in group), None)
    return test.get("otherwise") if found is None else found


def branch(node, row):
    for test in [node, *node.get("surrogates", [])]:
        if (side := outcome(test, row)) is not None:
            return test["to"][side] if "to" in test else side
    return None


def midpoints(rows, feature):
    values = sorted({row[feature] for row in rows} - {None})
    return [{"feature": feature, "threshold": (a + b) / 2} for a, b in pairwise(values)]


def sides(test, rows):
    return [[row for row in rows if outcome(test, row) == b] for b in range(len(test.get("groups", "ab")))]


def as_rows(X, y=None):
    rows = X.astype(object).where(X.notna(), None).to_dict("records")
    answers = [None] * len(X) if y is None else list(y)
    return [row | {"y": answer, "share": 1.0} for row, answer in zip(rows, answers, strict=True)]


@dataclass
class Oracle:
    algorithm: str
    rows: list
    regression: bool = False
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    class_weight: dict = field(default_factory=dict)

    def __post_init__(self):
        self.features = [name for name in self.rows[0] if name not in ("y", "share")]
        self.values = {name: sorted({row[name] for row in self.rows} - {None}) for name in self.features}
        self.classes = sorted({row["y"] for row in self.rows})

    def is_text(self, feature):
        return any(isinstance(value, str) for value in self.values[feature])

    def counts(self, rows):
        return [
            self.class_weight.get(c, 1) * size([row for row in rows if row["y"] == c]) for c in self.classes
        ]

    def weight(self, rows):
        return len(rows) if self.regression else sum(self.counts(rows))

    def mass(self, rows):
        """Weight times impurity."""
        if self.regression:
            centre = mean(rows)
            return sum((row["y"] - centre) ** 2 for row in rows)
        counts = self.counts(rows)
        if self.algorithm == "cart":
            return sum(counts) - sum(c * c for c in counts) / sum(counts)
        return sum(counts) * bits(counts)

    def tests(self, rows, feature):
        if self.algorithm == "id3" or (self.algorithm == "c45" and self.is_text(feature)):
            test = {"feature": feature, "groups": [[value] for value in self.values[feature]]}
            if self.algorithm == "id3" and any(row[feature] is None for row in self.rows):
                test |= {"groups": [*test["groups"], [None]], "otherwise": len(test["groups"])}
            return [test]
        if not self.is_text(feature):
            return midpoints(rows, feature)
        present = sorted({row[feature] for row in rows} - {None})
        if len(present) < 2:
            return []
        if self.regression or len(self.classes) <= 2:

            def key(value):
                own = [row for row in rows if row[feature] == value]
                return round(mean(own) if self.regression else self.counts(own)[0] / self.weight(own), 10)

            subsets = [sorted(present, key=key)[:count] for count in range(1, len(present))]
        else:
            subsets = [
                [value for j, value in enumerate(present) if (i ^ i // 2) >> j & 1]
                for i in range(1, 2 ** (len(present) - 1))
            ]
        return [
            {"feature": feature, "groups": sorted([sorted(s), sorted(set(present) - set(s))])}
            for s in subsets
        ]

    def candidate(self, rows, feature):
        """Return a column's (score, gain, test), or None."""
        options = []
        if self.algorithm == "cart" and len({row["y"] for row in rows if row[feature] is not None}) < 2:
            return None
        for test in self.tests(rows, feature):
            parts = [part for part in sides(test, rows) if part]
            large = sum(size(part) >= self.min_samples_leaf - 1e-6 for part in parts)
            if large < 2 or (self.min_samples_leaf > 1 and large < len(parts)):
                continue
            known = [row for part in parts for row in part]
            gain = (self.mass(known) - sum(map(self.mass, parts))) / self.weight(rows)
            options.append((gain, test, [*map(self.weight, parts), self.weight(rows) - self.weight(known)]))
        if not options:
            return None
        gain, test, weights = earliest_best(options)
        return gain / bits(weights) if self.algorithm == "c45" else gain, gain, test

    def surrogates(self, rows, split):
        children = sides(split, rows)
        placed = [(row, side) for side in (0, 1) for row in children[side]]
        found = []
        for feature in self.features:
            both = [(row, side) for row, side in placed if row[feature] is not None]
            if feature == split["feature"]:
                continue
            if self.is_text(feature):
                tests = [self.grouped_surrogate(feature, both, children)]
            else:
                tests = [
                    test | {"to": to}
                    for test in midpoints(rows, feature)
                    if min(map(len, sides(test, [row for row, _ in both]))) >= 2
                    for to in ([0, 1], [1, 0])
                ]
            best = earliest_best([(sum(branch(t, row) == side for row, side in both), t) for t in tests])
            if best and best[0] > max(map(len, children)):
                found.append(best[1] | {"agree": best[0] / len(placed)})
        return sorted(found, key=lambda test: -test["agree"])[:5]

    def grouped_surrogate(self, feature, both, children):
        def appeal(value, side):
            targets = [
                row["y"] if self.regression else self.classes.index(row["y"]) for row in children[side]
            ]
            went = [row[feature] for row, own in both if own == side]
            return went.count(value), len(went), sum(targets) / len(targets), side

        groups = [[], []]
        for value in sorted({row[feature] for row, _ in both}):
            groups[appeal(value, 1) > appeal(value, 0)].append(value)
        return {
            "feature": feature,
            "groups": sorted(groups),
            "to": [0, 1] if groups[0] < groups[1] else [1, 0],
        }

    def send(self, node, rows):
        """Share training rows among a node's children."""
        parts = [
            [row for row in rows if branch(node, row) == b] for b in range(len(node.get("groups", "ab")))
        ]
        lost = [row for row in rows if branch(node, row) is None]
        if self.algorithm == "cart":
            parts[node["larger"]] += lost
            return parts
        shares = [self.weight(part) / sum(map(self.weight, parts)) for part in parts]
        return [
            part + [row | {"share": row["share"] * share} for row in lost if share > 1e-6]
            for part, share in zip(parts, shares, strict=True)
        ]

    def leaf(self, rows, parent):
        if self.regression:
            return {"rows": rows, "answer": [mean(rows)]}
        counts = self.counts(rows)
        return {"rows": rows, "answer": [c / sum(counts) for c in counts] if rows else parent["answer"]}

    def grow(self, rows=None, depth=0, parent=None):
        rows = self.rows if rows is None else rows
        node = self.leaf(rows, parent)
        pure = len({row["y"] for row in rows}) < 2
        if pure or depth == self.max_depth or size(rows) < self.min_samples_split - 1e-6:
            return node
        least = {"id3": 1e-6, "c45": 1e-12, "cart": -1}[self.algorithm]
        best = earliest_best([c for f in self.features if (c := self.candidate(rows, f)) and c[1] >= least])
        return node if best is None else self.divide(node, best[2], depth)

    def divide(self, node, test, depth):
        rows, node = node["rows"], node | test
        if self.algorithm == "cart":
            first, second = sides(test, rows)
            node |= {"surrogates": self.surrogates(rows, test), "larger": int(len(second) > len(first))}
        return node | {"children": [self.grow(part, depth + 1, node) for part in self.send(node, rows)]}

    def ends(self, node, row, share=1.0):
        """Yield each node where a new row ends, with its share."""
        children = node.get("children")
        side = branch(node, row) if children else None
        if children and side is None and self.algorithm == "cart":
            side = int(len(children[1]["rows"]) > len(children[0]["rows"]))
        if side is not None:
            yield from self.ends(children[side], row, share)
        elif children and self.algorithm == "c45":
            for child in children:
                if child["rows"]:
                    part = self.weight(child["rows"]) / self.weight(node["rows"])
                    yield from self.ends(child, row, share * part)
        else:
            yield node, share

    def predict(self, root, row):
        lines = [[share * value for value in node["answer"]] for node, share in self.ends(root, row)]
        return [sum(values) for values in zip(*lines, strict=True)]
