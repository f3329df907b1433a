"""Reading a new file the way that a tree's own table was read."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

import pandas as pd

from dtviz.data.cells.spec import ColumnSpec
from dtviz.data.cells.text import by_key, clean, key_of
from dtviz.data.encoding import encode_target, unseen_categories
from dtviz.data.preparing import column_for_scoring, for_scoring, is_among, outside_filters
from dtviz.data.reading import ColumnForm, Conventions, Reading, ReadOptions, Remark, read, unreadable_cells
from dtviz.data.reading.report import Ambiguity, Rereading, first_few
from dtviz.data.roles import kind_of
from dtviz.data.schema import Column, Schema, as_text
from dtviz.errors import DtvizError
from dtviz.i18n import Translator
from dtviz.i18n.numbers import as_percentage, in_full

FEW_UNMATCHED = 2  # so few cells may simply be new, even if they are all that a file has


def read_for(
    schema: Schema, content: bytes, name: str, options: ReadOptions, large: Collection[str] = ()
) -> Reading:
    """The schema's columns get their kinds, and its own spelling of their names and categories.

    All of these are as they were before any preparation, which is for the caller to carry out.

    The conventions of the training file settle values with two readings, and say which
    column is which in a file that has no names. The `large` columns had numbers beyond 1.
    """
    kinds = {spec.source: spec.kind for spec in schema.file_specs(schema.specs)} | dict(
        schema.preparation.kinds
    )
    conventions = _source_conventions(schema)
    target = schema.preparation.source_of(schema.target)
    earlier = conventions or _numbered(kinds)
    ways = {
        form.name: way for form in (earlier.columns if earlier else ()) if (way := _way(form)) is not None
    }
    homes = {spec.source: spec.zones for spec in schema.specs.values() if spec.zones}

    def read_as(names: dict[str, str], header_row: int | None) -> Reading:
        """Read the file, given our name for each of its columns."""
        told = tuple((theirs, kinds[ours]) for theirs, ours in names.items() if ours in kinds)
        precedents = tuple((theirs, ways[ours]) for theirs, ours in names.items() if ours in ways)
        zones = tuple((theirs, homes[ours]) for theirs, ours in names.items() if ours in homes)
        known = replace(options, header_row=header_row, kinds=told, precedents=precedents, zones=zones)
        return read(content, name, known)

    names, header_row = {ours: ours for ours in kinds}, options.header_row
    try:
        reading = read_as(names, header_row)
    except DtvizError as refusal:
        if refusal.code != "no_data_rows" or header_row is not None or earlier is None or earlier.has_header:
            raise
        reading = read_as(names, header_row := 0)  # a single case, taken for a row of names
    if options.header_row is None and not (
        reading.conventions.has_header and _names_any(reading.frame, kinds)
    ):
        # A few rows of text can pass for having a header, or none, but here we know what to look for.
        if not reading.conventions.has_header:
            first_row = read(
                content, name, replace(options, header_row=header_row, as_written=True)
            ).frame.iloc[0]
            if earlier is None or _names_any(first_row.dropna(), kinds):
                reading = read_as(names, header_row := int(reading.rows[0]))
        elif earlier and not earlier.has_header and _could_be_a_case(reading, kinds):
            reading = read_as(names, header_row := 0)
    notes: list[Remark] = []
    if earlier and not reading.conventions.has_header:
        names, notes = _by_position(reading.conventions, earlier, target, is_exact=bool(conventions))
    else:
        names |= respelt_names(kinds, reading.frame)
        if same := _same_variables(reading.conventions, conventions, names):
            names |= same
            pairs = first_few([f"{theirs} → {ours}" for theirs, ours in same.items()])
            notes = [Remark("by_variable", {"pairs": pairs}, True)]
    if any(theirs != ours for theirs, ours in names.items()):
        reading = _renamed(read_as(names, header_row), names)
    if conventions:
        reading = _in_earlier_signs(reading, conventions, kinds, options, source_names(schema, large))
    reading = replace(
        reading,
        remarks=(*(note for note in reading.remarks if not earlier or note.code != "no_header"), *notes),
    )
    for spec in schema.specs.values():
        if spec.kind == "category" and spec.source in reading.frame:
            reading = _respelt(reading, spec)
    reading = replace(reading, frame=_without_missing_codes(reading.frame, conventions))
    notes = []
    if not schema.regression and target in reading.frame:
        notes = unseen_classes(
            schema, column_for_scoring(reading.frame[target], schema.target, schema.preparation)
        )
    return replace(reading, remarks=(*notes, *_about_steps(schema, reading.frame), *reading.remarks))


def source_names(schema: Schema, names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(source for name in names for source in schema.preparation.sources_of(name)))


def check_sources(schema: Schema, frame: pd.DataFrame, names: Iterable[str]) -> None:
    """Refuse new rows that lack what these columns are made from."""
    if absent := [source for source in source_names(schema, names) if source not in frame.columns]:
        raise DtvizError("columns_absent", columns=absent)


def check_matched(schema: Schema, reading: Reading, asked: Sequence[Column]) -> None:
    """Refuse a file in which one of these columns is mostly not understood, and would count as blank."""
    frame = for_scoring(reading.frame, schema.preparation)
    unseen = unseen_categories(asked, frame)
    strays = {
        one.parameters["column"]: one.parameters for one in reading.remarks if one.code.startswith("strays")
    }
    for column in asked:
        spec, filled = schema.specs[column.name], int(frame[column.name].count())
        if (count := sum(unseen.get(column.name, {}).values())) > max(filled / 2, FEW_UNMATCHED):
            values = {"values": first_few(list(unseen[column.name])), "known": first_few(column.labels)}
            raise DtvizError("unmatched", column=spec.source, count=count, rows=filled, **values)
    for spec in schema.file_specs(column.name for column in asked):
        found, filled = (
            strays.get(spec.source, {"count": 0, "words": ()}),
            int(reading.frame[spec.source].count()),
        )
        if (count := found["count"]) > max(filled, FEW_UNMATCHED) and {*found["words"]} - {*spec.blanks}:
            raise DtvizError(
                "unreadable_column",
                column=spec.source,
                count=count,
                rows=count + filled,
                values=found["words"],
            )


def _source_conventions(schema: Schema) -> Conventions | None:
    if schema.conventions is None:
        return None
    names = [form.name for form in schema.conventions.columns]
    return schema.conventions.renamed(dict(zip(names, source_names(schema, names), strict=True)))


def _about_steps(schema: Schema, frame: pd.DataFrame) -> Iterator[Remark]:
    preparation = schema.preparation
    if outside := int(outside_filters(frame, preparation, schema.target).sum()):
        columns = [step.column for step in preparation.filters if step.column in frame.columns]
        yield Remark("outside_filter", {"count": outside, "columns": list(dict.fromkeys(columns))}, True)
    for source in dict.fromkeys(step.column for step in preparation.filters):
        if source not in frame.columns and preparation.name_of(source) != schema.target:
            yield Remark("filter_absent", {"name": source}, True)
    for spec in schema.specs.values():
        if (
            spec.words_are_blank
            and spec.source in frame.columns
            and kind_of(cells := frame[spec.source]) != "number"
        ):
            words = unreadable_cells(cells[~is_among(cells, spec.blanks)], "number")
            found = {"column": spec.source, "count": len(words), "words": first_few(words.unique())}
            yield from [Remark("new_words", found, True)] if len(words) else []


def unseen_classes(schema: Schema, answers: pd.Series) -> list[Remark]:
    """Name the true answers that the tree can never give."""
    unseen = answers[encode_target(schema, answers) < 0]
    classes = first_few([as_text(label) for label in unseen.unique()])
    found = {"column": schema.target, "classes": classes, "known": first_few(schema.class_labels)}
    return [Remark("unseen_classes", found | {"count": len(unseen)}, True)] if classes else []


def unseen_remarks(
    schema: Schema, columns: Iterable[Column], frame: pd.DataFrame, t: Translator
) -> Iterator[str]:
    """On the values of prepared rows that training never met."""
    for name, counts in unseen_categories(columns, frame).items():
        values = first_few([f"{value} ({count:,})" for value, count in counts.items()])
        yield t("scored.unseen", column=schema.specs[name].source, rows=sum(counts.values()), values=values)


def _way(form: ColumnForm) -> bool | None:
    return form.decimal == "." if form.decimal else form.day_first


def _numbered(names: Iterable[str]) -> Conventions | None:
    """Tell from a tree's names alone that its file had no header, and at least how wide it was."""
    found = [re.fullmatch(r"Column ([0-9]+)", name) for name in names]
    if not all(found):
        return None
    width = max(int(one[1]) for one in found if one)
    return Conventions(False, width, tuple(ColumnForm(f"Column {i + 1}", i) for i in range(width)))


