"""The steps that prepared a table, as sentences."""

from collections.abc import Iterable

from dtviz.data.reading.report import shortened
from dtviz.data.schema import DAY, as_moment
from dtviz.data.steps import (
    BLANK,
    Blanks,
    DropRows,
    KeepRows,
    NewColumn,
    Order,
    Preparation,
    Relabel,
    Rename,
    Selection,
    SeveralAnswers,
    Step,
    TwoClasses,
)
from dtviz.i18n import Translator
from dtviz.i18n.numbers import in_full

MOST_NAMED = 12


def step_sentence(step: Step, preparation: Preparation, t: Translator) -> str:
    column, labels = preparation.name_of(step.column), preparation.labels(step.column)

    def named(values: Iterable[str]) -> list[str]:
        return _some(t("step.blank") if value == BLANK else labels.get(value, value) for value in values)

    def rows(selection: Selection) -> str:
        if selection.values:
            return t("step.one_of", values=named(selection.values))
        is_date = preparation.kind_of(step.column) == "date"
        ends = {"least": selection.least, "most": selection.most}
        given = {name: end_text(end, is_date=is_date) for name, end in ends.items() if end is not None}
        return t(f"step.{'_'.join(given)}{'_date' * is_date}", **given)

    match step:
        case Rename():
            return t("step.rename", column=step.column, name=step.name)
        case Blanks():
            return t(f"step.blanks{'_numbers' * bool(step.numbers)}", column=column, codes=_some(step.codes))
        case Relabel():
            return t("step.relabel", column=column, pairs=_some(f"{old} → {new}" for old, new in step.labels))
        case Order(levels=()):
            return t("step.no_order", column=column)
        case Order():
            return t("step.order", column=column, levels=" < ".join(named(step.levels)))
        case TwoClasses():
            return t("step.two", column=column, rows=rows(step.selection), chosen=step.chosen, rest=step.rest)
        case KeepRows():
            return t("step.keep", column=column, rows=rows(step.selection))
        case NewColumn(other=other, until=until):
            second = end_text(until or 0.0, is_date=True) if other is None else preparation.name_of(other)
            return t(f"step.new.{step.how}", name=step.name, column=column, other=second)
        case SeveralAnswers():
            return t("step.answers", column=column, answers=_some(step.answers))
        case DropRows():
            return t("step.drop", column=column, rows=rows(Selection(step.values)))
    return t("step.drop_copies")


def step_sentences(preparation: Preparation, t: Translator) -> list[str]:
    return [step_sentence(step, preparation, t) for step in preparation.steps]


def _some(texts: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    return [*map(shortened, distinct[:MOST_NAMED]), *["…"] * (len(distinct) > MOST_NAMED)]


def end_text(value: float, *, is_date: bool) -> str:
    return as_moment(value // DAY * DAY).date().isoformat() if is_date else in_full(value)
