"""Without keys, keeps other sites' pages from using a visitor's browser to reach this server."""

from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from topicwire.api.problems import Problem
from topicwire.service.config import ServerConfig


class RefuseForeignPages:
    """`Origin` reveals a cross-site request. `Host` reveals a site that points its own name at our address."""

    def __init__(self, app: ASGIApp, config: ServerConfig) -> None:
        self._app = app
        self._config = config
        self._names = {name.lower() for name in ("localhost", config.host, *config.allowed_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        problem = self._objection(Headers(scope=scope)) if scope["type"] == "http" else None
        await (problem.as_response() if problem else self._app)(scope, receive, send)

    def _objection(self, headers: Headers) -> Problem | None:
        host, origin = headers.get("host", "localhost"), headers.get("origin")
        if not self._is_our_host(host):
            cause = "not a name of this server: add it to TOPICWIRE_ALLOWED_HOSTS, or set TOPICWIRE_API_KEYS"
            return Problem(403, "foreign_host", cause, "Host")
        if origin not in (None, f"http://{host}", f"https://{host}", *self._config.allowed_origins):
            cause = "pages of another site may not call this server: add it to TOPICWIRE_ALLOWED_ORIGINS"
            return Problem(403, "foreign_origin", cause, "Origin")
        return None

    def _is_our_host(self, host: str) -> bool:
        name = _name_in(host)
        # A name without a dot, such as a container's, is not one that a public site can own.
        private = self._config.allow_unauthenticated and name and "." not in name
        return bool(name in self._names or private or _is_address(name))


@lru_cache(maxsize=64)
def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


@lru_cache(maxsize=64)
def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
