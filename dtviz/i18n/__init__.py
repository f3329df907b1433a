"""Every text a user sees, in English and Chinese.

A language is a folder of TOML files, one for each area. A text is one whole sentence with named
placeholders. `{n:leaf|leaves}` picks a word by the number `n`, and `{x:in_full}` writes a number in full.
`<row>`, `<rows>` and `<counted>` (after a number, where the language needs it) stand for what a row is.
"""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from locale import LC_CTYPE, setlocale
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple

from dtviz.i18n.numbers import in_full

LANGUAGES = {"en": "English", "zh": "中文"}
_UNIT = re.compile("<(row|rows|counted)>")
_JOINT = re.compile(
    r"(?<=[^\W_])_+(?=[^\W_])|(?<=[a-z]{2})\.(?=[A-Za-z]{2})|(?:(?<=[a-z]{2})|(?<=[a-z][A-Z][a-z]))(?=[A-Z][a-z])"
)
_ODD_PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women", "mouse": "mice"}


class Wording(NamedTuple):
    """A user's own words for a table."""

    unit: str = ""  # what a row is: "employee"
    deed: str = ""  # what those with the outcome did: "left"


def plural(noun: str) -> str:
    """Of an English noun. One that is plural already, or not English, stays."""
    start, space, word = noun.rpartition(" ")
    if not re.search("[A-Za-z]$", word) or re.search("[^siu]s$", word) or word in _ODD_PLURALS.values():
        return noun
    ending = "es" if re.search("(s|x|ch|sh|[^aeiou]y)$", word) else "s"
    return start + space + _ODD_PLURALS.get(word, re.sub("(?<=[^aeiou])y$", "i", word) + ending)


def language_of(locale: str | None) -> str:
    """Pick the catalogue for a locale name such as `zh-CN` or `en_GB.UTF-8`."""
    return "zh" if (locale or "").lower().startswith(("zh", "chinese")) else "en"


def system_locale() -> str:
    settings = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, settings), None) or setlocale(LC_CTYPE)


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@cache
def catalogue(language: str) -> dict[str, str]:
    files = sorted((Path(__file__).parent / language).glob("*.toml"))
    return {key: text for file in files for key, text in _flatten(tomllib.loads(file.read_text("utf-8")))}


class _Formatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return one if str(value) in ("1", "1.0") else many
        return in_full(value) if format_spec == "in_full" else format(value, format_spec)


@lru_cache(maxsize=8192)
def _filler(language: str, key: str, unit: str) -> Callable[[dict[str, Any]], str]:
    """Python's own formatting is ten times quicker, and does for most texts."""
    texts, unit = catalogue(language), re.sub("[{}|]", "", unit)
    own = {"row": unit, "rows": plural(unit), "counted": texts["unit.own_counted"].format(unit=plural(unit))}
    text = _UNIT.sub(lambda mark: own[mark[1]] if unit else texts[f"unit.{mark[1]}"], texts[key])
    if "|" in text or ":in_full" in text:
        return partial(_Formatter().vformat, text, ())
    return text.format_map


@dataclass(frozen=True, slots=True)
class Translator:
    """Looks texts up in one language. It is passed around, since one server has many users."""

    language: str = "en"
    wording: Wording = Wording()  # noqa: RUF009 (it is immutable)
    verbatim: bool = False  # names and values stay as the file has them, for rules and code

    def __call__(self, key: str, /, **parameters: Any) -> str:
        """Return the text for `key`. A list or tuple among the parameters is written out as a list."""
        filled = {k: self.join(v) if isinstance(v, (list, tuple)) else v for k, v in parameters.items()}
        return _filler(self.language, key, self.wording.unit)(filled)

    def worded(self, wording: Wording) -> "Translator":
        return replace(self, wording=wording)

    def as_in_file(self) -> "Translator":
        return Translator(self.language, verbatim=True)

    def name(self, column: str) -> str:
        """`monthly_charges` as "monthly charges"."""
        return column if self.verbatim else _JOINT.sub(" ", column)

    def join(self, items: Iterable[object]) -> str:
        return self("list_separator").join(map(str, items))
