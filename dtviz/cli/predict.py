"""`dtviz predict`: a file's rows with the tree's answers."""

import sys
from argparse import Namespace
from pathlib import Path

from dtviz.cli.files import check_not_input, deliver, read_options, refuse_unsettled, remark
from dtviz.explain.summary import file_score_sentence
from dtviz.export.disk import read_file
from dtviz.export.project_file import open_project
from dtviz.export.scored import score_file
from dtviz.i18n import Translator


def run(options: Namespace, t: Translator) -> None:
    output = options.output
    check_not_input(output, options.project, options.file)
    project = open_project(options.project, with_table=False)
    tree = project.tree
    scored = score_file(
        tree, read_file(options.file), Path(options.file).name, read_options(options), project.segment_names
    )
    refuse_unsettled(scored.ambiguities)
    as_workbook = output is not None and output.lower().endswith(".xlsx")
    if as_workbook:
        deliver([scored.xlsx(t)], output)
    else:
        on_screen = output is None and sys.stdout.isatty()
        deliver(scored.csv_pieces(for_excel=output is not None, rounded=on_screen), output)
        remark(filter(None, [scored.csv_remark(t)]))
    remark(scored.remarks(t))
    if scored.answered is not None:
        project = open_project(options.project, with_table=True)  # only that tells which rows are new
        remark([file_score_sentence(project, scored.answered, scored.table, t)])
