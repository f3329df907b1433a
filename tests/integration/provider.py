"""An OpenID Connect provider on loopback. It signs in whoever types an account's name."""

import contextlib
import json
import secrets
import threading
import time
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT = "dtviz"


@contextlib.contextmanager
def running_provider():
    """Yield its address."""
    key, grants = RSAKey.generate_key(2048, {"kid": "only"}), {}

    class Provider(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            query = dict(parse_qsl(url.query))
            if url.path == "/.well-known/openid-configuration":
                places = {"authorization_endpoint": "ask", "token_endpoint": "token", "jwks_uri": "keys"}
                self.reply({"issuer": issuer} | {name: f"{issuer}/{path}" for name, path in places.items()})
            elif url.path == "/keys":
                self.reply({"keys": [key.as_dict(private=False)]})
            elif url.path == "/ask":
                hidden = [
                    f'<input type=hidden name="{escape(n)}" value="{escape(v)}">' for n, v in query.items()
                ]
                self.reply(f'<form action="/grant">{"".join(hidden)}<input name=account></form>')
            elif url.path == "/grant":
                code = secrets.token_hex(8)
                grants[code] = query
                answer = {"code": code} if query.get("account") else {"error": "access_denied"}
                self.send_response(302)
                self.send_header(
                    "Location", f"{query['redirect_uri']}?{urlencode(answer | {'state': query['state']})}"
                )
                self.end_headers()
            else:
                self.send_error(404)

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            grant, now = grants.pop(form["code"]), int(time.time())
            claims = {"iss": issuer, "aud": CLIENT, "sub": grant["account"], "nonce": grant["nonce"]}
            token = jwt.encode({"alg": "RS256", "kid": "only"}, claims | {"iat": now, "exp": now + 600}, key)
            self.reply({"access_token": secrets.token_hex(8), "token_type": "Bearer", "id_token": token})

        def reply(self, body):
            is_page = isinstance(body, str)
            self.send_response(200)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.end_headers()
            self.wfile.write((body if is_page else json.dumps(body)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        issuer = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield issuer
        finally:
            server.shutdown()
