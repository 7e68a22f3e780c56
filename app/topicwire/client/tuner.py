"""A stream's own weights."""

import time

import orjson
from pydantic import TypeAdapter

from topicwire.client.connection import Connection, segment
from topicwire.client.errors import ServiceError
from topicwire.domain.job import Job
from topicwire.domain.tuning import TunedWeights, Tuning, TuningReport

_JOB, _TUNING, _REPORT = TypeAdapter(Job), TypeAdapter(Tuning), TypeAdapter(TuningReport)
_POLL_SECONDS = 0.5


class Tuner:
    """`Client.tuning`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def start(self) -> Job:
        """Have the weights fitted to the editors' merges and splits."""
        return _JOB.validate_python(self._connection.request("POST", "/tune", is_repeatable=False))

    def result(self, id: str, *, timeout: float | None = None) -> TuningReport:
        """Wait for the job. Raises `ServiceError` if it did not succeed, and `TimeoutError` after `timeout` seconds."""
        began = time.monotonic()
        while not (job := _JOB.validate_python(self._connection.request("GET", f"/jobs/{segment(id)}"))).finished_at:
            if timeout is not None and time.monotonic() - began >= timeout:
                raise TimeoutError(f"job {id} is still {job.status}")
            time.sleep(_POLL_SECONDS)
        if job.result is None:
            raise ServiceError(None, "no_result", job.error or f"job {id} ({job.kind}, {job.status}) has no result")
        return _REPORT.validate_python(job.result)

    def describe(self) -> Tuning:
        return _TUNING.validate_python(self._connection.request("GET", "/tune"))

    def load(self, weights: bytes | TunedWeights) -> Tuning:
        """Use the content of a file from `topicwire tune`, or another stream's weights."""
        content = weights if isinstance(weights, bytes) else orjson.dumps(weights)
        return _TUNING.validate_python(self._connection.request("PUT", "/tune", content=content))

    def reset(self) -> None:
        """Go back to the shipped weights."""
        self._connection.request("DELETE", "/tune")
