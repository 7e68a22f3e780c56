"""Where a list goes on: after an item with this value and this id. It holds whatever is added meanwhile."""

import math
import struct

from topicwire.store.errors import InvalidCursor
from topicwire.store.redis.layout import SORTABLE_LENGTH, sortable, unsortable


def cursor_of(value: float, id: str | int) -> str:
    return f"{sortable(value)}{id}"


def read_cursor(cursor: str) -> tuple[float, str]:
    """
    >>> read_cursor(cursor_of(-2.5, "c0ffee"))
    (-2.5, 'c0ffee')
    """
    try:
        value = unsortable(cursor[:SORTABLE_LENGTH])
    except (ValueError, struct.error):
        raise InvalidCursor from None
    if math.isnan(value) or len(cursor) <= SORTABLE_LENGTH:
        raise InvalidCursor
    return value, cursor[SORTABLE_LENGTH:]


def read_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 18):
        raise InvalidCursor
    return int(text)
