"""Analyses through HTTP, on real workers and their child processes."""

import json
import os
import signal
import subprocess
from dataclasses import asdict
from datetime import timedelta
from itertools import product

import pytest
from redis import Redis

from tests.support.planted import PEAK_DAYS, START, planted, theme_of
from tests.support.servers import ApiProcess, wait_until, worker_process
from tests.support.wire import all_items, stream_name
from topicwire import AnalysisOptions, Document, analyze
from topicwire.client import Client, ServiceError
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of

# At a low priority, a loaded machine would leave the child no time.
BRISK = {"upkeep_seconds": 0.2, "lease_seconds": 2, "analysis_niceness": 1}
ENDLESS = {"topics": 200, "iterations": 100_000}
DOCUMENTS = sorted(planted(), key=lambda document: document.published_at)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A Redis that no other test's worker serves."""
    with embedded_redis(tmp_path_factory.mktemp("analyses")) as url:
        yield url


@pytest.fixture(scope="module")
def http(url):
    with ApiProcess(url, max_analysis_bytes=430_000_000, upkeep_seconds=0.2) as server:
        yield server.client


@pytest.fixture
def news(http):
    with Client(stream_name(), url=str(http.base_url)) as client:
        yield client
        http.delete(path_of(client))


@pytest.fixture
def redis(url):
    with Redis.from_url(url) as redis:
        yield redis


def path_of(news):
    return f"/v1/streams/{news.stream}"


def ends(http, news):
    return [event["data"] for event in all_items(http, f"{path_of(news)}/events", types="analysis.finished")]


def children_of(process):
    listing = subprocess.run(["ps", "-A", "-o", "ppid=,pid="], capture_output=True, text=True).stdout
    return [
        int(pid) for parent, pid in map(str.split, listing.splitlines()) if int(parent) == process.pid and is_alive(pid)
    ]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_the_service_finds_what_the_library_does_and_keeps_it_until_deleted(url, http, news, redis):
    news.configure(timezone="Europe/Oslo", event_retention_days=1)
    news.post_many(DOCUMENTS)
    answer = http.post(f"{path_of(news)}/analyses", json={"model": "lynda", "topics": 4, "iterations": 60, "seed": 1})
    id, keys = answer.json()["id"], keys_of(news.stream)
    assert (answer.status_code, http.get(answer.headers["location"]).json()["status"]) == (202, "queued")
    assert http.get(f"{path_of(news)}/analyses/{id}/documents").json()["code"] == "no_result"
    with pytest.raises(TimeoutError):
        news.analyses.result(id, timeout=0)
    with worker_process(url, **BRISK):
        summary = news.analyses.result(id, timeout=300)

    expected = analyze(DOCUMENTS, AnalysisOptions(topics=4, iterations=60, seed=1, timezone="Europe/Oslo"))
    assert asdict(summary) == asdict(expected.summary)
    for topic in summary.topics:
        assert abs(topic.peak - START - timedelta(PEAK_DAYS[theme_of(topic)])) < timedelta(4)
    assert list(news.analyses.mixtures(id, top=2)) == expected.mixtures(top=2)
    assert list(news.analyses.links(id, "7", threshold=0)) == expected.links("7", 1000, threshold=0)
    unseen = planted(8, seed=1)
    *inferred, unknown, empty = news.analyses.infer(id, [*unseen, "Nothing known", {"title": None}], top=4)
    for mixture, weights in zip(inferred, expected.transform(unseen), strict=True):
        assert mixture.topics[0].topic == weights.argmax()
        assert [topic.weight for topic in mixture.topics] == pytest.approx(
            weights[[t.topic for t in mixture.topics]], 1e-4
        )
    assert (inferred[0].known_words, unknown.known_words, unknown.topics, empty.field) == (30, 0, [], "title")
    assert http.post(f"{path_of(news)}/analyses/{id}/infer?limit=1", json=[]).json()["field"] == "limit"
    assert http.post(f"{path_of(news)}/analyses/{id}/infer", json=[]).json() == {"items": []}
    paged = all_items(http, f"{path_of(news)}/analyses/{id}/documents", limit=80)
    assert [item["id"] for item in paged] == [document.id for document in DOCUMENTS]
    assert ends(http, news) == [{"job_id": id, "status": "succeeded"}]
    assert redis.zscore(keys.job_ends, id) is None, "it would expire with other jobs"

    news.post({"id": "later", "title": "Ferry runs aground"})
    with pytest.raises(ServiceError, match="not in analysis"):
        list(news.analyses.links(id, "later"))
    redis.hset(keys.results, f"{id}/0", "{}")
    assert "damaged" in http.get(f"{path_of(news)}/analyses/{id}").json()["detail"]
    news.analyses.delete(id)
    for gone in (f"analyses/{id}", f"analyses/{id}/documents", f"jobs/{id}"):
        assert http.get(f"{path_of(news)}/{gone}").status_code == 404
    assert (list(news.analyses), redis.exists(keys.results, keys.analyses)) == ([], 0)


