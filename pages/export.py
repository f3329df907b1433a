"""Export: the tree as rules, a report, pictures or code, and the project as a file."""

from dtviz.ui import export_panels, figure_panel
from dtviz.ui.shell import open_page
from dtviz.ui.widgets import tabs

PANELS = {
    "rules": export_panels.rules,
    "report": export_panels.report,
    "pictures": figure_panel.pictures,
    "sql": export_panels.sql,
    "python": export_panels.python,
    "project": export_panels.project_file,
}


def show() -> None:
    visit = open_page(settings=False)
    labels = {name: visit.t(f"export.tab.{name}") for name in PANELS}
    chosen = tabs(visit, visit.state(export_panels.ExportState).tab, "export_tab", labels)
    PANELS[chosen](visit)


show()
