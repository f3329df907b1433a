"""Working out what kind of values one column of cells holds."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtviz.data.cells.dates import known_date, seconds_to
from dtviz.data.cells.numbers import CLOCK, read_clock, read_measure, read_number
from dtviz.data.cells.text import MISSING_TEXT, MISSING_VALUE
from dtviz.data.parsers.spelling import LARGEST_EXACT
from dtviz.data.reading import dates, numbers, units
from dtviz.data.reading.grid import where
from dtviz.data.reading.text import clean_all

SAMPLE_SIZE = 300
CODES_SEEN = 2000
FEW_CODES = 10  # so few distinct numbers beside a recurring word are levels: 1, 2, 3, "more"


def _nothing() -> np.ndarray:
    return np.empty(0)


@dataclass(slots=True, eq=False)
class ExaminedColumn:
    """A column's distinct spellings and what each means. Arrays other than `codes` go by spelling."""

    kind: str
    spellings: pa.Array
    codes: np.ndarray | None  # each row's spelling; None if the rows were converted in one step
    usual: np.ndarray = field(default_factory=_nothing)  # read with a decimal point, or day first
    other: np.ndarray = field(default_factory=_nothing)  # read with a decimal comma, or month first
    missing: np.ndarray = field(default_factory=_nothing)
    doubt: str | None = None  # why a column with many numbers or dates is text: the code of a note
    unit: str | None = None  # what was taken off the spellings
    declared: bool = False  # the format says that it is text, so a ? is a category like any other
    order: tuple[str, ...] | None = None  # of the categories, if the format declares one
    converted: np.ndarray | None = None  # marks bounds such as 50+, and amounts in another unit
    written: pa.Array | None = None  # the spellings before they were cleaned
    home: tuple[int, ...] = ()  # the time zone that its dates are in
    zones: tuple[str, ...] = ()  # those that were written

    def convert_times(self, home: tuple[int, ...]) -> None:
        """To this zone or, without one, to the column's commonest."""
        zones = dates.zones_in(self.spellings)
        self.home, self.zones = home or dates.home_of(zones), tuple(zones.unique())
        for moments in (self.usual, self.other):
            moments[zones.index] += zones.map(
                {own: 1e6 * seconds_to(self.home, own) for own in self.zones}
            ).to_numpy(float)

    @property
    def ambiguous(self) -> np.ndarray:
        if self.codes is None:
            return np.zeros(len(self.usual), bool)
        return np.isfinite(self.usual) & np.isfinite(self.other) & (self.usual != self.other)

    @property
    def strays(self) -> np.ndarray:
        return ~(np.isfinite(self.usual) | np.isfinite(self.other) | self.missing)

    def evidence(self) -> set[bool]:
        """Hold True if some cell can only be read the usual way, and False if only the other way."""
        if self.codes is None:
            return set() if self.other is self.usual else {True}
        usual, other = np.isfinite(self.usual), np.isfinite(self.other)
        return {way for way, only in ((True, usual & ~other), (False, other & ~usual)) if only.any()}

    def positions(self, marked: np.ndarray) -> np.ndarray:
        """Return the rows whose spelling is marked."""
        return np.flatnonzero(marked if self.codes is None else marked[self.codes])

    def spelling_at(self, position: int) -> int:
        return position if self.codes is None else int(self.codes[position])

    def floats(self, usual: bool | np.ndarray = True) -> np.ndarray:
        """Return each row's value, taking the given side where there are two."""
        if self.codes is None:
            return self.usual.copy()  # Arrow's own buffer is read-only
        values = np.where(np.isnan(self.other) | (usual & ~np.isnan(self.usual)), self.usual, self.other)
        values[np.isinf(values)] = np.nan
        return values[self.codes]

    def series(self, usual: bool | np.ndarray = True) -> pd.Series:
        if self.kind == "category":
            return self.text()
        values = self.floats(usual)
        if self.kind == "date":
            not_a_time = np.iinfo(np.int64).min
            ticks = np.where(np.isnan(values), not_a_time, np.minimum(values, dates.LAST_SECOND))
            return pd.Series(ticks.astype(np.int64).view("datetime64[us]"))
        whole = all((part == np.rint(part)).all() for part in (values[:SAMPLE_SIZE], values))
        whole = whole and (np.abs(values) <= LARGEST_EXACT).all()
        return pd.Series(values.astype(np.int64) if whole else values, copy=False)

    def text(self) -> pd.Series:
        blanks = pa.array([""] if self.declared else MISSING_TEXT)
        spellings = pc.if_else(pc.is_in(self.spellings, blanks), None, self.spellings)
        text = pd.Series(spellings if self.codes is None else spellings.take(self.codes), dtype="str")
        return text.astype(pd.CategoricalDtype(self.order, ordered=True)) if self.order else text


