"""The names of the exports. The command line lists them before it loads the engine."""

from typing import NamedTuple


class Format(NamedTuple):
    ending: str  # of the file's name
    media_type: str
    is_text: bool = True


XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "sql": Format(".sql", "application/sql"),
    "python": Format("_tree.py", "text/x-python"),
    "script": Format("_rebuild.py", "text/x-python"),
    "rules": Format("_rules.txt", "text/plain"),
    "svg": Format(".svg", "image/svg+xml"),
    "png": Format(".png", "image/png", is_text=False),
    "pdf": Format(".pdf", "application/pdf", is_text=False),
    "dot": Format(".dot", "text/vnd.graphviz"),
    "xlsx": Format("_rules.xlsx", XLSX, is_text=False),
    "html": Format("_report.html", "text/html"),
}
DIALECTS = {
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "spark": "Spark",
}
