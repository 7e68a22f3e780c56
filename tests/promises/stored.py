"""Makes a stream of invented documents that uses every stored part, and notes what the API says of it."""

import asyncio
import json
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime

from redis import Redis

from tests.promises.dumps import dump, read_sqlite
from tests.support.meanings import direction
from tests.support.servers import ApiProcess, wait_until
from tests.support.site import running_site
from tests.support.weights import weights_file
from tests.support.wire import all_items, exported, tangled_records
from topicwire.archive.dumps import dump_lines
from topicwire.detection.effects.kinds import Advanced, Described, Embedded, Linked, Moved, Regrouped, Retitled, Tied
from topicwire.domain.digests import id_digest
from topicwire.service.config import ServerConfig
from topicwire.service.process.stores import open_database, opened_archive
from topicwire.service.writing.replica import Replica
from topicwire.sources.demo import DemoWeek
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.snapshots import write_snapshot
from topicwire.text.embedding import NO_VECTOR, packed

NAME = "kept"
STREAM = f"/v1/streams/{NAME}"
# So that the record does not expire, however old it gets.
SETTINGS = {"event_retention_days": 36500, "retention_days": 36500, "window_days": 3, "timezone": "Europe/Oslo"}
FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "items": [{"id": "1", "title": "Lindau bakers end their strike", "date_published": "2026-03-01T12:00:00Z"}],
}
FOREIGN = [
    {"id": "https://courier.example/å?x=1", "title": "Fergen «Nordlys» på grunn", "metadata": {"tags": [], "n": 0.1}},
    {"id": "ja", "title": "スカルビク沖でフェリーが座礁", "language": "ja"},
    {"id": "wordless", "title": "?!"},
]
# So long before the rest that they leave the engine, with their topics.
OLD = [
    {"id": f"old-{n}", "title": title, "source": f"paper-{n}", "published_at": "2025-11-03T09:00:00Z"}
    for n, title in enumerate(["Glacier calves into Tindfjord", "Tindfjord glacier calves again", "Chess final drawn"])
]
LAST = {"id": "last", "title": "Lighthouse keeper retires", "published_at": "2026-03-04T11:00:00Z"}
FAR_AHEAD = "9000-01-01T00:00:00Z"


def make_stored_data(folder):
    week = [*OLD, *DemoWeek().ending(datetime(2026, 3, 2, tzinfo=UTC))]
    later = [*(record | {"published_at": "2026-03-02T00:00:00Z"} for record in FOREIGN), *tangled_records(120)]
    week, later = _with_vectors(week), _with_vectors(later)
    busy = {"upkeep_seconds": 0.2, "webhook_retry_seconds": 3600, "channels": '{"desk": "json://127.0.0.1"}'}
    with embedded_redis(folder) as url, Redis.from_url(url, protocol=2) as redis, running_site() as site:
        config = ServerConfig(redis_url=url, data_dir=folder)
        with ApiProcess(url, data_dir=folder, no_worker=False, allow_private_addresses="127.0.0.1", **busy) as server:
            secret = _work(server.client, site, week, config)
            server.process.terminate()
            server.process.wait()
        # Without upkeep, what follows stays in the journal.
        with ApiProcess(url, data_dir=folder, upkeep_seconds=3600, api_keys="operator") as server:
            client = server.client
            client.headers["Authorization"] = "Bearer operator"
            _post(client, later)
            asyncio.run(_apply_rare_effects(config, exported(client, STREAM)))
            revised, erased = _edit(client, later[-1], later[-2])
            grant = {"name": "The harbour desk", "streams": ["ke*"], "access": "read", "expires_at": FAR_AHEAD}
            key = client.post("/v1/keys", json=grant).raise_for_status().json()["key"]
            exported(client, STREAM)  # The database now has all so far.
            # While it is locked, what follows stays in the outbox.
            with closing(open_database(None, folder)) as database, database.writing() as connection:
                _post(client, last := _with_vectors([LAST]))
                client.post(f"{STREAM}/watches", json={"query": "lighthouse"}).raise_for_status()
                commands, rows = dump(redis, NAME), [line.decode() for line in dump_lines(connection)]
                file = read_sqlite(folder / "archive" / "archive.sqlite")
            return {
                "commands": commands,
                "sqlite": file,
                "database": rows,
                "answers": {path: client.get(path).raise_for_status().json() for path in _paths(client)},
                "export": exported(client, STREAM),
                "posted": [*week, *last, *later[:-2], revised],
                "erased": erased,
                "secret": secret,
                "key": key,
            }


def _with_vectors(records):
    return [record | {"embedding": direction(record["id"])[:8].round(2).tolist()} for record in records]


def _send(client, method, path, body):
    return client.request(method, f"{STREAM}{path}", json=body).raise_for_status().json()


def _post(client, records):
    assert all("error" not in item for item in _send(client, "POST", "/documents/batch", records)["items"])


