"""Numbers that are written with a unit, such as 12 kg or 59岁."""

import pyarrow as pa
import pyarrow.compute as pc

USUAL_SHARE = 0.7
_NOT_UNITS = ("th", "am", "pm")

# A capital straight after the digits, as in 101A, makes a code.
_WITH_UNIT = (
    r"^(?P<number>[-+]?[0-9](?:[0-9.,' ]*[0-9])?)"
    r"(?P<unit>(?: \pL|[\p{Ll}\p{Lo}]|\pL{2}| ?[°℃℉㎡])[\pL ./°²³]{0,11}[23]?)$"
)


def shared_unit(cells: pa.Array) -> str | None:
    """Return the unit that most of the cells end in, if there is one."""
    _, units = _parts(cells)
    counts = pc.value_counts(_singular(units.drop_null())).to_pylist()
    commonest = max(counts, key=lambda entry: entry["counts"], default=None)
    if commonest is None or commonest["counts"] < USUAL_SHARE * len(cells):
        return None
    if commonest["values"].lower() in _NOT_UNITS:
        return None
    return str(units.filter(pc.equal(_singular(units), commonest["values"]))[0].as_py())


def without_unit(cells: pa.Array, unit: str) -> pa.Array:
    """Cells with another unit stay as they are, so that they are named and not taken for this one."""
    numbers, units = _parts(cells)
    same = pc.equal(_singular(units), _singular(pa.array([unit]))[0])
    return pc.if_else(pc.fill_null(same, False), numbers, cells)


def _parts(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    found = pc.extract_regex(cells, _WITH_UNIT)
    return pc.struct_field(found, "number"), pc.utf8_ltrim_whitespace(pc.struct_field(found, "unit"))


def _singular(units: pa.Array) -> pa.Array:
    """Make "years" one with "year", but not "ms" with "m"."""
    return pc.replace_substring_regex(units, r"^(\pL{2,})s$", r"\1")
