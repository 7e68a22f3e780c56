"""`topicwire kafka` as a real process, between a real service and librdkafka's mock cluster."""

import json
import os
import signal
from contextlib import contextmanager
from tempfile import TemporaryFile

import pytest

from tests.support.command import run
from tests.support.forks import Fork
from tests.support.kafka import PARTITIONS, MockKafka
from tests.support.servers import ApiProcess, free_port, wait_until
from tests.support.site import running_site
from tests.support.wire import all_items, invented_records, stream_name

KEY = "an-operators-key-for-the-tests"
# The mock cluster makes a rebalance last nearly as long as a session.
QUICK = ["-X", "session.timeout.ms=3000", "-X", "heartbeat.interval.ms=300"]


@pytest.fixture(scope="module")
def server(redis_url):
    with ApiProcess(redis_url, api_keys=KEY) as process:
        process.client.headers["Authorization"] = f"Bearer {KEY}"
        yield process


class Rig:
    def __init__(self, server):
        self.kafka, self.stream, self.http = MockKafka(), stream_name(), server.client
        self.path = f"/v1/streams/{self.stream}"
        self.http.put(self.path, json={"recluster": False}).raise_for_status()
        self.command = ["kafka", "--brokers", self.kafka.brokers, "--url", self.http.base_url, "--api-key", KEY, *QUICK]
        self.command += ["--stream", self.stream, "--consume", "in", "--produce", "out", "--events", "events"]

    def committed(self):
        return self.kafka.committed(f"topicwire.{self.stream}", "in")

    @contextmanager
    def bridge(self):
        with TemporaryFile() as log, Fork("topicwire", *self.command, stderr=log.fileno()) as process:
            process.said = lambda: os.pread(log.fileno(), 100_000, 0).decode()
            yield process

    def event_ids(self):
        return [event["id"] for event in all_items(self.http, f"{self.path}/events")]


@pytest.fixture
def rig(server):
    return Rig(server)


