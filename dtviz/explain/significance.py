"""The working of CHAID's and ctree's tests: what was observed and expected, what merged, and the formulas."""

import math

import numpy as np

from dtviz.explain import words
from dtviz.explain.formulas import MOST_TERMS, Step, TextTable, fraction, number, summed
from dtviz.grow.candidates import Candidate
from dtviz.grow.kernels.records import (
    ALIKE,
    BLANK_APART,
    BLANK_JOINS,
    NOMINAL,
    ORDINAL,
    POOLED,
    TOO_SMALL,
    Reason,
)
from dtviz.grow.significance import TestedSearch
from dtviz.i18n import Translator
from dtviz.i18n.numbers import readable, row_count
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT

MOST_LINES = 40
_WHY = {ALIKE: "alike", BLANK_JOINS: "blank_joins", BLANK_APART: "blank_apart", TOO_SMALL: "too_small"}


def tables_of_test(search: TestedSearch, candidate: Candidate, t: Translator) -> list[TextTable]:
    """In the order of the working. Where the groups tested are the branches, that table is the caller's."""
    tree, column = search.tree, search.tree.schema.columns[candidate.column]
    tables = [] if search.training.learner.two_groups else [_merge_table(search, candidate.column, t)]
    if candidate.reason == Reason.ALL_MERGED:
        return tables
    if search.training.is_cut(candidate.column):
        return [] if tree.schema.regression else [_class_means(search, candidate.column, t)]
    if not search.training.learner.two_groups:
        assert candidate.split is not None
        filled = np.flatnonzero(search.sizes(candidate.branches))[:MOST_LINES].tolist()
        names = [words.branch_label(tree, candidate.split, b, t, most=6, exact=True) for b in filled]
    else:
        values = search.values(candidate.column)
        present = np.unique(values[~np.isnan(values)])[:MOST_LINES].astype(int).tolist()
        names = [words.code_label(column, code, t) for code in present]
    lines = _tested_lines(search, candidate)
    make = _means_table if tree.schema.regression else _expected_table
    table = make(search, lines, names, column.name, t)
    if rest := len(lines) - len(names):
        table.rows.append([t("tested.more_lines", count=rest), *[""] * (len(table.headings) - 1)])
    return [one for one in (*tables, table) if one.rows]


def _tested_lines(search: TestedSearch, candidate: Candidate) -> np.ndarray:
    """Statistics of CHAID's groups or of ctree's categories, as the test counts them."""
    lines = candidate.branches
    if search.training.learner.two_groups:
        codes = np.nan_to_num(search.values(candidate.column), nan=-1).astype(np.intp)
        lines = search.tally(codes, codes.max() + 1)
    return search.counted(lines[search.sizes(lines) > 0])


def _expected(lines: np.ndarray) -> np.ndarray:
    return np.outer(lines.sum(axis=1), lines.sum(axis=0)) / lines.sum()


def _expected_table(
    search: TestedSearch, lines: np.ndarray, names: list[str], corner: str, t: Translator
) -> TextTable:
    classes = np.flatnonzero(lines.sum(axis=0))
    rows = [
        [name, *(f"{row_count(seen[label])} ({expected[label]:,.1f})" for label in classes)]
        for name, seen, expected in zip(names, lines, _expected(lines), strict=False)
    ]
    labels = search.tree.schema.class_labels
    return TextTable([corner, *(labels[label] for label in classes)], rows, t("tested.table.expected"))


def _means_table(
    search: TestedSearch, lines: np.ndarray, names: list[str], corner: str, t: Translator
) -> TextTable:
    rows = [
        [name, row_count(size), words.amount_text(search.tree, mean), words.score_text(error)]
        for name, (size, mean, error) in zip(names, lines.tolist(), strict=False)
    ]
    headings = [corner, t("working.rows"), t("working.mean"), t("measure.sse.name")]
    expected = words.amount_text(search.tree, np.average(lines[:, MEAN], weights=lines[:, WEIGHT]))
    return TextTable(headings, rows, t("tested.table.means", mean=expected))