def _work(client, site, week, config):
    """All that needs a worker. Returns the webhook's secret."""
    site.pages["/feed"] = 200, {"Content-Type": "application/feed+json", "ETag": '"1"'}, json.dumps(FEED).encode()
    site.pages["/hook"] = lambda _: (204, {}, b"") if site.requests("/hook")[1:] else (500, {}, b"")
    _send(client, "PUT", "", SETTINGS | {"encoder": "given"})
    webhook = _send(client, "POST", "/webhooks", {"url": site.url("/hook"), "types": ["topic.created"]})
    for watch in ({"query": "ferry"}, {"query": "ferry", "every": "document", "min_sources": 1000}):
        _send(client, "POST", "/watches", watch)
    _post(client, week[: len(OLD)])
    glacier, chess = (_send(client, "GET", f"/documents/{id}", None)["current_topic_id"] for id in ("old-0", "old-2"))
    _send(client, "POST", f"/topics/{chess}/move", {"storyline_id": glacier})  # This storyline ends.
    _post(client, week[len(OLD) :])
    first, second = all_items(client, f"{STREAM}/topics", sort="size", status="active")[:2]
    _send(client, "POST", f"/topics/{second['id']}/move", {"storyline_id": first["storyline_id"]})  # For the snapshot
    asyncio.run(_take_snapshot(config))
    feed = _send(client, "POST", "/feeds", {"url": site.url("/feed")})
    wait_until(lambda: client.get(f"{STREAM}/feeds/{feed['id']}").json()["last_success_at"])
    for model in ("lynda", "spk"):
        job = _send(client, "POST", "/analyses", {"model": model, "topics": 4, "iterations": 20})
        wait_until(lambda job=job: client.get(f"{STREAM}/jobs/{job['id']}").json()["finished_at"], 600)
    _post(client, [record | {"id": f"copy-{record['id']}", "source": "The Copyist"} for record in week[20:25]])
    # Both are paused, so nothing is ever sent to their channel.
    _send(client, "POST", "/webhooks", {"channel": "desk", "min_sources": 3, "enabled": False})
    _send(client, "POST", "/schedules", {"channel": "desk", "at": "07:30", "q": "ferry", "enabled": False})
    asyncio.run(_take_snapshot(config))
    return _send(client, "POST", f"/webhooks/{webhook['id']}/rotate", {})["secret"]


async def _take_snapshot(config):
    async with opened_archive(config) as archive:
        await write_snapshot(archive.store, NAME, await Replica(archive, NAME).snapshot())


async def _apply_rare_effects(config, documents):
    """No request brings these about, and whether a night does depends on the weights."""
    sizes = Counter(document["current_topic_id"] for document in documents)
    stray = next(document for document in reversed(documents) if sizes[document["current_topic_id"]] > 1)
    origin = stray["current_topic_id"]
    home = next(topic for document in reversed(documents) if (topic := document["current_topic_id"]) != origin)
    effects = [
        Regrouped(),
        Retitled(stray["id"], stray["title"]),
        Described(origin, "Ferry", ["ferry"], "Ferry"),
        Moved(home, origin, [stray["id"]]),
        Linked([home, origin], None),
        Tied(),
        Embedded(stray["id"], packed(direction(stray["id"])[:8]), NO_VECTOR),
        Advanced(datetime(2026, 3, 4, 12, tzinfo=UTC).timestamp()),
    ]

    def apply(transaction):
        transaction.engine.apply(effects)
        transaction.writes.set_unencoded(id_digest(stray["id"]), True)

    async with opened_archive(config) as archive:
        await Replica(archive, NAME).amend(apply)


def _edit(client, to_revise, to_erase):
    first, *others = all_items(client, f"{STREAM}/topics", sort="recent")[:3]
    for other in others:
        first = _send(client, "POST", f"/topics/{first['id']}/merge", {"topic_id": other["id"]})
    member = all_items(client, f"{STREAM}/topics/{first['id']}/documents")[0]
    _send(client, "POST", f"/topics/{first['id']}/split", {"document_ids": [member["id"]]})
    _send(client, "POST", f"/topics/{first['id']}/move", {"storyline_id": None})
    _send(client, "POST", f"/topics/{first['id']}/retitle", {"title": "An editor's title"})
    _send(
        client, "POST", f"/storylines/{first['storyline_id']}/retitle", {"title": "An editor's title for a storyline"}
    )
    correction = {"title": "A corrected headline", "published_at": "2026-03-04T06:00:00Z"}
    _send(client, "POST", "/documents?replace=true", revised := to_revise | correction)
    client.delete(f"{STREAM}/documents/{to_erase['id']}").raise_for_status()
    _send(client, "PUT", "", {"confirm_sources": 3, "source_aliases": {"The Harbour Paper": "harbour.example"}})
    client.put(f"{STREAM}/tune", content=weights_file(0.1)).raise_for_status()
    _send(client, "POST", "/recluster", None)  # It stays queued.
    return revised, to_erase


def _paths(client):
    def ids(path, **parameters):
        return [item["id"] for item in all_items(client, f"{STREAM}/{path}", **parameters)]

    paths = [
        "bursts",
        "feeds",
        "webhooks",
        "schedules",
        "watches",
        "analyses",
        *(f"{kind}?sort={by}" for kind in ("topics", "storylines") for by in ("trending", "recent", "size")),
    ]
    events = all_items(client, f"{STREAM}/events")
    paths += ["events?limit=200", *(f"events?limit=200&after={event['id']}" for event in events[199::200])]
    paths += [f"jobs/{event['data']['job_id']}" for event in events if "job_id" in event["data"]]
    topics = {event["data"][name] for event in events for name in ("topic_id", "new_topic_id") if name in event["data"]}
    paths += [f"topics/{id}{part}" for id in sorted(topics) for part in ("", "/documents")]
    paths += [f"storylines/{id}" for id in sorted({*topics, *ids("storylines")})]
    paths += [f"webhooks/{id}/deliveries" for id in ids("webhooks")]
    paths += [
        f"analyses/{id}{part}" for id in ids("analyses") for part in ("", "/documents", "/links?document_id=demo-81")
    ]
    return ["/v1/streams", STREAM, *(f"{STREAM}/{path}" for path in paths)]
