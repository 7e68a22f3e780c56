"""A stream's nights. `start_night` is the only way in which one begins.

A night is a job, named after its day. A light one is done in the commit that starts it. A heavy one is left to a
worker, or to a batch that has to wait for it.
"""

import asyncio
from datetime import date
from functools import partial

from topicwire.detection.effects.kinds import Effect
from topicwire.detection.engine import Engine
from topicwire.detection.recluster.plan import is_night_due
from topicwire.detection.state.stream import StreamState
from topicwire.detection.still import still_of
from topicwire.domain.job import Job
from topicwire.service.jobs.lifecycle import run_job
from topicwire.service.process.compute import LONG
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.transaction import Transaction
from topicwire.store import jobs
from topicwire.store.errors import NotFound
from topicwire.store.redis.connection import Store
from topicwire.store.streams import StreamRecord, pass_night, read_stream

# Up to this many new documents, the step costs about as much as a group of posts, and less than copying the detector.
LIGHT_NIGHT_DOCUMENTS = 100
EFFECTS_A_COMMIT = 16


def start_night(transaction: Transaction) -> bool:
    """Start the night that is due, if one is. False while a heavy one is unfinished."""
    engine, state, nights = transaction.engine, transaction.engine.state, transaction.nights
    if state.day is None or (
        nights.day_done is not None and not is_night_due(state.day, nights.day_done, state.settings)
    ):
        return True
    if nights.day_done is not None:
        job = _night_job(state.day)
        transaction.writes.edit_job(job)
        if state.filed - state.reviewed > LIGHT_NIGHT_DOCUMENTS:
            return False
        engine.apply(engine.plan_night())
        nights.plans += 1
        transaction.edit_job(jobs.start(job.id), jobs.ending(job.id, "succeeded"))
    nights.day_done = state.day
    transaction.writes.set_nights(nights)
    return True


class Reclustering:
    """Plans on a still while documents keep arriving, then commits a few effects at a time."""

    def __init__(self, store: Store, stream: str, replica: Replica) -> None:
        self._store = store
        self._stream = stream
        self._replica = replica
        self._turn = asyncio.Lock()

    async def unfinished_night(self, record: StreamRecord) -> Job | None:
        """The job of the night that is due. One that failed or was cancelled is not tried again."""
        if record.day is None or not is_night_due(record.day, record.day_done, record.settings):
            return None
        try:
            job = await jobs.read_job(self._store, self._stream, _night_job(record.day).id)
        except NotFound:  # No post has started it: `recluster` has just been turned on.
            await self._replica.amend(start_night, size=LONG)
            return await self.unfinished_night(await read_stream(self._store, self._stream))
        if job.finished_at:
            await pass_night(self._store, self._stream, record.day)
            return None
        return job

    async def run_due(self) -> None:
        """Return once the night that is due has been done, here or by anyone else."""
        if job := await self.unfinished_night(await read_stream(self._store, self._stream)):
            await run_job(self._store, self._stream, job.id, self.run, joins=True)

    async def run(self, job: Job) -> None:
        async with self._turn:
            while await self._is_wanted(job):
                still, plans = await self._replica.amend(_still, size=LONG)
                await self._carry_out(job, await asyncio.to_thread(_plan, still), plans)

    async def _carry_out(self, job: Job, plan: list[Effect], plans: int) -> None:
        """Stops short if another plan has been begun since this one was made, or the job has ended."""
        for start in range(0, max(len(plan), 1), EFFECTS_A_COMMIT):
            step = partial(_apply, job, plan, start, plans + (start > 0))
            if not await self._replica.amend_after(partial(self._is_wanted, job), step, size=LONG):
                return

    async def _is_wanted(self, job: Job) -> bool:
        return (await jobs.read_job(self._store, self._stream, job.id)).finished_at is None


def _night_job(day: int) -> jobs.JobEdit:
    """Named after the day that it begins, so that all who find it due mean one job."""
    began = date.fromordinal(day).isoformat()
    return jobs.creation(f"night-{began}", "recluster", {"day": began})


def _still(transaction: Transaction) -> tuple[StreamState, int]:
    return still_of(transaction.engine.state), transaction.nights.plans


def _plan(still: StreamState) -> list[Effect]:
    return Engine(still).plan_night()


def _apply(job: Job, plan: list[Effect], start: int, plans: int, is_wanted: bool, transaction: Transaction) -> bool:
    if not is_wanted or transaction.nights.plans != plans:
        return False
    end = start + EFFECTS_A_COMMIT
    transaction.engine.apply(plan[start:end])
    transaction.nights.plans += start == 0
    if end < len(plan):
        transaction.edit_job(jobs.progress(job.id, (1 + end / len(plan)) / 2))
    else:
        transaction.edit_job(jobs.ending(job.id, "succeeded"))
        if (day := transaction.engine.state.day) and job.id == _night_job(day).id:
            transaction.nights.day_done = day
    transaction.writes.set_nights(transaction.nights)
    return True
