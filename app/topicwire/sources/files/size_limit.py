"""The limit on a document's size. What the service adds to a document does not count, so an export can be read back."""

import orjson

from topicwire.sources.errors import InvalidDocument
from topicwire.sources.formats.json_text import parse_json

# The most that the service adds. Much of it is for two ids, the document's own and `duplicate_of`.
ADDED_BYTES = 64 * 1024

_OWN_FIELDS = {"title", "text", "source", "url", "language", "metadata"}
# The service may have made up the first, and it spells the second in full.
_COMPLETED_FIELDS = {"id", "published_at"}


def is_within_limit(line: bytes, max_bytes: int) -> bool:
    """Whether a document's JSON is short enough.

    An export and the client write every field of a document, even the null ones. In such a line only the values
    that the document was posted with count.
    """
    if len(line) <= max_bytes:
        return True
    if len(line) > max_bytes + ADDED_BYTES:
        return False
    try:
        record = parse_json(line)
        if not isinstance(record, dict) or not record.keys() >= _OWN_FIELDS | _COMPLETED_FIELDS:
            return False
        return sum(len(orjson.dumps(record[name])) for name in _OWN_FIELDS if record[name] is not None) <= max_bytes
    except (InvalidDocument, orjson.JSONEncodeError):
        return False
