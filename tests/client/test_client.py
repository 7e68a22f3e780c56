import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import islice
from threading import Event
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pytest

from tests.support.proxy import CuttingProxy
from tests.support.servers import ApiProcess, free_port
from tests.support.wire import START, all_items, invented_records, stream_name
from topicwire import Document
from topicwire.client import Client, ServiceError
from topicwire.service.process.health import MESSAGES
from topicwire.sources.demo import DemoWeek
from topicwire.sources.files.reader import DocumentReader

FERRY = Document(id="a", title="Ferry runs aground\u2028off Skarvik")
BAKERS = {"Headline": "Bakers strike in Lindau"}


@pytest.fixture(scope="module")
def server(redis_url):
    settings = {"max_batch_documents": 100, "max_document_bytes": 5000, "allow_private_addresses": "127.0.0.1"}
    with ApiProcess(redis_url, api_keys="secret", **settings) as process:
        process.client.headers["Authorization"] = "Bearer secret"
        yield process


@pytest.fixture
def client(server):
    with Client(stream_name(), url=str(server.client.base_url), api_key="secret") as client:
        yield client


def through(proxy, client, **options):
    return Client(client.stream, url=proxy.url, api_key="secret", **options)


def test_answers_are_typed(client):
    assert client.configure(confirm_sources=3)["confirm_sources"] == 3
    assignment = client.post(FERRY)
    assert assignment.is_new
    assert client.match({"title": "Tugs reach ferry aground off Skarvik"}).candidates[0].topic_id == assignment.topic_id
    assert client.topic(assignment.topic_id).first_seen.tzinfo
    assert client.describe()["document_count"] == 1


def test_a_long_list_gets_the_same_topics_newest_first(server, client):
    records = [{"title": ""}, *invented_records(300, minutes_apart=60)]
    with Client(stream_name(), url=str(server.client.base_url), api_key="secret") as twin:
        for one in (client, twin):
            one.configure(recluster=False, timezone="Asia/Kolkata")
        (refused, *forwards), backwards = client.post_many(records), twin.post_many(records[::-1])
    assert (refused.code, backwards.pop().code) == ("invalid_document", "invalid_document")
    assert [(one.id, one.is_new) for one in reversed(backwards)] == [(one.id, one.is_new) for one in forwards]


def test_documents_are_read_corrected_and_erased(client):
    odd_id = "https://courier.example/a//../b?c=1#d"
    ferry, bakers = client.post({"id": odd_id, "title": FERRY.title, "text": "In fog."}), client.post(BAKERS)
    assert (client.document(odd_id).text, client.document(odd_id).assignment) == ("In fog.", ferry)
    merged = client.merge(ferry.topic_id, bakers.topic_id)
    assert [document.id for document in client.topic_documents(merged.id)] == [odd_id, bakers.id]
    kept, new = client.split(merged.id, bakers.id)
    assert (kept.id, kept.document_count, new.document_count) == (merged.id, 1, 1)
    client.delete_document(odd_id)
    with pytest.raises(ServiceError) as refusal:
        client.document(odd_id)
    assert refusal.value.code == "not_found"


def test_events_bursts_jobs_and_the_server_are_read(client, server):
    path = f"/v1/streams/{client.stream}"
    assert list(client.events()) == []
    client.post_many(DemoWeek().starting(START))
    ids = [event["id"] for event in all_items(server.client, f"{path}/events", types="topic.confirmed")]
    assert [event.id for event in client.events(types="topic.confirmed", after=ids[0])] == ids[1:] != []
    words = [burst["word"] for burst in all_items(server.client, f"{path}/bursts")]
    assert [burst.word for burst in client.bursts()] == words != []
    assert client.atom(limit=2).count("<entry>") == 2
    job = client.recluster()
    assert (client.cancel_job(job.id).status, client.job(job.id).status) == ("cancelled", "cancelled")
    client.server.ping()
    assert set(client.server.warnings()) <= set(MESSAGES)
    assert "topicwire_documents_total" in client.server.metrics()
    assert client.describe() in client.server.streams()
    client.delete_stream()
    assert client.stream not in [stream["name"] for stream in client.server.streams()]


def test_a_topic_is_moved_to_a_storyline_and_out_again(client):
    ferry, bakers = client.post_many([FERRY, BAKERS])
    assert client.move(bakers.topic_id, ferry.storyline_id).storyline_id == ferry.storyline_id
    assert [(one.id, one.topic_count) for one in client.storylines(sort="size")] == [(ferry.storyline_id, 2)]
    assert {topic.id for topic in client.storyline(bakers.storyline_id).topics} == {ferry.topic_id, bakers.topic_id}
    assert client.storyline(bakers.storyline_id, limit=0).topics == []
    assert client.move(bakers.topic_id, None).storyline_id != ferry.storyline_id
    assert list(client.storylines()) == []


