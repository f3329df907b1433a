"""`dtviz` and `dtviz open`: check the file here, where a refusal is seen, and start the app."""

from argparse import Namespace
from pathlib import Path

from dtviz.errors import DtvizError
from dtviz.i18n import Translator


def run(options: Namespace, t: Translator) -> None:
    if options.port is not None and not 1 <= options.port <= 65535:
        raise DtvizError("cli.port", port=options.port)
    file = None if options.file is None else Path(options.file).expanduser()
    if file is not None:
        _check(file, options.target)
    elif options.target is not None:
        raise DtvizError("cli.needs_flag", name="--target", needed="FILE")
    from dtviz.ui.server.launch import serve

    serve(
        file and file.resolve(),
        options.target,
        options.host,
        options.port,
        not options.no_browser,
        options.keep,
        options.allow_host,
    )


def _check(file: Path, target: str | None) -> None:
    from dtviz.cli.files import check_columns
    from dtviz.data.reading import read
    from dtviz.export.disk import read_file
    from dtviz.export.project_kind import is_project

    content = read_file(file)
    if not is_project(content, file.name):
        check_columns(read(content, file.name).frame, [] if target is None else [target])
        return
    from dtviz.export.project_file import read_project

    project = read_project(content, file.name, with_table=False)
    if target not in (None, project.target):
        raise DtvizError("cli.project_target", target=project.target)
