"""Names the fields of a posted record that its document does not keep."""

from dataclasses import fields

from topicwire.domain.assignment import Caveat
from topicwire.domain.document import Document
from topicwire.domain.stored_document import StoredDocument
from topicwire.sources.fields import find_parts, is_blank

# These are kept, or else their record is refused.
_ALWAYS_KEPT = frozenset(Document.model_fields) - {"author", "image"}
# What the service adds to a line of an export. It works these out again.
_EXPORTED = {"id_digest", "cursor", *(one.name for one in fields(StoredDocument))} - Document.model_fields.keys()
_MOST_NAMED, _LONGEST_NAME = 20, 60


def dropped_fields(record: object, document: Document) -> Caveat | None:
    """An empty field loses nothing, and an object counts as kept if any part of the document is in it.

    >>> record = {"headline": "Ferry", "text": "Aground.", "summary": "Stuck.", "desk": "sea", "tags": []}
    >>> dropped_fields(record, Document(title="Ferry", text="Aground.")).detail
    "Not stored: 'summary', 'desk'. To keep a field, put it in metadata."
    """
    if not isinstance(record, dict):
        return None
    names = [name for name in record if name not in _ALWAYS_KEPT and vars(document).get(name) is None]
    if not (names := [name for name in names if not (is_blank(record[name]) or record[name] in ([], {}))]):
        return None
    paths = [path for part, (path, _) in find_parts(record, {}).items() if getattr(document, part, True) is not None]
    kept = {*paths, *(path.partition(".")[0] for path in paths), *(_EXPORTED if "counted_at" in record else ())}
    if not (names := [name for name in names if name not in kept]):
        return None
    listed = ", ".join(repr(name[:_LONGEST_NAME]) for name in names[:_MOST_NAMED])
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return Caveat("dropped_fields", f"Not stored: {listed}{rest}. To keep a field, put it in metadata.")
