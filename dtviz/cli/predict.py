"""`dtviz predict`: a file's rows with the tree's answers."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from dtviz.cli.files import check_not_input, deliver, read_options, refuse_unsettled, remark
from dtviz.evaluate.policy import policy
from dtviz.explain.summary import file_score_sentence
from dtviz.export.disk import read_file
from dtviz.export.project_file import open_project
from dtviz.export.scored import ScoredFile, score_file
from dtviz.i18n import Translator
from dtviz.project import Project


def run(options: Namespace, t: Translator) -> None:
    output = options.output
    scored = scored_file(open_project(options.project, with_table=False), options)
    as_workbook = output is not None and output.lower().endswith(".xlsx")
    if as_workbook:
        deliver([scored.xlsx(t)], output)
        remark(filter(None, [scored.xlsx_remark(t)]))
    else:
        on_screen = output is None and sys.stdout.isatty()
        deliver(scored.csv_pieces(t, for_excel=output is not None, rounded=on_screen), output)
        remark(filter(None, [scored.csv_remark(t)]))
    remark(scored.remarks(t))
    if scored.answered is not None:
        project = open_project(options.project)  # only its table tells which rows are new
        remark([file_score_sentence(project, scored.answered, scored.table, t)])


def scored_file(project: Project, options: Namespace) -> ScoredFile:
    check_not_input(options.output, options.project, options.file)
    reading = replace(read_options(options), percent_points=options.percent_as and options.percent_as == "25")
    scored = score_file(policy(project), read_file(options.file), Path(options.file).name, reading)
    refuse_unsettled(scored.ambiguities)
    return scored
