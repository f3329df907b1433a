"""The working of CHAID's and ctree's tests: what was observed and expected, what merged, and the formulas."""

import math

import numpy as np

from dtviz.explain import words
from dtviz.explain.formulas import MOST_TERMS, Equation, TextTable, fraction, number, summed
from dtviz.explain.tables import branch_table
from dtviz.grow.candidates import Candidate
from dtviz.grow.kernels.records import Scale, Why
from dtviz.grow.significance import ChaidSearch, CtreeSearch, TestedSearch
from dtviz.i18n import Translator
from dtviz.i18n.numbers import readable, row_count
from dtviz.tree.layout import MEAN, SQUARED_ERROR, WEIGHT

MOST_LINES = 40


def chaid_tables(search: ChaidSearch, candidate: Candidate, t: Translator) -> list[TextTable]:
    """What merged, and then the groups that were left."""
    is_own = candidate.split in (None, search.own_split(candidate.column))
    tables = [_merge_table(search, candidate.column, t)] if is_own else []
    if candidate.split is not None:
        filled = np.flatnonzero(search.sizes(candidate.branches))[:MOST_LINES].tolist()
        names = [words.branch_label(search.tree, candidate.split, b, t, most=6, exact=True) for b in filled]
        tables.append(
            _contingency_table(search, candidate.column, search.counted(candidate.branches), names, t)
        )
    return [table for table in tables if table.rows]


def ctree_tables(search: CtreeSearch, candidate: Candidate, t: Translator) -> list[TextTable]:
    position = candidate.column
    if not search.results["categories"][position]:
        return [
            branch_table(search, candidate, t)
            if search.tree.schema.regression
            else _class_means(search, position, t)
        ]
    column, codes = search.tree.schema.columns[position], _tested_codes(search, position)
    names = [t("range.any"), t("words.blank")]
    if not search.training.is_cut(position):
        present = np.unique(codes[codes >= 0])[:MOST_LINES].tolist()
        names = [words.code_label(column, code, t) if code < column.n_codes else names[1] for code in present]
    return [_contingency_table(search, position, _by_category(search, position), names, t)]


def _tested_codes(search: CtreeSearch, column: int) -> np.ndarray:
    """A column that is cut has categories only as blank or not."""
    return (
        np.isnan(search.values(column)).astype(np.intp)
        if search.training.is_cut(column)
        else search.codes(column)
    )


def _by_category(search: CtreeSearch, column: int) -> np.ndarray:
    codes = _tested_codes(search, column)
    return search.counted(search.tally(codes, codes.max() + 1))


def _contingency_table(
    search: TestedSearch, column: int, lines: np.ndarray, names: list[str], t: Translator
) -> TextTable:
    tree, named = search.tree, lines[: len(names)]
    if tree.schema.regression:
        headings = [t("working.rows"), t("working.mean"), t("measure.sse.name")]
        cells = [
            [row_count(size), words.amount_text(tree, mean), words.score_text(error)]
            for size, mean, error in named.tolist()
        ]
        mean = words.amount_text(tree, np.average(lines[:, MEAN], weights=lines[:, WEIGHT]))
        caption = t("tested.table.means", mean=mean)
    else:
        classes = np.flatnonzero(lines.sum(axis=0))
        headings = [tree.schema.class_labels[label] for label in classes]
        cells = [
            [f"{row_count(seen[label])} ({expected[label]:,.1f})" for label in classes]
            for seen, expected in zip(named, _expected(lines), strict=False)
        ]
        caption = t("tested.table.expected")
    rows = [[name, *line] for name, line in zip(names, cells, strict=True)]
    if rest := len(lines) - len(names):
        rows.append([t("tested.more_lines", count=rest), *[""] * len(headings)])
    return TextTable([tree.schema.names[column], *headings], rows, caption)


def _expected(lines: np.ndarray) -> np.ndarray:
    return np.outer(lines.sum(axis=1), lines.sum(axis=0)) / lines.sum()


def _known(search: TestedSearch, column: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A column that is cut, its rows' targets and their weights, as the test counts them."""
    values = search.training.tested_values[column, search.rows]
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
    column, (codes, merges) = search.tree.schema.columns[position], search.merges[position]
    groups = [[code] for code in codes.tolist()]
    rows: list[list[str]] = []
    for first, second, log_p, why in merges.tolist():
        if why != Why.POOLED:
            one, other = (
                words.code_list(column, tuple(sorted(groups[line])), t, 4, exact=True)
                for line in (first, second)
            )
            pair = t("tested.merge.step", number=len(rows) + 1, one=one, other=other)
            rows.append([pair, words.p_text(math.exp(log_p)), t(f"tested.merge.{Why(why).name.lower()}")])
        if why != Why.BLANK_APART:
            groups[first] += groups[second]
    headings = [t("tested.merge.pair"), "p", t("tested.merge.why")]
    return TextTable(
        headings, rows, t("tested.table.merges", level=search.training.recipe.merge_significance)
    )


def chaid_equations(search: ChaidSearch, candidate: Candidate) -> dict[str, list[Equation]]:
    result, lines, statistic = (
        search.result_of(candidate),
        search.counted(candidate.branches),
        candidate.statistic,
    )
    if math.isnan(statistic):
        return {"test": []}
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
            Equation("f", "F", (ratio,), statistic, shown=r"\infty" * math.isinf(statistic)),
        ]
        tail = rf"F_{{{number(freedom)},\,{number(residual)}}} \ge F"
    else:
        steps = [_chi_square(lines, statistic), _freedom(freedom, count)]
        tail = rf"\chi^2_{{{number(freedom)}}} \ge {number(statistic)}"
    c, scale = int(result["categories"]), Scale(result["kind"])
    alone, joined = rf"\binom{{{c - 2}}}{{{count - 2}}}", rf"\binom{{{c - 2}}}{{{count - 1}}}"  # the blank
    ways = {
        Scale.NOMINAL: f"S({c}, {count})",
        Scale.ORDINAL: rf"\binom{{{c - 1}}}{{{count - 1}}}",
        Scale.FLOATING: rf"{alone} + {count} \times {joined}",
    }
    multiplier = _from_log(f"ways_{scale.name.lower()}", "B", ways[scale], result["log_multiplier"])
    raw = _from_log("p", "p", f"P({tail})", result["raw_log_p"])
    product = rf"\min({multiplier.shown} \times {raw.shown},\, 1)"
    return {"test": [*steps, raw, multiplier, _from_log("adjusted_ways", "p'", product, result["log_p"])]}


