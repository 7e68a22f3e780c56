"""Real workers deliver to a receiver that checks every signature with the specification's own package."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from redis import Redis
from standardwebhooks import Webhook

from tests.support.command import run
from tests.support.servers import ApiProcess, wait_until, worker_process
from tests.support.wire import all_items, invented_records
from topicwire.client import Client
from topicwire.store.embedded.server import embedded_redis

FERRY = {"title": "Ferry runs aground off Skarvik", "source": "Courier"}
TUGS = {"title": "Tugs reach ferry aground off Skarvik", "source": "Herald"}
BAKERS = {"title": "Bakers strike in Lindau"}
COMET = {"title": "Comet lights the northern sky"}


class Receiver:
    """`status` is what it answers, or a function of the body that returns that. `taken` are the bodies that got 2xx."""

    def __init__(self, client, stream, site, place="/hook", status=204, headers=None, **fields):
        self.status, self.taken, self._headers, self._client = status, [], headers or {}, client
        added = client.post(f"{stream}/webhooks", json={"url": site.url(place), **fields}).raise_for_status()
        self.path, self.secret = added.headers["location"], added.json()["secret"]
        site.pages[place] = self._answer

    def _answer(self, request):
        body = Webhook(self.secret).verify(request.body, request.headers)
        assert body.get("id", request.headers["webhook-id"]) == request.headers["webhook-id"]
        status = self.status(body) if callable(self.status) else self.status
        self.taken += [body] if status < 300 else []
        return status, self._headers, b""

    def wait_for(self, count):
        wait_until(lambda: len(self.taken) >= count)
        return self.taken

    def state(self):
        return self._client.get(self.path).json()

    def log(self, **parameters):
        return all_items(self._client, f"{self.path}/deliveries", **parameters)


def post(client, stream, *documents):
    for document in documents:
        client.post(f"{stream}/documents", json=document).raise_for_status()
    return all_items(client, f"{stream}/events", limit=1000)


def test_a_receiver_gets_the_events_from_its_creation_on_that_it_asked_for(client, stream, site):
    post(client, stream, COMET)
    every, some = Receiver(client, stream, site), Receiver(client, stream, site, "/some", types=["topic.confirmed"])
    events = post(client, stream, FERRY, BAKERS, TUGS)
    assert (every.wait_for(3), some.wait_for(1)) == (events[1:], events[3:])
    wait_until(lambda: len(every.log()) == 3)
    assert [(d["event_id"], d["outcome"], d["status"]) for d in every.log(limit=2)] == [
        (event["id"], "delivered", 204) for event in events[:0:-1]
    ]


def test_an_update_reaches_only_those_who_name_its_type(client, stream, site):
    name, types = stream.rpartition("/")[2], ["document.updated"]
    default, named = Receiver(client, stream, site), Receiver(client, stream, site, "/named", types=types)
    chat = Receiver(client, stream, site, "/chat", types=types, format="text")
    with (
        Client(name, url=str(client.base_url), api_key="r") as reader,
        reader.subscribe() as default_live,
        reader.subscribe(types=types) as named_live,
    ):
        (created,) = post(client, stream, FERRY | {"id": "a"})
        default.wait_for(1)
        others = post(client, stream, FERRY | {"id": "a", "title": TUGS["title"]}, BAKERS)
        (update,) = all_items(client, f"{stream}/events", types=types)
        assert [event["type"] for event in others] == ["topic.created"] * 2
        document = update["data"]["document"]
        assert update["data"]["topic_id"] == created["data"]["topic_id"]
        assert (document["id"], document["title"]) == ("a", TUGS["title"])
        assert [next(live).id for live in (default_live, default_live, named_live)] == [
            event["id"] for event in (*others, update)
        ]
    assert (default.wait_for(2), named.wait_for(1)) == ([created, others[1]], [update])
    assert chat.wait_for(1) == [{"text": f"Updated in {name}: {TUGS['title']}", "mrkdwn": False}]


def test_the_secret_is_shown_once_and_a_read_key_sees_no_path(client, stream, site):
    receiver = Receiver(client, stream, site, "/s3cret", status=500)
    client.post(f"{receiver.path}/ping")
    for path in (f"{stream}/webhooks", receiver.path, f"{receiver.path}/deliveries"):
        assert "whsec_" not in client.get(path).raise_for_status().text
        assert "s3cret" not in client.get(path, headers={"Authorization": "Bearer r"}).raise_for_status().text
    assert receiver.state()["url"] == site.url("/s3cret")


def test_a_ping_tells_how_it_went_and_no_redirect_is_followed(client, stream, site):
    good = Receiver(client, stream, site)
    moved = Receiver(client, stream, site, "/moved", 307, {"Location": site.url("/hook")})
    answers = [client.post(f"{receiver.path}/ping").json() for receiver in (good, moved)]
    assert [(answer["outcome"], answer["status"]) for answer in answers] == [("delivered", 204), ("failed", 307)]
    assert ([body["type"] for body in good.taken], len(site.seen), moved.log()) == (["webhook.ping"], 2, answers[1:])


def test_a_short_outage_keeps_the_order(client, stream, site):
    statuses = iter([503, 429])
    receiver = Receiver(client, stream, site, status=lambda _: next(statuses, 200), enabled=False)
    events = post(client, stream, FERRY, BAKERS, COMET)
    client.patch(receiver.path, json={"enabled": True})
    assert receiver.wait_for(3) == events
    assert [delivery["attempt"] for delivery in receiver.log(outcome="retrying")] == [2, 1]
    assert (
        'topicwire_webhook_deliveries_total{outcome="retrying"} 0.0'
        not in client.get("/metrics").raise_for_status().text
    )


def test_an_event_that_is_always_refused_holds_up_no_other_and_can_be_replayed(client, stream, site):
    receiver = Receiver(client, stream, site, status=lambda body: 500 if "Ferry" in str(body) else 200, enabled=False)
    ferry, bakers = post(client, stream, FERRY, BAKERS)
    client.patch(receiver.path, json={"enabled": True})
    (given_up,) = wait_until(lambda: receiver.log(outcome="failed"))
    assert (given_up["event_id"], given_up["attempt"], receiver.taken) == (ferry["id"], 4, [bakers])
    assert receiver.state().items() >= {"enabled": True, "retrying": 0}.items()
    receiver.status = 200
    assert client.post(f"{receiver.path}/replay", json={"event_ids": [ferry["id"], "nonsense"]}).status_code == 404
    assert client.post(f"{receiver.path}/replay", json={"event_ids": [ferry["id"]]}).status_code == 202
    assert receiver.wait_for(2) == [bakers, ferry]


def test_a_replay_goes_back_to_the_webhooks_creation_at_most_and_never_forward(client, stream, site):
    def a_moment_after(event):
        wait_until(lambda: datetime.now(UTC) > datetime.fromisoformat(event["timestamp"]) + timedelta(milliseconds=5))

    a_moment_after(post(client, stream, COMET)[0])
    receiver = Receiver(client, stream, site, enabled=False)
    a_moment_after(post(client, stream, FERRY)[1])
    _, ferry, bakers = post(client, stream, BAKERS)
    answer = client.post(f"{receiver.path}/replay", json={"since": "2999-01-01"}).json()
    assert (answer["status"], "resume it" in answer["notice"]) == ("paused", True)
    client.patch(receiver.path, json={"enabled": True})
    for since, count in ((bakers["timestamp"], 2), ("0001-01-01", 3)):
        wait_until(lambda count=count: len(receiver.log()) == count)
        client.post(f"{receiver.path}/replay", json={"since": since}).raise_for_status()
    assert receiver.wait_for(5) == [ferry, bakers, bakers, ferry, bakers]


@pytest.mark.parametrize(("status", "attempts"), [(410, 1), (503, 4)])
def test_a_receiver_that_is_gone_or_stays_dead_is_disabled_and_can_go_on(client, stream, site, status, attempts):
    receiver = Receiver(client, stream, site, status=status)
    events = post(client, stream, FERRY, BAKERS)
    wait_until(lambda: not receiver.state()["enabled"])
    assert (len(site.seen), receiver.state()["last_error"][:9]) == (attempts, "disabled:")
    receiver.status = 200
    client.patch(receiver.path, json={"enabled": True})
    assert receiver.wait_for(2) == events


def test_retry_after_is_respected_until_the_webhook_is_changed(client, stream, site):
    receiver = Receiver(client, stream, site, status=429, headers={"Retry-After": "3600"})
    post(client, stream, FERRY, BAKERS)
    (delivery,) = wait_until(receiver.log)
    pause = datetime.fromisoformat(delivery["next_attempt_at"]) - datetime.fromisoformat(delivery["attempted_at"])
    assert pause >= timedelta(hours=1)
    receiver.status = 200
    client.patch(receiver.path, json={})
    assert [body["data"]["document"]["title"] for body in receiver.wait_for(1)] == [BAKERS["title"]]


def test_dead_receivers_delay_no_other(client, stream, site):
    site.pages["/hang"] = site.hang  # The server's time limit is longer than this test's.
    for _ in range(20):
        client.post(f"{stream}/webhooks", json={"url": site.url("/hang")})
    receiver = Receiver(client, stream, site)
    post(client, stream, FERRY)
    wait_until(lambda: len(site.requests("/hang")) == 20)
    events = post(client, stream, BAKERS, COMET)
    assert receiver.wait_for(3) == events


def test_a_maximum_age_keeps_a_replayed_archive_from_the_receiver(client, stream, site):
    receiver = Receiver(client, stream, site, max_age_seconds=86400)
    start = datetime.now(UTC) - timedelta(days=90)
    archive = [
        r | {"published_at": (start + timedelta(hours=8 * n)).isoformat()} for n, r in enumerate(invented_records(60))
    ]
    client.post(f"{stream}/documents/batch", json=archive)
    old = post(client, stream)
    assert {"topic.created", "topic.confirmed", "topic.archived", "recluster.finished"} <= {e["type"] for e in old}
    wait_until(lambda: receiver.state()["skipped"] == len(old))
    post(client, stream, FERRY | {"published_at": datetime.now(UTC).isoformat()})
    assert receiver.wait_for(1)[0]["data"]["document"]["title"] == FERRY["title"]


def test_a_maximum_age_lets_through_what_has_only_todays_date(client, stream, site):
    now = datetime.now(UTC)
    client.put(stream, json={"timezone": f"Etc/GMT{now.hour - 12:+d}"}).raise_for_status()  # where it is about noon
    receiver = Receiver(client, stream, site, max_age_seconds=3600)
    events = post(client, stream, FERRY | {"published_at": now.date().isoformat()})
    assert receiver.wait_for(1) == events


def test_the_text_format_is_one_inert_line_for_a_chat(client, stream, site):
    types, name = ["topic.created", "topic.confirmed"], stream.rpartition("/")[2]
    receiver = Receiver(client, stream, site, format="text", types=types)
    post(
        client, stream, FERRY | {"title": "Ferry aground off Skarvik <!channel>", "url": "https://a.example/?a&b"}, TUGS
    )
    created, confirmed = receiver.wait_for(2)
    assert created["text"] == f"New in {name}: Ferry aground off Skarvik &lt;!channel&gt;\nhttps://a.example/?a&amp;b"
    assert confirmed["text"].startswith(f"Confirmed in {name} by 2 sources: ")
    assert confirmed["text"].endswith("\nhttps://a.example/?a&amp;b")


def test_a_chat_message_says_when_a_topic_follows_one_up(client, stream, site):
    receiver, bakers = (
        Receiver(client, stream, site, format="text", types=["topic.confirmed"]),
        "Bakers strike in Lindau",
    )
    post(client, stream, FERRY, TUGS, {"title": bakers, "source": "one"})
    first, later = (topic["id"] for topic in client.get(f"{stream}/topics?sort=size").json()["items"])
    client.post(f"{stream}/topics/{later}/move", json={"storyline_id": first}).raise_for_status()
    post(client, stream, {"title": f"{bakers} again", "source": "two"})
    assert [message["text"].partition(" in ")[0] for message in receiver.wait_for(2)] == [
        "Confirmed",
        "Follow-up confirmed",
    ]


def test_a_webhook_follows_one_watch_in_each_format(client, stream, site):
    name, watches = stream.rpartition("/")[2], ({"name": "*Ships*", "query": "nordlys"}, {"query": "bakers"})
    ships, _ = (client.post(f"{stream}/watches", json=watch).json()["id"] for watch in watches)
    event, slack, discord = (
        Receiver(client, stream, site, f"/{format}", format=format, watch_id=ships)
        for format in ("event", "text", "discord")
    )
    post(client, stream, BAKERS, FERRY | {"text": "Nordlys & <@1> [a](b)", "url": "https://a.example/?a&b"})
    assert event.wait_for(1) == all_items(client, f"{stream}/events", watch=ships)
    opening = f"” in {name}: {FERRY['title']}\nCourier: Nordlys "
    assert slack.wait_for(1) == [
        {
            "text": f"Alert for “*Ships*{opening}&amp; &lt;@\u20601&gt; [a]\u2060(b)\nhttps://a.example/?a&amp;b",
            "mrkdwn": False,
        }
    ]
    content = rf"Alert for “\*Ships\*{opening}& \<@1\> \[a\](b)" + "\nhttps://a.example/?a&b"
    assert discord.wait_for(1) == [{"content": content, "allowed_mentions": {"parse": []}}]
    assert client.patch(event.path, json={"watch_id": "none"}).status_code == 404


@pytest.mark.parametrize(
    ("fields", "field"),
    [({"types": ["topic.made"]}, "types.0"), ({"max_age_seconds": True}, "max_age_seconds"), ({"url": "hook"}, "url")],
)
def test_bad_settings_are_refused(client, stream, site, fields, field):
    receiver = Receiver(client, stream, site)
    answers = (
        client.post(f"{stream}/webhooks", json={"url": site.url("/")} | fields),
        client.patch(receiver.path, json=fields),
    )
    assert [(answer.status_code, answer.json()["field"]) for answer in answers] == [(422, field)] * 2


def test_every_event_arrives_though_the_receiver_fails_and_the_worker_is_killed(tmp_path, site):
    settings = {"allow_private_addresses": "127.0.0.1", "upkeep_seconds": 0.1, "lease_seconds": 2}
    settings["webhook_retry_seconds"] = ",".join(["0.2"] * 1000)
    stream, records, killed = "/v1/streams/news", invented_records(120, minutes_apart=1), threading.Event()
    with embedded_redis(tmp_path) as url, ApiProcess(url, **settings) as api, Redis.from_url(url) as redis:
        client = api.client
        receiver = Receiver(client, stream, site, status=500)
        with worker_process(url, **settings):
            post(client, stream, *records[:60])
            wait_until(lambda: receiver.state()["retrying"] >= 5)
            receiver.status = 503
            wait_until(lambda: any(delivery["status"] == 503 for delivery in receiver.log()))
            # The worker dies while a request is open, so it never learns the answer.
            held = []
            receiver.status = lambda body: held.append(body) or (killed.wait(120) and 502)
            wait_until(lambda: held)
        killed.set()
        events = post(client, stream, *records[60:])
        receiver.status = 200
        with worker_process(url, **settings):
            receiver.wait_for(len(events))
            wait_until(lambda: len(receiver.log(outcome="delivered")) >= len(events))
        assert sorted(receiver.taken, key=events.index) == events
        assert receiver.state()["retrying"] == 0
        client.post(f"{stream}/feeds", json={"url": site.url("/rss")}).raise_for_status()
        client.delete(stream)
        assert redis.keys("topicwire:{news}*") == []


def test_a_new_address_gets_the_events_that_were_given_up(client, stream, site):
    receiver = Receiver(client, stream, site, status=500)
    events = post(client, stream, FERRY)
    wait_until(lambda: not receiver.state()["enabled"])
    (missed,) = all_items(client, f"{receiver.path}/missed")
    assert (missed["outcome"], missed["headline"], missed["next_attempt_at"]) == ("failed", FERRY["title"], None)
    site.pages["/new"], receiver.status = site.pages["/hook"], 204
    client.patch(receiver.path, json={"url": site.url("/new")}).raise_for_status()
    assert receiver.wait_for(1) == events


@pytest.mark.parametrize("is_replayed", [False, True])
def test_mending_at_the_same_address_sends_what_was_given_up_once(client, stream, site, is_replayed):
    receiver = Receiver(client, stream, site, status=500)
    post(client, stream, FERRY)
    wait_until(lambda: not receiver.state()["enabled"])
    receiver.status = 204
    target = [receiver.path.rpartition("/")[2], "--stream", stream.rpartition("/")[2]]
    target += ["--url", client.base_url, "--api-key", "w"]
    if is_replayed:
        run("webhooks", "replay", *target, "--since", "2001-01-01", check=True)
    run("webhooks", "mend", *target, check=True)
    receiver.wait_for(1)
    wait_until(lambda: not client.get(f"{receiver.path}/missed").json()["items"])
    run("webhooks", "mend", *target, check=True)
    events = post(client, stream, BAKERS)
    assert receiver.wait_for(2) == events
    run("webhooks", "replay", *target, "--event", events[0]["id"], check=True)
    assert receiver.wait_for(3) == [*events, events[0]]
