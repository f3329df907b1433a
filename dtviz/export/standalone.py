"""The exported Python module's own code. `python.py` puts `data/cells` before it, and a tree after it."""

from bisect import bisect_left
from typing import Any

from dtviz.data.cells.text import by_key, key_of, unquoted

# These are set at the end of the exported file.
CLASSES: Any = None
TIE = 0.0
COLUMNS: dict[str, Any] = {}
RULES: dict[int, dict] = {}
NODES: dict[int, Any] = {}


def decide(row: dict) -> dict:
    """Return a row's rule, with that rule's rate (or mean) and action. NAMES has the rules' names."""
    node = NODES[0]
    while "tests" in node:
        reached = [NODES[child] for child in _onward(node, row)]
        is_placed = len(reached) == 1 and ("tests" in reached[0] or reached[0]["rule"] in RULES)
        node = reached[0] if is_placed else NODES[node["largest"]]
    return {"rule": node["rule"], **RULES[node["rule"]]}


def predict(row: dict) -> Any:
    """Return the tree's answer for one row. A value that is None, NaN or "" is a blank."""
    totals = _totals(row, "answer")
    if CLASSES is None:
        return totals[0]
    return next(label for label, total in zip(CLASSES, totals, strict=True) if total >= max(totals) - TIE)


def predict_proba(row: dict) -> dict:
    """Return the probability of each class: its true share of such rows, whatever mistakes cost."""
    if CLASSES is None:
        raise TypeError("This tree predicts a number, which has no probabilities.")
    return dict(zip(CLASSES, _totals(row, "shares"), strict=True))


def _totals(row: dict, figures: str) -> list:
    totals, waiting = [0.0] * len(NODES[0]["answer"]), [(0, 1.0)]
    while waiting:
        number, share = waiting.pop()
        node = NODES[number]
        onward = _onward(node, row)
        waiting += [(child, share * part) for child, part in onward.items()]
        if not onward:
            parts = node.get(figures, node["answer"])
            totals = [total + share * part for total, part in zip(totals, parts, strict=True)]
    return totals


def _onward(node: dict, row: dict) -> dict:
    answers = (_child(test, row, place == 0) for place, test in enumerate(node.get("tests", ())))
    child = next((child for child in answers if child is not None), None)
    return dict(node.get("otherwise", {})) if child is None else {child: 1.0}


def _child(test: dict, row: dict, is_needed: bool) -> Any:
    column = COLUMNS[test["column"]]
    spec = column["spec"]
    value = _encoded(column, spec.value_of([_cell(row, one.source, is_needed) for one in spec.in_file]))
    if "up_to" not in test:
        return test["go"].get(value)
    if value is None:
        return None
    return next((child for limit, child in test["up_to"].items() if value <= limit), test["else"])


def _cell(row: dict, name: str, is_needed: bool) -> Any:
    """A heading may differ in its spaces or case. Only a surrogate's column can be left out."""
    if name in row:
        return row[name]
    # Behind a byte order mark, as behind a space, a heading keeps its quotation marks.
    cells = {unquoted(str(heading).replace("\ufeff", " ")): cell for heading, cell in row.items()}
    heading = name if name in cells else by_key(cells).get(key_of(name))
    if heading is None and is_needed:
        raise KeyError(f"The row has no column {name!r}. For an unknown value, give None.")
    return None if heading is None else cells[heading]


def _encoded(column: dict, value: Any) -> Any:
    """Return the number, seconds, category or range that the tests compare; None for a blank."""
    if value is None:
        return None
    if step := column.get("step"):
        value = value // step * step
    if "edges" in column:
        return bisect_left(column["edges"], value)
    if "values" not in column or value in column["values"]:
        return value
    return NotImplemented if column.get("unseen_apart") else None  # no test has a branch for the first
