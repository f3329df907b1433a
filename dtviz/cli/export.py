"""`dtviz export`: write a saved project in another format."""

import sys
from argparse import Namespace

from dtviz.cli.files import check_not_input, deliver, remark
from dtviz.errors import DtvizError
from dtviz.export.formats import export
from dtviz.export.kinds import FORMATS
from dtviz.export.project_file import open_project
from dtviz.export.sharing import FEWEST_TO_HIDE_IN, telling_leaves
from dtviz.i18n import Translator


def run(options: Namespace, t: Translator) -> None:
    check_not_input(options.output, options.project)
    if options.output is None and not FORMATS[options.format].is_text and sys.stdout.isatty():
        raise DtvizError("cli.needs_output", format=options.format.upper())
    needs_rows = options.format not in ("sql", "python", "svg", "png", "pdf", "dot")
    project = open_project(options.project, with_table=needs_rows)
    given = {"table": options.table, "dialect": options.dialect, "project_file": options.project}
    deliver([export(project, options.format, t, **given)], options.output)
    if count := len(telling_leaves(project.tree)):
        remark([t("cli.individuals", count=count, least=FEWEST_TO_HIDE_IN)])
