"""Scheduled briefings, sent by real workers to a real SMTP server."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from redis import Redis

from tests.outbound.test_webhooks import BAKERS, COMET, FERRY, post
from tests.support.command import json_lines, run
from tests.support.mail import running_inbox
from tests.support.servers import ApiProcess, wait_until, worker_process
from tests.support.site import running_site
from topicwire.client import Client, ServiceError
from topicwire.domain.schedule import WEEKDAYS, slot_after
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.records import pack_fields, unpack_fields

OSLO = ZoneInfo("Europe/Oslo")


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    with running_site() as ntfy, running_inbox() as inbox, embedded_redis(tmp_path_factory.mktemp("schedules")) as url:
        ntfy.pages["/"] = 200, {}, b"{}"
        channels = json.dumps({"phone": f"ntfy://127.0.0.1:{ntfy.server_port}/news", "desk": inbox.url})
        yield url, inbox, ntfy, {"channels": channels, "upkeep_seconds": 0.1, "webhook_retry_seconds": "0.2,3600"}


@pytest.fixture(scope="module")
def client(places):
    """It has no worker."""
    with ApiProcess(places[0], **places[3]) as api:
        yield api.client


@pytest.fixture
def inbox(places):
    places[1].mails.clear()
    return places[1]


@pytest.fixture
def news(client, stream):
    with Client(stream.rpartition("/")[2], url=str(client.base_url), retry_seconds=0) as news:
        yield news


def settle(url, news, schedule, days):
    """As if its last slot had been dealt with so many days from now."""
    with Redis.from_url(url) as redis:
        key, settled = keys_of(news.stream).schedules, {"settled_at": datetime.now(UTC) + timedelta(days=days)}
        redis.hset(key, schedule.id, pack_fields(unpack_fields(redis.hget(key, schedule.id)) | settled))
    news.schedules.change(schedule.id)  # A write wakes the workers.


def far_from_now():
    return f"{datetime.now(UTC) + timedelta(hours=12):%H:%M}"


def page_of(mail):
    return mail.get_body(["html"]).get_content()


@pytest.mark.parametrize(
    ("start", "slots"),
    [
        ("2026-03-28T00:00Z", ["28 01:30", "29 01:30", "30 00:30"]),  # Oslo has no 02:30 on the 29th.
        ("2026-10-24T00:00Z", ["24 00:30", "25 00:30", "26 01:30"]),  # It has two on the 25th.
    ],
)
def test_a_day_has_one_slot_when_its_clocks_change(start, slots):
    moment = datetime.fromisoformat(start)
    assert [f"{(moment := slot_after(moment, '02:30', WEEKDAYS, OSLO)):%d %H:%M}" for _ in slots] == slots


def test_each_is_sent_once_by_several_workers_and_covers_the_time_since_the_last(client, stream, places, inbox, news):
    url, _, _, settings = places
    post(client, stream, FERRY | {"title": "Ferry <b>aground</b> & stuck", "url": "https://a.example/1"})
    schedule = news.schedules.add(far_from_now(), "desk", title="Morning\nBcc: x@a.example")
    settle(url, news, schedule, -3)  # Three slots were missed.
    with worker_process(url, **settings), worker_process(url, **settings):
        first = wait_until(lambda: (one := news.schedules.get(schedule.id)).last_sent_at and one)
        assert (first.status, first.next_at) == ("working", schedule.next_at)
    post(client, stream, BAKERS)
    with worker_process(url, **settings):
        witness = news.schedules.add(far_from_now(), "phone")
        settle(url, news, witness, -1)
        wait_until(lambda: news.schedules.get(witness.id).last_sent_at)
        assert len(inbox.mails) == 1
        settle(url, news, schedule, -1)
        wait_until(lambda: len(inbox.mails) == 2)
    assert [("Ferry" in page, "Bakers" in page) for page in map(page_of, inbox.mails)] == [(True, False), (False, True)]
    assert (inbox.mails[0]["subject"], inbox.mails[0]["bcc"]) == ("Morning Bcc: x@a.example", None)
    assert 'href="https://a.example/1"' in page_of(inbox.mails[0])
    push = json.loads(places[2].seen[-1].body)["message"]
    assert ("& stuck" in push, "\nhttps://a.example/1" in push, "<" in push) == (True, True, False)


def test_a_refused_briefing_is_tried_again_and_a_wrong_clock_is_outlived(client, stream, places, inbox, news):
    url, _, _, settings = places
    post(client, stream, COMET)
    schedule, inbox.is_refusing = news.schedules.add(far_from_now(), "desk"), True
    settle(url, news, schedule, -1)
    with worker_process(url, **settings):
        soon = datetime.now(UTC) + timedelta(minutes=30)
        wait_until(lambda: soon < news.schedules.get(schedule.id).next_at < schedule.next_at)
        with pytest.raises(ServiceError) as refusal:
            news.schedules.send(schedule.id)
        failing = news.schedules.get(schedule.id)
        assert (refusal.value.code, failing.status, failing.covered_until) == ("channel_failed", "failing", None)
        inbox.is_refusing = False
        news.schedules.change(schedule.id, limit=5)
        wait_until(lambda: news.schedules.get(schedule.id).status == "working")
        settle(url, news, schedule, 400)
        wait_until(lambda: news.schedules.get(schedule.id).next_at == schedule.next_at)
    (mail,) = inbox.mails
    assert "Comet" in page_of(mail)


def test_a_worker_that_dies_while_sending_repeats_no_mail_and_loses_no_news(client, stream, places, inbox, news):
    url, _, _, settings = places
    post(client, stream, COMET)
    schedule, inbox.is_slow = news.schedules.add(far_from_now(), "desk"), True
    settle(url, news, schedule, -1)
    with worker_process(url, **settings) as worker:
        wait_until(lambda: inbox.mails)
        worker.kill()
    inbox.is_slow = False
    after = news.schedules.get(schedule.id)
    assert (after.next_at, after.covered_until) == (schedule.next_at, None)
    news.schedules.send(schedule.id)
    assert ["Comet" in page_of(mail) for mail in inbox.mails] == [True, True]


def test_a_schedule_is_in_its_streams_zone_and_changes_only_in_what_is_named(client, stream, news):
    client.put(stream, json={"timezone": "Europe/Oslo"}).raise_for_status()
    schedule = news.schedules.add("7:30", "desk", days=["Monday"], q="ferry", limit=3)
    assert f"{schedule.next_at.astimezone(OSLO):%a %H:%M}" == "Mon 07:30"
    paused = news.schedules.change(schedule.id, enabled=False)
    assert (paused.status, paused.next_at, paused.q, paused.days, paused.limit) == ("paused", None, "ferry", ["mon"], 3)
    assert list(news.schedules) == [paused]


def test_the_plain_part_of_a_mail_has_the_links(client, stream, inbox, news):
    news.post({"title": "Ferry <b> aground off Skarvik", "url": "https://post.example/ferry?a=1&b=2"})
    news.schedules.send(news.schedules.add("07:30", "desk").id)
    plain = inbox.mails[0].get_body(["plain"]).get_content()
    assert "Ferry <b> aground off Skarvik <https://post.example/ferry?a=1&b=2>" in plain


def test_an_excluded_topic_that_is_gone_stops_nothing(client, stream, places, inbox, news):
    post(client, stream, FERRY, COMET)
    schedule = news.schedules.add("07:30", "desk")
    with Redis.from_url(places[0]) as redis:
        key = keys_of(news.stream).schedules
        redis.hset(key, schedule.id, pack_fields(unpack_fields(redis.hget(key, schedule.id)) | {"exclude": ["0" * 16]}))
    (ferry,) = client.get(f"{stream}/topics", params={"q": "ferry"}).json()["items"]
    news.schedules.change(schedule.id, exclude=["0" * 16, ferry["id"]])
    assert news.schedules.send(schedule.id).status == "working"
    assert [word in page_of(inbox.mails[0]) for word in ("Ferry", "Comet")] == [False, True]


def test_readers_are_told_once_that_a_briefing_has_lost_its_last_watch(places, inbox, news):
    url, _, _, settings = places
    watch = news.watches.add("ferry")
    schedule = news.schedules.add(far_from_now(), "desk", watch=[watch.id], title="Ferries")
    news.watches.delete(watch.id)
    with worker_process(url, **settings):
        for _ in range(2):
            settle(url, news, schedule, -1)
            wait_until(lambda: inbox.mails and news.schedules.get(schedule.id).next_at > datetime.now(UTC))
    news.schedules.delete(schedule.id)
    assert [mail["subject"] for mail in inbox.mails] == ["Stopped: Ferries"]


def test_it_goes_on_with_the_watches_that_are_left(client, stream, inbox, news):
    watches = [news.watches.add(query).id for query in ("ferry", "comet")]
    schedule = news.schedules.add("07:30", "desk", watch=watches)
    post(client, stream, FERRY, BAKERS, COMET)
    news.watches.delete(watches[0])
    assert news.schedules.send(schedule.id).status == "watch_deleted"
    assert [word in page_of(inbox.mails[0]) for word in ("Ferry", "Bakers", "Comet")] == [False, False, True]
    assert "1 of this briefing's watches was deleted" in inbox.mails[0].get_body(["plain"]).get_content()
    news.watches.delete(watches[1])
    assert client.post(f"{stream}/schedules/{schedule.id}/send").json()["code"] == "watch_deleted"


@pytest.mark.parametrize(
    "fields",
    [{"at": "24:00"}, {"days": []}, {"channel": "mailto://a.example"}, {"q": "ferry " * 2000}, {"since": "2026"}],
)
def test_bad_settings_are_refused(client, stream, news, fields):
    path, good = f"{stream}/schedules", {"at": "07:30", "channel": "desk"}
    answers = (
        client.post(path, json=good | fields),
        client.patch(f"{path}/{news.schedules.add(**good).id}", json=fields),
    )
    assert [(answer.status_code, answer.json()["field"]) for answer in answers] == [(422, *fields)] * 2


def test_the_commands_add_change_send_and_remove(client, inbox, news):
    def schedules(*arguments):
        target = ["--url", client.base_url, "--stream", news.stream]
        return json_lines(run("schedules", *arguments, *target, check=True).stdout)

    (added,) = schedules("add", "07:30", "--channel", "desk", "--days", "sat, sun", "--title", "Weekend")
    schedules("change", added["id"], "--at", "09:00")
    schedules("send", added["id"])
    assert [(one["at"], one["days"], one["enabled"]) for one in schedules("list")] == [("09:00", ["sat", "sun"], True)]
    assert [mail["subject"] for mail in inbox.mails] == ["Weekend"]
    schedules("remove", added["id"])
    assert list(news.schedules) == []


def test_a_schedule_outlasts_a_lost_redis_and_a_backup(tmp_path, places):
    stream, data, settings = "/v1/streams/news", tmp_path / "data", places[3]

    def listed(url, folder):
        with ApiProcess(url, data_dir=folder, **settings) as api:
            return api.client.get(f"{stream}/schedules").json()["items"]

    with embedded_redis(tmp_path / "lost") as url, ApiProcess(url, data_dir=data, **settings) as api:
        post(api.client, stream, FERRY)
        path = api.client.post(f"{stream}/schedules", json={"at": far_from_now(), "channel": "desk"}).headers[
            "location"
        ]
        sent = api.client.post(f"{path}/send").json()
        run("backup", tmp_path / "backup", "--redis-url", url, "--data-dir", data, check=True)
        with Redis.from_url(url) as redis:
            wait_until(lambda: not redis.exists(keys_of("news").unsaved))
    with embedded_redis(tmp_path / "empty") as url:
        run("rebuild", "--redis-url", url, "--data-dir", data, check=True)
        assert listed(url, data) == [sent]
    run("restore", tmp_path / "backup", "--data-dir", tmp_path / "new", check=True)
    with embedded_redis(tmp_path / "new") as url:
        assert listed(url, tmp_path / "new") == [sent]