def _names_any(cells: Iterable[str], names: Iterable[str]) -> bool:
    return not set(map(key_of, cells)).isdisjoint(map(key_of, names))


def _could_be_a_case(reading: Reading, kinds: dict[str, str]) -> bool:
    """Words above numbers are names, even if they are not ours. Above more words, they may be values."""
    return set(kinds.values()) == {"category"} or any(
        note.code == "doubtful_header" for note in reading.remarks
    )


def _same_variables(file: Conventions, earlier: Conventions | None, names: dict[str, str]) -> dict[str, str]:
    """Match what is left by its name in SPSS or Stata: a label may be reworded, or lost in a CSV."""
    missing = set(names.values()) - {names.get(form.name) for form in file.columns}
    variables = {form.name: form.variable for form in earlier.columns} if earlier else {}
    ours = {variables.get(name) or name: name for name in missing}
    left = {form.variable or form.name: form.name for form in file.columns if form.name not in names}
    return {theirs: ours[variable] for variable, theirs in left.items() if variable in ours}


def _by_position(
    file: Conventions, earlier: Conventions, target: str, *, is_exact: bool
) -> tuple[dict[str, str], list[Remark]]:
    ours: list[str | None] = [None] * earlier.width
    for form in earlier.columns:
        ours[form.position] = form.name
    notes = [Remark("by_position", warning=True)] if earlier.has_header else []
    if file.width == earlier.width - 1 and target in ours:
        ours.remove(target)
        notes = [Remark("by_position_without_target", {"target": target}, True)]
    elif file.width < earlier.width or (is_exact and file.columns[-1].position >= earlier.width):
        known = first_few([form.name for form in earlier.columns])
        raise DtvizError("unnamed_columns", width=file.width, expected=earlier.width, columns=known)
    named = dict(enumerate(ours))
    return {form.name: named.get(form.position) or f"({form.position + 1})" for form in file.columns}, notes


