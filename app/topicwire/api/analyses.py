"""Routes that start analyses and read their results."""

from dataclasses import fields, make_dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, ValidationInfo, field_validator

from topicwire.api.access import READ, WRITE
from topicwire.api.bodies import read_model
from topicwire.api.ignored_parameters import page_response
from topicwire.api.jobs import accepted
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, StreamName, offset_of, queries_of, service_of
from topicwire.api.responses import JsonResponse, fields_of
from topicwire.api.schemas import Page, body_of
from topicwire.domain.analysis import (
    LINK_THRESHOLD,
    AnalysisOptions,
    AnalysisSummary,
    DocumentMixture,
    LinkWeighting,
    ScoredDocument,
)
from topicwire.domain.job import Job
from topicwire.service.analyses.submission import remove_analysis, submit_analysis

router = APIRouter(prefix="/v1/streams/{stream}/analyses", tags=["analyses"])


class AnalysisRequest(AnalysisOptions):
    """The defaults need no tuning. `language` and `timezone` default to the stream's."""

    q: str | None = Field(default=None, description="Only the documents that this search finds.")

    @field_validator("*", mode="before")
    @classmethod
    def _read_as_written(cls, value: object, info: ValidationInfo) -> object:
        """Left to pydantic, `true` would pass for one topic, and the year 2026 for a moment in 1970."""
        if info.field_name in ("since", "until") and value is not None:
            return datetime.fromisoformat(str(value))
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation is not bool:
            raise ValueError("cannot be true or false")
        return value


FinishedAnalysis = make_dataclass(
    "FinishedAnalysis", [(field.name, field.type) for field in (*fields(Job), *fields(AnalysisSummary))]
)


@router.post("", dependencies=[WRITE], status_code=202, response_model=Job, openapi_extra=body_of(AnalysisRequest))
async def start_analysis(request: Request, stream: StreamName) -> JsonResponse:
    """Have a worker find the stream's themes, and when each rose and fell. The job's id is the analysis's."""
    service = service_of(request)
    settings = (await service.queries.stream(stream)).settings
    options = await read_model(request, AnalysisRequest, language=settings.language, timezone=settings.timezone)
    return accepted(stream, await submit_analysis(service, stream, options, options.q))


@router.get("", dependencies=[READ], response_model=Page[Job])
async def list_analyses(
    request: Request, stream: StreamName, limit: Limit = DEFAULT_LIMIT, after: After = None
) -> JsonResponse:
    """List the analyses' jobs, newest first."""
    return page_response(request, await queries_of(request).analyses(stream, after, limit))


@router.get("/{id}", dependencies=[READ], response_model=FinishedAnalysis | Job)
async def get_analysis(request: Request, stream: StreamName, id: str) -> JsonResponse:
    """Read an analysis's job, and once that has succeeded its topics, with their words and trends."""
    job, summary = await service_of(request).results.describe(stream, id)
    return JsonResponse(fields_of(job) | fields_of(summary) if summary else job)


@router.get("/{id}/documents", dependencies=[READ], response_model=Page[DocumentMixture])
async def list_mixtures(
    request: Request,
    stream: StreamName,
    id: str,
    top: Annotated[int, Query(ge=1, le=20, description="The most topics to give for a document.")] = 5,
    limit: Limit = DEFAULT_LIMIT,
    after: After = None,
) -> JsonResponse:
    """List the analysed documents in order of arrival, each with its mixture of topics."""
    page = await service_of(request).results.mixtures(stream, id, offset_of(after), limit, top)
    return page_response(request, page)


@router.get("/{id}/links", dependencies=[READ], response_model=Page[ScoredDocument])
async def list_links(
    request: Request,
    stream: StreamName,
    id: str,
    document_id: str,
    threshold: Annotated[float, Query(ge=0, le=1, description="Only similarities over this.")] = LINK_THRESHOLD,
    weighting: LinkWeighting = "plain",
    limit: Limit = 20,
    after: After = None,
) -> JsonResponse:
    """List the documents on the same story as a given one, likeliest first."""
    page = await service_of(request).results.links(
        stream, id, document_id, offset_of(after), limit, threshold, weighting
    )
    return page_response(request, page)


@router.delete("/{id}", dependencies=[WRITE], status_code=204)
async def delete_analysis(request: Request, stream: StreamName, id: str) -> Response:
    """Erase an analysis with its job, which is cancelled if it has not finished."""
    await remove_analysis(service_of(request), stream, id)
    return Response(status_code=204)
