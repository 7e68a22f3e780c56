"""A known id that comes again, by every way in. All follow one rule."""

import json
from datetime import UTC, datetime

import pytest

from tests.support.command import json_lines, run
from tests.support.wire import all_items, exported, invented_records
from topicwire import Detector, Document, IdConflict
from topicwire.client import Client, ServiceError

TEXT = "A car ferry with 212 people on board ran aground off Skarvik in thick fog."
FLASH = {"id": "1", "title": "Ferry agruond off Skarvik", "published_at": "2026-03-02T08:15:00Z"}
STORY = FLASH | {"title": "Tugs reach ferry", "text": TEXT, "published_at": "2026-03-02T09:00:00Z", "metadata": [7]}
BAKERS = {"id": "1", "title": "Bakers strike in Lindau", "published_at": "2026-03-01T08:00:00Z"}
RETITLED = {"id": "1", "title": "Tugs reach Skarvik ferry"}
# What is sent, in turn, and what must come of it.
STEPS = [
    (FLASH, "created"),
    (FLASH, "unchanged"),
    (STORY, "updated"),
    (FLASH, "unchanged older_version"),
    (BAKERS, "id_conflict"),
    (RETITLED, "updated"),
    (RETITLED, "unchanged"),
    (STORY | RETITLED, "unchanged"),
    (RETITLED | {"metadata": [8]}, "updated"),
]


def options_for(client, stream):
    return ["--stream", stream.rpartition("/")[2], "--url", client.base_url]


@pytest.fixture
def news(client, stream):
    with Client(stream.rpartition("/")[2], url=str(client.base_url)) as made:
        yield made


@pytest.mark.parametrize("way", ["post", "batch", "library", "saved library"])
def test_every_way_in_follows_the_rule(news, way):
    detector, seen = Detector(), []
    send = {
        "post": news.post,
        "batch": lambda record: news.post_many([record, {"title": "Comet outshines Venus"}])[0],
    }.get(way, lambda record: detector.assign(Document(**record)))
    for record, _ in STEPS:
        try:
            answer = send(record)
        except (ServiceError, IdConflict) as error:
            assert "replace" in str(error)
            answer = error
        if isinstance(answer, Exception):
            seen.append(getattr(answer, "code", "id_conflict"))
        else:
            seen.append(" ".join([answer.outcome, *(warning.code for warning in answer.warnings)]))
        detector = Detector.load(detector.save()) if way == "saved library" else detector
    assert seen == [outcome for _, outcome in STEPS]


def test_what_is_left_out_stays_and_only_replace_overwrites(client, stream, news):
    first = news.post(STORY | {"source": "Courier"})
    watch = news.watches.add("fog title:skarvik")
    news.post(RETITLED)
    stored = news.document("1")
    assert (stored.title, stored.text, stored.metadata, stored.source) == (RETITLED["title"], TEXT, [7], "Courier")
    assert len(all_items(client, f"{stream}/events", watch=watch.id)) == 1
    refused = client.post(f"{stream}/documents", json=BAKERS)
    assert (refused.status_code, refused.json()["code"], refused.json()["field"]) == (409, "id_conflict", "id")
    assert news.document("1") == stored
    replaced = news.post(BAKERS, replace=True)
    assert (replaced.outcome, replaced.topic_id) == ("updated", first.topic_id)
    assert [(one["title"], one["text"], one["metadata"]) for one in exported(client, stream)] == [
        (BAKERS["title"], "", None)
    ]


def test_a_date_in_the_future_does_not_block_its_correction(news):
    news.post(FLASH | {"published_at": "2072-03-02T08:15:00Z"})
    assert news.post(FLASH).outcome == "updated"
    assert news.document("1").published_at == datetime(2026, 3, 2, 8, 15, tzinfo=UTC)


def test_an_update_behind_a_night_in_its_batch_is_counted(news):
    news.post(FLASH)
    day = [record | {"published_at": "2026-03-02T12:00:00Z"} for record in invented_records(140)]
    next_day = [record | {"published_at": "2026-03-03T12:00:00Z"} for record in day[130:]]
    answers = news.post_many([*day[:130], *next_day, STORY | {"published_at": "2026-03-03T13:00:00Z"}])
    assert [answer.outcome for answer in answers] == ["created"] * 140 + ["updated"]


