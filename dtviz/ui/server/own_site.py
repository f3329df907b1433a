"""Answering only the app's own pages: another site can reach loopback through its visitor's browser."""

from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from dtviz.i18n import Translator, language_of
from dtviz.ui.server.streamlit_internals import is_listed_host
from dtviz.ui.session.environment import is_loopback


class OwnSiteOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(raw=scope.get("headers", []))
        host, origin = headers.get("host", ""), headers.get("origin")
        if scope["type"] == "lifespan" or (_is_our_name(host) and _is_our_page(origin, host)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            t = Translator(language_of(headers.get("accept-language")))
            name = _name_in(origin or "") if _is_our_name(host) else _name_in(f"//{host}")
            await PlainTextResponse(t("shell.other_site", name=name), 403)(scope, receive, send)


def _is_our_name(host: str) -> bool:
    """A site can point its own name at this machine. On a network, any name may be ours."""
    name = _name_in(f"//{host}")
    if is_loopback(name) or name == st.get_option("browser.serverAddress"):
        return True
    is_named = st.get_option("server.allowedHosts") or not is_loopback(st.get_option("server.address") or "")
    return bool(is_named) and is_listed_host(host)


def _is_our_page(origin: str | None, host: str) -> bool:
    """Cookies ignore ports, so another local server's page would come with ours. A proxy may change Host."""
    if (
        origin is None
        or origin.partition("://")[2] == host
        or origin in st.get_option("server.corsAllowedOrigins")
    ):
        return True
    name = _name_in(origin)
    return name == st.get_option("browser.serverAddress") and not is_loopback(name)


def _name_in(address: str) -> str:
    try:
        return urlsplit(address).hostname or ""
    except ValueError:
        return ""
