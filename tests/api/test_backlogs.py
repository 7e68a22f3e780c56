"""Old news and live news in one stream, in every order, through a real server."""

import json
import time
from datetime import UTC, datetime, timedelta
from subprocess import PIPE

import pytest

from tests.support.command import json_lines, run, start
from tests.support.metrics import scrape
from tests.support.servers import ApiProcess, wait_until
from tests.support.site import running_site
from tests.support.wire import all_items, invented_records
from topicwire.sources.ordering import PIPE_PAUSE_SECONDS
from topicwire.store.embedded.server import embedded_redis

LIVE = ["Bakers strike in Lindau", "Comet outshines Venus", "Glassworks closes in Nordby", "Otters return to Velde"]
FERRY = ["Ferry runs aground off Skarvik", "Skarvik ferry aground, passengers safe", "Skarvik ferry still aground"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """On a Redis of its own, since the metrics show only a few streams."""
    settings = {"no_worker": False, "upkeep_seconds": 0.2, "quiet_seconds": 1, "allow_private_addresses": "127.0.0.1"}
    with embedded_redis(tmp_path_factory.mktemp("redis")) as url, ApiProcess(url, **settings) as server:
        yield server.client


def backlog(days, titles=FERRY):
    date = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    return [{"title": title, "published_at": date} for title in titles]


def post(client, stream, records):
    return [client.post(f"{stream}/documents", json=record).raise_for_status().json() for record in records]


def topic_of(client, stream, answer):
    return client.get(f"{stream}/topics/{answer['topic_id']}").json()


def age(moment):
    return datetime.now(UTC) - datetime.fromisoformat(moment)


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def options(client, stream):
    return ["--stream", stream.rpartition("/")[2], "--url", client.base_url]


@pytest.mark.parametrize(
    ("live_first", "days", "count"), [(0, 5, 3), (1, 5, 3), (0, 3000, 1)], ids=["backlog first", "live first", "one"]
)
def test_live_news_is_delivered_and_watched_whatever_came_before(client, stream, live_first, days, count):
    post(client, stream, [{"title": "Harbour bridge reopens"}] * live_first + backlog(days)[:count])
    with running_site() as site:
        site.pages["/hook"] = 204, {}, b""
        hook = {"url": site.url("/hook"), "types": ["topic.created"], "max_age_seconds": 3600}
        client.post(f"{stream}/webhooks", json=hook).raise_for_status()
        for answer in post(client, stream, [{"title": title} for title in LIVE]):
            assert age(topic_of(client, stream, answer)["first_seen"]) < timedelta(hours=1)
        wait_until(lambda: len(site.requests("/hook")) == len(LIVE))
    assert age(client.get(stream).json()["clock"]) < timedelta(hours=1)
    post(client, stream, backlog(4, [f"Old story {number}" for number in range(6)]))
    scrape(client)
    time.sleep(0.3)  # The survey of streams is kept for one round of upkeep.
    assert ("nightly_step_age_seconds", stream.rpartition("/")[2]) in scrape(client)


def test_one_live_post_after_a_backlog_sets_the_clock_going(client, stream):
    post(client, stream, [*backlog(5), {"title": LIVE[0]}])
    wait_until(lambda: age(client.get(stream).json()["clock"]) < timedelta(hours=1))


def test_a_backlog_in_several_batches_clusters_in_a_live_stream_and_is_archived_once(client, stream):
    post(client, stream, backlog(0, LIVE[:1]))
    batches = [client.post(f"{stream}/documents/batch", json=[record]) for record in backlog(3000)]
    answers = [batch.json()["items"][0] for batch in batches]
    assert [answer["is_new"] for answer in answers] == [True, False, False]
    assert age(client.get(stream).json()["clock"]) < timedelta(hours=1)
    assert topic_of(client, stream, answers[0])["status"] == "archived"
    events = all_items(client, f"{stream}/events", types="topic.archived,topic.reactivated")
    assert [event["type"] for event in events] == ["topic.archived"]


def test_a_feeds_undated_item_borrows_a_date_only_beside_old_ones(client, stream):
    items = [{"id": r["title"], "title": r["title"], "date_published": r["published_at"]} for r in backlog(5)]
    with running_site() as site:
        client.put(stream, json={})
        for count, title in enumerate(LIVE[:2], 4):
            items.append({"id": title, "title": title})
            feed = {"version": "https://jsonfeed.org/version/1.1", "items": items if count == 4 else items[-1:]}
            site.pages[f"/{count}"] = 200, {}, json.dumps(feed).encode()
            client.post(f"{stream}/feeds", json={"url": site.url(f"/{count}")}).raise_for_status()
            wait_until(lambda count=count: client.get(stream).json()["document_count"] == count)
    ages = {topic["headline"]: age(topic["first_seen"]).days for topic in all_items(client, f"{stream}/topics")}
    assert [ages[title] for title in LIVE[:2]] == [5, 0]


def test_undated_records_of_a_file_stay_in_its_time_across_batches(client, stream, tmp_path):
    records = invented_records(600)
    records[200:] = [record | {"published_at": None} for record in records[200:]]
    (tmp_path / "news").write_text(json.dumps(records))
    sent = json_lines(run("ingest", tmp_path / "news", *options(client, stream)).stdout)
    detected = json_lines(run("detect", tmp_path / "news").stdout)
    assert [codes(answer) for answer in sent] == [[]] * 200 + [["date_borrowed"]] * 400
    assert [(a["topic_id"], a["warnings"]) for a in sent] == [(a["topic_id"], a["warnings"]) for a in detected]


@pytest.mark.parametrize("command", ["detect", "ingest"])
def test_a_pipe_goes_live_after_a_pause(client, stream, command):
    arguments = options(client, stream) if command == "ingest" else []
    with start(command, "-", *arguments, stdin=PIPE, stdout=PIPE, text=True) as process:

        def send(records):
            process.stdin.write("".join(json.dumps(record) + "\n" for record in records))
            process.stdin.flush()
            return [codes(json.loads(process.stdout.readline())) for _ in records]

        assert send([*backlog(5), {"title": LIVE[0]}])[-1] == ["date_borrowed"]
        time.sleep(PIPE_PAUSE_SECONDS + 1)
        assert send([{"title": LIVE[1]}]) == [[]]