def test_events_and_the_feed_follow_a_watch(client):
    watch = client.watches.add("bakers")
    _, bakers = client.post_many([FERRY, BAKERS])
    assert [(event.type, event.data["topic_id"]) for event in client.events(watch=watch.id)] == [
        ("watch.matched", bakers.topic_id)
    ]
    feeds = client.atom(), client.atom(watch=watch.id), client.atom(min_sources=1)
    assert [feed.count("<entry>") for feed in feeds] == [0, 1, 2]


def test_many_documents_fit_the_servers_limits_and_fail_alone(client):
    records = invented_records(600)
    records[7] |= {"text": "x" * 6000}
    records[300] |= {"published_at": "soon"}
    answers = client.post_many(records)
    assert (answers.pop(300).field, answers.pop(7).code) == ("published_at", "too_large")
    assert [answer.id for answer in answers] == [f"d{number}" for number in range(600) if number not in (7, 300)]
    assert len({topic.id for topic in client.topics(sort="size")}) == client.describe()["topic_count"] > 100


@pytest.mark.parametrize(
    "rows_of",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("id"),
        lambda frame: frame.to_dict("records"),
        lambda frame: frame.itertuples(),
        lambda frame: (row for _, row in frame.iterrows()),
        pl.from_pandas,
    ],
)
def test_the_rows_of_a_dataframe_are_posted(client, rows_of):
    moment = datetime(2026, 3, 2, 8, 15, tzinfo=UTC)
    frame = pd.DataFrame(
        {
            "id": [1, 2, 3],
            "title": ["Ferry aground", "Bakers strike", None],
            "text": [float("nan"), "In Lindau.", None],
            "published_at": [pd.Timestamp(moment) + pd.Timedelta(1), pd.NaT, pd.NaT],
            "shares": pd.array([1, None, 2], "Int64"),
            "age": pd.to_timedelta([1, 2, None], "D"),
        }
    )
    assert client.post_many(rows_of(frame))[2].code == "invalid_document"
    stored = [(row["id"], row["text"], row["published_at"]) for row in client.export()]
    assert stored == [("1", "", "2026-03-02T08:15:00Z"), ("2", "In Lindau.", None)]


def test_a_refusal_is_raised_at_once(server):
    retries = []
    with Client("news", url=str(server.client.base_url), on_retry=retries.append) as keyless:
        for call in (keyless.describe, keyless.subscribe):
            with pytest.raises(ServiceError) as refusal:
                call()
            assert (refusal.value.status, refusal.value.code, retries) == (401, "unauthorized", [])


def test_patience_ends_and_the_message_holds_no_password():
    with Client("news", url=f"http://me:secret@127.0.0.1:{free_port()}", retry_seconds=0.2) as client:
        with pytest.raises(ServiceError) as refusal:
            client.post(FERRY)
        assert refusal.value.code == "unreachable"
        assert "secret" not in str(refusal.value)


def test_a_lost_answer_stores_and_announces_once(server, client):
    retries = []
    with CuttingProxy(server, cuts=[20, 200]) as proxy, through(proxy, client, on_retry=retries.append) as unlucky:
        assert unlucky.post(BAKERS).is_new
    assert (len(retries), client.describe()["document_count"]) == (1, 1)
    assert len(all_items(server.client, f"/v1/streams/{client.stream}/events")) == 1


def test_a_subscription_that_is_cut_misses_and_repeats_nothing(server, client):
    with (
        CuttingProxy(server, cuts=[1500] * 4) as proxy,
        through(proxy, client) as unlucky,
        unlucky.subscribe() as events,
    ):
        client.post_many([*invented_records(40), FERRY])
        logged = [event["id"] for event in all_items(server.client, f"/v1/streams/{client.stream}/events")]
        assert [event.id for event in islice(events, len(logged))] == logged
        assert proxy.cuts == []


def test_an_export_that_is_cut_gives_each_document_once(server, client):
    client.post_many(invented_records(40))
    with CuttingProxy(server, cuts=[5000, 9000]) as proxy, through(proxy, client) as unlucky:
        assert sorted(record["id"] for record in unlucky.export()) == sorted(f"d{number}" for number in range(40))
        assert proxy.cuts == []


