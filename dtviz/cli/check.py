"""`dtviz check`: whether a saved tree's rules still hold on a later file."""

from argparse import Namespace

from dtviz.cli.files import deliver, remark
from dtviz.cli.predict import scored_file
from dtviz.evaluate.recheck import recheck
from dtviz.explain.recheck import chosen_sentences, opening_sentence, recheck_frame
from dtviz.export.project_file import open_project
from dtviz.export.sheets import csv_bytes
from dtviz.i18n import Translator


def run(options: Namespace, t: Translator) -> None:
    project = open_project(options.project)
    scored = scored_file(project, options)
    check, learnt = recheck(project, scored.rows, scored.table)
    table = csv_bytes(recheck_frame(check, scored.plan, t), for_excel=options.output is not None)
    deliver([table], options.output)
    remark([opening_sentence(check, t), *chosen_sentences(check, scored.plan, t)])
    remark([*[t("finding.check.learnt", rows=learnt)] * bool(learnt), *scored.remarks(t)])
