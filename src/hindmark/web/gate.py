"""Who may see the page. Every request passes through here, and docs/architecture.md has the rules."""

from __future__ import annotations

import hmac
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_COOKIE = "hindmark"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with none at all, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, port: int) -> None:
        # Browsers send a cookie to every port of its host. Tied to a path that no other local
        # server knows, it reaches this one alone.
        self.root = f"/{secrets.token_hex(6)}"
        self._port = port
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._token = secrets.token_urlsafe(24)
        self._ticket = ""

    def address(self, view: str) -> str:
        return f"http://{HOST}:{self._port}{self.root}{view}?token={self._token}"

    def address_for_one_use(self, view: str) -> str:
        """Return an address that works once, for a command line that other users can read."""
        self._ticket = secrets.token_urlsafe(24)
        return self.address(view).replace(self._token, self._ticket)

    def around(self, inner: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "lifespan":  # the server's own start and end
                await inner(scope, receive, send)
                return
            request = HTTPConnection(scope)
            refusal = self._foreignness(request)
            is_launch = not refusal and self._redeem(request.query_params.get("token", ""))
            if not (refusal or is_launch or _same(request.cookies.get(_COOKIE, ""), self._token)):
                refusal = "Open the address that `hindmark ui` printed: each run has its own."

            async def with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    headers = MutableHeaders(scope=message)
                    for name, value in _HEADERS.items():
                        headers.setdefault(name, value)
                    if is_launch:
                        cookie = f"{_COOKIE}={self._token}; Path={self.root}"
                        headers.append("Set-Cookie", f"{cookie}; HttpOnly; SameSite=Strict")
                await send(message)

            answer = PlainTextResponse(refusal, 403) if refusal else inner
            await answer(scope, receive, with_headers)

        return guarded

    def _foreignness(self, request: HTTPConnection) -> str:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        if host not in self._hosts:  # someone's domain may have been pointed at loopback
            return f"This page answers only at {HOST}:{self._port}."
        only_reads = request.scope["method"] in ("GET", "HEAD")
        if origin != f"http://{host}" and (origin is not None or not only_reads):
            return "This page takes requests only from itself."
        return ""

    def _redeem(self, token: str) -> bool:
        if _same(token, self._ticket):
            self._ticket = ""
            return True
        return _same(token, self._token)


def _same(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())
