"""What a message holds: a document and its stream, or a fault."""

import math
import re
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from confluent_kafka import Message

from topicwire.client import ServiceError
from topicwire.domain.settings import STREAM_NAME_PATTERN
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.formats.json_text import parse_json
from topicwire.sources.records import parse_document

# Good enough for an order. The service reads each date again, in its stream's zone.
_ZONE = ZoneInfo("UTC")
# What has no date waits for nothing but its turn in its partition.
UNDATED = -math.inf


class Arrival(NamedTuple):
    """`record` is the document as it was written, or else why it cannot be posted."""

    message: Message
    record: dict[str, Any] | ServiceError
    stream: str = ""
    id: str = ""
    time: float = UNDATED


def read_arrival(message: Message, default_stream: str) -> Arrival:
    try:
        record = parse_json(message.value() or b"")
    except InvalidDocument as error:
        return Arrival(message, ServiceError(400, "invalid_json", error.cause))
    try:
        document = parse_document(record, _ZONE)
        id, time = document.id, document.published_at.timestamp() if document.published_at else UNDATED
    except InvalidDocument as error:
        if not isinstance(record, dict):
            return Arrival(message, ServiceError(422, "invalid_document", error.cause, error.field))
        # Only the service can judge it: a time in `IST`, for one, is sound in a stream of India.
        id, time = str(record.get("id", "")), UNDATED
    assert isinstance(record, dict)
    named, header = record.pop("stream", None), dict(message.headers() or ()).get("stream")
    stream = (header.decode(errors="replace") if isinstance(header, bytes) else header) or named or default_stream
    if not (isinstance(stream, str) and re.fullmatch(STREAM_NAME_PATTERN, stream)):
        cause = "a stream's name is up to 64 lower-case letters, digits, '-' and '_'"
        return Arrival(message, ServiceError(422, "invalid_stream", cause, "stream"))
    return Arrival(message, record, stream, id, time)
