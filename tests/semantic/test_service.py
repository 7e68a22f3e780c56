"""Encoders in the service and the commands. The encoder is a server on loopback that knows the invented news."""

import json
import os
import re
import socket

import pytest
from redis import Redis

from tests.support.command import json_lines, run
from tests.support.meanings import direction, embeddings_page, story_of, translated_records
from tests.support.servers import ApiProcess, wait_until
from tests.support.site import running_site
from tests.support.wire import exported, stream_name
from topicwire.client import Client
from topicwire.evaluation.scores import bcubed_f1
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import keys_of

RECORDS = translated_records(30)
VECTORS = {record["title"]: record["embedding"] for record in RECORDS}
BARE = [{name: record[name] for name in record if name != "embedding"} for record in RECORDS]
LINKED = [record | {"url": f"https://{record['id']}.example/"} for record in RECORDS]
WORKING = embeddings_page(lambda texts: [VECTORS.get(text) or direction(text).tolist() for text in texts])
FAULTS = {
    "slow": None,
    "limited": (429, {"Retry-After": "1"}, b""),
    "refusing": (400, {}, b""),
    "broken": (500, {}, b""),
    "html": (200, {}, b"<html>"),
    "too-few": embeddings_page(lambda texts: [direction("x").tolist()] * (len(texts) + 1)),
    "zeros": embeddings_page(lambda texts: [[0] * 96] * len(texts)),
    "shorter": embeddings_page(lambda texts: [[1, 2]] * len(texts)),
}


@pytest.fixture(scope="module")
def site():
    with running_site() as site:
        site.pages = {f"/{name}": WORKING for name in ("working", *FAULTS)}
        yield site


@pytest.fixture(scope="module")
def encoders(site):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        urls = {name: site.url(f"/{name}") for name in ("working", "missing", "small", "choosy", *FAULTS)}
        urls["down"] = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1/embeddings"
        servers = {name: {"url": url, "model": "tiny", "api_key": "s3cret"} for name, url in urls.items()}
        yield json.dumps(servers | {"prompted": servers["working"] | {"prompt": "query: "}})


@pytest.fixture(scope="module")
def client(redis_url, encoders):
    with ApiProcess(redis_url, encoders=encoders, encoder_timeout_seconds=2) as server:
        yield server.client


def new_stream(client, encoder):
    stream = f"/v1/streams/{stream_name()}"
    client.put(stream, json={"encoder": encoder}).raise_for_status()
    return stream


def post(client, stream, records):
    return client.post(f"{stream}/documents/batch", content=json.dumps(records)).raise_for_status().json()["items"]


def f1(answers):
    return bcubed_f1([story_of(answer["id"]) for answer in answers], [answer["topic_id"] for answer in answers])


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def failures(client):
    return float(re.search(r'topicwire_encodings_total\{outcome="failed"\} (\S+)', client.get("/metrics").text)[1])


def test_a_topic_has_its_languages_and_a_headline_in_each(client):
    stream = new_stream(client, "given")
    answers = {answer["id"]: answer for answer in post(client, stream, LINKED)}
    titles, topic_id = {record["id"]: record["title"] for record in RECORDS}, answers["20-en"]["topic_id"]
    path = f"{stream}/topics/{topic_id}"
    topic = client.get(path).json()
    assert topic["languages"] == [{"language": language, "count": 1} for language in ("de", "en", "es")]
    for tag, id in (("es-MX", "20-es"), ("de", "20-de")):
        shown = client.get(path, params={"language": tag}).json()
        assert (shown["headline"], shown["headline_id"], shown["url"]) == (titles[id], id, f"https://{id}.example/")
    assert client.get(path, params={"language": "fi"}).json()["headline"] == topic["headline"]
    with Client(stream.rpartition("/")[2], url=str(client.base_url)) as own:
        assert own.topic(topic_id, language="de").headline == titles["20-de"]
        assert titles["20-de"] in [one.headline for one in own.topics(language="de")]
    assert "embedding" not in exported(client, stream)[0]
    other = next(one for one in LINKED if one["id"] == "20-es") | {"title": "Otro titular"}
    client.post(f"{stream}/documents?replace=true", json=other).raise_for_status()
    assert client.get(path).json()["headlines"]["es"] == {"text": "Otro titular", "document_id": "20-es"}
    client.delete(f"{stream}/documents/20-de").raise_for_status()
    assert titles["20-de"] not in client.get(path).text
    assert set(client.get(path).json()["headlines"]) == {"en", "es"}


