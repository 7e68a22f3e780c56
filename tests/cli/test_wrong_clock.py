"""The whole service with its Redis. Only these processes see the wrong time."""

from datetime import UTC, datetime, timedelta

from tests.cli.test_serve import serving
from tests.support.clocks import wrong_clock
from tests.support.servers import wait_until
from tests.support.site import running_site

STREAM = "/v1/streams/news"
TITLES = ["Ferry runs aground off Skarvik", "Bakers strike in Lindau", "Comet lights the northern sky"]


def test_jumps_of_the_system_clock_leave_no_trace(tmp_path, monkeypatch):
    set_error = wrong_clock(tmp_path, monkeypatch)
    monkeypatch.setenv("TOPICWIRE_UPKEEP_SECONDS", "0.1")
    monkeypatch.setenv("TOPICWIRE_ALLOW_PRIVATE_ADDRESSES", "127.0.0.1")
    with running_site() as site, serving(tmp_path) as (_, client):
        site.pages = {"/rss": (200, {}, b"<rss><channel></channel></rss>"), "/hook": (204, {}, b"")}
        client.put(STREAM, json={"retention_days": 30}).raise_for_status()
        client.post(f"{STREAM}/feeds", json={"url": site.url("/rss"), "interval_seconds": 1}).raise_for_status()
        client.post(f"{STREAM}/webhooks", json={"url": site.url("/hook"), "types": ["document.added"]})
        answers = []
        for days in (0, 400, 0, -400, 0):
            set_error(days)
            for title in TITLES:
                document = {"id": len(answers), "title": title}
                answers.append(client.post(f"{STREAM}/documents", json=document).raise_for_status().json())
            # A poll is queued once a round, so this also waits for the upkeep.
            polls = len(site.requests("/rss")) + 2
            wait_until(lambda polls=polls: len(site.requests("/rss")) >= polls)
            wait_until(lambda: len(site.requests("/hook")) >= len(answers))
        stream = client.get(STREAM).json()
        events = client.get(f"{STREAM}/events", params={"types": "topic.created,topic.archived"}).json()["items"]
    assert [answer["is_new"] for answer in answers] == [True] * 3 + [False] * 12
    assert (stream["document_count"], [event["type"] for event in events]) == (15, ["topic.created"] * 3)
    assert abs(datetime.fromisoformat(stream["clock"]) - datetime.now(UTC)) < timedelta(hours=1)
    assert "The system clock has jumped by +400.00 days" in (tmp_path / "log").read_text()
