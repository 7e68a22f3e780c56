"""Keys that open only some streams. The tests of routes go over all of them, so a new route is held to these rules."""

import re
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from redis import Redis

from tests.support.command import json_lines, run
from tests.support.routes import GUARDED, is_for_read_keys
from tests.support.servers import ApiProcess, free_port, wait_until
from tests.support.wire import all_items, frames, stream_name
from topicwire.client import Client, ServiceError
from topicwire.service.keyring import MOST_KEYS
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import API_KEYS

FERRY = {"title": "Ferry runs aground off Skarvik"}
OF_A_STREAM = [(method, path) for method, path in GUARDED if "{stream}" in path]
# The tools at /mcp name their streams, and have their own test.
OF_THE_SERVER = [(method, path) for method, path in GUARDED if "{stream}" not in path and path != "/mcp"]
# These show a key only what is its own, the channels' names, or what /readyz and /docs show to anyone.
FOR_ANY_KEY = {"/v1/streams", "/v1/channels", "/dashboard/access", "/dashboard/choices", "/dashboard/warnings"}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("keys")) as url:
        yield url


@pytest.fixture(scope="module")
def operator(url):
    with ApiProcess(url, api_keys="w", read_keys="r", allow_private_addresses="127.0.0.1") as server:
        server.client.headers.update(bearer("w"))
        server.client.post("/v1/streams/theirs/documents", json=FERRY).raise_for_status()
        yield server.client


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def make_key(operator, *streams, **fields):
    return operator.post("/v1/keys", json={"name": "A desk", "streams": streams, **fields}).raise_for_status().json()


def ask(client, method, path, key, stream=None):
    """The status, and the problem if there is one. A subscription is not read."""
    path = re.sub(r"{.*?}", "x", path.replace("{stream}", stream or ""))
    with client.stream(method, path, headers=bearer(key)) as response:
        return response.status_code, response.read() and response.json() if response.is_error else None


def status(client, path, key):
    return ask(client, "GET", path, key)[0]


@pytest.mark.parametrize(("method", "path"), OF_A_STREAM)
def test_a_key_opens_its_streams_and_cannot_tell_another_from_none(operator, method, path):
    reader, writer = (make_key(operator, "ours-*", "their", access=access)["key"] for access in ("read", "write"))
    own = f"ours-{stream_name()}"
    assert ask(operator, method, path, writer, own)[0] not in (401, 403)
    assert (ask(operator, method, path, reader, own)[0] not in (401, 403)) == is_for_read_keys(method, path)
    for key in (reader, writer):
        code, problem = ask(operator, method, path, key, "theirs")
        assert (code, problem["code"]) == (403, "stream_not_allowed")
        assert ask(operator, method, path, key, "ours") == (code, problem)
    assert operator.get("/v1/streams/theirs").json()["document_count"] == 1


@pytest.mark.parametrize(("method", "path"), OF_THE_SERVER)
def test_the_routes_of_the_whole_server_are_closed_even_to_a_key_for_all_streams(operator, method, path):
    code, problem = ask(operator, method, path, make_key(operator, "*", access="write")["key"])
    assert (code, problem and problem["code"]) == ((200, None) if path in FOR_ANY_KEY else (403, "route_not_allowed"))


def test_neither_a_list_nor_its_cursor_names_another_stream(operator):
    for name in ("a", "b-1", "b-2", "b2", "c", "d"):
        operator.put(f"/v1/streams/{name}").raise_for_status()
    headers, pages = bearer(make_key(operator, "b-*", "c", "unborn")["key"]), [{"next": ""}]
    while pages[-1]["next"] is not None:
        pages += [operator.get("/v1/streams", params={"limit": 2, "after": pages[-1]["next"]}, headers=headers).json()]
    listed = [([item["name"] for item in page["items"]], page["next"]) for page in pages[1:]]
    assert listed == [(["b-1", "b-2"], "b-2"), (["c"], None)]


def test_a_key_is_shown_once_and_stored_as_a_hash(operator, url):
    made = make_key(operator, "theirs", expires_at="2999-01-01T01:00:00+01:00")
    key = made.pop("key")
    assert (made["access"], made["expires_at"]) == ("read", "2999-01-01T00:00:00Z")
    assert all_items(operator, "/v1/keys", limit=50)[-1] == made
    with Redis.from_url(url) as redis:
        assert key[-32:] not in redis.hget(API_KEYS, made["id"]).decode()
    mistyped = key[:-1] + ("1" if key.endswith("0") else "0")
    assert [status(operator, "/v1/streams/theirs", one) for one in (key, mistyped, made["id"])] == [200, 401, 401]


def test_only_a_key_that_reads_its_own_stream_is_taken_from_a_url(operator):
    keys = [make_key(operator, "theirs"), make_key(operator, "theirs", access="write"), make_key(operator, "other")]
    for route in ("events/live", "topics.atom"):
        paths = (f"/v1/streams/theirs/{route}?key={made['key']}" for made in keys)
        assert [status(operator, path, "none") for path in paths] == [200, 401, 403]


def test_a_read_key_sees_only_the_host_of_a_url(operator):
    name = stream_name()
    operator.post(f"/v1/streams/{name}/feeds", json={"url": f"{operator.base_url}/a?token=1"}).raise_for_status()
    keys = (make_key(operator, name, access=access)["key"] for access in ("read", "write"))
    assert ["token" in operator.get(f"/v1/streams/{name}/feeds", headers=bearer(k)).text for k in keys] == [False, True]


