"""The entry point: `streamlit run app.py`, or the `dtviz` command.

Streamlit imports this file once, to find the server, and then runs it as a script for every drawing.
"""

import streamlit as st

from dtviz.ui.server import hooks, reads

if __name__ == "__main__":
    from dtviz.ui.shell.frame import run_app

    run_app()
else:
    app = st.App(__file__, routes=reads.ROUTES, middleware=hooks.MIDDLEWARE, lifespan=hooks.lifespan)
