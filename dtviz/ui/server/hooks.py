"""What dtviz adds to Streamlit's server, however that was started."""

import os
import socket
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

import psutil
import streamlit as st
from starlette.middleware import Middleware

from dtviz.i18n import Translator, language_of, system_locale
from dtviz.ui.server import streamlit_internals
from dtviz.ui.server.own_site import OwnSiteOnly
from dtviz.ui.session.owner import BrowserCookie

MIDDLEWARE = [Middleware(OwnSiteOnly), Middleware(BrowserCookie)]
WHEN_READY: list[Callable[[str], object]] = []  # each is given the address


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Runs when the port is bound, and before the first request is answered; the rest at shutdown."""
    streamlit_internals.never_look_up_outside_address()
    with suppress(psutil.Error, OSError):  # it only saves time, and a sandbox may hide the sockets
        send_without_delay()
    t = Translator(language_of(system_locale()))
    print(t("cli.running", address=(address := streamlit_internals.own_address())), flush=True)
    for listener in WHEN_READY:
        listener(address)
    if not st.get_option("server.headless"):
        # A thread, since some browsers return only when they are closed.
        threading.Thread(target=streamlit_internals.open_browser, name="dtviz-browser", daemon=True).start()
    yield
    # By now it is loaded; at the start it would delay the page.
    from dtviz.ui.session.keeping.keeper import stop_keeping

    stop_keeping()


def send_without_delay() -> None:
    """A page goes out in many small messages, which Nagle's algorithm holds up for some 40 ms at a time.

    Streamlit leaves it on. Connections inherit the option from the socket that accepts them.
    """
    for found in psutil.Process().net_connections("tcp"):
        if found.status == psutil.CONN_LISTEN and found.fd >= 0:  # Windows does not name the socket
            with socket.socket(fileno=os.dup(found.fd)) as listener:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
