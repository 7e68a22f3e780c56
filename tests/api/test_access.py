import re

import pytest
from fastapi.routing import APIRoute
from pydantic import ValidationError

from tests.support.routes import GUARDED, ROUTES, is_for_read_keys
from tests.support.servers import ApiProcess
from topicwire.api import access
from topicwire.service.config import ServerConfig


@pytest.fixture(scope="module")
def keyed(redis_url):
    with ApiProcess(redis_url, api_keys="w1, w2", read_keys="r1") as server:
        yield server.client


def status(client, method, path, headers=None):
    with client.stream(method, re.sub(r"{.*?}", "guarded", path), headers=headers) as response:
        return response.status_code


def test_every_route_has_one_access_rule():
    rules = (access.OPEN, access.ANY_KEY, access.READ, access.SCRAPE, access.SUBSCRIBE, access.WRITE, access.OPERATOR)
    for route in ROUTES:
        assert isinstance(route.original_route, APIRoute), route.path
        assert sum(dependency in rules for dependency in route.dependencies) == 1, route.path
    assert len(GUARDED) >= 14


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_keys_guard_every_route_with_data(keyed, method, path):
    is_closed = not is_for_read_keys(method, path) or path.startswith("/v1/keys")
    assert status(keyed, method, path) == status(keyed, method, path, {"Authorization": "Bearer w"}) == 401
    assert (status(keyed, method, path, {"Authorization": "Bearer r1"}) in (401, 403)) == is_closed
    assert status(keyed, method, path, {"Authorization": "Bearer w2"}) not in (401, 403)


def test_only_subscriptions_take_a_key_in_the_url_and_only_a_read_key(keyed, stream):
    for route in ("events/live", "topics.atom"):
        assert [status(keyed, "GET", f"{stream}/{route}?key={key}") for key in ("r1", "w1")] == [200, 401]
    assert status(keyed, "GET", f"{stream}/events?key=r1") == 401


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_without_keys_a_foreign_page_is_refused(client, method, path):
    for headers in ({"Origin": "https://other.example"}, {"Origin": "null"}, {"Host": "other.example:8000"}):
        assert status(client, method, path, headers) == 403


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000"])
def test_without_keys_our_own_pages_are_served(client, host):
    assert status(client, "GET", "/v1/streams", {"Host": host, "Origin": f"http://{host}"}) == 200


def test_hosts_and_origins_can_be_allowed(redis_url):
    with ApiProcess(redis_url, allowed_hosts="news.example", allowed_origins="https://desk.example") as server:
        answer = server.client.get("/v1/streams", headers={"Host": "news.example", "Origin": "https://desk.example"})
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, "https://desk.example")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "news.example"])
def test_any_address_but_loopback_needs_keys_or_the_opt_out(host):
    with pytest.raises(ValidationError, match="TOPICWIRE_API_KEYS"):
        ServerConfig(host=host)
    assert ServerConfig(host=host, api_keys="a,b").api_keys == ("a", "b")
    assert ServerConfig(host=host, allow_unauthenticated=True).host == host
