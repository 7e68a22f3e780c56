"""Routes that start analyses and read their results."""

from dataclasses import fields, make_dataclass
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, ValidationInfo, field_validator

from topicwire.api.access import READ, WRITE
from topicwire.api.batches import read_batch
from topicwire.api.bodies import read_model
from topicwire.api.parameters import DEFAULT_LIMIT, After, Limit, StreamName, offset_of, queries_of, service_of
from topicwire.api.problems import Problem, problem_of
from topicwire.api.responses import JsonResponse, fields_of
from topicwire.api.routes.jobs import accepted
from topicwire.api.schemas import BATCH_BODY, Page, QueryText, Rejection, body_of
from topicwire.domain.analysis import (
    LINK_THRESHOLD,
    MOST_TOPICS,
    AnalysisOptions,
    AnalysisSummary,
    DocumentMixture,
    InferredMixture,
    LinkWeighting,
    ScoredDocument,
)
from topicwire.domain.document import Document
from topicwire.domain.job import Job
from topicwire.service.jobs.analyses.submission import remove_analysis, submit_analysis
from topicwire.service.process.compute import LONG, compute
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.records import parse_document

router = APIRouter(prefix="/v1/streams/{stream}/analyses", tags=["analyses"])


class AnalysisRequest(AnalysisOptions):
    """The defaults need no tuning. `language` and `timezone` default to the stream's."""

    q: QueryText | None = Field(default=None, description="Only the documents that this search finds.")

    @field_validator("*", mode="before")
    @classmethod
    def _read_as_written(cls, value: object, info: ValidationInfo) -> object:
        """Left to pydantic, `true` would pass for one topic, and the year 2026 for a moment in 1970."""
        if info.field_name in ("since", "until") and value is not None:
            return datetime.fromisoformat(str(value))
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation is not bool:
            raise ValueError("cannot be true or false")
        return value


class Inferences(BaseModel):
    items: list[InferredMixture | Rejection] = Field(description="In the order of the request.")


FinishedAnalysis = make_dataclass(
    "FinishedAnalysis", [(field.name, field.type) for field in (*fields(Job), *fields(AnalysisSummary))]
)


@router.post("", dependencies=[WRITE], status_code=202, response_model=Job, openapi_extra=body_of(AnalysisRequest))
async def start_analysis(request: Request, stream: StreamName) -> JsonResponse:
    """Have a worker find the stream's themes, and when each rose and fell. The job's id is the analysis's.

    It covers the documents that are stored when it starts. One without `published_at` is in no period and no trend. A
    document that is erased later leaves the result at once, and so does a word that up to ten documents used, when the
    last of them goes. Sizes, trends and commoner words stay.
    """
    service = service_of(request)
    settings = (await service.queries.stream(stream)).settings
    options = await read_model(request, AnalysisRequest, language=settings.language, timezone=settings.timezone)
    return accepted(stream, await submit_analysis(service, stream, options, options.q))


@router.get("", dependencies=[READ], response_model=Page[Job])
async def list_analyses(
    request: Request, stream: StreamName, limit: Limit = DEFAULT_LIMIT, after: After = None
) -> JsonResponse:
    """List the analyses' jobs, newest first."""
    return JsonResponse(await queries_of(request).analyses(stream, after, limit))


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
    return JsonResponse(page)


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
    return JsonResponse(page)


@router.post("/{id}/infer", dependencies=[READ], response_model=Inferences, openapi_extra=BATCH_BODY)
async def infer_mixtures(
    request: Request,
    stream: StreamName,
    id: str,
    top: Annotated[int, Query(ge=1, le=MOST_TOPICS, description="The most topics to give for a document.")] = 5,
) -> JsonResponse:
    """The mixtures of documents that the analysis has not seen, sent as a batch is. Nothing is stored."""
    service = service_of(request)
    zone = (await service.queries.stream(stream)).settings.zone
    records = await read_batch(request, service.config)
    items = await compute(LONG, _documents, records, zone, service.config.max_metadata_depth)
    mixtures = iter(
        await service.results.infer(stream, id, [item for item in items if isinstance(item, Document)], top)
    )
    answers = [next(mixtures) if isinstance(item, Document) else {"error": item.as_json()} for item in items]
    return JsonResponse({"items": answers})


@router.delete("/{id}", dependencies=[WRITE], status_code=204)
async def delete_analysis(request: Request, stream: StreamName, id: str) -> Response:
    """Erase an analysis with its job, which is cancelled if it has not finished."""
    await remove_analysis(service_of(request), stream, id)
    return Response(status_code=204)


def _documents(records: list[object], zone: ZoneInfo, max_depth: int) -> list[Document | Problem]:
    def read(record: object) -> Document | Problem:
        try:
            return record if isinstance(record, Problem) else parse_document(record, zone, max_depth=max_depth)
        except InvalidDocument as error:
            return problem_of(error)

    return list(map(read, records))
