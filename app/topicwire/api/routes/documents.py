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
    """Store a document and answer with its topic. Sending it again is safe, and gets the same assignment."""
    receipt = await service_of(request).ingest(stream, await _read_record(request), replace=replace)
    return JsonResponse(_item(receipt), 201 if receipt.created else 200)


@router.post(
    "/documents/batch", dependencies=[WRITE], response_model=schemas.BatchAnswer, openapi_extra=schemas.BATCH_BODY
)
async def post_batch(request: Request, stream: StreamName, replace: Replace = False) -> JsonResponse:
    """Store a JSON array or NDJSON of documents, in time order. One bad item does not stop the rest."""
    service = service_of(request)
    records = await read_batch(request, service.config)
    readable = [record for record in records if not isinstance(record, Problem)]
    results = iter(await service.ingest_batch(stream, readable, replace=replace))
    return JsonResponse({"items": [_item(r if isinstance(r, Problem) else next(results)) for r in records]})


@router.post("/match", dependencies=[READ], response_model=Match, openapi_extra=schemas.DOCUMENT_BODY)
async def match_document(request: Request, stream: StreamName) -> JsonResponse:
    """The assignment that a document would get, with the words behind it. Nothing is stored."""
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
    """Erase a document. Its id is refused from then on, so that a feed does not bring it back."""
    await service_of(request).erase(stream, id)
    return Response(status_code=204)


async def _read_record(request: Request) -> object:
    return decode(await read_body(request, service_of(request).config.max_document_bytes))


def _item(result: PackedReceipt | Exception) -> object:
    if isinstance(result, PackedReceipt):
        return orjson.Fragment(result.as_bytes())
    return {"error": problem_of(result).as_json()}
