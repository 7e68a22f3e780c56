import json
import signal
from subprocess import PIPE

import pytest

from tests.support.command import json_lines, run, start
from tests.support.servers import ApiProcess, free_port
from tests.support.wire import all_items, invented_records, stream_name
from topicwire import Document

FERRY = '{"id": "a", "title": "Ferry runs aground off Skarvik"}'


@pytest.fixture(scope="module")
def server(redis_url):
    with ApiProcess(redis_url) as process:
        yield process


@pytest.fixture
def stream(server):
    """A new stream's path, and the options that reach it."""
    name = stream_name()
    return f"/v1/streams/{name}", ["--stream", name, "--url", server.client.base_url]


def test_an_interrupted_ingest_run_again_answers_as_detect_does(server, stream, tmp_path):
    path, options = stream
    server.client.put(path, json={"recluster": False})
    (tmp_path / "news").write_text(json.dumps(invented_records(900)[::-1]))
    # The answers overfill the pipe, so it cannot finish before it is interrupted.
    with start("ingest", tmp_path / "news", *options, stdout=PIPE, stderr=PIPE) as first:
        first.stdout.readline()
        first.kill()
    assert 0 < server.client.get(path).json()["document_count"] < 900
    again = run("ingest", tmp_path / "news", *options)
    answers, expected = json_lines(again.stdout), json_lines(run("detect", tmp_path / "news", "--no-recluster").stdout)
    assert (again.returncode, len(answers)) == (0, 900)
    assert [(each["id"], each["topic_id"]) for each in answers] == [(each["id"], each["topic_id"]) for each in expected]
    announced = [
        event["data"]["topic_id"] for event in all_items(server.client, f"{path}/events", types="topic.created")
    ]
    assert announced == [answer["topic_id"] for answer in answers if answer["is_new"]]


def test_retitle_gives_a_title_and_takes_it_away(server, stream):
    path, options = stream
    id = server.client.post(f"{path}/documents", content=FERRY).json()["topic_id"]
    assert run("retitle", id, "Ships", "--storyline", *options).stderr == f"{id}: Ships\n"
    assert run("retitle", id, "The ferry", *options).stderr == f"{id}: The ferry\n"
    assert run("retitle", id, "--undo", *options).stderr == f"{id}: Ferry runs aground off Skarvik\n"
    assert run("retitle", id, *options).returncode == 2


def test_ingest_adds_source_aliases(server, stream, tmp_path):
    path, options = stream
    server.client.put(path, json={"source_aliases": {"bbc.com": "bbc.co.uk"}})
    (tmp_path / "news").write_text(json.dumps(invented_records(2)))
    assert run("ingest", tmp_path / "news", "--source-alias", "Auntie=bbc.co.uk", *options).returncode == 0
    assert server.client.get(path).json()["source_aliases"] == {"bbc.com": "bbc.co.uk", "Auntie": "bbc.co.uk"}
    assert run("ingest", tmp_path / "news", "--source-alias", "Auntie", *options).returncode == 2


def test_ingest_reads_dates_in_the_streams_zone_and_names_bad_rows(server, stream, tmp_path):
    path, options = stream
    server.client.put(path, json={"timezone": "Europe/Oslo"})
    (tmp_path / "news.csv").write_text(
        "ID;Rubrik;Date\na;Ferry aground;02/03/2026 08:15\nb;Storm;soon\nc;Comet;\nc;Bakers strike;\n"
    )
    result = run("ingest", tmp_path / "news.csv", "--title-field", "rubrik", "--day-first", *options)
    assert result.returncode == 1
    assert "news.csv:3: Date: 'soon' is not a date" in result.stderr
    assert "c: id: a different article already has this id" in result.stderr
    assert server.client.get(f"{path}/documents/a").json()["published_at"] == "2026-03-02T07:15:00Z"


@pytest.mark.parametrize("from_pipe", [False, True])
def test_export_then_ingest_moves_a_stream(server, stream, tmp_path, from_pipe):
    path, options = stream
    odd = {"title": "Färja\u2028\0", "url": "https://a.example/?x", "language": "sv", "metadata": {"articles": [{}]}}
    records = invented_records(30)
    server.client.post(f"{path}/documents/batch", json=[*records, odd | {"published_at": records[-1]["published_at"]}])
    with start("export", *options, stdout=PIPE) as export:
        (tmp_path / "export").write_bytes(exported := export.stdout.read())
    copy = [*options, "--stream", stream_name()]
    moved = run("ingest", "-" if from_pipe else tmp_path / "export", *copy, input=exported.decode())
    assert (moved.returncode, "warning" in moved.stderr) == (0, False)

    def documents(lines):
        return {
            each["id"]: [each[name] for name in Document.model_fields if name != "embedding"]
            for each in map(json.loads, lines.split("\n")[:-1])
        }

    assert documents(run("export", *copy).stdout) == documents(exported.decode())
    assert exported.count(b"\n") == 31


def test_a_line_piped_to_ingest_is_seen_by_watch_at_once(server, stream):
    pipes = {"stdout": PIPE, "stderr": PIPE, "text": True}
    with start("watch", *stream[1], **pipes) as watch, start("ingest", "-", *stream[1], stdin=PIPE, **pipes) as ingest:
        try:
            assert watch.stderr.readline().startswith("Watching")
            print(FERRY, file=ingest.stdin, flush=True)
            event = json.loads(watch.stdout.readline())
            assert event["data"]["topic_id"] == json.loads(ingest.stdout.readline())["topic_id"]
        finally:
            watch.send_signal(signal.SIGINT)
            ingest.send_signal(signal.SIGINT)
        assert (watch.wait(60), ingest.wait(60)) == (130, 130)
        # It may have passed the document's own event, which it did not ask for.
        (added,) = server.client.get(f"{stream[0]}/events", params={"types": "document.added"}).json()["items"]
        assert watch.stderr.read() in [f"To go on from here: --after {one['id']}\n" for one in (event, added)]


@pytest.mark.parametrize("command", [["watch"], ["export"], ["ingest", "-"]])
def test_a_missing_service_is_explained(command):
    result = run(*command, "--url", f"127.0.0.1:{free_port()}", "--retry-seconds", 0, input="")
    assert (result.returncode, result.stdout) == (1, "")
    assert "Is `topicwire serve` running" in result.stderr