def test_a_running_analysis_holds_up_nothing_and_ends_with_its_job_or_its_worker(url, http, news):
    news.post_many(DOCUMENTS)
    first, second = (news.analyses.start(**ENDLESS).id for _ in range(2))
    news.analyses.cancel(news.analyses.start().id)
    with worker_process(url, **BRISK) as worker:
        running = wait_until(lambda: [job for job in news.analyses if job.progress > 0])[0].id
        (child,), (waiting,) = children_of(worker), {first, second} - {running}
        assert os.getpriority(os.PRIO_PROCESS, child) == os.getpriority(os.PRIO_PROCESS, worker.pid) + 1
        night = http.post(f"{path_of(news)}/recluster").headers["location"]
        wait_until(lambda: http.get(night).json()["status"] == "succeeded")
        assert [news.analyses.job(id).status for id in (running, waiting)] == ["running", "queued"]

        assert news.analyses.cancel(running).status == "cancelled"
        wait_until(lambda: not is_alive(child))
        with pytest.raises(ServiceError, match="cancelled"):
            news.analyses.result(running)
        (child,) = wait_until(lambda: children_of(worker))
        os.kill(child, signal.SIGKILL)
        wait_until(lambda: news.analyses.job(waiting).attempts == 2)
        (child,) = wait_until(lambda: children_of(worker))
    wait_until(lambda: not is_alive(child))

    with worker_process(url, **BRISK) as worker:
        (child,) = wait_until(lambda: children_of(worker))
        assert news.analyses.job(waiting).attempts == 3
        news.analyses.delete(waiting)
        wait_until(lambda: not is_alive(child))
    assert [end["status"] for end in ends(http, news)] == ["cancelled"] * 3
    assert [job.id for job in news.analyses][1:] == [running]


def test_another_worker_finishes_the_analysis_of_one_that_was_killed(url, http, news):
    news.post_many(DOCUMENTS)
    id = news.analyses.start(model="lda", topics=4, iterations=50).id
    with worker_process(url, **BRISK) as worker:
        os.kill(child := wait_until(lambda: children_of(worker))[0], signal.SIGSTOP)
    os.kill(child, signal.SIGKILL)
    with worker_process(url, **BRISK):
        assert {theme_of(topic) for topic in news.analyses.result(id, timeout=300).topics} == {0, 1, 2, 3}
    assert (news.analyses.job(id).attempts, len(ends(http, news))) == (2, 1)


def test_erasing_a_document_takes_its_words_out_of_results(url, http, news, redis):
    secret = {"id": "https://example.org/quimby", "title": "Quimby Zarkov rides the ferry", "text": "Zarkov. " * 9}
    news.post_many([secret, *({"id": str(n), "title": f"The ferry is aground, day {n}"} for n in range(3))])
    id, keys = news.analyses.start(model="lda", topics=1, iterations=5).id, keys_of(news.stream)
    with worker_process(url, **BRISK):
        assert news.analyses.result(id, timeout=300).topics[0].label.lower().startswith("zarkov")
    assert b"zarkov" in b"".join(redis.hvals(keys.results)).lower()
    assert secret["id"] in [link.id for link in news.analyses.links(id, "0", threshold=0, weighting="model")]

    http.delete(f"{path_of(news)}/documents", params={"id": secret["id"]})
    wait_until(lambda: b"zarkov" not in b"".join(redis.hvals(keys.results)).lower())
    assert b"quimby" not in b"".join(redis.hvals(keys.results)).lower()
    (topic,), mixtures = news.analyses.result(id).topics, list(news.analyses.mixtures(id))
    assert (sorted(topic.words), len(topic.word_weights)) == (["aground", "day", "ferry"], 3)
    links = list(news.analyses.links(id, "0", threshold=0, weighting="model"))
    assert "quimby" not in f"{topic} {mixtures} {links}".lower()
    assert http.get(f"{path_of(news)}/analyses/{id}/documents?limit=1").json()["items"][0]["id"] == "0"
    http.delete(path_of(news))
    assert redis.keys(f"topicwire:{{{news.stream}}}:*") == []


