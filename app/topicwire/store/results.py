"""What analyses found, in numbered chunks. A result counts once its job has succeeded, and then never changes.

Only its rare words do: each is kept apart with the documents that use it, and goes with the last of them.
Those that topics show are in one list. Those of the model are many, and are in short lists, to keep each read brief.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import orjson
from xxhash import xxh3_64_hexdigest

from topicwire.domain.job import Job
from topicwire.store.analyses import read_analysis
from topicwire.store.errors import Conflict, UnusableStore
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.snapshots import CHUNK_BYTES

TERMS_A_LIST = 256

Part = Literal["summary", "archive"]


class Result(NamedTuple):
    """Each of `rare_words` is a word, then the digests of its documents.

    So is each of `rare_terms`, but its word comes after the term's key and a tab.
    """

    parts: dict[Part, bytes]
    rare_words: list[list[str]]
    rare_terms: list[list[str]]


async def write_result(store: Store, stream: str, job: Job, result: Result) -> None:
    """Raises `Conflict` if the job has ended or been started again."""
    for piece, data in _pieces(result):
        if not await store.run("write_result", stream, job.id, job.attempts, piece, data):
            raise Conflict(f"this attempt at analysis {job.id} no longer counts")


async def read_part(store: Store, stream: str, analysis_id: str, part: Part) -> bytes:
    async def piece(name: str | int) -> bytes:
        return await store.call("HGET", keys_of(stream).results, f"{analysis_id}/{name}") or b""

    if contents := await piece("contents"):
        first, end, checksum = orjson.loads(contents)[part]
        data = b"".join([await piece(number) for number in range(first, end)])
        if xxh3_64_hexdigest(data) == checksum:
            return data
    await read_analysis(store, stream, analysis_id)  # It may have been deleted meanwhile.
    raise UnusableStore(f"the result of analysis {analysis_id!r} is damaged: delete it and run it again")


async def read_list(store: Store, stream: str, analysis_id: str, name: str) -> bytes | None:
    """The list `rare`, or one of `terms/0` and so on, as JSON."""
    packed: bytes | None = await store.call("HGET", keys_of(stream).results, f"{analysis_id}/{name}")
    return packed


async def replace_list(store: Store, stream: str, analysis_id: str, name: str, old: bytes, new: bytes) -> bool:
    """False if it has changed since it was read."""
    return bool(await store.run("replace_result", stream, f"{analysis_id}/{name}", old, new))


def _pieces(result: Result) -> Iterator[tuple[str | int, bytes]]:
    contents, first = {}, 0
    for part, data in result.parts.items():
        starts = range(0, len(data), CHUNK_BYTES)
        yield from enumerate((data[start : start + CHUNK_BYTES] for start in starts), first)
        contents[part] = (first, first := first + len(starts), xxh3_64_hexdigest(data))
    yield "rare", orjson.dumps(result.rare_words)
    for number, start in enumerate(range(0, len(result.rare_terms), TERMS_A_LIST)):
        yield f"terms/{number}", orjson.dumps(result.rare_terms[start : start + TERMS_A_LIST])
    yield "contents", orjson.dumps(contents)
