"""Export: the tree as rules, a report, pictures or code, and the project as a file."""

from dtviz.ui.export import figure_panel, panels
from dtviz.ui.shell.frame import open_page
from dtviz.ui.views.widgets import tabs

PANELS = {
    "rules": panels.rules,
    "report": panels.report,
    "pictures": figure_panel.pictures,
    "calculator": panels.calculator,
    "sql": panels.sql,
    "python": panels.python,
    "project": panels.project_file,
}


def show() -> None:
    session = open_page(settings=False)
    labels = {name: session.t(f"export.tab.{name}") for name in PANELS}
    chosen = tabs(session, session.state(panels.ExportState).tab, "export_tab", labels)
    panels.decision_note(session)
    panels.individuals_note(session)
    PANELS[chosen](session)


show()
