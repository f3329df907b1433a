"""The commands and their flags. Each flag's help is `cli.help.<name>` in the catalogues."""

import argparse
import re
from typing import Any, NoReturn

from dtviz.errors import DtvizError
from dtviz.export.kinds import DIALECTS, FORMATS
from dtviz.grow.learners import ALGORITHM_NAMES, LEARNERS
from dtviz.i18n import LANGUAGES, Translator, language_of, system_locale
from dtviz.version import program_version

LOOPBACK = "127.0.0.1"
# argparse words its own complaints, in English only.
_COMPLAINTS = {
    "required": r"the following arguments are required: (?P<name>.+)",
    "unknown": r"unrecognized arguments: (?P<name>.+)",
    "choice": r"argument (?P<name>\S+): invalid choice: (?P<value>.+) \(choose from (?P<choices>.+)\)",
    "whole": r"argument (?P<name>\S+): invalid int value: (?P<value>.+)",
    "number": r"argument (?P<name>\S+): invalid float value: (?P<value>.+)",
    "no_value": r"argument (?P<name>\S+): expected .+",
    "other": r"(?P<detail>.*)",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        matches = ((code, re.fullmatch(pattern, message, re.DOTALL)) for code, pattern in _COMPLAINTS.items())
        code, found = next((code, match.groupdict()) for code, match in matches if match)
        raise DtvizError(f"cli.{code}", command=self.prog, **found)


class _Flags:
    """Adds arguments under one heading of the help."""

    def __init__(self, parser: argparse.ArgumentParser, heading: str, t: Translator) -> None:
        self.group, self.t = parser.add_argument_group(t(f"cli.heading.{heading}")), t

    def __call__(self, *names: str, about: str | None = None, **settings: Any) -> None:
        key = about or names[-1].lstrip("-").replace("-", "_")
        self.group.add_argument(*names, help=self.t(f"cli.help.{key}").replace("%", "%%"), **settings)


def chosen_language(arguments: list[str]) -> str:
    """`--lang` is needed before parsing, since the help and the refusals follow it."""
    given = re.findall(r"\0--lang[=\0]([^\0]*)", "\0" + "\0".join(arguments))
    if given and given[-1] in LANGUAGES:
        return str(given[-1])
    return language_of(system_locale())


def parse(arguments: list[str], t: Translator) -> argparse.Namespace:
    own_help: dict[str, Any] = {"add_help": False, "allow_abbrev": False}
    parser = _Parser("dtviz", description=t("cli.about.dtviz"), **own_help)
    commands = parser.add_subparsers(title=t("cli.heading.commands"), dest="command", metavar="COMMAND")
    described = {"open": _open, "fit": _fit, "predict": _predict, "check": _check, "export": _export}
    for name in (*described, "compile"):
        about = t(f"cli.about.{name}")
        command = commands.add_parser(name, help=about, description=about, **own_help)
        if name in described:
            described[name](command, t)
        _general(command, t)
    general = _general(parser, t)
    general("--version", action="version", version=f"dtviz {program_version()}")
    _server(parser, t)
    options = parser.parse_args(arguments)
    if options.command is None:
        vars(options).update(command="open", file=None, target=None)
    return argparse.Namespace(
        **{"host": LOOPBACK, "port": None, "no_browser": False, "keep": None, "allow_host": []}
        | vars(options)
    )


def _general(parser: argparse.ArgumentParser, t: Translator) -> _Flags:
    flag = _Flags(parser, "general", t)
    flag("--lang", choices=list(LANGUAGES))
    flag("-h", "--help", action="help")
    return flag


def _server(parser: argparse.ArgumentParser, t: Translator) -> None:
    # These may come before or after `open`, and a default here would overwrite the earlier one.
    flag = _Flags(parser, "server", t)
    flag("--port", type=int, metavar="N", default=argparse.SUPPRESS)
    flag("--host", default=argparse.SUPPRESS)
    flag("--allow-host", action="append", metavar="NAME", default=argparse.SUPPRESS)
    flag("--no-browser", action="store_true", default=argparse.SUPPRESS)
    flag("--keep", action="store_true", default=argparse.SUPPRESS)
    flag("--no-keep", action="store_false", dest="keep", default=argparse.SUPPRESS)


def _open(parser: argparse.ArgumentParser, t: Translator) -> None:
    flag = _Flags(parser, "main", t)
    flag("file", metavar="FILE", nargs="?", about="open_file")
    flag("--target", metavar="COLUMN")
    _server(parser, t)


def _fit(parser: argparse.ArgumentParser, t: Translator) -> None:
    flag = _Flags(parser, "main", t)
    flag("file", metavar="FILE")
    flag("--target", metavar="COLUMN", required=True)
    flag("--task", choices=["classification", "regression"])
    flag("--columns", nargs="+", action="extend", metavar="COLUMN")
    flag("--exclude", nargs="+", action="extend", metavar="COLUMN", default=[])
    flag("--categorical", nargs="+", action="extend", metavar="COLUMN", default=[])
    for name in ("weight", "counts", "group", "time"):
        flag(f"--{name}", metavar="COLUMN")
    flag("--split", choices=["random"])
    flag("--several-answers", nargs="+", action="extend", metavar="COLUMN", default=[])
    flag("--blank", nargs="+", action="extend", metavar="COLUMN=VALUE", default=[])
    flag("--save", metavar="PROJECT")
    flag("--with-table", action="store_true")

    flag = _Flags(parser, "deciding", t)
    flag("--outcome", metavar="CLASS")
    flag("--budget", type=float, metavar="SHARE")
    for name in ("hit-value", "action-cost"):
        flag(f"--{name}", type=float, metavar="X")
    flag("--action", metavar="NAME")
    flag("--lowest", action="store_true", default=None)
    flag("--base-rate", type=float, metavar="SHARE")

    flag = _Flags(parser, "growing", t)
    flag("--algorithm", choices=list(ALGORITHM_NAMES))
    flag("--preset", choices=["textbook", "practical"])
    flag("--goal", choices=["answers", "rates"])
    flag("--convention", choices=list(dict.fromkeys(learner.convention for learner in LEARNERS)))
    for name in ("max-depth", "max-leaves", "min-samples-split", "min-samples-leaf", "bins", "seed"):
        flag(f"--{name}", type=int, metavar="N")
    for name in ("min-gain", "min-impurity", "significance", "merge-significance", "test-share"):
        flag(f"--{name}", type=float, metavar="X")
    flag("--class-weight", nargs="+", action="extend", metavar="CLASS=WEIGHT")

    flag = _Flags(parser, "pruning", t)
    flag("--pruning", choices=["none", "ccp", "rep", "pep", "mep", "ebp"])
    flag("--cost", choices=["impurity", "error"])
    for name in ("alpha", "fraction", "m", "confidence"):
        flag(f"--{name}", type=float, metavar="X")
    flag("--no-subtree-raising", dest="subtree_raising", action="store_false", default=None)
    _reading(parser, t)


def _predict(parser: argparse.ArgumentParser, t: Translator, output: str = "scored_output") -> None:
    flag = _Flags(parser, "main", t)
    flag("project", metavar="PROJECT")
    flag("file", metavar="FILE")
    flag("--output", metavar="FILE", about=output)
    _reading(parser, t)("--percent-as", choices=["25", "0.25"])


def _check(parser: argparse.ArgumentParser, t: Translator) -> None:
    _predict(parser, t, "output")


def _export(parser: argparse.ArgumentParser, t: Translator) -> None:
    flag = _Flags(parser, "main", t)
    flag("project", metavar="PROJECT")
    flag("--format", choices=list(FORMATS), required=True)
    flag("--output", metavar="FILE")
    flag("--dialect", choices=list(DIALECTS), default="sqlite")
    flag("--table", metavar="NAME", default="data")


def _reading(parser: argparse.ArgumentParser, t: Translator) -> _Flags:
    flag = _Flags(parser, "reading", t)
    flag("--sheet", metavar="NAME")
    flag("--header-row", type=int, metavar="N")
    flag("--encoding", metavar="NAME")
    flag("--separator", metavar="CHARACTER")
    flag("--decimal", choices=[".", ","], metavar="CHARACTER")
    flag("--date-order", choices=["day-first", "month-first"])
    flag("--keep-rows", action="store_true")
    return flag