def ctree_equations(search: CtreeSearch, candidate: Candidate) -> dict[str, list[Equation]]:
    result = search.results[candidate.column]
    effect, rows, freedom, statistic = result[["effect", "rows", "freedom", "statistic"]].tolist()
    if math.isnan(statistic):
        return {"test": []}
    if not result["categories"]:
        groups, steps = 2, _number_steps(search, candidate.column, effect)
    else:
        groups = len(lines := _by_category(search, candidate.column))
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
    steps += [
        Equation("statistic", "c", (rf"({number(rows)} - 1) \times {share}",), statistic),
        _freedom(freedom, groups),
        raw,
        _from_log("adjusted_columns", "p'", adjusted, result["log_p"]),
        Equation("cut_statistic", r"c_{\mathrm{cut}}", (), candidate.cut_statistic),
    ]
    return {"test": steps}


def _number_steps(search: TestedSearch, column: int, effect: float) -> list[Equation]:
    values, target, weights = _known(search, column)
    x = values - np.average(values, weights=weights)
    if search.tree.schema.regression:
        y = target - np.average(target, weights=weights)
        sums = [number(weights @ one) for one in (x * y, x * x, y * y)]
        return [
            Equation(
                "correlation", "r^2", (rf"\frac{{({sums[0]})^2}}{{{sums[1]} \times {sums[2]}}}",), effect
            )
        ]
    place = np.unique(target, return_inverse=True)[1]
    sizes = np.bincount(place, weights)
    means = np.bincount(place, weights * x) / sizes
    return _explained(
        np.column_stack([sizes, means, np.bincount(place, weights * (x - means[place]) ** 2)]), effect
    )


def _explained(lines: np.ndarray, effect: float) -> list[Equation]:
    between, within = _sums_of_squares(lines)
    share = rf"\frac{{{number(between.value)}}}{{{number(between.value)} + {number(within.value)}}}"
    return [between, within, Equation("explained", r"\eta^2", (share,), effect)]


def _sums_of_squares(lines: np.ndarray) -> tuple[Equation, Equation]:
    gaps = lines[:, MEAN] - np.average(lines[:, MEAN], weights=lines[:, WEIGHT])
    parts, errors = (lines[:, WEIGHT] * gaps**2).tolist(), lines[:, SQUARED_ERROR].tolist()
    terms = [
        rf"{number(size)} \times ({number(gap)})^2"
        for size, gap in zip(lines[:MOST_TERMS, WEIGHT], gaps, strict=False)
    ]
    return (
        Equation("between", r"\mathrm{SSB}", summed(terms, parts), math.fsum(parts)),
        Equation(
            "within",
            r"\mathrm{SSW}",
            summed(list(map(number, errors[:MOST_TERMS])), errors),
            math.fsum(errors),
        ),
    )


def _chi_square(lines: np.ndarray, value: float) -> Equation:
    lines = lines[:, lines.sum(axis=0) > 0]
    seen, expected = lines.ravel(), _expected(lines).ravel()
    terms = [
        rf"\frac{{({number(o)} - {number(e)})^2}}{{{number(e)}}}"
        for o, e in zip(seen[:MOST_TERMS], expected, strict=False)
    ]
    return Equation(
        "chi_square", r"\chi^2", summed(terms, ((seen - expected) ** 2 / expected).tolist()), value
    )


def _freedom(value: float, groups: int) -> Equation:
    classes = value / max(groups - 1, 1) + 1
    return Equation("freedom", r"\mathrm{df}", (rf"({groups} - 1) \times ({number(classes)} - 1)",), value)


def _from_log(code: str, symbol: str, expression: str, log: float) -> Equation:
    """A step whose value may be too small or too large for a float."""
    value = math.exp(min(log, 700))
    shown = number(value) if math.isinf(log) or abs(log) < 9 else ""
    if not shown:
        power = math.floor(log / math.log(10) + 2e-5)  # what would round to 10 counts as 1
        shown = rf"{10 ** (log / math.log(10) - power):.3f} \cdot 10^{{{power}}}"
    return Equation(code, symbol, (expression,), value, shown=shown)