def _known(search: TestedSearch, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A column that is cut, its rows' targets and their weights, as the test counts them."""
    values = search.tested_values(column)
    known = ~np.isnan(values)
    return values[known], search.target[known], search.weights[known] * search.scale


def _class_means(search: TestedSearch, position: int, t: Translator) -> TextTable:
    (values, target, weights), schema = _known(search, position), search.tree.schema
    column = schema.columns[position]

    def mean(which: np.ndarray) -> str:
        value = float(np.average(values[which], weights=weights[which]))
        return column.show(value) if column.kind == "date" else readable(value + column.ranked, 4)

    rows = [
        [schema.class_labels[int(label)], row_count(weights[target == label].sum()), mean(target == label)]
        for label in np.unique(target)
    ]
    caption = t(
        f"tested.table.class_{'ranks' if column.ranked else 'means'}",
        column=column.name,
        mean=mean(weights > 0),
    )
    return TextTable([schema.target, t("working.rows"), t("working.mean")], rows, caption)


def _merge_table(search: TestedSearch, position: int, t: Translator) -> TextTable:
    column, (codes, steps) = search.tree.schema.columns[position], search.merges(position)
    groups = [[code] for code in codes.tolist()]
    rows: list[list[str]] = []
    for first, second, log_p, why in steps.tolist():
        if why != POOLED:
            one, other = (
                words.code_list(column, tuple(sorted(groups[line])), t, 4, exact=True)
                for line in (first, second)
            )
            pair = t("tested.merge.step", number=len(rows) + 1, one=one, other=other)
            rows.append([pair, words.p_text(math.exp(log_p)), t(f"tested.merge.{_WHY[why]}")])
        if why != BLANK_APART:
            groups[first] += groups[second]
    headings = [t("tested.merge.pair"), "p", t("tested.merge.why")]
    return TextTable(
        headings, rows, t("tested.table.merges", level=search.training.recipe.merge_significance)
    )


def steps_of_test(search: TestedSearch, candidate: Candidate) -> list[Step]:
    result = search.result_of(candidate)
    if np.isnan(result["statistic"]):
        return []
    return (_ctree_steps if search.training.learner.two_groups else _chaid_steps)(search, candidate, result)


def _chaid_steps(search: TestedSearch, candidate: Candidate, result: np.void) -> list[Step]:
    lines, statistic = _tested_lines(search, candidate), float(result["statistic"])
    count, freedom, residual = len(lines), float(result["freedom"]), float(result["residual_freedom"])
    if search.tree.schema.regression:
        between, within = _sums_of_squares(lines)
        above, below = (
            f"{number(part.value)} / {number(df)}" for part, df in ((between, freedom), (within, residual))
        )
        ratio = rf"\frac{{{above}}}{{{below}}}"
        steps = [
            between,
            within,
            Step("f", "F", (ratio,), statistic, shown=r"\infty" * math.isinf(statistic)),
        ]
        tail = rf"F_{{{number(freedom)},\,{number(residual)}}} \ge F"
    else:
        steps = [
            _chi_square(lines, statistic),
            _freedom(freedom, count, int(np.count_nonzero(lines.sum(axis=0)))),
        ]
        tail = rf"\chi^2_{{{number(freedom)}}} \ge {number(statistic)}"
    c, kind = int(result["categories"]), int(result["kind"])
    code, ways = (
        "floating",
        rf"\binom{{{c - 2}}}{{{count - 2}}} + {count} \times \binom{{{c - 2}}}{{{count - 1}}}",
    )
    if kind in (NOMINAL, ORDINAL):
        code, ways = (
            ("nominal", f"S({c}, {count})")
            if kind == NOMINAL
            else ("ordinal", rf"\binom{{{c - 1}}}{{{count - 1}}}")
        )
    multiplier = _from_log(f"ways_{code}", "B", ways, result["log_multiplier"])
    raw = _from_log("p", "p", f"P({tail})", result["raw_log_p"])
    product = rf"\min({multiplier.shown} \times {raw.shown},\, 1)"
    return [*steps, raw, multiplier, _from_log("adjusted_ways", "p'", product, result["log_p"])]


def _ctree_steps(search: TestedSearch, candidate: Candidate, result: np.void) -> list[Step]:
    effect, rows, freedom, statistic = (
        float(result[name]) for name in ("effect", "rows", "freedom", "statistic")
    )
    if search.training.is_cut(candidate.column):
        steps = _number_steps(search, candidate.column, effect)
        groups, classes = 2, freedom + 1
    else:
        lines = _tested_lines(search, candidate)
        groups, classes = (
            len(lines),
            2 if search.tree.schema.regression else int(np.count_nonzero(lines.sum(axis=0))),
        )
        steps = (
            _explained(lines, effect)
            if search.tree.schema.regression
            else [_chi_square(lines, effect * rows)]
        )
    share = fraction(effect * rows, rows) if steps[-1].code == "chi_square" else number(effect)
    raw = _from_log(
        "p", "p", rf"P(\chi^2_{{{number(freedom)}}} \ge {number(statistic)})", result["raw_log_p"]
    )
    adjusted = f"1 - (1 - {raw.shown})^{{{round(math.exp(result['log_multiplier']))}}}"
    return [
        *steps,
        Step("statistic", "c", (rf"({number(rows)} - 1) \times {share}",), statistic),
        _freedom(freedom, groups, classes),
        raw,
        _from_log("adjusted_columns", "p'", adjusted, result["log_p"]),
        Step("cut_statistic", r"c_{\mathrm{cut}}", (), candidate.cut_statistic),
    ]


def _number_steps(search: TestedSearch, column: int, effect: float) -> list[Step]:
    values, target, weights = _known(search, column)
    x = values - np.average(values, weights=weights)
    if search.tree.schema.regression:
        y = target - np.average(target, weights=weights)
        sums = [number(weights @ one) for one in (x * y, x * x, y * y)]
        return [
            Step("correlation", "r^2", (rf"\frac{{({sums[0]})^2}}{{{sums[1]} \times {sums[2]}}}",), effect)
        ]
    place = np.unique(target, return_inverse=True)[1]
    sizes = np.bincount(place, weights)
    means = np.bincount(place, weights * x) / sizes
    return _explained(
        np.column_stack([sizes, means, np.bincount(place, weights * (x - means[place]) ** 2)]), effect
    )


def _explained(lines: np.ndarray, effect: float) -> list[Step]:
    between, within = _sums_of_squares(lines)
    share = rf"\frac{{{number(between.value)}}}{{{number(between.value)} + {number(within.value)}}}"
    return [between, within, Step("explained", r"\eta^2", (share,), effect)]


def _sums_of_squares(lines: np.ndarray) -> tuple[Step, Step]:
    gaps = lines[:, MEAN] - np.average(lines[:, MEAN], weights=lines[:, WEIGHT])
    parts, errors = (lines[:, WEIGHT] * gaps**2).tolist(), lines[:, SQUARED_ERROR].tolist()
    terms = [
        rf"{number(size)} \times ({number(gap)})^2"
        for size, gap in zip(lines[:MOST_TERMS, WEIGHT], gaps, strict=False)
    ]
    return (
        Step("between", r"\mathrm{SSB}", summed(terms, parts), math.fsum(parts)),
        Step(
            "within",
            r"\mathrm{SSW}",
            summed(list(map(number, errors[:MOST_TERMS])), errors),
            math.fsum(errors),
        ),
    )


def _chi_square(lines: np.ndarray, value: float) -> Step:
    lines = lines[:, lines.sum(axis=0) > 0]
    seen, expected = lines.ravel(), _expected(lines).ravel()
    terms = [
        rf"\frac{{({number(o)} - {number(e)})^2}}{{{number(e)}}}"
        for o, e in zip(seen[:MOST_TERMS], expected, strict=False)
    ]
    return Step("chi_square", r"\chi^2", summed(terms, ((seen - expected) ** 2 / expected).tolist()), value)


def _freedom(value: float, groups: int, classes: float) -> Step:
    return Step("freedom", r"\mathrm{df}", (rf"({groups} - 1) \times ({number(classes)} - 1)",), value)


def _from_log(code: str, symbol: str, expression: str, log: float) -> Step:
    """A step whose value may be too small or too large for a float."""
    value = math.exp(min(log, 700))
    shown = number(value) if math.isinf(log) or abs(log) < 9 else ""
    if not shown:
        power = math.floor(log / math.log(10) + 2e-5)  # what would round to 10 counts as 1
        shown = rf"{10 ** (log / math.log(10) - power):.3f} \cdot 10^{{{power}}}"
    return Step(code, symbol, (expression,), value, shown=shown)