@pytest.mark.parametrize("url", ["-", "N/A", "https://courier.example", "https://courier.example/en/index.html"])
def test_a_link_that_is_no_articles_is_no_id(client, stream, url):
    records = [{"title": title, "url": url} for title in ("Ferry aground", "Bakers strike", "Comet outshines Venus")]
    for outcome in ("created", "unchanged"):
        answers = client.post(f"{stream}/documents/batch", json=records).json()["items"]
        assert [answer["outcome"] for answer in answers] == [outcome] * 3
    assert len(exported(client, stream)) == 3


@pytest.mark.parametrize(("before", "now"), [("-", ""), ("feed:0a:-", "feed:0a:1b")])
def test_a_document_that_an_older_release_stored_under_such_a_link_is_unchanged(news, before, now):
    record = {"title": "Ferry aground", "url": "-"}
    news.post(record | {"id": before})
    again = news.post(record | {"id": now})
    assert (again.id, again.outcome) == (before, "unchanged")
    assert news.post({"id": now, "title": "Bakers strike", "url": "-"}).outcome == "created"


@pytest.mark.parametrize("id", ["..", ".", "a/../..", "../../other"])
def test_an_id_that_would_lead_a_delete_elsewhere_is_refused(client, stream, id):
    answer = client.post(f"{stream}/documents", json=FLASH | {"id": id})
    assert (answer.status_code, answer.json()["field"]) == (422, "id")
    assert client.post(f"{stream}/documents", json={"title": "Ferry", "url": f"/{id}/../.."}).status_code == 201


def test_ingest_tells_each_kind_of_warning_once(client, stream, tmp_path):
    client.post(f"{stream}/documents", json={"title": "Comet outshines Venus"}).raise_for_status()
    (old := tmp_path / "old.csv").write_text("id,title,date\na,Ferry aground,2020-03-02\nb,Bakers strike,2020-03-03\n")
    said = run("ingest", old, *options_for(client, stream)).stderr
    (warning,) = (line for line in said.splitlines() if line.startswith("warning"))
    assert warning.startswith("warning: documents with date_far_behind: 2. The first is a: published_at is ")


def test_two_files_that_number_their_rows_alike_lose_nothing(client, stream, tmp_path):
    one, other, options = tmp_path / "one.csv", tmp_path / "other.csv", options_for(client, stream)
    one.write_text("id,title\n1,Ferry aground off Skarvik\n2,Bakers strike in Lindau\n")
    other.write_text("id,title\n1,Comet outshines Venus\n2,Bakers strike in Lindau ends\n3,Teenager wins at chess\n")
    assert "2 created, 0 updated, 0 unchanged" in run("ingest", one, *options).stderr
    for result in (run("detect", one, other), ingested := run("ingest", other, *options)):
        assert result.returncode == 1 and "1: " in result.stderr and "a different article" in result.stderr
    assert "1 created, 1 updated, 0 unchanged" in ingested.stderr
    assert exported(client, stream)[0]["title"] == "Ferry aground off Skarvik"
    replaced = run("ingest", other, "--replace", *options)
    assert [line["outcome"] for line in json_lines(replaced.stdout)] == ["updated", "unchanged", "unchanged"]
    assert (replaced.returncode, exported(client, stream)[0]["title"]) == (0, "Comet outshines Venus")


def test_in_another_numbering_a_report_of_the_same_event_is_no_update(news):
    records = [record | {"id": str(place)} for place, record in enumerate(invented_records(5), 2)]
    titles = ["Comet outshines Venus", "Bakers strike", "Teenager wins at chess", "Tunnel shut", "Glacier melts"]
    live = {"id": "live", "title": "Polls open", "url": "https://courier.example/live"}
    news.post_many([FLASH, live, *records])
    others = [{"id": str(place), "title": title} for place, title in enumerate(titles, 2)]
    *refused, updated = news.post_many([STORY, *others, live | {"title": "Greens take Lindau"}])
    assert ([error.code for error in refused], updated.outcome) == (["id_conflict"] * 6, "updated")
    assert news.document("1").title == FLASH["title"]
    assert news.post(STORY).outcome == "updated"


def test_detect_reads_a_new_version_and_skips_an_older_one():
    later = {"id": "2", "title": "Fog delays rescue of 212 people", "text": TEXT, "published_at": STORY["published_at"]}
    records = [FLASH | {"title": "Ferry aground"}, STORY, FLASH, later]
    result = run("detect", "-", input="".join(json.dumps(record) + "\n" for record in records))
    first, second = json_lines(result.stdout)
    assert (result.returncode, second["duplicate_of"]) == (0, first["id"])
    assert "read a new version of the id '1'" in result.stderr and "skipped a repeat" in result.stderr