def test_the_stored_model_forgets_the_words_of_erased_and_replaced_texts(url, http, news, redis):
    many = [f"zq{a}{b}{c}k" for a, b, c in product("bcdfghjk", repeat=3)]
    texts = {
        "erased": " ".join(many) + ". Quimby Zarkov sails. " * 6 + "Walruses. " * 2,
        "replaced": "Xylophone ferry, and a kumquat",
        "kept": "A walrus on the ferry",
    }
    news.post_many({"id": id, "text": text, "language": "en"} for id, text in texts.items())
    options = {"model": "lda", "topics": 1, "iterations": 5, "phrases": True, "stop_words": {"sails"}}
    id, keys = news.analyses.start(**options).id, keys_of(news.stream)
    with worker_process(url, **BRISK):
        news.analyses.result(id, timeout=300)
    probes = [" ".join(many), "Quimby Zarkov", "xylophone", "kumquat", "ferry", "sails"]
    hashes = analyze(texts.values(), AnalysisOptions(**options))._findings

    def known():
        return [mixture.known_words for mixture in news.analyses.infer(id, probes)]

    def stored():
        return b"".join(redis.hvals(keys.results)).lower()

    assert known() == [512, 1, 1, 1, 1, 0]
    assert many[-1].encode() in stored()
    # In this order, since an erasure is purged at once, and an update alone only after an hour.
    news.post({"id": "replaced", "text": "A kumquat"})
    http.delete(f"{path_of(news)}/documents", params={"id": "erased"})
    wait_until(lambda: not any(word.encode() in stored() for word in (*many, "zarkov", "walruses", "xylophone")))
    assert known() == [0, 0, 0, 1, 1, 0]
    for word in (many[0], "Quimby Zarkov", "Xylophone"):
        key = hashes.model.wording.keys[hashes.words.index(word)]
        assert str(key).encode() not in stored() and key.tobytes().lower() not in stored()
    news.analyses.delete(id)
    assert not redis.exists(keys.results)


def test_awkward_documents_get_a_finite_result_or_a_cause(url, http, news):
    def on(day, *titles):
        return [Document(title=title, published_at=day and f"{day}T00:00:00Z") for title in titles]

    news.post_many(on("2024-01-01", "Ferry aground") + on("2024-06-01", "Bakers strike", "Bakers march", "Dam bursts"))
    news.post_many(on("2024-09-01", "of the", "123") + on(None, "Comet seen"))
    asked = {
        "there are no documents in the period": {"since": "2030-01-01"},
        "no document matches the query": {"q": "quillfeather"},
        "more topics (9) than documents": {"topics": 9},
        "no document has a usable word": {"since": "2024-08-01"},
        "one document": {"model": "dpm", "until": "2024-02-01"},
        "one date": {"model": "tot", "since": "2024-05-01", "until": "2024-07-01", "iterations": 20},
        "one topic, gaps, undated and wordless documents": {"topics": 1, "iterations": 20},
    }
    ids = {case: news.analyses.start(**options).id for case, options in asked.items()}
    with worker_process(url, concurrent_analyses=2, **BRISK):
        wait_until(lambda: len(ends(http, news)) == len(ids), 300)
    for case, id in ids.items():
        if case.startswith("one "):
            summary = news.analyses.result(id)
            json.dumps(asdict(summary), default=str, allow_nan=False)
            assert summary.topics[0].words
        else:
            assert case in news.analyses.job(id).error


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"model": "bert"}, "model"),
        ({"topics": 0}, "topics"),
        ({"topics": "many"}, "topics"),
        ({"stop_words": "the, a"}, "stop_words"),
        ({"topics": True}, "topics"),
        ({"since": 2024}, "since"),
        ({"until": "2024"}, "until"),
        ({"topic": 5}, "topic"),
        ({"since": "2024-02-01", "until": "2024-01-01"}, None),
        ([], None),
    ],
)
def test_bad_options_are_refused(http, news, body, field):
    news.configure()
    problem = http.post(f"{path_of(news)}/analyses", json=body).json()
    assert (problem["code"], problem["field"], list(news.analyses)) == ("invalid_body", field, [])


def test_an_analysis_over_the_limits_is_refused_before_it_starts(http, news):
    assert http.post(f"{path_of(news)}/analyses").status_code == 404
    news.post_many(DOCUMENTS)
    with pytest.raises(ServiceError, match="over the limit of 430 MB") as refusal:
        news.analyses.start(topics=1000)
    assert (refusal.value.code, list(news.analyses)) == ("analysis_too_large", [])
    short = {"topics": 1000, "until": DOCUMENTS[5].published_at.isoformat()}
    statuses = [http.post(f"{path_of(news)}/analyses", json=short).status_code for _ in range(101)]
    assert statuses == [202] * 100 + [429]
