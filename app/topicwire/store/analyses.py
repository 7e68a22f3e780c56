"""Which analyses a stream has. Each is a job, whose record stays until the analysis is deleted."""

from contextlib import suppress

from topicwire.domain.job import Job
from topicwire.domain.page import Page
from topicwire.store import jobs
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import read_index

_STRIDE = 1000


async def create_analysis(store: Store, stream: str, creation: jobs.JobEdit, most_unfinished: int) -> Job | None:
    """None if the stream has that many unfinished jobs already."""
    packed = await store.run("create_analysis", stream, most_unfinished, *creation)
    return jobs.unpack_record(stream, creation.id, packed).job if packed else None


async def read_analysis(store: Store, stream: str, analysis_id: str) -> Job:
    with suppress(NotFound):
        if (job := await jobs.read_job(store, stream, analysis_id)).kind == "analysis":
            return job
    raise no_analysis(stream, analysis_id)


async def list_analyses(store: Store, stream: str, after: str | None, limit: int) -> Page[Job]:
    """Newest first."""
    ids, found = await _ids(store, stream, after, limit + 1), []
    for id in ids[:limit]:
        with suppress(NotFound):
            found.append(await jobs.read_job(store, stream, id))
    return Page(found, ids[limit - 1] if len(ids) > limit else None)


async def analysis_ids(store: Store, stream: str) -> list[str]:
    ids: list[str] = []
    while more := await _ids(store, stream, ids[-1] if ids else None, _STRIDE):
        ids += more
    return ids


async def delete_analysis(store: Store, stream: str, analysis_id: str) -> None:
    if not await store.run("delete_analysis", stream, *jobs.ending(analysis_id, "cancelled")):
        raise no_analysis(stream, analysis_id)


def no_analysis(stream: str, analysis_id: str) -> NotFound:
    return NotFound(f"stream {stream!r} has no analysis {analysis_id!r}")


async def _ids(store: Store, stream: str, after: str | None, limit: int) -> list[str]:
    return await read_index(store, stream, keys_of(stream).analyses, ["all"], after, limit, descending=True)
