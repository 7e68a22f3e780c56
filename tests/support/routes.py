"""The application's routes, for tests that must hold for every one, whoever adds it."""

from fastapi.routing import iter_route_contexts

from topicwire.api.app import create_app
from topicwire.service.config import ServerConfig
from topicwire.service.service import Service

_APP = create_app(Service(ServerConfig(redis_url="unix:///never-opened")))
_DOCS = {"/openapi.json", "/docs", "/docs/oauth2-redirect", "/static-offline-docs"}
_POSTS_THAT_STORE_NOTHING = ("/match", "/infer", "/mcp")

ROUTES = [route for route in iter_route_contexts(_APP.routes) if route.path not in _DOCS]
OPEN_PATHS = {"/", "/dashboard/static/{path:path}", "/healthz", "/readyz"}
# Each a method and a path such as /v1/streams/{stream}.
GUARDED = [(method, route.path) for route in ROUTES if route.path not in OPEN_PATHS for method in route.methods]


def is_for_read_keys(method, path):
    """OPML has feeds' whole URLs, which may hold tokens."""
    return (method == "GET" and not path.endswith(".opml")) or path.endswith(_POSTS_THAT_STORE_NOTHING)