def _in_earlier_signs(
    reading: Reading, earlier: Conventions, kinds: dict[str, str], options: ReadOptions, large: list[str]
) -> Reading:
    """If only one of the files writes %, its 25% may be the other's 25 or 0.25. The user is asked which."""
    frame, notes, questions = reading.frame.copy(deep=False), [], []
    for form in reading.conventions.columns:
        before, cells = earlier.form_of(form.name), frame[form.name]
        if (
            kinds.get(form.name) != "number"
            or not before
            or before.sign == form.sign
            or kind_of(cells) != "number"
        ):
            continue
        if before.sign and form.sign:
            notes.append(
                Remark("other_sign", {"column": form.name, "sign": form.sign, "earlier": before.sign}, True)
            )
        elif "%" in (before.sign, form.sign):
            power, doubtful = (
                (2, cells.notna() & (form.name in large)) if form.sign else (-2, cells.abs() > 1)
            )
            if options.percent_points and doubtful.any():
                frame[form.name] = cells.map(partial(_times_ten_to, power), na_action="ignore")
            elif options.percent_points is None and doubtful.any():
                row = int(doubtful.argmax())
                questions.append(
                    _percent_question(form.name, cells.iloc[row], power, reading.rows[row], options)
                )
    return replace(
        reading,
        frame=frame,
        remarks=(*reading.remarks, *notes),
        ambiguities=(*reading.ambiguities, *questions),
    )


def _percent_question(column: str, number: float, power: int, row: int, options: ReadOptions) -> Ambiguity:
    written, meant = (as_percentage, in_full) if power > 0 else (in_full, as_percentage)
    choices = tuple(
        Rereading(
            "points" if points else "fraction",
            replace(options, percent_points=points),
            {"value": meant(_times_ten_to(power * points, number))},
        )
        for points in (True, False)
    )
    return Ambiguity("percent_points", {"column": column, "value": written(number), "row": int(row)}, choices)


def _times_ten_to(power: int, number: float) -> float:
    """Exactly as if it had been written so."""
    return float(Decimal(repr(float(number))).scaleb(power))


def _renamed(reading: Reading, names: dict[str, str]) -> Reading:
    def about_ours(said: Any) -> Any:
        column = said.parameters.get("column")
        return (
            replace(said, parameters=said.parameters | {"column": names[column]}) if column in names else said
        )

    forms = tuple(replace(form, name=names.get(form.name, form.name)) for form in reading.conventions.columns)
    return replace(
        reading,
        frame=reading.frame.rename(columns=names),
        remarks=tuple(map(about_ours, reading.remarks)),
        ambiguities=tuple(map(about_ours, reading.ambiguities)),
        conventions=replace(reading.conventions, columns=forms),
    )


def _respelt(reading: Reading, spec: ColumnSpec) -> Reading:
    cells, form = reading.frame[spec.source], reading.conventions.form_of(spec.source)
    known = {cell: spec.read(cell) for cell in cells.dropna().unique()}
    ours = {*spec.codes.values()}
    for code, label in form.codes if form else ():  # a label may have been reworded
        if label in known and known[label] not in ours and code in spec.codes:
            known[label] = spec.codes[code]
    respellings = {new: old for new, old in known.items() if old is not None and old != new}
    if not respellings:
        return reading
    frame = reading.frame.assign(**{spec.source: cells.astype("str").replace(respellings)})
    pairs = [f"{new} → {old}" for new, old in respellings.items() if _is_worth_telling(new, old)]
    by_codes = any(old in ours and key_of(new) != key_of(old) for new, old in respellings.items())
    found = {"column": spec.source, "pairs": first_few(pairs)}
    notes = [Remark("by_codes" if by_codes else "respelt", found, True)] if pairs else []
    return replace(reading, frame=frame, remarks=(*reading.remarks, *notes))


def _without_missing_codes(frame: pd.DataFrame, earlier: Conventions | None) -> pd.DataFrame:
    """A CSV from SPSS has 99 where its own file says that there is no answer."""
    frame = frame.copy(deep=False)
    for form in earlier.columns if earlier else ():
        if form.name in frame and (codes := [code for code, label in form.codes if not label]):
            frame[form.name] = frame[form.name].mask(is_among(frame[form.name], codes))
    return frame


def respelt_names(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """Our name for each of their columns that differs from it just in its typing, and has no rival."""
    ours, theirs = set(ours), set(theirs)
    missing, left = by_key(ours - theirs), by_key(theirs - ours)
    return {name: missing[key] for key, name in left.items() if key in missing}


def _is_worth_telling(new: str, old: str) -> bool:
    return new != clean(old) and old.lower() not in ("true", "false")
