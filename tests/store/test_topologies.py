"""The service and its worker on a Cluster and behind Sentinel, through the death of a primary."""

import asyncio
from contextlib import aclosing, asynccontextmanager, suppress

import orjson
import pytest
from pydantic import ValidationError

from tests.support.servers import data_dir_of, wait_until
from tests.support.topologies import SENTINEL_PASSWORD, Nodes, has_caught_up, stream_on
from tests.support.wire import invented_records
from topicwire.domain.event import ANY_EVENT
from topicwire.service.config import ServerConfig
from topicwire.service.jobs.lifecycle import submit_job
from topicwire.service.service import Service
from topicwire.store.errors import StoreUnavailable, UnusableStore
from topicwire.store.jobs import read_job
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import STREAM_NAMES, keys_of
from topicwire.store.streams import read_stream, stream_names
from topicwire.worker.runner import work

RECORDS = invented_records(40, minutes_apart=1)


@pytest.fixture
def nodes(tmp_path):
    with Nodes(tmp_path) as nodes:
        yield nodes


@asynccontextmanager
async def working(url):
    pace = {"upkeep_seconds": 0.2, "lease_seconds": 2, "snapshot_after_bytes": 1}
    service = Service(ServerConfig(redis_url=url, data_dir=data_dir_of(url), **pace))
    worker = asyncio.create_task(work(service))
    try:
        await service.start()
        async with asyncio.timeout(180):
            yield service
    finally:
        worker.cancel()
        await asyncio.wait([worker])
        await service.close()


async def patiently(call, *arguments):
    """As a client does on 503."""
    while True:
        with suppress(StoreUnavailable):
            return await call(*arguments)
        await asyncio.sleep(0.1)


async def have_a_job_done(service, stream):
    job = await patiently(submit_job, service.store, service.queue, stream, "recluster", {})
    while not job.finished_at:
        await asyncio.sleep(0.05)
        job = await patiently(read_job, service.store, stream, job.id)
    assert job.status == "succeeded"


async def hear_until_two_jobs_end(service, stream):
    heard = []
    async with aclosing(service.subscriptions.follow(stream, "0", ANY_EVENT)) as pages:
        async for page in pages:
            heard += page.items if page else []
            if sum(event.type == "recluster.finished" for event in heard) == 2:
                break
    return heard


async def survive_failover(service, stream, primary, replica):
    hearing = asyncio.create_task(hear_until_two_jobs_end(service, stream))
    before = await service.ingest_batch(stream, RECORDS[:20])
    await have_a_job_done(service, stream)
    await service.tidy(stream)
    await asyncio.to_thread(wait_until, lambda: has_caught_up(replica, primary))
    primary.process.kill()

    after = await patiently(service.ingest_batch, stream, RECORDS)
    await have_a_job_done(service, stream)
    assert [receipt.assignment for receipt in after[:20]] == [receipt.assignment for receipt in before]
    newcomer = Store(service.store.url_for(stream))  # As in an analysis's process.
    assert (await patiently(read_stream, newcomer, stream)).document_count == len(RECORDS)
    await newcomer.close()
    assert replica.hlen(keys_of(stream).fingerprints) == len(RECORDS)
    assert (await read_stream(service.store, stream)).snapshot_bytes > 0
    heard = await hearing
    assert heard == (await service.queries.events(stream, ANY_EVENT.types, None, 1000)).items
    founded = [answer["topic_id"] for receipt in after if (answer := orjson.loads(receipt.assignment))["is_new"]]
    assert [event.data["topic_id"] for event in heard if event.type == "topic.created"] == founded


async def complaint(url):
    store = Store(url)
    with pytest.raises(UnusableStore) as caught:
        await store.check()
    await store.close()
    return str(caught.value)


@pytest.mark.anyio
async def test_a_cluster_spreads_streams_and_outlives_the_node_in_its_url(nodes):
    primaries, replica = nodes.cluster()
    url, streams = nodes.url("rediss+cluster", primaries[:1]), [stream_on(number) for number in range(3)]
    async with working(url) as service:
        for stream, primary in zip(streams[1:], primaries[1:], strict=True):
            await patiently(service.ingest_batch, stream, RECORDS)
            assert primary.hlen(keys_of(stream).fingerprints) == len(RECORDS)
        await asyncio.gather(*(read_stream(service.store, streams[1]) for _ in range(100)))  # More than a pool holds.
        await survive_failover(service, streams[0], primaries[0], replica)
        await patiently(service.delete, streams[1])
        assert set(await stream_names(service.store)) == {streams[0], streams[2]}

    elsewhere = next(node for node in primaries[1:] if not node.keys(STREAM_NAMES))
    assert "redis+cluster://" in await complaint(nodes.url("rediss", [elsewhere]))
    primaries[2].config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
    assert "noeviction" in await complaint(nodes.url("rediss+cluster", primaries[1:2]))
    assert "password" in await complaint(nodes.url("rediss+cluster", primaries[1:2]).replace("word@", "@"))


@pytest.mark.anyio
async def test_sentinels_lead_to_the_new_primary(nodes):
    primary, gone = nodes.server(), nodes.server()
    gone.process.kill()
    replica = nodes.replica(primary)
    sentinel = nodes.sentinel(primary)
    wait_until(lambda: [known["master-link-status"] for known in sentinel.sentinel_slaves("news")] == ["ok"])
    url = nodes.url("rediss+sentinel", [gone, sentinel], "/news", f"&sentinel_password={SENTINEL_PASSWORD}")
    async with working(url) as service:
        await survive_failover(service, "news", primary, replica)


@pytest.mark.anyio
async def test_a_url_that_does_not_suit_its_server_is_explained(nodes):
    node = nodes.server()
    node.execute_command("ACL SETUSER guest on nopass +ping")
    url = nodes.url("rediss", [node])
    assert "password" in await complaint(url.replace("word@", "@"))
    assert "certificate" in await complaint(url.partition("?")[0])
    assert "permission" in await complaint(url.replace("//topicwire:", "//guest:"))
    assert "not a cluster" in await complaint(nodes.url("rediss+cluster", [node]))


@pytest.mark.parametrize(
    "url",
    [
        "http://:hunter2@localhost",
        "redis://:hunter2/x@localhost",
        "redis://localhost?pasword=hunter2",
        "redis+cluster://:hunter2@localhost:7000,localhost:7001",
        "redis+cluster://:hunter2@localhost/3",
        "redis+sentinel://:hunter2@localhost",
    ],
)
def test_a_malformed_url_is_refused_without_being_shown(url):
    with pytest.raises(ValidationError, match="redis_url") as caught:
        ServerConfig(redis_url=url)
    assert "hunter2" not in str(caught.value)
