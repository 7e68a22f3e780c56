"""Routes that take documents in and give them back."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Path, Query, Request, Response

from topicwire.api import schemas
from topicwire.api.access import READ, WRITE
from topicwire.api.batches import read_batch
from topicwire.api.bodies import decode, read_body
from topicwire.api.direct_route import DirectRoute
from topicwire.api.parameters import StreamName, queries_of, service_of
from topicwire.api.problems import Problem, problem_of
from topicwire.api.responses import JsonResponse
from topicwire.domain.assignment import Match
from topicwire.domain.receipt import Receipt
from topicwire.domain.stored_document import StoredDocument
from topicwire.service.writing.ingest import PackedReceipt

router = APIRouter(prefix="/v1/streams/{stream}", tags=["documents"], route_class=DirectRoute)

Replace = Annotated[
    bool, Query(description="Overwrite what is stored under the id, even a later version or a different article.")
]


@router.post(
    "/documents",
    dependencies=[WRITE],
    status_code=201,
    response_model=Receipt,
    responses={200: {"model": Receipt, "description": "The id was known."}},
    openapi_extra=schemas.DOCUMENT_BODY,
)
async def post_document(request: Request, stream: StreamName, replace: Replace = False) -> JsonResponse:
    """Store a document and answer with its topic. Sending it again is safe, and gets the same assignment.

    The answer's `topic_id` is null if the document has no usable word. Its `candidates` are up to five topics, and
    `model` names the model that decided, which may be the fallback. The codes of `warnings` are `no_words`,
    `older_version`, `dropped_fields`, `date_borrowed`, `date_in_future`, `date_far_ahead`, `date_far_behind`,
    `no_embedding` and `encoder_failed`.

    Under a known id, a new version is an update: it has the same link, keeps most of the text, or tells of what the
    stored headline does. It keeps its topic and its `duplicate_of`. One with an earlier `published_at` changes nothing,
    unless the stored date is in the future. An id that a client would read as another path, such as `..`, is refused.
    """
    receipt = await service_of(request).ingest(stream, await _read_record(request), replace=replace)
    return JsonResponse(_item(receipt), 201 if receipt.created else 200)


@router.post(
    "/documents/batch", dependencies=[WRITE], response_model=schemas.BatchAnswer, openapi_extra=schemas.BATCH_BODY
)
async def post_batch(request: Request, stream: StreamName, replace: Replace = False) -> JsonResponse:
    """Store a JSON array or NDJSON of documents, in time order. One bad item does not stop the rest.

    It is answered in the order of the request. It is not atomic: if it fails midway, its oldest documents are stored,
    and sending it again completes it. If the stream is deleted meanwhile, it stops with 404. Where most of its known
    ids belong to other articles, only the same link or the very same words make an update.

    It waits for each night that it crosses, so it gets the same topics as `topicwire detect`. In a replay, an undated
    document that follows old news takes the stream's clock, with the warning `date_borrowed`.
    """
    service = service_of(request)
    records = await read_batch(request, service.config)
    readable = [record for record in records if not isinstance(record, Problem)]
    results = iter(await service.ingest_batch(stream, readable, replace=replace))
    return JsonResponse({"items": [_item(r if isinstance(r, Problem) else next(results)) for r in records]})


@router.post("/match", dependencies=[READ], response_model=Match, openapi_extra=schemas.DOCUMENT_BODY)
async def match_document(request: Request, stream: StreamName) -> JsonResponse:
    """The assignment that a document would get, with the words behind it. Nothing is stored.

    An undated document is timed now, so give `published_at` to match against an archive.
    """
    return JsonResponse(await service_of(request).match(stream, await _read_record(request)))


@router.get("/documents", dependencies=[READ], response_model=StoredDocument)
async def get_document_by_query(request: Request, stream: StreamName, id: Annotated[str, Query()]) -> JsonResponse:
    """Read a document whose id, such as a URL, a proxy might mangle in a path."""
    return await get_document(request, stream, id)


@router.get("/documents/{id:path}", dependencies=[READ], response_model=StoredDocument)
async def get_document(request: Request, stream: StreamName, id: Annotated[str, Path()]) -> JsonResponse:
    """Read a document, with its assignment and its current topic."""
    return JsonResponse(await queries_of(request).document(stream, id))


@router.delete("/documents", dependencies=[WRITE], status_code=204)
async def delete_document_by_query(request: Request, stream: StreamName, id: Annotated[str, Query()]) -> Response:
    """Erase a document whose id, such as a URL, a proxy might mangle in a path."""
    return await delete_document(request, stream, id)


@router.delete("/documents/{id:path}", dependencies=[WRITE], status_code=204)
async def delete_document(request: Request, stream: StreamName, id: Annotated[str, Path()]) -> Response:
    """Erase a document. Its id is refused from then on, so that a feed does not bring it back.

    Its words leave the journal and snapshots within seconds; after an update or an expiry, within an hour. An answer or
    an event that quotes them takes its topic's present `label` and `headline`. In events and in its copies'
    `duplicate_of`, its id becomes `erased:` and its `id_digest`. A topic that is left empty leaves the lists, but its
    id still resolves.
    """
    await service_of(request).erase(stream, id)
    return Response(status_code=204)


async def _read_record(request: Request) -> object:
    return decode(await read_body(request, service_of(request).config.max_document_bytes))


def _item(result: PackedReceipt | Exception) -> object:
    if isinstance(result, PackedReceipt):
        return orjson.Fragment(result.as_bytes())
    return {"error": problem_of(result).as_json()}
