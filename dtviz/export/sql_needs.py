"""The comment in which a query says what each of its columns must hold."""

import re

from dtviz.data.cells.numbers import CLOCK
from dtviz.data.reading.report import shortened
from dtviz.explain.preparation import step_sentences
from dtviz.export.sql_conditions import Conditions
from dtviz.i18n import Translator

# Users' text must not end the comment, open another, or pass for a statement's end or a driver's parameter.
_UNSAFE = re.compile(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\$)(?=\{)|[\\;\x00-\x1f]")


def needs_comment(conditions: Conditions, t: Translator) -> str:
    schema, lines = conditions.tree.schema, []
    for spec in schema.file_specs(schema.names[position] for position in conditions.cells):
        form = schema.form_of(schema.preparation.name_of(spec.source))
        need, mark = "number_or_word" if spec.words_are_blank else spec.kind, form.sign or form.unit
        if need == "number" and mark:
            need = {"%": "share", CLOCK: "clock"}.get(mark, "bare")
        example = shortened("".join(spec.values[:1]))
        lines.append(t(f"sql.needs.{need}", column=spec.source, mark=mark, example=example))
    if steps := schema.preparation.about([schema.target, *(schema.names[one] for one in conditions.cells)]):
        lines += [t("sql.needs.prepared"), *step_sentences(steps, t)]
    listed = "".join(f"     {_UNSAFE.sub(' ', line)}\n" for line in lines)
    return f"  /* {t('sql.needs.heading')}\n{listed}  */\n" if conditions.cells else ""
