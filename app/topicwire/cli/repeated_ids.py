"""Ids that come again, for commands with no server. They follow the service's rule."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from topicwire.domain.document import Document
from topicwire.domain.receipt import IdConflict, Outcome

# Endless input must not fill the memory, so a pipe's documents are remembered in two generations of at most this size.
_REMEMBERED_IDS, _REMEMBERED_CHARACTERS = 50_000, 50_000_000
_TAKEN = "skipped, since a different article already has this id. Name a unique field with --id-field"


def with_outcomes(
    documents: Iterable[Document], zone: ZoneInfo, refuse: Callable[[str], None], *, may_forget: bool = False
) -> Iterator[tuple[Document, Outcome]]:
    """For each document that is not refused, the version to keep and what has become of it."""
    from topicwire.text.reposts import judge_repost

    recent: dict[str, Document] = {}
    earlier: dict[str, Document] = {}
    characters = 0
    for document in documents:
        if stored := recent.get(document.id) or earlier.get(document.id):
            try:
                update = judge_repost(stored, document, zone, datetime.now(UTC)).update
            except IdConflict:
                refuse(f"{document.id}: {_TAKEN}")
                continue
            if update is None:
                yield stored, "unchanged"
                continue
            document = update
        if may_forget and (len(recent) >= _REMEMBERED_IDS or characters >= _REMEMBERED_CHARACTERS):
            earlier, recent, characters = recent, {}, 0
        recent[document.id], characters = document, characters + len(document.title) + len(document.text)
        yield document, "updated" if stored else "created"
