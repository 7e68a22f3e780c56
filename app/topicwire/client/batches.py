"""Documents as the bodies of requests."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import orjson
from pydantic import TypeAdapter

from topicwire.client.connection import Connection, error_of
from topicwire.client.errors import ServiceError
from topicwire.domain.document import Document
from topicwire.frames import Frame, items_of, record_of
from topicwire.sources.formats.json_text import parse_json

Postable = Document | Mapping[str, Any] | str
T = TypeVar("T")

_BATCH_DOCUMENTS = 256
_BATCH_BYTES = 8 * 1024 * 1024


def send_in_batches(
    connection: Connection,
    path: str,
    documents: Frame | Iterable[Postable],
    answer: TypeAdapter[T],
    query: Mapping[str, object],
    *,
    oldest_first: bool = False,
) -> list[T | ServiceError]:
    """An answer or an error for each document, in the order given."""
    if isinstance(documents, str | Mapping | Document):
        raise TypeError(f"expected a DataFrame or a list of documents, not a single {type(documents).__name__}")

    def send(batch: list[bytes]) -> list[T | ServiceError]:
        try:
            items = connection.request("POST", path, content=b"\n".join(batch), params=query)["items"]
        except ServiceError as error:
            if error.status != 413:
                raise
            # The service, or a proxy before it, has a lower limit than ours.
            half = len(batch) // 2
            return send(batch[:half]) + send(batch[half:]) if half else [error]
        return [error_of(item["error"]) if "error" in item else answer.validate_python(item) for item in items]

    def send_all(items: Iterable[bytes | ServiceError]) -> Iterator[T | ServiceError]:
        for batch in _batches(items):
            sent = iter(send([item for item in batch if isinstance(item, bytes)]))
            yield from (next(sent) if isinstance(item, bytes) else item for item in batch)

    encoded = map(_json_or_error, items_of(documents))
    if not oldest_first or isinstance(documents, Iterator):  # An iterator may be slow, or too long to hold.
        return list(send_all(encoded))
    items = list(encoded)
    # The service sorts each batch, but cannot see across them.
    order = _time_order(items, _zone_of(connection)) if len(list(_batches(items))) > 1 else range(len(items))
    answers = dict(zip(order, send_all(items[at] for at in order), strict=True))
    return [answers[at] for at in range(len(items))]


def document_json(document: Postable) -> bytes:
    try:
        fields = vars(document) if isinstance(document, Document) else record_of(document)
        return _json_of(fields)
    except (TypeError, RecursionError) as error:
        raise ServiceError(422, "invalid_document", f"cannot be sent as JSON: {error}") from None


def _json_of(value: object) -> bytes:
    """orjson refuses half an emoji and a very large number. JSON can hold both, so the service is to judge them."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:
        if isinstance(value, str | int):
            return json.dumps(value).encode()
        if isinstance(value, list | tuple):
            return b"[%b]" % b",".join(map(_json_of, value))
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return b"{%b}" % b",".join(_json_of(key) + b":" + _json_of(item) for key, item in value.items())
        raise


def _json_or_error(document: Postable) -> bytes | ServiceError:
    try:
        return document_json(document)
    except ServiceError as error:
        return error


def _zone_of(connection: Connection) -> ZoneInfo:
    try:
        return ZoneInfo(connection.request("GET", "")["timezone"])
    except ServiceError as error:
        if error.code != "not_found":
            raise
        return ZoneInfo("UTC")


def _time_order(items: list[bytes | ServiceError], zone: ZoneInfo) -> list[int]:
    """Those that will be refused come last."""
    from topicwire.sources.batch import parse_batch  # Slow to load, and seldom needed.
    from topicwire.sources.records import parse_document

    def parse(item: object) -> Document:
        return parse_document(parse_json(item) if isinstance(item, bytes) else None, zone)

    sound, faulty = parse_batch(items, parse)
    return [*sound, *faulty]


def _batches(documents: Iterable[bytes | ServiceError]) -> Iterator[list[bytes | ServiceError]]:
    batch: list[bytes | ServiceError] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document) if isinstance(document, bytes) else 0
        if len(batch) == _BATCH_DOCUMENTS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