def examine(cells: pa.Array, kind: str | None = None) -> ExaminedColumn:
    """Read a column as the given kind, or as the kind that its cells have."""
    if kind in (None, "number") and (converted := _machine_numbers(cells)):
        return converted
    encoded = pc.dictionary_encode(cells)
    column = _examine_spellings(clean_all(encoded.dictionary), encoded.indices.to_numpy(), kind)
    column.written = encoded.dictionary
    return column


def _examine_spellings(spellings: pa.Array, codes: np.ndarray, kind: str | None) -> ExaminedColumn:
    text = ExaminedColumn("category", spellings, codes)
    if kind == "category":
        return text
    missing = pc.is_in(pc.utf8_lower(spellings), pa.array(MISSING_VALUE)).to_numpy(zero_copy_only=False)
    if kind == "date":
        return _known_dates(ExaminedColumn(kind, spellings, codes, *dates.read_dates(spellings), missing))

    present = codes[~missing[codes]]
    # A fixed seed, not a fixed step, which could fall in with a pattern in the rows.
    drawn = present if len(present) <= SAMPLE_SIZE else np.random.default_rng(0).choice(present, SAMPLE_SIZE)
    sample = spellings.take(drawn)
    if kind == "number":
        return _with_bounds(_as_numbers(spellings, codes, missing, _unit_of(sample)))
    for candidate, read in (("number", numbers.read_numbers), ("date", dates.read_dates)):
        if np.isnan(read(sample)).all(axis=0).sum() >= 0.7 * len(sample):
            continue
        column = ExaminedColumn(candidate, spellings, codes, *read(spellings), missing)
        if (judged := _judged(column)) is not None:
            return judged
    if (unit := _unit_of(sample)) and (unit == CLOCK or (~missing).sum() > FEW_CODES):
        measured = _judged(_as_numbers(spellings, codes, missing, unit))
        if measured is not None and measured.kind == "number":
            return measured
    return text


def declared_text(cells: pa.Array, order: tuple[str, ...] | None) -> ExaminedColumn:
    """Take a column as its format declares it, with a doubt if it would pass for numbers or dates."""
    resembles = examine(cells[:SAMPLE_SIZE]).kind
    varied = resembles != "category" and len(cells[:SAMPLE_SIZE].unique()) > FEW_CODES
    doubt = f"declared_text_{resembles}" if varied and not order else None
    return ExaminedColumn("category", cells, None, doubt=doubt, declared=True, order=order)


def _unit_of(sample: pa.Array) -> str | None:
    """A currency or 万 is part of the number, and no unit."""
    if np.isfinite([read_clock(cell) for cell in sample.to_pylist()]).sum() > units.USUAL_SHARE * len(sample):
        return CLOCK
    unit = units.shared_unit(sample)
    return unit if unit and np.isnan(read_number(f"1 {unit}")).all() else None


def _as_numbers(
    spellings: pa.Array, codes: np.ndarray, missing: np.ndarray, unit: str | None
) -> ExaminedColumn:
    if unit == CLOCK:
        seconds = np.array([read_clock(cell) for cell in spellings.to_pylist()])
        return ExaminedColumn("number", spellings, codes, seconds, seconds.copy(), missing, unit=unit)
    bare = units.without_unit(spellings, unit) if unit else spellings
    return ExaminedColumn("number", bare, codes, *numbers.read_numbers(bare), missing, unit=unit)


def _with_bounds(column: ExaminedColumn) -> ExaminedColumn:
    """Only among plain numbers: "<=50" and ">50" alone are two categories."""
    strays = column.strays
    with_digits = pc.match_substring_regex(column.spellings, r"\p{Nd}").to_numpy(zero_copy_only=False)
    for index in np.flatnonzero(strays & with_digits):
        column.usual[index], column.other[index] = read_measure(column.spellings[index].as_py(), column.unit)
    column.converted = strays & ~column.strays
    return column


