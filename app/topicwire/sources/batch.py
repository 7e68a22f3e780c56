"""A batch's records as documents."""

from collections.abc import Callable, Sequence

from topicwire.domain.document import Document
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.ordering import time_order


def parse_batch(
    records: Sequence[object], parse: Callable[[object], Document]
) -> tuple[dict[int, Document], dict[int, InvalidDocument]]:
    """The documents in processing order, and the errors, each under its record's index."""
    parsed: list[tuple[int, Document]] = []
    errors: dict[int, InvalidDocument] = {}
    for index, record in enumerate(records):
        try:
            parsed.append((index, parse(record)))
        except InvalidDocument as error:
            errors[index] = error
    return dict(parsed[at] for at in time_order([document for _, document in parsed])), errors
