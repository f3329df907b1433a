"""What dtviz adds to Streamlit's server, however that was started."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from dtviz.ui import streamlit_internals
from dtviz.ui.owner import BrowserCookie

MIDDLEWARE = [Middleware(BrowserCookie)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Runs when the port is bound, and before the first request is answered; the rest at shutdown."""
    streamlit_internals.never_look_up_outside_address()
    if not st.get_option("server.headless"):
        # A thread, since some browsers return only when they are closed.
        threading.Thread(target=streamlit_internals.open_browser, name="dtviz-browser", daemon=True).start()
    yield
    from dtviz.ui.keeping.writer import WRITER  # by now it is loaded; at the start it would delay the page

    WRITER.finish()
