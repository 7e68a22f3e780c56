"""Reading a stream out for the checker, through the API wherever that shows it."""

import asyncio

import httpx

from tests.faults.ledger import Evidence
from tests.support.engine import bytes_of
from tests.support.servers import wait_until
from tests.support.wire import all_items, exported
from topicwire.service.config import ServerConfig
from topicwire.service.process.stores import opened_archive
from topicwire.service.writing.replica import Replica
from topicwire.store.jobs import unfinished_jobs
from topicwire.store.streams import read_stream

_EVERYTHING = {"q": "NOT nothing", "limit": 1000}


def gather(rig, streams):
    copies = {process.name: process.copies(streams) for process in rig.processes}
    with httpx.Client(base_url=f"{rig.urls[0]}/v1/streams/", timeout=120, trust_env=False) as client:
        return {name: _evidence(client, rig, name, {who: copies[who][name] for who in copies}) for name in streams}


def lasting_keys(rig):
    """Locks and drafts expire by themselves."""
    client = rig.redis.client
    return [key.decode() for key in client.keys("topicwire:{*") if client.ttl(key) == -1]


def unfinished(rig, stream):
    return _from_stores(rig, _unfinished, stream)


def _evidence(client, rig, stream, copies):
    topics = all_items(client, f"{stream}/topics", limit=1000)
    wait_until(lambda: client.get(f"{stream}/search", params=_EVERYTHING).json().get("progress") == 1)
    events = all_items(client, f"{stream}/events", limit=1000)
    return Evidence(
        stream=client.get(stream).json(),
        documents=exported(client, stream),
        topics=topics,
        members={
            topic["id"]: [member["id"] for member in all_items(client, f"{stream}/topics/{topic['id']}/documents")]
            for topic in topics
        },
        found=all_items(client, f"{stream}/search", **_EVERYTHING),
        found_topics=all_items(client, f"{stream}/search/topics", **_EVERYTHING),
        events=events,
        updates=all_items(client, f"{stream}/events", limit=1000, types="document.updated"),
        unfinished=unfinished(rig, stream),
        copies={"a new process": _from_stores(rig, _fresh_copy, stream), **copies},
    )


async def _unfinished(archive, stream):
    record = await read_stream(archive.store, stream)
    return await unfinished_jobs(archive.store, stream) + ["a night"] * (record.day != record.day_done)


async def _fresh_copy(archive, stream):
    return bytes_of(await Replica(archive, stream).snapshot())


def _from_stores(rig, read, stream):
    async def run():
        async with opened_archive(ServerConfig(redis_url=rig.redis.url, database_url=rig.database_url)) as archive:
            return await read(archive, stream)

    return asyncio.run(run())
