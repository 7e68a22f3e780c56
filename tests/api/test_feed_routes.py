"""The routes alone: this Redis has no worker, so nothing is polled."""

import pytest

from tests.support.servers import ApiProcess
from tests.support.wire import all_items
from topicwire.store.embedded.server import embedded_redis

READER = {"Authorization": "Bearer r"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("routes")) as url, ApiProcess(url, api_keys="w", read_keys="r") as api:
        api.client.headers["Authorization"] = "Bearer w"
        yield api.client


def test_a_feed_creates_its_stream_and_is_added_once(client, stream):
    first = client.post(f"{stream}/feeds", json={"url": "https://a.example"})
    again = client.post(f"{stream}/feeds", json={"url": " HTTPS://A.example:443/#top", "interval_seconds": 60})
    assert (first.status_code, again.status_code, client.get(stream).json()["document_count"]) == (201, 200, 0)
    assert first.json().items() >= {"url": "https://a.example/", "status": "pending", "interval_seconds": 300}.items()
    assert all_items(client, f"{stream}/feeds") == [client.get(first.headers["location"]).json()] == [again.json()]
    assert again.json()["interval_seconds"] == 60


def test_feeds_are_listed_in_order_and_deleted(client, stream):
    urls = [f"https://a.example/{number}" for number in range(5)]
    paths = [client.post(f"{stream}/feeds", json={"url": url}).headers["location"] for url in urls]
    assert [client.delete(paths[1]).status_code for _ in range(2)] == [204, 404]
    assert [feed["url"] for feed in all_items(client, f"{stream}/feeds", limit=2)] == urls[:1] + urls[2:]
    client.delete(stream)
    client.put(stream)
    assert client.get(f"{stream}/feeds").json() == {"items": [], "next": None}


def test_no_key_sees_credentials_and_a_read_key_sees_only_the_host(client, stream):
    added = client.post(f"{stream}/feeds", json={"url": "https://ada:pw@a.example/s3cret?token=s3cret"})
    assert added.json()["url"] == "https://***@a.example/s3cret?token=s3cret"
    assert client.get(added.headers["location"], headers=READER).json()["url"] == "https://a.example/***"
    assert "s3cret" not in client.get(f"{stream}/feeds", headers=READER).text


@pytest.mark.parametrize(
    "url", ["", "a.example/rss", "ftp://a.example", "https://", "http://a b/", "http://a.example:99999", "http://xn--/"]
)
def test_a_bad_url_is_refused_and_creates_nothing(client, stream, url):
    problem = client.post(f"{stream}/feeds", json={"url": url}).json()
    assert (problem["code"], problem["field"], client.get(stream).status_code) == ("invalid_url", "url", 404)
