"""The records of a stream's jobs. One that has finished never changes again, and was announced exactly once."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson

from topicwire.domain.job import Job, JobKind, JobStatus
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.redis.layout import keys_of
from topicwire.store.redis.pages import Json

_ANY_ATTEMPT = -1
_HELD_BY = "held_by:"


class JobEdit(NamedTuple):
    """The arguments of `edit_job` in the scripts: the record to make if there is none, and the fields to change.

    With an `attempt`, they are changed only if the job has been started just so many times.
    """

    id: str
    new: bytes = b""
    changes: bytes = b"{}"
    attempt: int = _ANY_ATTEMPT


class JobRecord(NamedTuple):
    """A job, and what only workers need to know of it.

    `asker` names the key that asked for it, and is None for a night. `holders` are the processes that have begun it and
    not handed it back.
    """

    job: Job
    asker: str | None
    holders: set[str]


def creation(job_id: str, kind: JobKind, parameters: Json, asker: str | None = None) -> JobEdit:
    # The parameters stay a string in Redis, whose JSON library would round numbers and turn [] into {}.
    fields = {"id": job_id, "kind": kind, "parameters": orjson.dumps(parameters).decode(), "status": "queued"}
    return JobEdit(job_id, orjson.dumps({**fields, "asker": asker, "progress": 0, "attempts": 0, "created_at": _now()}))


def start(job_id: str, only_if_first: bool = False, at: datetime | None = None, holder: str = "") -> JobEdit:
    held = {_HELD_BY + holder: True} if holder else {}
    changes = orjson.dumps({"status": "running", "started_at": at or _now(), **held})
    return JobEdit(job_id, changes=changes, attempt=0 if only_if_first else _ANY_ATTEMPT)


def holding(job_id: str, holder: str, is_held: bool) -> JobEdit:
    """Each holder has its own field, so this can be repeated, and can come after another's start."""
    return JobEdit(job_id, changes=orjson.dumps({_HELD_BY + holder: is_held}))


def progress(job_id: str, share: float) -> JobEdit:
    return JobEdit(job_id, changes=orjson.dumps({"progress": float(share)}))


def result(job_id: str, values: Json) -> JobEdit:
    return JobEdit(job_id, changes=orjson.dumps({"result": orjson.dumps(values).decode()}))


def ending(job_id: str, status: JobStatus, error: str | None = None) -> JobEdit:
    done = {"progress": 1} if status == "succeeded" else {}
    return JobEdit(job_id, changes=orjson.dumps({"status": status, "error": error, "finished_at": _now(), **done}))


async def edit_job(store: Store, stream: str, edit: JobEdit) -> Job:
    """Returns the job as it is afterwards."""
    return (await edit_record(store, stream, edit)).job


async def edit_record(store: Store, stream: str, edit: JobEdit) -> JobRecord:
    return unpack_record(stream, edit.id, await store.run("edit_job", stream, *edit))


async def read_job(store: Store, stream: str, job_id: str) -> Job:
    return (await read_record(store, stream, job_id)).job


async def read_record(store: Store, stream: str, job_id: str) -> JobRecord:
    return unpack_record(stream, job_id, await store.run("read_job", stream, job_id))


async def unfinished_jobs(store: Store, stream: str) -> list[str]:
    return [id.decode() for id in await store.call("ZRANGE", keys_of(stream).job_ends, "+inf", "+inf", "BYSCORE")]


async def trim_jobs(store: Store, stream: str, before: datetime) -> None:
    await store.run("trim_jobs", stream, before.timestamp())


def _now() -> str:
    return datetime.now(UTC).isoformat()


def unpack_record(stream: str, job_id: str, packed: bytes | None) -> JobRecord:
    if packed is None:
        raise NotFound(f"stream {stream!r} has no job {job_id!r}")
    fields: dict[str, Any] = {"error": None} | orjson.loads(packed)
    for name in ("created_at", "started_at", "finished_at"):
        fields[name] = datetime.fromisoformat(fields[name]) if name in fields else None
    fields.update(parameters=orjson.loads(fields["parameters"]), progress=float(fields["progress"]))
    fields["result"] = orjson.loads(fields.get("result", "null"))
    asker = fields.pop("asker", None)
    held = {name.removeprefix(_HELD_BY): fields.pop(name) for name in list(fields) if name.startswith(_HELD_BY)}
    return JobRecord(Job(**fields), asker, {holder for holder, is_held in held.items() if is_held})
