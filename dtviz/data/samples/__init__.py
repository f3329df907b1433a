"""The tables that come with the app. Their texts are under `sample.<key>` in the catalogues."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from dtviz.data.reading import ReadOptions, read


@dataclass(frozen=True, slots=True)
class Sample:
    key: str
    task: str = "classification"
    target_position: int = -1  # a position, since the names follow the language
    translated: bool = False
    identifiers: tuple[str, ...] = ()  # read as categories, and left out at first

    def path(self, language: str) -> Path:
        return Path(__file__).with_name(
            f"{self.key}.{language}.csv" if self.translated else f"{self.key}.csv"
        )

    @property
    def options(self) -> ReadOptions:
        kinds = tuple((name, "category") for name in self.identifiers)
        return ReadOptions(header_row=1, encoding="utf_8", separator=",", kinds=kinds)

    def load(self, language: str) -> pd.DataFrame:
        path = self.path(language)
        return read(path.read_bytes(), path.name, self.options).frame

    def target(self, language: str) -> str:
        return self._columns(language)[self.target_position]

    def features(self, language: str) -> tuple[str, ...]:
        unused = (self.target(language), *self.identifiers)
        return tuple(name for name in self._columns(language) if name not in unused)

    def _columns(self, language: str) -> list[str]:
        return self.path(language).read_text("utf-8").splitlines()[0].split(",")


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
