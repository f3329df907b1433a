"""The conditions on the way to a node, merged into one range or set for each column."""

from dataclasses import dataclass, replace

from dtviz.tree.split import Cut, Groups, Split
from dtviz.tree.tree import Tree


@dataclass(frozen=True, slots=True)
class Range:
    """low < x <= high; under rpart's convention, low <= x < high. None is an open end."""

    column: int
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class OneOf:
    column: int
    codes: tuple[int, ...]


Condition = Range | OneOf


def branch_condition(split: Split, branch: int) -> Condition:
    if isinstance(split, Cut):
        return (
            Range(split.column, split.threshold, None)
            if branch
            else Range(split.column, None, split.threshold)
        )
    return OneOf(split.column, split.groups[branch] if isinstance(split, Groups) else (branch,))


def narrowed(conditions: dict[int, Condition], new: Condition) -> dict[int, Condition]:
    """Add one condition to those held by column."""
    old = conditions.get(new.column)
    if isinstance(old, Range) and isinstance(new, Range):
        lows = [end for end in (old.low, new.low) if end is not None]
        highs = [end for end in (old.high, new.high) if end is not None]
        new = replace(new, low=max(lows, default=None), high=min(highs, default=None))
    elif isinstance(old, OneOf) and isinstance(new, OneOf):
        new = replace(new, codes=tuple(sorted(set(old.codes) & set(new.codes))))
    return conditions | {new.column: new}


def conditions_at(tree: Tree, node: int) -> list[Condition]:
    conditions: dict[int, Condition] = {}
    for step in tree.lineage(node)[1:]:
        conditions = narrowed(conditions, branch_condition(tree.split(tree.parent(step)), tree.branch(step)))
    return list(conditions.values())


def leaf_conditions(tree: Tree) -> dict[int, list[Condition]]:
    """The conditions of every leaf, from left to right."""
    found = {}
    stack: list[tuple[int, dict[int, Condition]]] = [(0, {})]
    while stack:
        node, conditions = stack.pop()
        if tree.is_leaf[node]:
            found[node] = list(conditions.values())
            continue
        split = tree.split(node)
        for branch, child in reversed(list(enumerate(tree.children(node)))):
            stack.append((child, narrowed(conditions, branch_condition(split, branch))))
    return found
