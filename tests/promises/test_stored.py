"""The second promise: what a release stored opens, whole, in every later one. Nothing here depends on a model's fit."""

import json
from collections import Counter
from contextlib import contextmanager
from typing import get_args
from zoneinfo import ZoneInfo

import pytest
from redis import Redis
from standardwebhooks import Webhook

from tests.promises.likeness import assert_holds, without_cursors, without_ids
from tests.promises.places import in_place, write_backup
from tests.promises.records import PRESENT, RELEASES, read_stored
from tests.promises.stored import FEED, NAME, SETTINGS, STREAM
from tests.support.command import run
from tests.support.servers import ApiProcess, wait_until, worker_process
from tests.support.site import running_site
from tests.support.wire import all_items, exported, rebuilt_topics
from topicwire.detection.effects.kinds import Effect
from topicwire.detection.journal import decode_effects
from topicwire.domain.compression import expanded
from topicwire.service.config import ServerConfig
from topicwire.service.feeds.download import Download
from topicwire.service.feeds.items import find_fresh_items
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.records import pack_fields, unpack_fields

every_release = pytest.mark.parametrize("stored", RELEASES, ids=lambda release: release.name, indirect=True)


@pytest.fixture
def stored(request):
    return read_stored(request.param) | {"release": request.param.name}


@contextmanager
def serving(url, folder, **settings):
    settings |= {"upkeep_seconds": 3600, "allow_private_addresses": "127.0.0.1", "api_keys": "operator"}
    with ApiProcess(url, data_dir=folder, **settings) as server:
        server.client.headers["Authorization"] = "Bearer operator"
        yield server.client


@contextmanager
def opened(stored, folder):
    with in_place(stored, folder) as url, serving(url, folder) as client:
        yield client, url


def without_the_erased(bursts):
    """0.1.0 went on counting an erased document. Without it, the last day has one fewer, and ties change places."""
    for burst in bursts["items"]:
        today = burst["trajectory"][-1]
        today["share"] = today["count"] / (today["count"] / today["share"] - 1)
        del burst["score"]
        if burst["documents"] < bursts["items"][0]["documents"]:
            del burst["word"]
    return bursts


def test_the_record_of_this_version_has_every_lasting_part():
    keys = keys_of(NAME)
    recorded = {command[1] for command in read_stored(PRESENT)["commands"]}
    assert set(keys) - recorded == {keys.lock, keys.turn}, "use the new part in stored.py, and run `make promises`"


def test_the_record_of_this_version_has_every_kind_of_effect():
    entries = (command[-1] for command in read_stored(PRESENT)["commands"] if command[1] == keys_of(NAME).journal)
    kinds = {type(effect) for entry in entries for effect in decode_effects(expanded(entry.encode("latin-1")))}
    assert kinds == set(get_args(Effect))


def assert_answers_hold(client, stored):
    answers = without_ids(stored["answers"], [stored["erased"]["id"]])
    if stored["release"] == "0.1.0":
        without_the_erased(answers[f"{STREAM}/bursts"])
    if stored["release"] in ("0.1.0", "0.2.0"):
        # These also listed rises that chance explains, such as a word in two documents.
        bursts = answers[f"{STREAM}/bursts"]
        bursts.update(items=[burst for burst in bursts["items"] if burst["documents"] > 2], next=None)
    for path, answer in answers.items():
        new = client.get(path).raise_for_status().json()
        if stored["release"] == "0.2.0" and path.endswith("/bursts"):
            # A score is not stored. 0.2.0 counted five late copies in what is usual.
            scores = [burst.pop("score") for burst in answer["items"]]
            assert [burst["score"] for burst in new["items"]] == pytest.approx(scores, rel=0.02)
        if stored["release"] == "0.2.0" and "/topics/" in path and answer.pop("summary", None):
            # A summary is not stored, and 0.2.0 chose other sentences. They must still come from the stored texts.
            texts = {document["id"]: document["text"] for document in stored["export"]}
            assert {one["text"] in texts[one["document_id"]] for one in new["summary"]} == {True}, path
        assert_holds(new, answer, path)


