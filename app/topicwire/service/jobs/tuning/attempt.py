"""One attempt at a tuning, from the stream's corrections to the end of its job. It runs in a child process."""

import asyncio
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from time import monotonic

from topicwire.archive.archive import Archive
from topicwire.detection.scoring.tuned import with_tuned
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.domain.job import Job
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TunedWeights
from topicwire.evaluation.tuning.examples import CannotTune
from topicwire.evaluation.tuning.procedure import Outcome, check_model, tune_weights
from topicwire.service.jobs.tuning.examples import read_examples
from topicwire.service.jobs.tuning.weights import set_weights
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.transaction import Transaction
from topicwire.store import jobs
from topicwire.store.errors import StoreFull, StoreUnavailable
from topicwire.store.streams import read_stream
from topicwire.store.tuning import read_tuned

_REPORT_SECONDS = 0.5
# Weights that were judged under other values of these may be no better.
_JUDGED_UNDER = {"threshold", "window_days", "recluster", "encoder"}


def attempt_tuning(runner: asyncio.Runner, archive: Archive, stream: str, job_id: str, number: int) -> None:
    _Attempt(runner, archive, stream, job_id, number).make()


@dataclass(slots=True)
class _Attempt:
    runner: asyncio.Runner
    archive: Archive
    stream: str
    job_id: str
    number: int
    reported_at: float = 0.0

    def make(self) -> None:
        run = self.runner.run
        record, (own, _) = (
            run(read_stream(self.archive.store, self.stream)),
            run(read_tuned(self.archive.store, self.stream)),
        )
        try:
            check_model(record.settings)
            examples = run(read_examples(self.archive, record))
            # From the shipped weights every time: the stream's own have seen the stories that will be left out.
            present = with_tuned(SHIPPED_WEIGHTS, own, record.settings)
            outcome = tune_weights(examples, record.settings, SHIPPED_WEIGHTS, present, self._report)
        except CannotTune as error:
            self._edit(jobs.ending(self.job_id, "failed", str(error)))
            return
        read_job = partial(jobs.read_job, self.archive.store, self.stream, self.job_id)
        run(Replica(self.archive, self.stream).amend_after(read_job, partial(self._end, outcome, record.settings, own)))

    def _end(
        self, outcome: Outcome, settings: StreamSettings, own: TunedWeights | None, job: Job, transaction: Transaction
    ) -> None:
        """The weights and the end of the job are one commit."""
        state = transaction.engine.state
        if job.finished_at or job.attempts != self.number:
            return
        if state.tuned != own or state.settings.model_dump(include=_JUDGED_UNDER) != settings.model_dump(
            include=_JUDGED_UNDER
        ):
            transaction.edit_job(
                jobs.ending(job.id, "failed", "the stream's weights or settings changed meanwhile: tune again")
            )
            return
        if outcome.weights:
            set_weights(outcome.weights, transaction)
        transaction.edit_job(jobs.result(job.id, asdict(outcome.report)), jobs.ending(job.id, "succeeded"))

    def _report(self, share: float) -> None:
        if monotonic() - self.reported_at >= _REPORT_SECONDS:
            with suppress(StoreUnavailable, StoreFull):  # Redis may be well again by the end.
                self._edit(jobs.progress(self.job_id, round(share, 4)))
            self.reported_at = monotonic()

    def _edit(self, edit: jobs.JobEdit) -> None:
        """It has no effect once the job has ended, or another worker has taken it up."""
        self.runner.run(jobs.edit_job(self.archive.store, self.stream, edit._replace(attempt=self.number)))
