"""Reading a new file the way that a tree's own table was read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from dtviz.data.reading import Note, Reading, ReadOptions, read
from dtviz.data.reading.report import first_few
from dtviz.data.reading.text import clean
from dtviz.data.schema import Schema


def read_for(schema: Schema, content: bytes, name: str, options: ReadOptions) -> Reading:
    """The schema's columns get their kinds, and its own spelling of their names and categories."""
    kinds: dict[str, str] = {column.name: column.kind for column in schema.columns}
    counted = all(isinstance(c, int | float) and not isinstance(c, bool) for c in schema.classes or ())
    kinds[schema.target] = "number" if counted else "category"
    reading = read(content, name, replace(options, kinds=tuple(kinds.items())))
    absent = kinds.keys() - set(reading.frame.columns)
    if len(absent) == len(kinds) and reading.options.header_row == 0 and options.header_row is None:
        # A few rows of text can pass for having no header, but here we know what to look for.
        return read_for(schema, content, name, replace(options, header_row=int(reading.rows[0])))
    if renamed := _respellings(absent, set(reading.frame.columns) - kinds.keys()):
        theirs = tuple((written, kinds[ours]) for written, ours in renamed.items())
        reading = _renamed(read(content, name, replace(options, kinds=(*kinds.items(), *theirs))), renamed)
    labels = {column.name: column.labels for column in schema.columns} | {schema.target: schema.class_labels}
    for column in reading.frame.columns:
        if kinds.get(column) == "category":
            reading = _respelt(reading, column, labels[column])
    return reading


def _renamed(reading: Reading, names: dict[str, str]) -> Reading:
    questions = tuple(
        replace(one, parameters=one.parameters | {"column": names.get(column, column)})
        for one in reading.questions
        for column in [one.parameters["column"]]
    )
    return replace(reading, frame=reading.frame.rename(columns=names), questions=questions)


def _respelt(reading: Reading, column: str, labels: tuple[str, ...]) -> Reading:
    cells = reading.frame[column]
    respellings = _respellings(labels, set(cells.dropna().unique()) - set(labels), once=False)
    if not respellings:
        return reading
    frame = reading.frame.copy(deep=False)
    frame[column] = cells.replace(respellings)
    pairs = [f"{new} → {old}" for new, old in respellings.items() if _is_worth_telling(new, old)]
    notes = [Note("respelt", {"column": column, "pairs": first_few(pairs)}, True)] if pairs else []
    return replace(reading, frame=frame, notes=(*reading.notes, *notes))


def _respellings(known: Iterable[str], new: Iterable[str], *, once: bool = True) -> dict[str, str]:
    """Map each new text to the only known one that differs from it just in case or spaces.

    With `once`, a known text that several new ones resemble is given to none of them.
    """
    known, new = list(known), sorted(new)
    rivals = Counter(map(_folded, [*known, *new] if once else known))
    by_fold = {_folded(text): text for text in known if rivals[_folded(text)] == 1 + once}
    return {text: by_fold[_folded(text)] for text in new if _folded(text) in by_fold}


def _folded(text: str) -> str:
    return " ".join(clean(text).lower().split())


def _is_worth_telling(new: str, old: str) -> bool:
    return new != clean(old) and _folded(old) not in ("true", "false")