def test_revoking_reaches_another_process_and_ends_its_subscriptions(operator, url):
    name = stream_name()
    stream, revoked, kept = f"/v1/streams/{name}", make_key(operator, name), make_key(operator, name)
    with (
        ApiProcess(url, api_keys="w") as other,
        other.client.stream("GET", f"{stream}/events/live?key={revoked['key']}") as ending,
        Client(name, url=str(other.client.base_url), api_key=revoked["key"]) as loser,
        Client(name, url=str(other.client.base_url), api_key=kept["key"]) as keeper,
        loser.subscribe() as lost,
        keeper.subscribe() as going_on,
    ):
        assert operator.delete(f"/v1/keys/{revoked['id']}").status_code == 204
        assert status(operator, "/v1/streams", revoked["key"]) == 401
        wait_until(lambda: status(other.client, "/v1/streams", revoked["key"]) == 401)
        operator.post(f"{stream}/documents", json=FERRY).raise_for_status()
        assert [frame for frame in frames(ending) if "data" in frame] == []
        with pytest.raises(ServiceError, match="not revoked"):
            next(lost)
        assert next(going_on).type == "topic.created"
    assert operator.delete(f"/v1/keys/{revoked['id']}").status_code == 404


def test_expiry_ends_a_quiet_subscription(operator):
    made = make_key(operator, "quiet", expires_at=(datetime.now(UTC) + timedelta(seconds=3)).isoformat())
    with operator.stream("GET", "/v1/streams/quiet/events/live", headers=bearer(made["key"])) as response:
        response.raise_for_status().read()
    assert datetime.now(UTC) >= datetime.fromisoformat(made["expires_at"])
    assert status(operator, "/v1/streams", made["key"]) == 401


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"name": ""}, "name"),
        ({"streams": []}, "streams"),
        ({"streams": "client-a"}, "streams"),
        ({"streams": ["a"] * 101}, "streams"),
        *(({"streams": ["a", name]}, "streams.1") for name in ("", "Client", "*-a", "a**", "a,b", "a\n")),
        ({"access": "admin"}, "access"),
        *(({"expires_at": time}, "expires_at") for time in ("2020-01-01", "soon", 3600, "9999-12-31T23:00:00-05:00")),
        ({"stream": "a"}, "stream"),
    ],
)
def test_a_bad_request_names_its_field(operator, fields, field):
    answer = operator.post("/v1/keys", json={"name": "A desk", "streams": ["a"]} | fields)
    assert (answer.status_code, answer.json()["field"]) == (422, field)


def test_the_number_of_keys_is_limited(operator, url):
    fillers = {uuid4().hex: "" for _ in range(MOST_KEYS)}
    with Redis.from_url(url) as redis:
        redis.hset(API_KEYS, mapping=fillers)
        answer = operator.post("/v1/keys", json={"name": "One more", "streams": ["a"]})
        redis.hdel(API_KEYS, *fillers)
    assert (answer.status_code, answer.json()["code"]) == (409, "limit_reached")


def test_a_server_without_keys_makes_none(client):
    answer = client.post("/v1/keys", json={"name": "A desk", "streams": ["a"]})
    assert (answer.status_code, answer.json()["code"]) == (403, "route_not_allowed")


def test_the_command_makes_lists_and_revokes(operator):
    def keys(*arguments):
        return run("keys", *arguments, "--url", operator.base_url, "--api-key", "w", check=True).stdout

    key = keys("add", "Night desk", "theirs", "night-*", "--access", "write", "--expires-at", "2999-01-01").strip()
    assert status(operator, "/v1/streams/theirs", key) == 200
    made = json_lines(keys("list"))[-1]
    assert (made["name"], made["streams"], made["access"]) == ("Night desk", ["theirs", "night-*"], "write")
    keys("remove", made["id"])
    assert status(operator, "/v1/streams/theirs", key) == 401


def test_a_server_that_has_lost_its_own_keys_does_not_open_the_streams_of_stored_ones(tmp_path):
    with embedded_redis(tmp_path) as url, ApiProcess(url, api_keys="w") as server, ApiProcess(url) as earlier:
        server.client.headers.update(bearer("w"))
        server.client.post("/v1/streams/theirs/documents", json=FERRY).raise_for_status()
        with earlier.client.stream("GET", "/v1/streams/theirs/events/live") as live:
            made = make_key(server.client, "ours")
            wait_until(lambda: status(earlier.client, "/v1/streams/theirs", made["key"]) == 503)
            live.raise_for_status().read()
    result = run("serve", "--data-dir", tmp_path, "--port", free_port())
    assert result.returncode == 1 and "TOPICWIRE_API_KEYS" in result.stderr

    # Redis is away at this start, and Compose always gives the opt-out.
    with ApiProcess(url, allow_unauthenticated=True) as server, embedded_redis(tmp_path):
        code, problem = ask(server.client, "DELETE", "/v1/streams/theirs", made["key"])
        assert (code, problem["code"]) == (503, "store_unusable")
        with ApiProcess(url, api_keys="w") as guarded:
            guarded.client.delete(f"/v1/keys/{made['id']}", headers=bearer("w")).raise_for_status()
        assert server.client.get("/v1/streams/theirs").json()["document_count"] == 1
