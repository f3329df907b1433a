"""The entry point: `streamlit run app.py`, or the `dtviz` command."""

from dtviz.ui.shell import run_app

run_app()
