"""Asking for an analysis, and removing it."""

import math
from datetime import datetime

from topicwire.analysis.memory import estimate_memory
from topicwire.archive.documents import Sample, sample_documents
from topicwire.domain.analysis import AnalysisOptions
from topicwire.domain.job import Job
from topicwire.search.query import parse_query
from topicwire.service.errors import AnalysisTooLarge
from topicwire.service.jobs.lifecycle import MOST_UNFINISHED_JOBS, enqueue_job, new_job, too_many_jobs
from topicwire.service.service import Service
from topicwire.store.analyses import create_analysis, delete_analysis


async def submit_analysis(service: Service, stream: str, options: AnalysisOptions, q: str | None = None) -> Job:
    if q:
        parse_query(q)  # A sample says little about how much a query finds, so only the worker checks the memory.
    else:
        record = await service.archive.record(stream)
        sample = await service.archive.read(record, sample_documents, record.document_count)
        _check_memory(options, sample, service.config.max_analysis_bytes)
    query = {"q": q} if q else {}
    creation = new_job("analysis", options.model_dump(mode="json", exclude={"q"}) | query)
    job = await create_analysis(service.store, stream, creation, MOST_UNFINISHED_JOBS)
    if job is None:
        raise too_many_jobs()
    await enqueue_job(service.queue, stream, job)
    return job


async def remove_analysis(service: Service, stream: str, analysis_id: str) -> None:
    """Its job is cancelled if it has not finished."""
    await delete_analysis(service.store, stream, analysis_id)


def _check_memory(options: AnalysisOptions, sample: Sample, limit: int) -> None:
    """A sample can miss a short period, so the worker counts again as it reads."""
    sizes = [size for date, size in sample.documents if _is_in_period(date, options)]
    if not sizes:
        return
    scale = sample.total / len(sample.documents)
    needed = estimate_memory(options, math.ceil(len(sizes) * scale), math.ceil(sum(sizes) * scale))
    if needed > limit:
        raise AnalysisTooLarge(
            f"the analysis would need about {needed / 1e6:,.0f} MB of memory, over the limit of {limit / 1e6:,.0f} MB"
            " (TOPICWIRE_MAX_ANALYSIS_BYTES): choose a shorter period or fewer topics"
        )


def _is_in_period(date: datetime | None, options: AnalysisOptions) -> bool:
    if date is None:
        return not (options.since or options.until)
    since = options.seconds_of(options.since) if options.since else -math.inf
    until = options.seconds_of(options.until) if options.until else math.inf
    return since <= options.seconds_of(date) < until
