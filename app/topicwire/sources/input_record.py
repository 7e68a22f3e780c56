"""What every format's reader yields."""

from typing import NamedTuple


class InputRecord(NamedTuple):
    """A record, or the `InvalidDocument` that stands for one, and where it is. `item` counts within a JSON list."""

    line: int
    record: object
    item: int | None = None
    # A feed's items and single texts have the document's own field names, whatever the user has named for other files.
    has_own_names: bool = False


def over_limit(max_bytes: int) -> str:
    return f"over the limit of {max_bytes:,} bytes a document"