def test_a_backfill_is_merged_by_time_and_gets_the_topics_of_a_sorted_file(rig):
    records = invented_records(700)
    rig.kafka.spread("in", records)
    done = run(*rig.command, "--until-end")
    assert (done.returncode, "700 created" in done.stderr) == (0, True), done.stderr
    other = f"/v1/streams/{stream_name()}"
    rig.http.put(other, json={"recluster": False})
    expected = rig.http.post(f"{other}/documents/batch", json=records).json()["items"]
    answers = {message.key().decode(): json.loads(message.value()) for message in rig.kafka.messages("out")}
    assert answers == {one["id"]: one | {"stream": rig.stream} for one in expected}
    assert rig.kafka.values("events") == list(all_items(rig.http, f"{rig.path}/events"))
    assert rig.committed() == [700 // PARTITIONS] * PARTITIONS


def test_bad_messages_become_dead_letters_and_others_name_their_stream(rig):
    first, second, closed = stream_name(), stream_name(), stream_name()
    grant = {"name": "bridge", "access": "write", "streams": [rig.stream, first, second]}
    key = rig.http.post("/v1/keys", json=grant).raise_for_status().json()
    ferry = {"id": "a", "title": "Ferry runs aground off Skarvik", "text": "The ferry ran aground in thick fog."}
    bad = [
        (b"\xff{", "invalid_json"),
        (None, "invalid_json"),
        (b"[]", "invalid_document"),
        ({"title": "Storm", "published_at": "soon"}, "invalid_document"),
        ({"title": "Storm", "stream": "../keys"}, "invalid_stream"),
        ({"title": "Storm", "stream": closed}, "stream_not_allowed"),
        ({"id": "a", "title": "Bakers strike over pay", "text": "No bread is sold in town today."}, "id_conflict"),
        ({"title": "Long", "text": "word " * 500_000}, "too_large"),
    ]
    rig.kafka.send("in", [ferry, *(value for value, _ in bad)], key="k", headers={"trace": "7"})
    rig.kafka.send("in", [json.dumps(ferry | {"stream": first}, indent=2)])
    rig.kafka.send("in", [ferry], headers={"stream": second})
    done = run(*rig.command, "--api-key", key["key"], "--events-of", first, "--until-end")
    rig.http.delete(f"/v1/keys/{key['id']}")
    assert done.returncode == 0, done.stderr
    letters = {int(dict(one.headers())["topicwire.offset"]): one for one in rig.kafka.messages("in.dead")}
    codes = [dict(letters[offset].headers())["topicwire.code"].decode() for offset in sorted(letters)]
    assert codes == [code for _, code in bad]
    assert (letters[1].value(), letters[1].key(), dict(letters[1].headers())["trace"]) == (b"\xff{", b"k", b"7")
    assert dict(letters[4].headers())["topicwire.field"] == b"published_at"
    assert "topicwire.omitted" in dict(letters[8].headers())
    assert sorted(one["stream"] for one in rig.kafka.values("out")) == sorted([rig.stream, first, second])
    assert {one["stream"] for one in rig.kafka.values("events")} == {rig.stream, first}
    assert f"the events of the stream {second!r} are not written" in done.stderr
    assert rig.committed() == [11, 0, 0, 0]


def test_a_message_that_always_gets_a_500_is_a_dead_letter_but_none_is_in_an_outage(rig):
    def relay(request):
        if len(site.seen) <= outage or b"poison" in request.body:
            return 500, {}, b""
        answer = rig.http.post(request.path, content=request.body)
        return answer.status_code, {"Content-Type": "application/json"}, answer.content

    outage, records = 10, invented_records(4)
    rig.kafka.send("in", [*records[:2], {"title": "poison"}, *records[2:], {"title": "poison at the end"}])
    with running_site() as site:
        site.pages = {f"{rig.path}/{route}": relay for route in ("documents/batch", "match")}
        site.pages["/v1/streams"] = 200, {"Content-Type": "application/json"}, b'{"items": [], "next": null}'
        done = run(*rig.command[:-2], "--url", site.url(""), "--until-end")
    assert (done.returncode, "Trying again until it works" in done.stderr) == (0, True), done.stderr
    assert sorted(one["title"] for one in rig.kafka.values("in.dead")) == ["poison", "poison at the end"]
    assert rig.http.get(rig.path).json()["document_count"] == len(rig.kafka.values("out")) == 4
    assert rig.committed() == [6, 0, 0, 0]


def test_half_an_emoji_is_treated_as_over_http(rig):
    cut_short = {"id": "a", "title": "Ferry aground \ud83d", "metadata": {"tags": ["\ud83d"]}, "views": 2**70}
    rig.kafka.send("in", [json.dumps(cut_short), json.dumps(cut_short | {"id": "b\ud83d"})])
    done = run(*rig.command, "--until-end")
    assert "1 created" in done.stderr, done.stderr
    stored = rig.http.get(f"{rig.path}/documents/a").json()
    assert (stored["title"], stored["metadata"]) == ("Ferry aground \ufffd", {"tags": ["\ufffd"]})
    assert [dict(one.headers())["topicwire.field"] for one in rig.kafka.messages("in.dead")] == [b"id"]


def test_a_date_that_needs_the_streams_zone_is_no_dead_letter(rig):
    rig.http.put(rig.path, json={"timezone": "Asia/Kolkata"}).raise_for_status()
    rig.kafka.send("in", [{"id": "a", "title": "Monsoon reaches Kerala", "published_at": "1 Jun 2020 05:30 IST"}])
    done = run(*rig.command, "--until-end")
    assert "1 created" in done.stderr, done.stderr
    assert rig.http.get(f"{rig.path}/documents/a").json()["published_at"] == "2020-06-01T00:00:00Z"


def test_an_event_that_is_too_large_comes_in_its_place_without_its_lists(rig):
    ids = [f"{number:0100}" for number in range(24)]
    records = [{"id": id, "title": f"Ferry runs aground off Skarvik, report {int(id)}"} for id in ids]
    (topic,) = {one["topic_id"] for one in rig.http.post(f"{rig.path}/documents/batch", json=records).json()["items"]}
    rig.http.post(f"{rig.path}/topics/{topic}/split", json={"document_ids": ids[:12]}).raise_for_status()
    rig.http.post(f"{rig.path}/documents", json={"title": "Bakers strike over pay"}).raise_for_status()
    done = run(*rig.command, "-X", "message.max.bytes=1000", "--until-end")
    assert done.returncode == 0, done.stderr
    assert [one["id"] for one in rig.kafka.values("events")] == rig.event_ids()
    (cut,) = (json.loads(one.value()) for one in rig.kafka.messages("events") if len(one.headers()) > 1)
    assert (cut["type"], cut["data"]["topic_id"], "document_ids" in cut["data"]) == ("topic.split", topic, False)


def test_bridges_share_the_work_and_lose_nothing_to_a_rebalance_a_kill_or_an_outage(rig, server):
    records = invented_records(600)
    rig.kafka.spread("in", records[:200])
    with rig.bridge() as first:
        wait_until(lambda: sum(rig.committed()) == 200)
        with rig.bridge() as second:
            rig.kafka.spread("in", records[200:300])
            wait_until(lambda: "Reading" in second.said() and first.said().count("Reading") > 1)
            shares = [[line for line in one.said().splitlines() if "Reading" in line][-1] for one in (first, second)]
            assert [share.count("in[") for share in shares] == [2, 2]
            rig.kafka.spread("in", records[300:400])
            wait_until(lambda: sum(rig.committed()) == 400)

            # Both now hold batches that the service has not acknowledged, and one dies with its batch. So does
            # the service, which the other must wait for.
            server.process.send_signal(signal.SIGSTOP)
            try:
                rig.kafka.spread("in", records[400:])
                with pytest.raises(AssertionError, match="in vain"):
                    wait_until(lambda: sum(rig.committed()) > 400, seconds=1)
                first.kill()
                server.kill()
                wait_until(lambda: "Trying again until it works" in second.said())
            finally:
                server.kill()
                server.start()
                server.wait()
            wait_until(lambda: sum(rig.committed()) == 600)
            wait_until(lambda: list(dict.fromkeys(one["id"] for one in rig.kafka.values("events"))) == rig.event_ids())
            second.terminate()
            assert second.wait(60) == 0
    assert rig.http.get(rig.path).json()["document_count"] == 600
    answers = {(one["id"], one["topic_id"]) for one in rig.kafka.values("out")}
    assert sorted(id for id, _ in answers) == sorted(record["id"] for record in records)
    # The survivor went on from the committed cursor, and not from the start.
    assert [one["id"] for one in rig.kafka.values("events")].count(rig.event_ids()[0]) == 1


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--produce", "in"], 2, "would read what it writes"),
        (["-X", "enable.auto.commit=true"], 2, "sets enable.auto.commit itself"),
        (["-X", "no.such=1"], 1, "no.such"),
        (["--api-key", "wrong"], 1, "TOPICWIRE_API_KEY"),
        (["--brokers", "127.0.0.1:{closed}", "--retry-seconds", 0], 1, "no answer from Kafka"),
    ],
)
def test_a_wrong_set_up_is_named_at_the_start(rig, options, status, cause):
    done = run(*rig.command, *(str(option).format(closed=free_port()) for option in options))
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (status, True, False), done.stderr
