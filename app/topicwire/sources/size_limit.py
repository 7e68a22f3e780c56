"""The limit on a document's size. What the service adds to a document does not count, so an export can be read back."""

from dataclasses import fields

import orjson

from topicwire.domain.stored_document import ListedDocument
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.records import parse_json

# The most that the service adds. Much of it is for two ids, the document's own and `duplicate_of`.
ADDED_BYTES = 64 * 1024

# `id` and `published_at` are among them: the service makes up the first, and spells the second in full.
_ADDED_FIELDS = {field.name for field in fields(ListedDocument)} - {"title", "source", "url", "language", "metadata"}


def is_within_limit(line: bytes, max_bytes: int) -> bool:
    """Whether a document's JSON is short enough, or would be without the fields that an export adds.

    >>> is_within_limit(b'{"text": "ferry", "topic_id": "5f0c2a1e9b7d3c41"}', 20)
    True
    >>> is_within_limit(b'{"text": "ferry aground off Skarvik"}', 20)
    False
    """
    if len(line) <= max_bytes:
        return True
    if len(line) > max_bytes + ADDED_BYTES:
        return False
    try:
        record = parse_json(line)
        if not isinstance(record, dict):
            return False
        own = (value for name, value in record.items() if name not in _ADDED_FIELDS and value is not None)
        return sum(len(orjson.dumps(value)) for value in own) <= max_bytes
    except (InvalidDocument, orjson.JSONEncodeError):
        return False
