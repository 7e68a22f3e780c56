"""A webhook or a feed works only while the key that it belongs to is valid."""

from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.outbound.test_webhooks import BAKERS, COMET, FERRY, Receiver, post
from tests.support.command import run
from tests.support.servers import wait_until


@pytest.fixture
def new_customer(client, stream):
    """A client with a write key for the stream, and that key's id as `key_id`."""
    made = []

    def new_customer(**fields):
        wanted = {"name": "A desk", "streams": [stream.rpartition("/")[2]], "access": "write", **fields}
        key = client.post("/v1/keys", json=wanted).json()
        headers = {"Authorization": f"Bearer {key['key']}"}
        made.append(httpx.Client(base_url=client.base_url, headers=headers, timeout=60, trust_env=False))
        made[-1].key_id = key["id"]
        return made[-1]

    yield new_customer
    for customer in made:
        customer.close()


def revoke(client, customer):
    client.delete(f"/v1/keys/{customer.key_id}").raise_for_status()


def test_revoking_a_key_pauses_its_webhooks_until_a_valid_one_enables_them(client, stream, site, new_customer):
    old, new = new_customer(), new_customer()
    paused, others = Receiver(old, stream, site), Receiver(new, stream, site, "/others")
    post(client, stream, FERRY)
    paused.wait_for(1)
    client.patch(paused.path, json={"url": site.url("/hook"), "enabled": True}).raise_for_status()  # As it was.
    revoke(client, old)
    events = post(client, stream, BAKERS, COMET)
    assert others.wait_for(3) == events
    shown = client.get(f"{stream}/webhooks").json()["items"][0]
    assert (shown["enabled"], paused.taken) == (False, events[:1])
    assert f"key {old.key_id} was revoked" in shown["last_error"]

    resumed = new.patch(paused.path, json={"enabled": True}).json()
    assert (resumed["enabled"], resumed["key_id"], resumed["last_error"]) == (True, new.key_id, None)
    assert paused.wait_for(3) == events
    revoke(client, new)
    assert not client.get(paused.path).json()["enabled"]
    assert client.patch(paused.path, json={"enabled": True}).json().items() >= {"enabled": True, "key_id": None}.items()


def test_a_webhook_whose_url_a_key_has_changed_is_that_keys(client, stream, site, new_customer):
    receiver, customer = Receiver(client, stream, site), new_customer()
    customer.patch(receiver.path, json={"url": site.url("/elsewhere")}).raise_for_status()
    revoke(client, customer)
    assert not receiver.state()["enabled"]
    assert not client.patch(receiver.path, json={"url": site.url("/hook")}).json()["enabled"]


def test_expiry_pauses_it_too(client, stream, site, new_customer):
    receiver = Receiver(new_customer(expires_at=(datetime.now(UTC) + timedelta(seconds=5)).isoformat()), stream, site)
    wait_until(lambda: not client.get(receiver.path).json()["enabled"])
    assert "has expired" in client.get(receiver.path).json()["last_error"]


def test_a_revoked_keys_feed_is_not_polled_until_a_valid_key_adds_it_again(client, stream, site, new_customer):
    customer = new_customer()
    site.pages["/own"] = site.pages["/other"] = 200, {}, b"<rss><channel><title>News</title></channel></rss>"
    own, other = ({"url": site.url(path), "interval_seconds": 1} for path in ("/own", "/other"))
    path = customer.post(f"{stream}/feeds", json=own).headers["location"]
    client.post(f"{stream}/feeds", json=other)
    # A change of folder makes neither another key's.
    client.post(f"{stream}/feeds", json=own | {"folder": "A"})
    customer.post(f"{stream}/feeds", json=other | {"folder": "A"})
    wait_until(lambda: client.get(path).json()["status"] == "ok")
    revoke(client, customer)

    def polls_after_two_rounds():
        before = len(site.requests("/other"))
        wait_until(lambda: len(site.requests("/other")) >= before + 2)
        return len(site.requests("/own"))

    polls = polls_after_two_rounds()
    assert polls_after_two_rounds() == polls
    paused, working = client.get(f"{stream}/feeds").json()["items"]
    assert (paused["status"], paused["next_poll_at"], working["status"]) == ("paused", None, "ok")
    assert f"key {customer.key_id} was revoked" in paused["last_error"]

    target = ["--url", client.base_url, "--api-key", "w", "--stream", stream.rpartition("/")[2]]
    assert run("feeds", "import", "-", *target, input=run("feeds", "export", *target).stdout).returncode == 0
    assert client.get(path).json().items() >= {"status": "ok", "key_id": None, "last_error": None}.items()
    wait_until(lambda: len(site.requests("/own")) > polls)
