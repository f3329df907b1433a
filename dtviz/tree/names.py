"""Names that users give to segments. A name belongs to its conditions, in whatever tree they turn up."""

from dtviz.data.schema import Schema
from dtviz.i18n.numbers import exact
from dtviz.tree.conditions import Condition, Range, conditions_at, leaf_conditions, range_ends
from dtviz.tree.tree import Tree

# For each column its name, then the ends of its range or its categories. Codes would not outlast the rows.
SegmentKey = tuple[tuple[str, ...], ...]
Names = tuple[tuple[SegmentKey, str], ...]

LONGEST_NAME = 80


def with_name(names: Names, tree: Tree, leaf: int, name: str) -> Names:
    """An empty name removes the old one."""
    key, name = _key(tree.schema, conditions_at(tree, leaf)), tidied(name)
    return (*(pair for pair in names if pair[0] != key), *[(key, name)] * bool(name))


def tidied(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME]


def leaves_by_key(tree: Tree) -> dict[SegmentKey, int]:
    return {_key(tree.schema, own): leaf for leaf, own in leaf_conditions(tree).items()}


def names_by_leaf(names: Names, tree: Tree) -> dict[int, str]:
    leaves = leaves_by_key(tree) if names else {}
    return {leaves[key]: name for key, name in names if key in leaves}


def names_in_use(names: Names, tree: Tree) -> Names:
    """Those whose conditions are a leaf's."""
    keys = leaves_by_key(tree)
    return tuple(pair for pair in names if pair[0] in keys)


def with_columns_renamed(key: SegmentKey, new: dict[str, str]) -> SegmentKey:
    return tuple(sorted((new.get(column, column), *rest) for column, *rest in key))


def _key(schema: Schema, conditions: list[Condition]) -> SegmentKey:
    return tuple(sorted((schema.names[one.column], *_values(schema, one)) for one in conditions))


def _values(schema: Schema, condition: Condition) -> list[str]:
    column = schema.columns[condition.column]
    if isinstance(condition, Range):
        ends = ((condition.low, 1), (condition.high, 0))
        return [f"{end.signs[side]} {exact(end.threshold)}" for end, side in ends if end] + [
            ""
        ] * condition.blank
    codes = [code for code in condition.codes if code < column.n_codes - column.blank_branch]
    blank = [""] * (condition.blank or len(codes) < len(condition.codes))
    if column.edges is None:
        return [*(column.labels[code] for code in codes), *blank]
    return [
        *(
            end
            for code in codes
            for end in _values(schema, Range(condition.column, *range_ends(column, code)))
        ),
        *blank,
    ]