def test_a_bad_vector_is_named_and_the_rest_of_the_batch_goes_through(client):
    stream = new_stream(client, "given")
    bad = [
        RECORDS[1] | {"id": f"bad{n}", "embedding": v} for n, v in enumerate([[1, 2], [float("nan")] * 96, [0] * 96])
    ]
    first, *refused, bare = post(client, stream, [RECORDS[0], *bad, BARE[2]])
    assert {(item["error"]["status"], item["error"]["field"]) for item in refused} == {(422, "embedding")}
    assert (codes(first), codes(bare)) == ([], ["no_embedding"])
    update = RECORDS[0] | {"title": f"{RECORDS[0]['title']} again", "embedding": [1, 2]}
    assert [client.post(f"{stream}/{path}", json=update).status_code for path in ("documents", "match")] == [422, 422]
    assert [document["title"] for document in exported(client, stream)] == [RECORDS[0]["title"], BARE[2]["title"]]


def test_documents_are_encoded_in_batches_and_never_again_by_another_process(client, site, redis_url, encoders):
    stream = new_stream(client, "working")
    before = len(site.requests("/working"))
    answers = post(client, stream, BARE[:-1])
    assert f1(answers) > 0.95
    requests = site.requests("/working")[before:]
    assert [len(json.loads(request.body)["input"]) for request in requests] == [64, len(BARE) - 65]
    assert requests[0].headers["authorization"] == "Bearer s3cret"
    with ApiProcess(redis_url, encoders=encoders, encoder="working") as other:
        before = len(site.requests("/working"))
        match = other.client.post(f"{stream}/match", json=BARE[-1]).json()
        assert match["topic_id"] == next(answer["topic_id"] for answer in answers if answer["id"] == "29-en")
        assert [json.loads(request.body)["input"] for request in site.requests("/working")[before:]] == [
            [BARE[-1]["title"]]
        ]
        # Its own encoder is for the streams that it creates.
        post(other.client, fresh := f"/v1/streams/{stream_name()}", BARE[:1])
        assert client.get(fresh).json()["encoder"] == "working"


@pytest.mark.parametrize("fault", FAULTS)
def test_words_decide_while_the_encoder_fails(client, site, fault):
    stream, before = new_stream(client, fault), failures(client)
    site.pages[f"/{fault}"] = FAULTS[fault] or site.hang
    answers = post(client, stream, BARE)
    assert all(codes(answer) == ["encoder_failed"] and answer["topic_id"] for answer in answers)
    assert failures(client) - before == len(BARE) == len(exported(client, stream))
    assert "s3cret" not in json.dumps(answers)
    if fault == "slow":  # The references, and the first group. The second did not wait.
        assert len(site.requests("/slow")) == 2
    site.pages[f"/{fault}"] = WORKING
    wait_until(lambda: not codes(client.post(f"{stream}/match", json=BARE[0]).json()))


@pytest.mark.parametrize("status", [400, 413])
def test_a_server_that_takes_few_texts_at_once_gets_them_in_parts(client, site, status):
    site.pages["/small"] = lambda request: (
        (status, {}, b"") if len(json.loads(request.body)["input"]) > 10 else WORKING(request)
    )
    stream = new_stream(client, "small")
    before = len(site.requests("/small"))
    answers = post(client, stream, BARE)
    assert not any(map(codes, answers))
    assert f1(answers) > 0.95
    assert max(len(json.loads(request.body)["input"]) for request in site.requests("/small")[before:]) <= 10


@pytest.mark.parametrize("status", [400, 500, 200])
def test_a_text_that_a_server_cannot_take_costs_only_its_own_vector(client, site, status):
    bad = BARE[20]["title"]
    with_zeros = embeddings_page(lambda texts: [[0] * 96 if text == bad else VECTORS[text] for text in texts])

    def page(request):
        if bad not in json.loads(request.body)["input"]:
            return WORKING(request)
        return with_zeros(request) if status == 200 else (status, {}, b"")

    site.pages["/choosy"] = page
    stream, before = new_stream(client, "choosy"), len(site.requests("/choosy"))
    assert [answer["id"] for answer in post(client, stream, BARE[:64]) if codes(answer)] == [BARE[20]["id"]]
    assert len(site.requests("/choosy")) - before < 25
    post(client, stream, BARE[64:])
    assert len(json.loads(site.requests("/choosy")[-1].body)["input"]) == len(BARE) - 64


