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
    key, name = _key(tree.schema, conditions_at(tree, leaf)), " ".join(name.split())[:LONGEST_NAME]
    return (*(pair for pair in names if pair[0] != key), *[(key, name)] * bool(name))


def names_by_leaf(names: Names, tree: Tree) -> dict[int, str]:
    name_of = dict(names)
    keys = ((leaf, _key(tree.schema, own)) for leaf, own in (leaf_conditions(tree) if names else {}).items())
    return {leaf: name_of[key] for leaf, key in keys if key in name_of}


def names_in_use(names: Names, tree: Tree) -> Names:
    """Those whose conditions are a leaf's."""
    keys = {_key(tree.schema, own) for own in leaf_conditions(tree).values()}
    return tuple(pair for pair in names if pair[0] in keys)


def with_columns_renamed(names: Names, new: dict[str, str]) -> Names:
    return tuple(
        (tuple(sorted((new.get(column, column), *rest) for column, *rest in key)), name)
        for key, name in names
    )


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
