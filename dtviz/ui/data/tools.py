"""The tools of the Prepare tab. Each shows one column's step of its sort, and changes it at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st
from msgspec.structs import replace

from dtviz.cache import cached
from dtviz.data.blank_codes import likely_codes
from dtviz.data.offers import levels_of, order_step
from dtviz.data.preparing import blanks_step, value_counts, values_by_label, without_codes
from dtviz.data.reading import convert_column
from dtviz.data.roles import is_ordered, kind_of
from dtviz.data.scales import usual_order
from dtviz.data.schema import DAY, EPOCH, as_text
from dtviz.data.steps import (
    BLANK,
    Blanks,
    KeepRows,
    OneStep,
    Order,
    Relabel,
    Selection,
    TwoClasses,
    as_number,
)
from dtviz.data.table import Table
from dtviz.errors import DtvizError
from dtviz.explain.preparation import end_text
from dtviz.ui.data import steps
from dtviz.ui.data.state import DataState
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import bound, button, literal, say

FEW_NUMBERS = 12  # so few are codes or points on a scale, and are picked like categories
MOST_FIELDS, MOST_OPTIONS, FIELDS_IN_VIEW = 60, 2000, 12


@dataclass(frozen=True)
class Bench:
    """One column, as the session has it now: a handler may run after other changes."""

    session: Session
    source: str

    @property
    def table(self) -> Table:
        return self.session.project.table

    @property
    def name(self) -> str:
        return self.table.preparation.name_of(self.source)

    @property
    def original(self) -> pd.Series:
        return self.table.original_frame[self.source]

    @property
    def cells(self) -> pd.Series:
        """With its codes as blanks, and no other step."""
        return _without_codes(self.table.original, self.source, self.step(Blanks))

    @property
    def counts(self) -> dict[str, int]:
        return _counts(self.table.original, self.source, self.step(Blanks))

    @property
    def has_values(self) -> bool:
        kind = kind_of(self.cells)
        few = kind == "number" and (len(self.counts) <= FEW_NUMBERS or self.step(Relabel) is not None)
        return kind == "category" or few

    def step(self, sort: type[OneStep]) -> OneStep | None:
        return self.table.preparation.step(sort, self.source)

    def label(self, value: str) -> str:
        return self.table.preparation.labels(self.source).get(value, value)


def order(bench: Bench) -> None:
    session, t, cells = bench.session, bench.session.t, bench.table.frame[bench.name]
    state, levels = session.state(DataState), levels_of(cells)
    subject = bench.source, tuple(levels)
    placed = state.placed.get(subject, [])

    def arrange(labels: Sequence[str]) -> None:
        state.placed = {}
        steps.add(session, order_step(bench.table, bench.name, labels))

    def place(level: str) -> None:
        so_far = list(dict.fromkeys([*state.placed.get(subject, []), level]))
        state.placed = {subject: so_far}
        if len(so_far) == len(levels):
            arrange(so_far)

    has_order = is_ordered(cells) and not placed
    say(t("prepare.order_now", levels=" < ".join(levels)) if has_order else t("prepare.order_hint"), "small")
    with st.container(horizontal=True, gap="xsmall", key="levels"):
        for index, level in enumerate(levels):
            # A button keeps its width when it is numbered, so the next one stays under the hand.
            number = index + 1 if has_order else placed.index(level) + 1 if level in placed else "–"
            mark = t("prepare.order_place", place=number, value=level)
            look = "primary" if level in placed else "secondary"
            button(
                session, literal(mark), f"level_{index}", partial(place, level), subject=subject, type=look
            )
    with st.container(horizontal=True):
        if placed:
            button(session, t("prepare.order_again"), "order_again", state.placed.clear, type="tertiary")
        elif has_order:
            button(
                session, t("prepare.order_remove"), "order_remove", partial(unorder, bench), subject=subject
            )
        elif usual := usual_order(levels):
            label = t("prepare.order_usual", levels=" → ".join(usual))
            button(session, literal(label), "order_usual", partial(arrange, usual), subject=subject)


def unorder(bench: Bench) -> None:
    if is_ordered(bench.cells):
        steps.add(bench.session, Order(bench.source, ()))
    else:
        steps.remove(bench.session, Order, bench.source)


def labels(bench: Bench) -> None:
    session, t, counts = bench.session, bench.session.t, bench.counts

    def relabel(value: str, typed: str) -> None:
        new = bench.table.preparation.labels(bench.source) | {value: " ".join(typed.split()) or value}
        if pairs := tuple((old, label) for old, label in new.items() if old != label):
            steps.add(session, Relabel(bench.source, pairs))
        else:
            steps.remove(session, Relabel, bench.source)

    some = t("prepare.labels_some", count=MOST_FIELDS) if len(counts) > MOST_FIELDS else ""
    say(f"{t('prepare.labels_hint')} {some}", "small")
    scrolls = len(counts) > FIELDS_IN_VIEW
    with st.container(horizontal=True, gap="xsmall", height=220 if scrolls else "content", border=False):
        for index, (value, rows) in enumerate(list(counts.items())[:MOST_FIELDS]):
            bound(
                session,
                st.text_input,
                literal(t("prepare.value", value=value, rows=rows)),
                key=f"label_{index}",
                value="" if bench.label(value) == value else bench.label(value),
                change=partial(relabel, value),
                subject=(bench.source, value),
                placeholder=value,
                width=175,
            )


def blanks(bench: Bench) -> None:
    session, t, step, original = bench.session, bench.session.t, bench.step(Blanks), bench.original

    def spelt(code: str) -> str:
        if kind_of(original) != "number" or as_number(code) is not None:
            return code.strip()
        number = convert_column(pd.Series([code], name=bench.name), "number").iloc[0]
        return code.strip() if pd.isna(number) else as_text(float(number))

    def change(codes: list[str]) -> None:
        if codes := [spelt(code) for code in codes if code.strip()]:
            steps.add(session, blanks_step(original, codes))
        else:
            steps.remove(session, Blanks, bench.source)

    chosen = list(step.codes) if step else []
    bound(
        session,
        st.multiselect,
        t("prepare.blanks_label"),
        key="blank_codes",
        value=chosen,
        change=change,
        subject=bench.source,
        options=list(dict.fromkeys([*_possible_codes(bench.table.original, bench.source), *chosen])),
        accept_new_options=True,
        placeholder=t("prepare.choose_or_type"),
        select_all=False,
    )


def keep_rows(bench: Bench) -> None:
    session, step = bench.session, bench.step(KeepRows)

    def change(selection: Selection | None) -> None:
        if selection is None:
            steps.remove(session, KeepRows, bench.source)
        else:
            steps.add(session, KeepRows(bench.source, selection))

    _selection(bench, "keep", KeepRows, change)
    if step:
        rows = {"kept": len(bench.table.frame), "rows": len(bench.original)}
        say(session.t("prepare.keep_count", **rows), "quiet")


def two_classes(bench: Bench) -> None:
    session, t, step = bench.session, bench.session.t, bench.step(TwoClasses)

    def change(selection: Selection | None) -> None:
        if selection is None:
            steps.remove(session, TwoClasses, bench.source)
            return
        names = _class_names(bench, selection)
        if before := bench.step(TwoClasses):  # names that the user typed stay
            pairs = zip(
                (before.chosen, before.rest), _class_names(bench, before.selection), names, strict=True
            )
            kept = [new if own == usual else own for own, usual, new in pairs]
            names = kept if kept[0] != kept[1] else names
        steps.add(session, TwoClasses(bench.source, selection, *names))

    def rename(which: str, typed: str) -> None:
        if (now := bench.step(TwoClasses)) and (name := " ".join(typed.split())):
            new = replace(now, chosen=name) if which == "chosen" else replace(now, rest=name)
            if new.chosen == new.rest:
                raise DtvizError("prepare.same_classes")
            steps.add(session, new)

    _selection(bench, "two", TwoClasses, change)
    with st.container(horizontal=True):
        for which in ("chosen", "rest") if step else ():
            bound(
                session,
                st.text_input,
                t(f"prepare.two_{which}"),
                key=f"two_{which}",
                value=getattr(step, which),
                change=partial(rename, which),
                subject=bench.source,
            )


def _class_names(bench: Bench, selection: Selection) -> list[str]:
    t = bench.session.t
    if not selection.values:
        ends = {"least": selection.least, "most": selection.most}
        given = {name: end_text(end, is_date=False) for name, end in ends.items() if end is not None}
        return [t(f"prepare.class_{'_'.join(given)}", **given), t("prepare.other")]
    chosen = list(dict.fromkeys(map(bench.label, selection.values)))
    rest = [label for label in dict.fromkeys(map(bench.label, bench.counts)) if label not in chosen]
    other = t("prepare.other")
    return [" / ".join(chosen), " / ".join(rest) or "–" if len(rest) == 1 or chosen == [other] else other]


def _selection(
    bench: Bench,
    tool: str,
    sort: type[KeepRows | TwoClasses],
    change: Callable[[Selection | None], None],
) -> None:
    """Values to pick, or the two ends of a range."""

    def current() -> Selection | None:
        step = bench.step(sort)
        return None if step is None else step.selection

    session, t, selection = bench.session, bench.session.t, current()
    if selection.values if selection else bench.has_values:
        _value_picker(bench, tool, selection.values if selection else (), change)
        return
    kind = kind_of(bench.cells)

    def set_end(end: str, typed: str) -> None:
        value, now = typed_end(bench, typed, is_last=end == "most"), current()
        least, most = (value if one == end else getattr(now, one, None) for one in ("least", "most"))
        if least is not None and most is not None and least > most:
            raise DtvizError("prepare.empty_range", least=t("prepare.least"), most=t("prepare.most"))
        change(None if least is None and most is None else Selection((), least, most))

    say(t(f"prepare.{tool}_range"), "small")
    with st.container(horizontal=True):
        for end, extreme in (("least", bench.cells.min()), ("most", bench.cells.max())):
            value = getattr(selection, end, None)
            bound(
                session,
                st.text_input,
                t(f"prepare.{end}"),
                key=f"{tool}_{end}",
                value="" if value is None else end_text(value, is_date=kind == "date"),
                change=partial(set_end, end),
                subject=bench.source,
                placeholder=""
                if pd.isna(extreme)
                else as_text(extreme.date() if kind == "date" else extreme),
            )


def _value_picker(
    bench: Bench, tool: str, chosen: Sequence[str], change: Callable[[Selection | None], None]
) -> None:
    session, t = bench.session, bench.session.t
    values = values_by_label(bench.original, bench.table.preparation, MOST_OPTIONS)
    values |= {label: [value] for value in chosen if (label := bench.label(value)) not in values}
    if tool == "keep" and bench.cells.isna().any():
        values[BLANK] = [BLANK]

    def pick(labels: list[str]) -> None:
        picked = tuple(value for label in labels for value in values[label])
        change(Selection(picked) if picked else None)

    bound(
        session,
        st.multiselect,
        t(f"prepare.{tool}_label"),
        key=f"{tool}_values",
        value=list(dict.fromkeys(map(bench.label, chosen))),
        change=pick,
        subject=bench.source,
        options=list(values),
        format_func=lambda label: label or t("prepare.blank"),
        placeholder=t("prepare.choose_values"),
    )


def typed_end(bench: Bench, typed: str, *, is_last: bool) -> float | None:
    """The last day of a range counts whole."""
    if not typed.strip():
        return None
    kind = kind_of(bench.cells)
    value = convert_column(pd.Series([typed.strip()], name=bench.name), kind).iloc[0]
    if pd.isna(value):
        raise DtvizError(f"case.not_a_{kind}", value=typed)
    if kind == "number":
        return float(value)
    return float((value.normalize().to_pydatetime() - EPOCH).total_seconds() + is_last * (DAY - 0.001))


@cached
def _without_codes(original: Table, source: str, codes: Blanks | None) -> pd.Series:
    return without_codes(original.frame[source], codes)


@cached
def _counts(original: Table, source: str, codes: Blanks | None) -> dict[str, int]:
    return value_counts(_without_codes(original, source, codes), MOST_OPTIONS)


@cached
def _possible_codes(original: Table, source: str) -> list[str]:
    return [*likely_codes(original.frame[source]), *_counts(original, source, None)]
