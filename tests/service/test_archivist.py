"""A busy server has a child store and index its documents, and loses nothing without one."""

import asyncio
import os
import signal
import sqlite3
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import pytest

from tests.support.servers import ApiProcess, wait_until
from topicwire.archive.follower import Follower
from topicwire.service.process import archivist
from topicwire.service.process.indexing import Index
from topicwire.service.reading.selection import DocumentFilter
from topicwire.store.errors import ArchiveUnavailable

pytestmark = pytest.mark.anyio


def ferries(first, last):
    return [{"id": str(number), "title": f"Ferry {number} runs aground"} for number in range(first, last)]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


@pytest.fixture
def busy(new_service, stream, monkeypatch):
    monkeypatch.setattr(archivist, "BUSY_DOCUMENTS", 10)
    monkeypatch.setattr(archivist, "_BUSY_SECONDS", 3600)
    monkeypatch.setattr(archivist, "_cores", lambda: 2)

    @asynccontextmanager
    async def service_with_child(**settings):
        service = new_service(**settings)
        keeping = asyncio.create_task(service.archivist.keep())
        try:
            await service.ingest_batch(stream, ferries(0, 9))
            await service.archive.catch_up(stream)
            assert service.archivist.process_id is None
            await service.ingest_batch(stream, ferries(9, 10))
            await until(lambda: service.archivist.process_id)
            assert await service.archivist.index(await service.archive.record(stream), 60) == 0
            yield service
        finally:
            keeping.cancel()
            await asyncio.wait([keeping])

    return service_with_child


async def found(service, stream):
    page = await service.search.documents(stream, DocumentFilter("ferries"))
    return page.total, page.progress


async def test_the_child_does_the_work_and_a_client_still_reads_its_writes(busy, stream, database, monkeypatch):
    async with busy(**database) as service:
        monkeypatch.delattr(Follower, "follow")
        monkeypatch.delattr(Index, "catch_up")
        await service.ingest_batch(stream, ferries(10, 30))
        assert (await service.queries.document(stream, "29")).title == "Ferry 29 runs aground"
        assert await found(service, stream) == (30, 1)
        child = service.archivist.process_id
        monkeypatch.undo()
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
async def test_the_server_takes_over_from_a_child_that_dies_or_hangs(busy, stream, monkeypatch, caplog, fault):
    async with busy() as service:
        monkeypatch.setattr(archivist, "_PATIENCE_SECONDS", 0.3)
        monkeypatch.setattr(archivist, "_PAUSE_SECONDS", 0.5)
        os.kill(child := service.archivist.process_id, fault)
        await service.ingest_batch(stream, ferries(10, 30))
        assert await found(service, stream) == (30, 1)
        await until(lambda: service.archivist.process_id not in (None, child))
    assert "its archivist failed" in caplog.text


async def test_a_read_hears_why_the_child_cannot_store(busy, stream, tmp_path):
    async with busy(database_url=f"sqlite:///{tmp_path}/archive") as service:
        with closing(sqlite3.connect(tmp_path / "archive")) as other:
            other.execute("BEGIN IMMEDIATE")
            await service.ingest_batch(stream, ferries(10, 11))
            with pytest.raises(ArchiveUnavailable, match="locked"):
                await service.queries.document(stream, "10")
        assert await found(service, stream) == (11, 1)


async def test_the_child_ends_once_the_server_is_quiet(new_service, stream, monkeypatch, caplog):
    monkeypatch.setattr(archivist, "_cores", lambda: 2)
    keeper = new_service(idle_seconds=0.2).archivist
    keeping = asyncio.create_task(keeper.keep())
    keeper.note_documents(stream, archivist.BUSY_DOCUMENTS)
    await until(lambda: keeper.process_id)
    await until(lambda: keeper.process_id is None)
    keeping.cancel()
    await asyncio.wait([keeping])
    assert not caplog.text


@pytest.mark.skipif(archivist._cores() < 2 or not Path("/proc/self/task").exists(), reason="needs Linux and two cores")
def test_the_child_does_not_outlive_a_server_that_is_killed(redis_url):
    def is_running(process_id):
        with suppress(OSError):
            return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"

    with ApiProcess(redis_url) as server:
        server.client.post("/v1/streams/news/documents/batch", json=ferries(0, 500)).raise_for_status()
        children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children")
        (child,) = wait_until(lambda: children.read_text().split())
        assert is_running(child)
    wait_until(lambda: not is_running(child))
