"""Whose work it is: a browser, known by its cookie, and under sign-in also an account."""

import hashlib
import json
import re
import secrets
from typing import NewType

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "dtviz_browser"
COOKIE_DAYS = 400  # the most that browsers allow; each page load starts it again

# A digest: it reveals neither cookie nor account, and is the same on every port and after a restart.
Owner = NewType("Owner", str)


def current_owner() -> Owner:
    # Read once, since a run can outlast its connection. Without a cookie, the connection is the browser.
    if "browser" not in st.session_state:
        sent = dict(st.context.cookies).get(COOKIE)
        secret = _kept_or_new(sent)
        st.session_state.update(has_cookie=secret == sent, browser=secret)
    user = dict(st.user)  # each look at it searches the disk for secrets
    account = user.get("iss"), user.get("sub") or user.get("email")
    return Owner(hashlib.sha256(json.dumps([st.session_state["browser"], *account]).encode()).hexdigest())


def has_cookie() -> bool:
    """Whether the current owner can come back."""
    return bool(st.session_state.get("has_cookie"))


class BrowserCookie:
    """Gives each browser a secret along with the page, so that its first connection already has it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("Set-Cookie", _cookie(HTTPConnection(scope)))
                headers["Cache-Control"] = "private, no-cache"  # or a proxy might give everyone the same
            await send(message)

        await self._app(scope, receive, send_with_cookie if _asks_for_page(scope) else send)


def _asks_for_page(scope: Scope) -> bool:
    return scope.get("method") == "GET" and "text/html" in HTTPConnection(scope).headers.get("accept", "")


def _cookie(request: HTTPConnection) -> str:
    secret = _kept_or_new(request.cookies.get(COOKIE))
    secure = "; Secure" if request.scope["scheme"] == "https" else ""
    return f"{COOKIE}={secret}; Max-Age={COOKIE_DAYS * 86400}; Path=/; HttpOnly; SameSite=Lax{secure}"


def _kept_or_new(secret: str | None) -> str:
    return secret if secret and re.fullmatch("[0-9a-f]{64}", secret) else secrets.token_hex(32)
