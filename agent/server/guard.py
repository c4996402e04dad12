"""Refuse, before any work, what is too large, lacks the key, or comes from another site's page."""

import hmac
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gieok.agent.server.errors import refusal

BODY_BYTES = 8_000_000
_TOO_LARGE = f"the request is over {BODY_BYTES // 10**6} MB"
_OPEN = ("/health", "/docs", "/openapi.json")
DOCS_FILES = "/docs/files"


class Guard:
    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        refused = self._refusal(scope) if scope["type"] == "http" else None
        await (refused or self._app)(scope, counted, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, path = Headers(scope=scope), scope["path"]
        host, is_open = headers.get("host", ""), path in _OPEN or path.startswith(f"{DOCS_FILES}/")
        # A page can point its own name at loopback, and is then no other origin.
        if not self._key and not _is_loopback(host):
            return refusal(403, "without a key, this server answers only to localhost")
        is_foreign = headers.get("origin", f"//{host}").partition("//")[2] != host
        if not is_open and (is_foreign or headers.get("sec-fetch-site", "").endswith("-site")):
            return refusal(403, "a page on another origin may not call this server")
        if self._key and not is_open and not self._has_key(headers):
            asked = {"WWW-Authenticate": "Bearer"}
            return refusal(401, "the API key is missing or wrong", "invalid_api_key", headers=asked)
        if int(headers.get("content-length", 0)) > BODY_BYTES:
            return refusal(413, _TOO_LARGE)
        return None

    def _has_key(self, headers: Headers) -> bool:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        sent = key.strip().encode("latin-1")
        return scheme.lower() == "bearer" and hmac.compare_digest(sent, self._key.encode())


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    return False
