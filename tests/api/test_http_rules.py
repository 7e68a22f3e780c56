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


def test_every_route_names_the_parameters_that_it_ignores_and_no_others(client, operations):
    for method, path, operation in operations:
        known = [parameter["name"] for parameter in operation.get("parameters", []) if parameter["in"] == "query"]
        query = dict.fromkeys([*known, "colour", "größe\n"], "1")
        if not path.endswith("/recluster"):  # It would leave work for the tests that follow.
            ignored = answer_head(client, method, path, params=query).headers.get("ignored-parameters")
            assert ignored == "colour, gr%C3%B6%C3%9Fe%0A", (method, path)


def test_a_list_names_them_in_its_body_too(client, stream):
    topic_id = client.post(f"{stream}/documents", json={"title": "Ferry runs aground"}).json()["topic_id"]
    for name in ("topics", f"topics/{topic_id}/documents", "events", "bursts", "feeds", "webhooks", "analyses"):
        plain = client.get(f"{stream}/{name}?limit=5")
        assert (plain.json().keys(), "ignored-parameters" in plain.headers) == ({"items", "next"}, False)
        answer = client.get(f"{stream}/{name}?limit=5&source=x&source=y").json()
        assert (answer["ignored_parameters"], len(answer["items"])) == (["source"], len(plain.json()["items"]))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_links_and_redirects_keep_the_scheme_that_a_proxy_reports(client, stream):
    transport = httpx.HTTPTransport(local_address="127.0.0.2")
    with httpx.Client(base_url=client.base_url, transport=transport, headers={"X-Forwarded-Proto": "https"}) as proxy:
        assert re.findall(r'href="(\w+):', proxy.get(f"{stream}/topics.atom").text) == ["https", "https"]
        assert proxy.get(f"{stream}/topics/").headers["location"].startswith("https://")