@every_release
def test_everything_reads_as_it_did(stored, tmp_path):
    with opened(stored, tmp_path) as (client, _):
        assert_answers_hold(client, stored)
        assert_holds(exported(client, STREAM), stored["export"], "export")
        matches = {watch["match"] for watch in client.get(f"{STREAM}/watches").json()["items"]}
        assert matches == {"0.1.0": set(), "0.2.0": {"mention"}}.get(stored["release"], {"about"})


@every_release
def test_a_backup_restores_whole_into_either_database(stored, tmp_path, database):
    file, options = write_backup(stored, tmp_path / "backup"), [f"--database-url={url}" for url in database.values()]
    run("restore", file, "--data-dir", tmp_path, *options, check=True)
    with embedded_redis(tmp_path) as url, serving(url, tmp_path, **database) as client:
        assert_answers_hold(client, stored)
        assert_holds(exported(client, STREAM), without_cursors(stored["export"]), "export")


@pytest.mark.parametrize("stored", RELEASES[:1], indirect=True)
def test_an_analysis_of_the_first_release_says_what_it_cannot_do(stored, tmp_path):
    id = stored["answers"][f"{STREAM}/analyses"]["items"][0]["id"]
    with opened(stored, tmp_path) as (client, _):
        answer = client.post(f"{STREAM}/analyses/{id}/infer", json={"title": "Ferry aground"})
    assert answer.status_code == 409 and "0.1.0, which kept no model" in answer.json()["detail"]


@every_release
def test_the_stream_goes_on(stored, tmp_path):
    before = {document["id"]: document for document in stored["export"]}
    original = max((record for record in stored["posted"] if record.get("text")), key=lambda r: r["published_at"])
    with opened(stored, tmp_path) as (client, url), running_site() as site:

        def post(record):
            return client.post(f"{STREAM}/documents", json=record)

        client.post(f"{STREAM}/documents/batch", json=stored["posted"]).raise_for_status()
        assert_holds(exported(client, STREAM), stored["export"], "export")
        assert post(stored["erased"]).status_code == 410

        copy = post(original | {"id": "copy", "source": "Another"}).json()
        assert (copy["duplicate_of"], copy["topic_id"]) == (original["id"], before[original["id"]]["current_topic_id"])
        news = post(
            {"title": "Zeppelin museum unveils quartz xylophone", "published_at": "2026-03-04T12:00:00Z"}
        ).json()
        assert news["is_new"]

        # The recorded addresses lead nowhere now.
        (feed,), (webhook, *_) = (all_items(client, f"{STREAM}/{part}") for part in ("feeds", "webhooks"))
        client.delete(f"{STREAM}/feeds/{feed['id']}").raise_for_status()
        client.patch(f"{STREAM}/webhooks/{webhook['id']}", json={"url": site.url("/hook")}).raise_for_status()
        site.pages["/hook"] = 204, {}, b""
        last = all_items(client, f"{STREAM}/events")[-1]["id"]
        with worker_process(url, data_dir=tmp_path, upkeep_seconds=0.2, allow_private_addresses="127.0.0.1"):
            (ended, *_) = wait_until(
                lambda: all_items(client, f"{STREAM}/events", after=last, types="recluster.finished")
            )
            wait_until(lambda: any(news["topic_id"].encode() in request.body for request in site.seen))
        assert ended["data"]["status"] == "succeeded"
        assert all(Webhook(stored["secret"]).verify(request.body, request.headers) for request in site.seen)

        documents, events = exported(client, STREAM), all_items(client, f"{STREAM}/events")
        rebuilt = rebuilt_topics(documents, events)
        assert all(document["current_topic_id"] == rebuilt[document["id"]] for document in documents)


@every_release
def test_a_key_opens_what_it_did(stored, tmp_path):
    if "key" not in stored:
        pytest.skip("this release had no keys for streams")
    with opened(stored, tmp_path) as (client, _):
        client.headers["Authorization"] = f"Bearer {stored['key']}"
        answers = client.get(STREAM), client.put(STREAM), client.get("/v1/streams/other")
        assert [answer.status_code for answer in answers] == [200, 403, 403]


