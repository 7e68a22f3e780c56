"""Work on a stream that goes on after its request was answered."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

JobKind = Literal["recluster", "analysis", "tune"]
JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]


@dataclass(frozen=True, slots=True)
class Job:
    """`progress` runs from 0 to 1. `attempts` is over 1 when it was started again, as after a worker's death.

    Only a tuning that has succeeded has a `result`.
    """

    id: str
    kind: JobKind
    parameters: dict[str, Any]
    status: JobStatus
    progress: float
    error: str | None
    attempts: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    result: dict[str, Any] | None = None