def test_a_subscription_resumes_from_its_cursor_and_tells_of_a_stale_one(client):
    with client.subscribe(types=["topic.created"]) as events:
        client.post_many([FERRY, BAKERS])
        assert next(events).data["document"]["title"] == FERRY.title
    with client.subscribe(after=events.cursor) as resumed:
        assert next(resumed).data["document"]["title"] == BAKERS["Headline"]
    with client.subscribe(after="unknown") as stale:
        assert next(stale).type == "stream.reset"


def test_a_post_and_a_subscription_outlast_a_killed_server(server, client):
    failed = Event()
    with (
        Client(
            client.stream,
            url=str(server.client.base_url),
            api_key="secret",
            retry_seconds=300,
            on_retry=lambda _: failed.set(),
        ) as patient,
        patient.subscribe() as events,
        ThreadPoolExecutor() as pool,
    ):
        server.kill()
        posting = pool.submit(patient.post, FERRY)
        failed.wait(60)
        server.start()
        assert next(events).data["topic_id"] == posting.result().topic_id


@pytest.mark.parametrize(
    "options", [{"stream": "../x"}, {"url": "ftp://a.example"}, {"url": "localhost:port"}, {"api_key": "a\nb"}]
)
def test_bad_arguments_are_refused_before_any_request(options):
    with pytest.raises(ValueError, match=r"must|cannot"):
        Client(**{"stream": "news"} | options)


@pytest.mark.parametrize("id", ["..", ".", "", "../.."])
def test_an_id_never_leads_to_another_route(client, id):
    client.post(FERRY)
    for call in (client.feeds.delete, client.webhooks.delete, client.analyses.delete, client.analyses.cancel):
        with pytest.raises(ServiceError) as refusal:
            call(id)
        assert refusal.value.code == "not_found"
    assert client.describe()["document_count"] == 1


def test_a_document_that_json_cannot_hold_fails_alone(client):
    cut_short, odd = {"title": "Ferry aground \ud83d"}, {"title": "Ferry aground", "metadata": {1, 2}}
    first, posted, last = client.post_many([cut_short, FERRY, odd])
    assert (client.document(first.id).title, posted.id, last.code) == ("Ferry aground \ufffd", "a", "invalid_document")
    assert [error.code for error in client.post_many([odd])] == ["invalid_document"]


@pytest.mark.parametrize("types", ["topic.created", {"topic.created"}])
def test_changing_a_webhook_takes_types_as_adding_does(client, types):
    webhook = client.webhooks.add("https://receiver.invalid/hook")
    assert list(client.webhooks.change(webhook.id, types=types).types) == ["topic.created"]


def test_a_delete_whose_answer_was_lost_succeeds(server, client):
    for resource in ("feeds", "webhooks"):
        id = getattr(client, resource).add(f"{server.client.base_url}/nothing").id
        with CuttingProxy(server, [1]) as proxy, through(proxy, client) as cut:
            getattr(cut, resource).delete(id)
            assert (proxy.cuts, list(getattr(client, resource))) == ([], [])
            with pytest.raises(ServiceError, match="has no"):
                getattr(cut, resource).delete(id)


def test_an_analysis_whose_answer_was_lost_is_not_started_twice(server, client):
    client.post_many(invented_records(40))
    with CuttingProxy(server, [1]) as proxy, through(proxy, client) as cut, pytest.raises(ServiceError) as refusal:
        cut.analyses.start(model="lda", topics=2)
    assert (refusal.value.code, len(list(client.analyses))) == ("unreachable", 1)


def test_an_analysis_that_reached_no_server_is_tried_again():
    retries, url = [], f"http://127.0.0.1:{free_port()}"
    with Client("news", url=url, retry_seconds=0.2, on_retry=retries.append) as client, pytest.raises(ServiceError):
        client.analyses.start()
    assert [error.code for error in retries] == ["unreachable"]


def test_a_document_at_the_size_limit_comes_back_from_an_export(server, client, tmp_path):
    record = {"text": "ferry " * 831}
    assert 4990 < len(json.dumps(record)) <= 5000
    client.post(record)
    (line,) = server.client.get(f"/v1/streams/{client.stream}/export").content.splitlines()
    (tmp_path / "export.jsonl").write_bytes(b'{"title": "Bakers strike"}\n' + line)
    rejections = []
    _, from_file = DocumentReader(ZoneInfo("UTC"), rejections.append, 5000).read_files([tmp_path / "export.jsonl"])
    assert (len(line) > 5000, rejections) == (True, [])

    with Client(stream_name(), url=str(server.client.base_url), api_key="secret") as copy:
        too_long = json.loads(line) | {"text": "ferry " * 834}
        first, second, refused = copy.post_many([json.loads(line), from_file, too_long])
        assert (first.is_new, second, refused.code) == (True, first, "too_large")