@every_release
def test_a_feeds_items_are_not_announced_again(stored, tmp_path):
    (feed,) = stored["answers"][f"{STREAM}/feeds"]["items"]
    # The recorded address leads nowhere now, so the poll's steps are taken here.
    download = Download(json.dumps(FEED).encode(), None, feed["url"], {})
    with opened(stored, tmp_path) as (client, url), Redis.from_url(url) as redis:
        memory, events = redis.hget(keys_of(NAME).feed_items, feed["id"]), all_items(client, f"{STREAM}/events")
        remembered, forgotten = (
            find_fresh_items(download, feed["url"], items, ZoneInfo(SETTINGS["timezone"]), ServerConfig())
            for items in (memory, b"")
        )
        assert remembered.fresh == []
        ((_, record),) = forgotten.fresh
        assert client.post(f"{STREAM}/documents", json=record).status_code == 200
        assert all_items(client, f"{STREAM}/events") == events
        assert_holds(exported(client, STREAM), stored["export"], "export")


@every_release
def test_a_document_of_every_topic_can_be_updated_and_then_erased(stored, tmp_path):
    ids = {document["current_topic_id"]: document["id"] for document in stored["export"]}.values()
    with opened(stored, tmp_path) as (client, _):
        updates = [{"id": id, "title": "Quillfeather corrects the record"} for id in ids]
        answers = client.post(f"{STREAM}/documents/batch?replace=true", json=updates).raise_for_status().json()["items"]
        assert [answer.get("id") for answer in answers] == list(ids)
        for id in ids:
            client.delete(f"{STREAM}/documents", params={"id": id}).raise_for_status()
        documents, topics = exported(client, STREAM), all_items(client, f"{STREAM}/topics")
        assert "Quillfeather" not in repr([documents, topics, all_items(client, f"{STREAM}/events")])
        counts = Counter(document["current_topic_id"] for document in documents if document["current_topic_id"])
        assert {topic["id"]: topic["document_count"] for topic in topics} == counts


@every_release
def test_every_topic_is_in_a_storyline_and_can_be_moved(stored, tmp_path):
    with opened(stored, tmp_path) as (client, _):
        documents = [document for document in exported(client, STREAM) if document["topic_id"]]
        sizes = Counter(document["current_storyline_id"] for document in documents)
        for id in {document["storyline_id"] for document in documents} | set(sizes):
            storyline = client.get(f"{STREAM}/storylines/{id}").raise_for_status().json()
            found = client.get(f"{STREAM}/search", params={"q": f"storyline:{id}"}).json()
            assert storyline["document_count"] == sizes[storyline["id"]] == found["total"]
        resent = client.post(f"{STREAM}/documents", json=stored["posted"][-2]).json()
        assert resent["storyline_id"] == next(one["storyline_id"] for one in documents if one["id"] == resent["id"])
        for event in all_items(client, f"{STREAM}/events", types="topic.confirmed"):
            assert {"storyline_id", "is_follow_up"} <= event["data"].keys()

        first, second = all_items(client, f"{STREAM}/topics", sort="recent")[:2]
        client.post(
            f"{STREAM}/topics/{second['id']}/move", json={"storyline_id": first["storyline_id"]}
        ).raise_for_status()
        sizes = Counter(document["current_storyline_id"] for document in exported(client, STREAM))
        listed = {
            storyline["id"]: storyline["document_count"] for storyline in all_items(client, f"{STREAM}/storylines")
        }
        assert listed[first["storyline_id"]] == sizes[first["storyline_id"]] > first["document_count"]


def test_an_old_chat_that_named_no_types_keeps_all_that_it_got(tmp_path):
    stored, key = read_stored(next(one for one in RELEASES if one.name == "0.2.0")), keys_of(NAME).webhooks
    with in_place(stored, tmp_path) as url, Redis.from_url(url) as redis:
        ((id, packed),) = redis.hgetall(key).items()
        redis.hset(key, id, pack_fields(unpack_fields(packed) | {"format": "text", "types": []}))
        with serving(url, tmp_path) as client:
            (webhook,) = wait_until(lambda: client.get(f"{STREAM}/webhooks").json().get("items"))
    assert {"topic.created", "topic.merged", "topic.confirmed"} < set(webhook["types"])
    assert webhook["max_age_seconds"] is None
