import json
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicwire.api import schemas
from topicwire.api.batches import split_batch

GOOD = '{"title": "Ferry runs aground off Skarvik"}'
MEGABYTE = 1024 * 1024


def problem(response, status):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    return schemas.Problem.model_validate(response.json())


BAD = [
    ('{"title": }', 400, None),
    ("7", 422, None),
    ("{}", 422, "title"),
    ('{"title": 7}', 422, "title"),
    ('{"title": "x", "published_at": "soon"}', 422, "published_at"),
    ('{"title": "x", "id": "\\ud83d"}', 422, "id"),
    ('{"title": "x", "metadata": %s}' % ("[" * 33 + "]" * 33), 422, "metadata"),
    ('{"title": "x", "metadata": %s}' % ("[" * 300_000 + "]" * 300_000), 400, None),
    ('{"text": "%s"}' % ("x" * 2 * MEGABYTE), 413, None),
]


@pytest.mark.parametrize(("body", "status", "field"), BAD, ids=range(len(BAD)))
def test_a_bad_document_is_refused_alone(client, stream, body, status, field):
    for route in ("documents", "match"):
        assert problem(client.post(f"{stream}/{route}", content=body), status).field == field
    assert client.get(stream).status_code == 404
    for batch in (f"{body}\n{GOOD}", f"[{body},{GOOD}]"):
        bad, good = client.post(f"{stream}/documents/batch", content=batch).json()["items"]
        assert (bad["error"]["status"], bad["error"]["field"]) == (status, field)
        assert good["topic_id"]


@pytest.mark.parametrize(
    "fields",
    [
        '"text": "a\\u0000b \\ud83d", "source": "\\udc00", "metadata": {"\\ud83d": 1e308}',
        '"published_at": "9999-12-31T23:59:59-12:00"',
        '"published_at": "0001-01-01T00:00:00+14:00"',
        '"published_at": "1901-01-01"',
        '"url": "http://[", "language": "Klingon"',
        '"metadata": 123456789012345678901234567890',
    ],
)
def test_odd_values_work_or_are_refused(client, stream, fields):
    posted = client.post(f"{stream}/documents", content=f'{{"id": "a", "title": "Ferry aground", {fields}}}')
    assert posted.status_code in (201, 422)
    for path in ("", "/documents/a", "/topics", "/topics?since=2020-01-01"):
        assert client.get(stream + path).status_code == (200 if posted.is_success else 404)


@pytest.mark.parametrize("body", [f"[{GOOD}", f"[{GOOD}}}", f"[{GOOD}] x", '[{"title": "x]', "["])
def test_a_broken_array_stores_nothing(client, stream, body):
    assert problem(client.post(f"{stream}/documents/batch", content=body), 400).code == "invalid_json"
    assert client.get(stream).status_code == 404


@pytest.mark.parametrize("body", [f"{GOOD}\n" * 10_001, f"[{','.join([GOOD] * 10_001)}]"], ids=["lines", "array"])
def test_too_many_documents_are_refused(client, stream, body):
    assert "MAX_BATCH_DOCUMENTS" in problem(client.post(f"{stream}/documents/batch", content=body), 413).detail


@pytest.mark.parametrize(
    ("route", "rest"),
    [
        ("documents/batch", b"Content-Length: %d\r\n\r\n" % (65 * MEGABYTE)),
        ("documents", b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s" % (9 * MEGABYTE, b" " * (2 * MEGABYTE + 1))),
    ],
    ids=["declared", "chunked"],
)
def test_too_large_a_body_is_refused_before_its_end(client, stream, route, rest):
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=30) as connection:
        connection.sendall(f"POST {stream}/{route} HTTP/1.1\r\nHost: localhost\r\n".encode() + rest)
        assert connection.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize("name", ["News", "-x", "a%7Bb%7D", "x" * 65, "news%0A"])
def test_a_bad_stream_name_is_named(client, name):
    assert problem(client.post(f"/v1/streams/{name}/documents", content=GOOD), 422).field == "stream"


@pytest.mark.parametrize("query", ["limit=0", "sort=best", "status=open", "since=soon", "min_sources=x"])
def test_a_bad_parameter_is_named(client, stream, query):
    assert problem(client.get(f"{stream}/topics?{query}"), 422).field == query.partition("=")[0]


def test_unknown_routes_and_methods_get_problem_documents(client):
    assert problem(client.get("/v2"), 404).code == "not_found"
    assert problem(client.patch("/healthz"), 405).code == "method_not_allowed"


JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text('[]{},"\\ \né'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('[]{},"\\'), inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(JSON_VALUES, max_size=4), st.sampled_from([None, 2]))
def test_an_array_is_cut_where_a_parser_would_cut_it(values, indent):
    body = json.dumps(values, indent=indent, ensure_ascii=False).encode()
    assert [json.loads(item) for item in split_batch(body, MEGABYTE)] == values
