"""The names of the exports. The command line lists them before it loads the engine."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dtviz.project import Project


class Format(NamedTuple):
    ending: str  # of the file's name
    media_type: str
    is_text: bool = True


XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
FORMATS = {
    "sql": Format(".sql", "application/sql"),
    "python": Format("_tree.py", "text/x-python"),
    "script": Format("_rebuild.py", "text/x-python"),
    "rules": Format("_rules.txt", "text/plain"),
    "segments": Format("_segments.csv", "text/csv"),
    "svg": Format(".svg", "image/svg+xml"),
    "png": Format(".png", "image/png", is_text=False),
    "pdf": Format(".pdf", "application/pdf", is_text=False),
    "dot": Format(".dot", "text/vnd.graphviz"),
    "pptx": Format(".pptx", PPTX, is_text=False),
    "xlsx": Format("_rules.xlsx", XLSX, is_text=False),
    "calculator": Format("_calculator.xlsx", XLSX, is_text=False),
    "html": Format("_report.html", "text/html"),
    "story": Format("_story.html", "text/html"),
}
DIALECTS = {
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "spark": "Spark",
}


def file_stem(project: "Project") -> str:
    """A name for a project's files that every system takes, and that Python can import."""
    name = project.table.name or project.target
    return re.sub(r"\W+", "_", re.sub(r"\.\w{2,7}$", "", name))[:60].strip("_") or "tree"


def unused_names(wanted: Iterable[str], taken: Iterable[str], key: Callable[[str], str] = str) -> list[str]:
    """Names for our columns, none of them among the user's own."""
    names, used = [], set(map(key, taken))
    for name in wanted:
        while key(name) in used:
            name += "_new"
        names.append(name)
        used.add(key(name))
    return names
