"""What a chat is sent and how fast, against stand-ins that keep Slack's and Discord's documented rules."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import get_args

import pytest

from tests.outbound.test_webhooks import BAKERS, COMET, FERRY, TUGS, Receiver, post
from tests.support.servers import wait_until
from tests.support.wire import all_items
from topicwire.domain.event import Event, EventType
from topicwire.service.webhooks.messages import _lead

DISCORD = "/api/webhooks/1/token"
AS_SENT = "/api/v10/webhooks/1/token"


def reports(title, *sources, **fields):
    return [{"title": f"{title}, {source} hears", "source": source, **fields} for source in sources]


def gaps(receiver):
    times = sorted(datetime.fromisoformat(delivery["attempted_at"]) for delivery in receiver.log())
    return [(later - earlier).total_seconds() for earlier, later in pairwise(times)]


def discord(client, stream, site, **fields):
    receiver = Receiver(client, stream, site, DISCORD, format="discord", types=["topic.created"], **fields)
    site.pages[AS_SENT] = site.pages.pop(DISCORD)
    return receiver


def test_a_chat_gets_only_fresh_confirmations_and_alerts_by_default(client, stream, site):
    client.post(f"{stream}/watches", json={"query": "comet", "name": "Sky"}).raise_for_status()
    receiver, name = Receiver(client, stream, site, format="text"), stream.rpartition("/")[2]
    old = (datetime.now(UTC) - timedelta(hours=20)).isoformat()
    post(client, stream, *reports(BAKERS["title"], "One", "Two", published_at=old), FERRY, TUGS, COMET)
    confirmed, alert = (message["text"].split("\n") for message in receiver.wait_for(2))
    assert confirmed[0].startswith(f"Confirmed in {name} by 2 sources: ")
    assert set(confirmed[1].lower().split(", ")) == {"courier", "herald"}
    assert alert == [f"Alert for “Sky” in {name}: {COMET['title']}"]
    assert receiver.state()["skipped"] == 1


def test_a_merge_is_told_by_its_headline(client, stream, site):
    receiver = Receiver(client, stream, site, format="text", types=["topic.merged"])
    first, second = (event["data"]["topic_id"] for event in post(client, stream, FERRY, BAKERS))
    client.post(f"{stream}/topics/{second}/merge", json={"topic_id": first}).raise_for_status()
    headline = client.get(f"{stream}/topics/{first}").json()["headline"]
    assert receiver.wait_for(1)[0]["text"] == f"Two stories became one in {stream.rpartition('/')[2]}: {headline}"


@pytest.mark.parametrize("type", get_args(EventType))
def test_every_type_of_event_has_words(type):
    data = {"source_count": 2, "watch_name": "Ships", "status": "failed"}
    lead = _lead(Event("1", type, datetime.now(UTC), "news", data))
    assert " in news" in lead
    assert type not in lead


def test_slack_gets_a_message_a_second_with_its_formatting_off(client, stream, site):
    receiver = Receiver(client, stream, site, format="text", types=["topic.created"])
    post(client, stream, FERRY, BAKERS, {"title": "*Comet* _lights_ ~the~ `sky`"})
    last = receiver.wait_for(3)[-1]
    assert (last["text"].partition(": ")[2], last["mrkdwn"]) == ("*Comet* _lights_ ~the~ `sky`", False)
    wait_until(lambda: len(receiver.log()) == 3)
    assert min(gaps(receiver)) >= 1


def test_discord_is_left_alone_until_its_bucket_resets(client, stream, site):
    receiver = discord(client, stream, site, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "0.7"})
    post(client, stream, FERRY, BAKERS, COMET)
    wait_until(lambda: len(receiver.log(outcome="delivered")) == 3)
    assert min(gaps(receiver)) >= 0.7
    assert {request.path for request in site.seen} == {AS_SENT}


@pytest.mark.parametrize("retry_after", ["190", "190.0", "190000"])
def test_discords_pause_is_read_in_seconds_or_milliseconds(client, stream, site, retry_after):
    headers = {"Retry-After": retry_after, "X-RateLimit-Reset-After": "189.5"}
    receiver = discord(client, stream, site, status=429, headers=headers)
    post(client, stream, FERRY)
    (delivery,) = wait_until(receiver.log)
    pause = datetime.fromisoformat(delivery["next_attempt_at"]) - datetime.fromisoformat(delivery["attempted_at"])
    assert pause.total_seconds() == pytest.approx(190 + delivery["duration_seconds"], abs=0.01)


def test_a_deleted_discord_webhook_is_called_once_and_a_new_address_gets_what_it_missed(client, stream, site):
    receiver = discord(client, stream, site, status=404)
    post(client, stream, FERRY, BAKERS)
    wait_until(lambda: receiver.state()["status"] == "paused")
    assert len(site.seen) == 1
    site.pages["/new"], receiver.status = site.pages[AS_SENT], 204
    client.patch(receiver.path, json={"url": site.url("/new")}).raise_for_status()
    assert [body["content"].partition(": ")[2] for body in receiver.wait_for(2)] == [FERRY["title"], BAKERS["title"]]


def test_a_topic_is_told_once_when_it_reaches_min_sources(client, stream, site):
    post(client, stream, *reports(COMET["title"], "One", "Two", "Three"))
    receiver = Receiver(client, stream, site, min_sources=3)
    post(client, stream, *reports(COMET["title"], "Four"), *reports(BAKERS["title"], "One", "Two"))
    post(client, stream, *reports(FERRY["title"], "One", "Two", "Three", "Four", "Five"))
    post(client, stream, *reports(BAKERS["title"], "Three"))
    ferry, bakers = receiver.wait_for(2)
    assert [event["data"]["headline"].split()[0] for event in (ferry, bakers)] == ["Ferry", "Bakers"]
    assert (bakers["type"], bakers["data"]["source_count"]) == ("topic.confirmed", 3)
    wait_until(lambda: len(receiver.log()) == 2)
    client.post(f"{receiver.path}/replay", json={"since": "2001-01-01"}).raise_for_status()
    assert [event["id"] for event in receiver.wait_for(4)] == [ferry["id"], bakers["id"]] * 2


def test_a_merge_can_reach_min_sources_and_tells_nothing_twice(client, stream, site):
    receiver = Receiver(client, stream, site, min_sources=3)
    post(client, stream, FERRY, TUGS, *reports(BAKERS["title"], "One", "Two"), COMET)
    ferry, bakers, comet = (e["data"]["topic_id"] for e in all_items(client, f"{stream}/events", types="topic.created"))
    client.post(f"{stream}/topics/{bakers}/merge", json={"topic_id": ferry}).raise_for_status()
    assert receiver.wait_for(1)[0]["data"]["source_count"] == 4
    client.post(f"{stream}/topics/{ferry}/merge", json={"topic_id": comet}).raise_for_status()
    post(client, stream, *reports("Glacier calves at Isvik", "One", "Two", "Three"))
    assert receiver.wait_for(2)[1]["data"]["headline"].startswith("Glacier")


@pytest.mark.parametrize("fields", [{}, {"min_sources": 2}])
def test_follow_ups_can_be_left_out(client, stream, site, fields):
    receiver = Receiver(client, stream, site, types=["topic.confirmed"], follow_ups=False, **fields)
    events = post(client, stream, FERRY, TUGS, *reports(BAKERS["title"], "One"))
    first, later = (event["data"]["topic_id"] for event in events if event["type"] == "topic.created")
    client.post(f"{stream}/topics/{later}/move", json={"storyline_id": first}).raise_for_status()
    post(client, stream, *reports(BAKERS["title"], "Two"), *reports(COMET["title"], "One", "Two"))
    told = [event["data"] for event in receiver.wait_for(2)]
    assert (told[0]["topic_id"], told[1]["headline"][:5]) == (first, "Comet")


@pytest.mark.parametrize("fields", [{"types": ["topic.created"]}, {"types": ["topic.confirmed", "document.added"]}])
def test_min_sources_is_refused_where_it_could_not_work(client, stream, site, fields):
    answer = client.post(f"{stream}/webhooks", json={"url": site.url("/"), "min_sources": 3, **fields})
    assert (answer.status_code, answer.json()["field"]) == (422, "min_sources")
