"""The comment in which a query says what each of its columns must hold."""

import re

from dtviz.data.reading.report import shortened
from dtviz.data.schema import Column, Schema, as_text
from dtviz.data.steps import Blanks
from dtviz.explain.preparation import step_sentences
from dtviz.export.sql_conditions import as_stored, holds_truth
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree

# Users' text must not end the comment, open another, or pass for a statement's end or a driver's parameter.
_UNSAFE = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\$)(?=\{)|[\\;\x00-\x1f]")


def needs_comment(tree: Tree, dialect: str, t: Translator) -> str:
    columns = [
        tree.schema.columns[position] for position in sorted(set(tree.asked_splits["column"].tolist()))
    ]
    lines = "".join(f"     {_UNSAFE.sub(' ', _need(tree.schema, one, dialect, t))}\n" for one in columns)
    preparation = tree.schema.preparation
    if preparation:
        steps = [t("sql.needs.prepared"), *step_sentences(preparation, t)]
        lines += "".join(f"     {_UNSAFE.sub(' ', line)}\n" for line in steps)
    return f"  /* {t('sql.needs.heading')}\n{lines}  */\n" if columns else ""


def _need(schema: Schema, column: Column, dialect: str, t: Translator) -> str:
    form = schema.form_of(column.name)
    mark = form.sign or form.unit
    column = as_stored(column, schema.preparation)
    blanks = schema.preparation.step(Blanks, column.name)
    if blanks and blanks.numbers:
        need = "number_or_word"
    elif column.kind == "number":
        need = "share" if mark == "%" else "bare" if mark else "number"
    elif column.kind == "date":
        need = "date_text" if dialect == "sqlite" else "date"
    elif holds_truth(column):
        need = "truth"
    else:
        by_type: dict[type, str] = {bool: "boolean", int: "code", float: "code"}
        need = by_type.get(type(next(iter(column.categories), "")), "text")
    example = shortened("".join(map(as_text, column.categories[:1])))
    return t(f"sql.needs.{need}", column=column.name, mark=mark, example=example)
