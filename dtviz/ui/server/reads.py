"""The route through which components read: a node's panel, a drawing, its rows. No page runs for it."""

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from dtviz.ui.session.passes import READ_PATH, pass_for

TOKEN_HEADER = "x-dtviz-token"
FORBIDDEN, NOT_FOUND, STALE, REFUSED = 403, 404, 409, 422
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def read(request: Request) -> Response:
    # These load the engine, which would delay the first page.
    from dtviz.ui.session.current import STORE
    from dtviz.ui.session.inbox import Inbox
    from dtviz.ui.views.actions import message_of

    if not request.path_params["base"].startswith(st.get_option("server.baseUrlPath").strip("/")):
        return Response(status_code=NOT_FOUND)
    visitor = pass_for(request.headers.get(TOKEN_HEADER, ""), request.cookies)
    if visitor is None or (session := STORE.use(visitor.owner, visitor.key)) is None:
        return Response(status_code=FORBIDDEN, headers=PRIVATE)
    if (reader := session.state(Inbox).reader(request.query_params.get("ticket", ""))) is None:
        return Response(status_code=STALE, headers=PRIVATE)
    try:
        found = reader(request.query_params)
    except Exception as error:
        return JSONResponse({"error": message_of(error, session.t)}, REFUSED, PRIVATE)
    if isinstance(found, bytes):
        return Response(found, headers=PRIVATE, media_type="application/octet-stream")
    return JSONResponse(found, headers=PRIVATE)


ROUTES = [Route(f"/{{base:path}}{READ_PATH}", read)]
