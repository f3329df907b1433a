"""The tables that come with the app. Their texts are under `sample.<key>` in the catalogues."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from dtviz.data.reading import ReadOptions, read
from dtviz.i18n import Wording, catalogue


@dataclass(frozen=True, slots=True)
class Sample:
    key: str
    task: str = "classification"
    target_position: int = -1  # a position, since the names follow the language
    translated: bool = False  # it has a file for each language
    identifiers: tuple[str, ...] = ()  # read as categories, and left out at first

    def path(self, language: str) -> Path:
        """Only the English file is sure to exist. In any language, its name is the table's."""
        is_plain = language == "en" and not self.translated
        return Path(__file__).with_name(f"{self.key}.csv" if is_plain else f"{self.key}.{language}.csv")

    def content(self, language: str) -> bytes:
        if self.path(language).exists():
            return self.path(language).read_bytes()
        words = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))[self.key]
        lines = (line.split(",") for line in self.path("en").read_text("utf-8").splitlines())
        return "".join(",".join(words.get(cell, cell) for cell in line) + "\n" for line in lines).encode()

    def wording(self, language: str) -> Wording:
        return Wording(
            *(catalogue(language).get(f"sample.{self.key}.{part}", "") for part in Wording._fields)
        )

    @property
    def options(self) -> ReadOptions:
        kinds = tuple((name, "category") for name in self.identifiers)
        return ReadOptions(header_row=1, encoding="utf_8", separator=",", kinds=kinds)

    def load(self, language: str) -> pd.DataFrame:
        return read(self.content(language), self.path(language).name, self.options).frame

    def target(self, language: str) -> str:
        return self._columns(language)[self.target_position]

    def features(self, language: str) -> tuple[str, ...]:
        unused = (self.target(language), *self.identifiers)
        return tuple(name for name in self._columns(language) if name not in unused)

    def _columns(self, language: str) -> list[str]:
        return _headings(self, language)


@cache
def _headings(sample: Sample, language: str) -> list[str]:
    return sample.content(language).decode().splitlines()[0].split(",")


SAMPLES = {
    sample.key: sample
    for sample in (
        Sample("loan", translated=True, identifiers=("ID",)),
        Sample("tv", target_position=1, translated=True),
        Sample("tennis"),
        Sample("iris"),
        Sample("penguins", target_position=0),
        Sample("credit"),
        Sample("titanic"),
        Sample("churn"),
        Sample("cpu", task="regression"),
    )
}