def _machine_numbers(cells: pa.Array) -> ExaminedColumn | None:
    """Convert in one step a column that holds nothing but numbers as programs write them, and blanks."""
    try:
        pc.cast(pc.filter(cells[:SAMPLE_SIZE], pc.not_equal(cells[:SAMPLE_SIZE], "")), pa.float64())
        blank = pc.equal(cells, "")
        converted = pc.cast(pc.if_else(blank, None, cells) if blank.true_count else cells, pa.float64())
    except pa.ArrowInvalid:
        return None
    values = converted.to_numpy(zero_copy_only=False)
    missing = np.isnan(values)
    if missing.all() or np.count_nonzero(missing) != blank.true_count:
        return None
    if max(np.fmax.reduce(values), -np.fmin.reduce(values)) >= LARGEST_EXACT:
        return None
    first = cells[:CODES_SEEN].filter(pc.invert(blank[:CODES_SEEN]))
    if _has_uneven_padding(first):
        return None
    pointed = first.filter(pc.match_substring(first, "."))
    if pc.match_substring_regex(pointed, numbers.TWO_READINGS).false_count:
        return ExaminedColumn("number", cells, None, values, np.broadcast_to(np.nan, len(values)), missing)
    zero_led = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 2))
    if zero_led.true_count or pc.match_substring(cells, ".").true_count:
        return None
    return ExaminedColumn("number", cells, None, values, values, missing)


def _known_dates(column: ExaminedColumn) -> ExaminedColumn:
    for index in np.flatnonzero(column.strays):
        column.usual[index] = column.other[index] = known_date(column.spellings[index].as_py())
    return column


def _judged(column: ExaminedColumn) -> ExaminedColumn | None:
    """Accept a reading as numbers or dates, turn it into text with the reason why, or return None."""
    assert column.codes is not None
    counts = np.bincount(column.codes, minlength=len(column.spellings))
    read = np.isfinite(column.usual) | np.isfinite(column.other)
    if column.kind == "number" and read.sum() > FEW_CODES:
        read = ~_with_bounds(column).strays & ~column.missing
    values, words = counts[read].sum(), counts[column.strays & ~np.isinf(column.usual)].sum()
    if values <= words:
        return None
    if (
        column.kind == "date"
        and read.sum() > 1
        and all(dates.is_season(s.as_py()) for s in column.spellings.filter(read))
    ):
        return None
    if column.kind == "date" and dates.may_lack_years(column.spellings.filter(read)):
        return None
    if column.kind == "number":
        column.doubt = _code_reason(column.spellings.filter(read))
    if column.doubt is None and words:
        if column.kind == "number" and read.sum() <= FEW_CODES and words > max(2, 0.02 * values):
            column.doubt = "levels"
        elif words > (values / 2 if words <= 2 else values / 4):
            column.doubt = f"mixed_{column.kind}"
    if column.doubt:
        column.kind = "category"
    return _with_bounds(column) if column.kind == "number" and column.converted is None else column


def _has_uneven_padding(cells: pa.Array) -> bool:
    """A program that pads numbers with zeros gives them all as many decimals. Codes such as 038.1 vary."""
    if not pc.match_substring_regex(cells, r"^0[0-9]|\.[0-9]+0$").true_count:
        return False
    return len(pc.unique(pc.binary_length(pc.replace_substring_regex(cells, r"^[^.]*", "")))) > 1


def _code_reason(spellings: pa.Array) -> str | None:
    """Tell why cells of digits would lose something as numbers, if they would."""
    if pc.match_substring_regex(spellings, r"^'?[0-9]+(\.[0-9]+)?$").false_count:
        return None
    if pc.match_substring(spellings, ".").true_count:
        padded = pc.match_substring_regex(spellings, r"^'?0[0-9]").true_count
        return "leading_zeros" if padded and _has_uneven_padding(spellings) else None
    long = spellings.take(where(pc.greater(pc.binary_length(spellings), 15))).to_pylist()
    if any(float(digits.lstrip("'")) >= LARGEST_EXACT for digits in long):
        return "long_digits"
    return "leading_zeros" if pc.match_substring_regex(spellings, r"^'?0[0-9]{2}").true_count else None