def test_a_prompt_is_put_before_every_text(client, site):
    before = len(site.requests("/working"))
    post(client, new_stream(client, "prompted"), BARE[:1])
    sent = [text for request in site.requests("/working")[before:] for text in json.loads(request.body)["input"]]
    assert (sent[-1], {text[:7] for text in sent}) == (f"query: {BARE[0]['title']}", {"query: "})


def test_documents_get_the_vectors_that_they_missed_in_an_outage(site, tmp_path):
    early, late = ([one for one in BARE if one["id"].endswith("en") == is_early] for is_early in (True, False))
    encoders = json.dumps({"patchy": {"url": site.url("/patchy"), "model": "tiny"}})
    site.pages["/patchy"] = 500, {}, b""
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as redis:
        with ApiProcess(url, encoders=encoders) as api:
            stream = new_stream(api.client, "patchy")
            answers = post(api.client, stream, early)
            api.client.delete(f"{stream}/documents/{early[0]['id']}").raise_for_status()
        assert all(codes(answer) == ["encoder_failed"] for answer in answers)
        assert len(site.requests("/patchy")) <= 4
        with ApiProcess(url, encoders=encoders, no_worker=False, upkeep_seconds=0.1):
            wait_until(lambda: len(site.requests("/patchy")) > 8)
            site.pages["/patchy"] = WORKING
            wait_until(lambda: not redis.exists(keys_of(stream.rpartition("/")[2]).unencoded))
        assert not any(early[0]["title"].encode() in request.body for request in site.requests("/patchy"))
        with ApiProcess(url, encoders=encoders) as api:
            assert f1(answers + post(api.client, stream, late)) > 0.9
            assert api.client.get(f"{stream}/events", params={"types": "document.updated"}).json()["items"] == []


def test_an_encoder_that_is_down_can_be_chosen(client):
    assert codes(post(client, new_stream(client, "down"), BARE[:1])[0]) == ["encoder_failed"]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"encoder": "some/model"}, "TOPICWIRE_ENCODERS"),
        ({"encoder": "missing"}, "ollama pull tiny"),
        ({"encoder": "given", "model": "spk"}, "only the model dpm"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_with_advice(client, settings, advice):
    answer = client.put(f"/v1/streams/{stream_name()}", json=settings)
    assert (answer.status_code, answer.json()["field"]) == (422, "encoder")
    assert advice in answer.json()["detail"]


def test_a_stream_keeps_its_topics_when_its_encoder_changes(client):
    stream = new_stream(client, "none")
    (first,) = post(client, stream, [{"title": "Ferry runs aground off Skarvik", "embedding": [9, 8, 7, 6]}])
    for number, (encoder, embedding) in enumerate([("given", [1, 2, 3]), ("working", None), ("given", [1, 2])]):
        client.put(stream, json={"encoder": encoder}).raise_for_status()
        (answer,) = post(
            client, stream, [{"title": f"Ferry aground off Skarvik, day {number}", "embedding": embedding}]
        )
        assert (answer["topic_id"], codes(answer)) == (first["topic_id"], [])


def test_commands_take_an_encoder(tmp_path, encoders):
    path, records = tmp_path / "news.jsonl", [record | {"label": story_of(record["id"])} for record in RECORDS]
    path.write_text("\n".join(map(json.dumps, [*records, records[-1] | {"id": "bad", "embedding": [0] * 96}])))
    given = run("detect", path, "--encoder", "given")
    assert (given.returncode, "bad: embedding: is all zeros" in given.stderr) == (1, True)
    assert f1(json_lines(given.stdout)) > 0.95
    environment = os.environ | {"TOPICWIRE_ENCODERS": encoders}
    scored = run("evaluate", path, "--encoder", "working", "--no-suggest", env=environment)
    assert float(re.search(r'"final_f1": ?([\d.]+)', scored.stdout)[1]) > 0.95


def test_a_missing_extra_is_named_with_its_command(tmp_path):
    (tmp_path / "sentence_transformers.py").write_text("raise ImportError")
    (news := tmp_path / "news.jsonl").write_text(json.dumps(BARE[0]))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    result = run("detect", news, "--encoder", "multilingual", env=environment)
    assert (result.returncode, result.stdout, "make semantic" in result.stderr) == (2, "", True)
