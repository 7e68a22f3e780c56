"""What holds for all routes: HEAD, Allow, unknown parameters, and the scheme behind a proxy."""

import re
import sys

import httpx
import pytest

from tests.support.wire import invented_records


@pytest.fixture
def operations(client, stream):
    """Every public operation, on a stream with some documents: its method, its path, and its part of OpenAPI."""
    topic_id = client.post(f"{stream}/documents/batch", json=invented_records(5)).json()["items"][0]["topic_id"]
    return [
        (method.upper(), re.sub("{.*?}", topic_id, path.replace("/v1/streams/{stream}", stream)), operation)
        for path, methods in client.get("/openapi.json").json()["paths"].items()
        for method, operation in methods.items()
    ]


def answer_head(client, method, path, **options):
    with client.stream(method, path, **options) as response:
        return response


def test_head_answers_as_get_does_and_ends(client, operations):
    paths = [path for method, path, _ in operations if method == "GET"]
    assert len(paths) > 20
    for path in [*paths, "/", "/docs", "/dashboard/static/main.js"]:
        got, head = answer_head(client, "GET", path), client.head(path)
        assert (head.status_code, head.headers["content-type"]) == (got.status_code, got.headers["content-type"]), path
        # On the same connection, which an answer that went on would block.
        assert client.get("/healthz").json() == {"status": "ok"}
    assert client.head("/healthz").headers["content-length"] == client.get("/healthz").headers["content-length"]


@pytest.mark.parametrize(
    ("path", "allowed"),
    [
        ("{stream}", "GET, HEAD, PUT, DELETE"),
        ("{stream}/documents", "GET, HEAD, POST, DELETE"),
        ("{stream}/webhooks/1", "GET, HEAD, PATCH, DELETE"),
        ("{stream}/match", "POST"),
        ("/healthz", "GET, HEAD"),
        ("/static-offline-docs/favicon.png", "GET, HEAD"),
    ],
)
def test_allow_names_all_of_a_paths_methods(client, stream, path, allowed):
    response = client.options(path.format(stream=stream))
    assert (response.status_code, response.headers["allow"]) == (405, allowed)


def test_every_route_refuses_a_parameter_that_it_does_not_know_and_no_other(client, operations):
    for method, path, operation in operations:
        known = [parameter["name"] for parameter in operation.get("parameters", []) if parameter["in"] == "query"]
        answer = client.request(method, path, params=dict.fromkeys([*known, "größe\n"], "1"))
        # A server without keys closes these routes first.
        expected = (403, "route_not_allowed", None) if "/keys" in path else (422, "invalid_parameter", "größe\n")
        assert (answer.status_code, answer.json()["code"], answer.json()["field"]) == expected, (method, path)


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("/topics?min_source=2", "nearest is 'min_sources'"),
        ("/topics.atom?KEY=k", "nearest is 'key'"),
        ("?x", "no query"),
    ],
)
def test_the_refusal_names_the_nearest_parameter(client, stream, query, advice):
    assert advice in client.get(stream + query).json()["detail"]


def test_a_shared_link_to_the_dashboard_opens(client):
    assert client.get("/?utm_source=chat").status_code == 200


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_links_and_redirects_keep_the_scheme_that_a_proxy_reports(client, stream):
    transport = httpx.HTTPTransport(local_address="127.0.0.2")
    with httpx.Client(base_url=client.base_url, transport=transport, headers={"X-Forwarded-Proto": "https"}) as proxy:
        assert re.findall(r'href="(\w+):', proxy.get(f"{stream}/topics.atom").text) == ["https", "https"]
        assert proxy.get(f"{stream}/topics/").headers["location"].startswith("https://")
