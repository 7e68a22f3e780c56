"""A webhook says what is wrong with it, and once mended gets what it missed, once. Retries here wait for an hour."""

import threading
from base64 import b64encode

import pytest

from tests.outbound.test_webhooks import BAKERS, COMET, FERRY, Receiver, post
from tests.support.servers import ApiProcess, wait_until
from topicwire.client import Client
from topicwire.store.embedded.server import embedded_redis


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = {"allow_private_addresses": "127.0.0.1", "upkeep_seconds": 0.1, "webhook_retry_seconds": 3600}
    with (
        embedded_redis(tmp_path_factory.mktemp("mending")) as url,
        ApiProcess(url, no_worker=False, webhook_timeout_seconds=600, **settings) as api,
    ):
        yield api.client


def failing(client, stream, site):
    receiver = Receiver(client, stream, site, status=500)
    events = post(client, stream, FERRY, BAKERS)
    wait_until(lambda: receiver.state()["retrying"] == 2)
    receiver.status, site.pages["/new"] = 204, site.pages["/hook"]
    return receiver, events


@pytest.mark.parametrize("way", ["address", "resume", "ping", "replay", "replay by id"])
def test_what_was_missed_is_sent_at_once_and_once(client, stream, site, way):
    receiver, events = failing(client, stream, site)
    if way == "resume":
        client.patch(receiver.path, json={"enabled": False})
    method, part, body = {
        "address": ("PATCH", "", {"url": site.url("/new")}),
        "resume": ("PATCH", "", {"enabled": True}),
        "ping": ("POST", "/ping", None),
        "replay": ("POST", "/replay", {"since": "2001-01-01"}),
        "replay by id": ("POST", "/replay", {"event_ids": [event["id"] for event in events]}),
    }[way]
    client.request(method, receiver.path + part, json=body).raise_for_status()
    events = post(client, stream, COMET)
    wait_until(lambda: events[-1] in receiver.taken and not receiver.state()["retrying"])
    assert [body for body in receiver.taken if body["type"] != "webhook.ping"] == events
    assert client.get(f"{receiver.path}/missed").json()["items"] == []


def test_a_failure_of_the_old_address_does_not_pause_the_new(client, stream, site):
    mended = threading.Event()
    receiver = Receiver(client, stream, site)
    site.pages["/new"], site.pages["/hook"] = site.pages["/hook"], lambda _: mended.wait(120) and (410, {}, b"")
    events = post(client, stream, FERRY, BAKERS)
    wait_until(lambda: site.seen)
    client.patch(receiver.path, json={"url": site.url("/new")}).raise_for_status()
    mended.set()
    assert receiver.wait_for(2) == events


def test_attempts_and_missed_events_have_headlines_until_an_erasure(client, stream, site):
    receiver, events = failing(client, stream, site)
    id, titles = receiver.path.rpartition("/")[2], [FERRY["title"], BAKERS["title"]]
    with Client(stream.rpartition("/")[2], url=str(client.base_url)) as own:
        missed, attempts = list(own.webhooks.missed(id)), list(own.webhooks.deliveries(id))[::-1]
        assert [one.headline for one in missed] == [one.headline for one in attempts] == titles
        for one, attempt in zip(missed, attempts, strict=True):
            assert (one.error, one.next_attempt_at) == (attempt.error, attempt.next_attempt_at)
        own.delete_document(events[0]["data"]["document"]["id"])
    assert not any("erry" in client.get(f"{receiver.path}/{part}").text for part in ("missed", "deliveries"))


def test_the_status_follows_tests_and_a_deleted_watch(client, stream, site):
    watch = client.post(f"{stream}/watches", json={"query": "fog"}).json()["id"]
    receiver = Receiver(client, stream, site, watch_id=watch)
    seen = [receiver.state()["status"]]
    for receiver.status in (204, 500, 204):
        client.post(f"{receiver.path}/ping")
        seen.append(receiver.state()["status"])
    client.delete(f"{stream}/watches/{watch}")
    assert [*seen, receiver.state()["status"]] == ["waiting", "working", "failing", "working", "watch_deleted"]
    assert "watch was deleted" in receiver.state()["notice"]


def test_an_edit_changes_only_what_it_names_and_keeps_a_hidden_login(client, stream, site):
    url = site.url("/hook", "ada:pw@127.0.0.1")
    receiver = Receiver(client, stream, site, url=url, format="discord", min_sources=4, follow_ups=False, enabled=False)
    before = receiver.state()
    edited = before["url"].replace("/hook", "/new")
    assert client.patch(receiver.path, json={"url": edited}).json() == before | {"url": edited}
    client.post(f"{receiver.path}/ping")
    assert site.requests("/new")[0].headers["authorization"] == f"Basic {b64encode(b'ada:pw').decode()}"
    elsewhere = {"url": edited.replace("127.0.0.1", "localhost")}
    answers = client.patch(receiver.path, json=elsewhere), client.post(f"{stream}/webhooks", json={"url": edited})
    assert [answer.json()["code"] for answer in answers] == ["invalid_url"] * 2
