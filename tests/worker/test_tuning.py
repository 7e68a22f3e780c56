"""Tuning through HTTP, on a real worker and its child processes."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support.meanings import story_of, translated_records
from tests.support.news import invented_stream
from tests.support.servers import ApiProcess, data_dir_of
from tests.support.weights import LONELY, meaning_file, old_weights_file, weights_file
from tests.support.wire import START, all_items, stream_name
from topicwire import Detector, StreamSettings
from topicwire.client import Client, ServiceError
from topicwire.detection.scoring.tuned import dump_weights
from topicwire.store.embedded.server import embedded_redis

DOCUMENTS = invented_stream(0, days=5)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A Redis that no other test's worker serves."""
    with embedded_redis(tmp_path_factory.mktemp("tuning")) as url:
        yield url


@pytest.fixture(scope="module")
def http(url):
    with ApiProcess(url, no_worker=False, upkeep_seconds=0.2, analysis_niceness=0) as server:
        yield server.client


@pytest.fixture
def news(http):
    with Client(stream_name(), url=str(http.base_url)) as client:
        client.configure(fallback="none")
        yield client
        http.delete(path_of(client))


def path_of(news):
    return f"/v1/streams/{news.stream}"


def post_in_pieces(news):
    """Each document becomes a topic of its own. Returns the answers by story."""
    news.tuning.load(LONELY)
    stories = defaultdict(list)
    for document, answer in zip(DOCUMENTS, news.post_many(DOCUMENTS), strict=True):
        assert answer.is_new
        stories[document.metadata].append(answer)
    return [answers for answers in stories.values() if len(answers) > 1]


def merge(http, news, one, other):
    http.post(f"{path_of(news)}/topics/{one.topic_id}/merge", json={"topic_id": other.topic_id}).raise_for_status()


def failure(news):
    with pytest.raises(ServiceError) as caught:
        news.tuning.result(news.tuning.start().id, timeout=180)
    return caught.value.detail


def test_a_stream_learns_from_its_editors_and_can_go_back(http, news, url):
    stories = post_in_pieces(news)
    for first, *others in stories:
        for other in others:
            merge(http, news, first, other)
    merge(http, news, *stories[0][:2])  # A resend is no new example.
    http.delete(f"{path_of(news)}/documents/{stories[0][0].id}").raise_for_status()
    assert news.tuning.describe().corrections == sum(len(answers) - 1 for answers in stories)
    with closing(sqlite3.connect(Path(data_dir_of(url), "archive/archive.sqlite"))) as database:
        kept = [json.loads(packed) for (packed,) in database.execute("SELECT correction FROM topicwire_corrections")]
    assert {len(digest) for one in kept for side in one["sides"] for digest in side} == {22}

    follow_up = DOCUMENTS[-1].model_copy(update={"id": "next", "text": " ".join(DOCUMENTS[-1].text.split()[::-1])})
    follow_up = follow_up.model_copy(update={"title": " ".join(follow_up.title.split()[::-1])})
    assert news.match(follow_up).is_new
    job = news.tuning.start()
    report = news.tuning.result(job.id, timeout=180)
    assert (report.is_improved, report.stories, report.documents) == (True, len(stories), len(DOCUMENTS) - 1)
    assert report.gain > 0.3
    assert not news.match(follow_up).is_new
    (event,) = all_items(http, f"{path_of(news)}/events", types="tune.finished")
    assert event["data"] == {"job_id": job.id, "status": "succeeded"}

    tuning = news.tuning.describe()
    assert not news.tuning.result(news.tuning.start().id, timeout=180).is_improved
    assert news.tuning.describe() == tuning

    for _ in range(2):
        news.tuning.reset()
    after = news.tuning.describe()
    assert (after.is_tuned, after.weights, after.corrections) == (False, None, tuning.corrections)


def test_with_an_encoder_the_windows_documents_are_replayed_with_their_vectors(http, news):
    old, *records, last = translated_records(16)
    news.configure(encoder="given")
    news.post(old | {"id": "old", "published_at": START - timedelta(days=30)})
    news.tuning.load(meaning_file(-50))
    stories = defaultdict(list)
    for answer in news.post_many(records):
        stories[story_of(answer.id)].append(answer)
    for first, *others in stories.values():
        for other in others:
            merge(http, news, first, other)
    assert news.match(last).is_new
    report = news.tuning.result(news.tuning.start().id, timeout=180)
    assert (report.is_improved, report.documents) == (True, len(records))
    assert report.after.final_f1 > 0.9
    assert not news.match(last).is_new


def test_too_few_corrections_or_contradictory_ones_change_nothing(http, news):
    stories = post_in_pieces(news)
    before = news.tuning.describe().weights
    assert "too few corrections" in failure(news)
    for one, other, *_ in stories[-6:]:
        merge(http, news, one, other)
        http.post(f"{path_of(news)}/topics/{one.topic_id}/split", json={"document_ids": [other.id]}).raise_for_status()
    assert "contradict each other: 6 of 12" in failure(news)
    assert news.tuning.describe().weights == before


def test_another_process_and_the_library_answer_alike(news, url):
    first, rest = DOCUMENTS[:30], DOCUMENTS[30:]
    weights = news.tuning.load(weights_file(-6)).weights
    detector = Detector(StreamSettings(fallback="none"), weights=dump_weights(weights))
    with ApiProcess(url) as other, Client(news.stream, url=str(other.client.base_url)) as elsewhere:
        answers = [*news.post_many(first), *elsewhere.post_many(rest)]
    assert answers == [detector.assign(document) for document in DOCUMENTS]


def test_refusals(http, news):
    path = f"{path_of(news)}/tune"
    for body in (b"", b"{}", old_weights_file(0, "broad")):
        assert http.put(path, content=body).json()["code"] == "invalid_weights"
    assert http.post(path, content=LONELY).json()["code"] == "invalid_body"
    assert not news.tuning.describe().is_tuned
    for method in ("GET", "POST", "PUT", "DELETE"):
        assert http.request(method, path, params={"dry_run": 1}).status_code == 422
        assert http.request(method, "/v1/streams/never-made/tune").status_code == 404
