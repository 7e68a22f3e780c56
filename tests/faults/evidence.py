"""Reading a stream out for the checker, through the API wherever that shows it."""

import asyncio
import sqlite3
from collections import Counter
from contextlib import closing

import httpx

from tests.faults.ledger import STREAMS, Evidence
from tests.support.servers import wait_until
from tests.support.wire import all_items, exported
from topicwire.service.writing.replica import Replica
from topicwire.store.jobs import unfinished_jobs
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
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


def is_checked(rig):
    """Whether the erasures that Redis lost have been made again. Each search first lets the index notice a loss."""
    for stream in STREAMS:
        httpx.get(f"{rig.urls[0]}/v1/streams/{stream}/search?q=nothing", timeout=120, trust_env=False)
    with closing(sqlite3.connect(rig.archive, timeout=120)) as database:
        return {name for (name,) in database.execute("SELECT name FROM topicwire_streams WHERE is_checked")} >= {
            *STREAMS
        }


def unfinished(rig, stream):
    return _from_store(rig, _unfinished, stream)


def _evidence(client, rig, stream, copies):
    topics = all_items(client, f"{stream}/topics", limit=1000)
    wait_until(lambda: client.get(f"{stream}/search", params=_EVERYTHING).json().get("progress") == 1)
    keys, redis = keys_of(stream), rig.redis.client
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
        copies={"a new process": _from_store(rig, _fresh_copy, stream), **copies},
        shelved=Counter(documents=redis.hlen(keys.shelved), topics=redis.hlen(keys.shelved_topics)),
    )


async def _unfinished(store, stream):
    record = await read_stream(store, stream)
    return await unfinished_jobs(store, stream) + ["a night"] * (record.day != record.day_done)


async def _fresh_copy(store, stream):
    return (await Replica(store, stream).snapshot()).data


def _from_store(rig, read, stream):
    async def run():
        store = Store(rig.redis.url)
        try:
            return await read(store, stream)
        finally:
            await store.close()

    return asyncio.run(run())
