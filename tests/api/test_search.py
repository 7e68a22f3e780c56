"""Search, and the same queries in exports and analyses: through the routes, the client and the commands."""

import csv
import json
import random
import subprocess
import sys

import pytest
from pyarrow import parquet

from tests.support.queries import junk
from tests.support.servers import ApiProcess, wait_until
from tests.support.wire import all_items, invented_records
from topicwire.client import Client
from topicwire.store.embedded.server import embedded_redis

NEWS = [
    {"id": "a", "title": "Ferry aground off Skarvik", "text": "<p>DHL parcels</p>", "published_at": "2026-03-02T23:30"},
    {"id": "b", "title": "Skarvik ferry aground, all safe", "source": "Coast Post", "published_at": "2026-03-03T08:00"},
    {"id": "c", "title": "=Bäcker strike", "text": 'DHL said "no",\nand left', "metadata": {"desk": "trade"}},
]


@pytest.fixture
def news(client, stream):
    client.put(stream, json={"timezone": "Asia/Tokyo"}).raise_for_status()
    for record in NEWS:  # In a batch, the undated one would count with the old news before it.
        client.post(f"{stream}/documents", json=record).raise_for_status()
    with Client(stream.rpartition("/")[2], url=str(client.base_url)) as python_client:
        yield python_client


def run(client, news, *arguments):
    command = [sys.executable, "-m", "topicwire", *arguments, "--url", str(client.base_url), "--stream", news.stream]
    return subprocess.run(command, capture_output=True, text=True)


def test_documents_and_topics_are_found_as_soon_as_they_are_posted(client, stream, news):
    (found,) = news.search("dhl parcel").items
    assert (found.id, found.snippet, found.highlights) == ("a", "DHL parcels", [(0, 3), (4, 11)])
    (topic,) = news.search_topics("the Skarvik ferries").items
    assert (topic.id, topic.matches) == (found.current_topic_id, 2)
    assert [item["id"] for item in all_items(client, f"{stream}/search", q="dhl", sort="recent", limit=1)] == ["c", "a"]
    assert client.get(f"{stream}/topics", params={"q": "skarv*"}).json()["items"][0]["id"] == topic.id


@pytest.mark.parametrize(
    ("filters", "ids"),
    [({"q": "dhl"}, "ac"), ({"q": "ferry", "since": "2026-03-03"}, "b"), ({"q": "-x", "until": "2026-03-03"}, "a")],
)
def test_search_and_export_take_the_same_filters(client, stream, news, filters, ids):
    assert sorted(item["id"] for item in all_items(client, f"{stream}/search", **filters)) == list(ids)
    assert [json.loads(line)["id"] for line in client.get(f"{stream}/export", params=filters).iter_lines()] == list(ids)


def test_bad_requests_name_their_fault(client, stream, news):
    def fault(path, **parameters):
        problem = client.get(path, params=parameters).json()
        return problem["status"], problem["code"], problem["field"]

    for route in ("search", "search/topics", "export"):
        assert fault(f"{stream}/{route}", q="?!") == (422, "invalid_query", "q")
        assert fault(f"{stream}x/{route}", q="ferry") == (404, "not_found", None)
    assert fault(f"{stream}/search", q="ferry", sorce="x") == (422, "invalid_parameter", "sorce")
    assert fault(f"{stream}/search", q="ferry", after="x") == (422, "invalid_parameter", "after")
    assert client.post(f"{stream}/analyses", json={"q": "?!"}).json()["code"] == "invalid_query"
    chance = random.Random(0)
    assert {client.get(f"{stream}/search", params={"q": junk(chance)}).status_code for _ in range(150)} == {200, 422}


def test_a_query_cut_in_the_middle_of_an_emoji_is_saved(client, stream, news):
    news.post_many(invented_records(5))
    watch = client.post(f"{stream}/watches", content=rb'{"query": "ferry \ud83d"}')
    analysis = client.post(f"{stream}/analyses", content=rb'{"q": "ferry \ud83d", "model": "spk"}')
    assert watch.json()["query"] == analysis.json()["parameters"]["q"] == "ferry \ufffd"


def test_an_analysis_reads_only_what_its_query_finds(client, stream, news):
    records = invented_records(40)
    news.post_many(records)
    job = news.analyses.start(q="source:outlet-1 OR source:outlet-2", model="spk", topics=2)
    news.analyses.result(job.id)
    wanted = {record["id"] for record in records if record["source"] in ("outlet-1", "outlet-2")}
    assert {mixture.id for mixture in news.analyses.mixtures(job.id)} == wanted


def test_the_commands_search_and_write_tables(client, news, tmp_path):
    searched = run(client, news, "search", "dhl", "--until", "2026-03-03")
    assert (json.loads(searched.stdout)["id"], searched.stderr) == ("a", "1 of 1 documents\n")
    assert run(client, news, "search", "dhl", "NOT", "strike").stdout == searched.stdout
    for name in ("dhl.csv", "dhl.parquet"):
        assert run(client, news, "export", "-q", "dhl", "--output", tmp_path / name).returncode == 0
    assert run(client, news, "export", "-q", "?!", "--output", tmp_path / "dhl.csv").returncode == 1
    assert "cannot write .xlsx" in run(client, news, "export", "--output", tmp_path / "dhl.xlsx").stderr
    with (tmp_path / "dhl.csv").open(encoding="utf-8-sig", newline="") as file:
        _, row = csv.DictReader(file)
    assert (row["title"], row["text"], row["metadata"]) == ("'=Bäcker strike", NEWS[2]["text"], '{"desk":"trade"}')
    first, last = parquet.read_table(tmp_path / "dhl.parquet").to_pylist()
    assert (first["published_at"].isoformat(), last["title"]) == ("2026-03-02T14:30:00+00:00", "=Bäcker strike")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["dhl.csv", "dhl.parquet"]


def test_the_archive_recovers_unaided_from_an_outage_and_from_a_kill(stream, tmp_path):
    def lag():
        return float(server.client.get("/metrics").text.partition("\ntopicwire_archive_lag_seconds ")[2].split()[0])

    records = invented_records(600, minutes_apart=1)
    (tmp_path / "archive").touch()
    with embedded_redis(tmp_path) as url, ApiProcess(url, data_dir=tmp_path, upkeep_seconds=0.05) as server:
        server.client.post(f"{stream}/documents/batch", json=records).raise_for_status()
        refusal = server.client.get(f"{stream}/search?q=ferry")
        assert (refusal.status_code, refusal.json()["code"]) == (503, "archive_unavailable")
        wait_until(lambda: lag() > 1)
        (tmp_path / "archive").unlink()
        log = tmp_path / "archive/archive.sqlite-wal"
        wait_until(lambda: log.exists() and log.stat().st_size > 200_000)
        server.kill()
        server.start()
        server.wait()
        readings = [0]
        wait_until(lambda: readings.append(lag()) or readings[-1] < readings[-2])
        found = all_items(server.client, f"{stream}/search", q="-nothing", limit=1000)
        assert sorted(item["id"] for item in found) == sorted(record["id"] for record in records)
