"""Commands with no server read each id once. Two files that both number their rows from 1 must not pass for one."""

from collections.abc import Callable, Iterable, Iterator

from topicwire.domain.document import Document

# Endless input must not fill the memory, so a pipe's ids are remembered in two generations of this many.
_REMEMBERED_IDS = 250_000
_TAKEN = "skipped, since an earlier record with another title or text has this id. Name a unique field with --id-field"


def with_repeats_marked(
    documents: Iterable[Document], refuse: Callable[[str], None], *, may_forget: bool = False
) -> Iterator[tuple[Document, bool]]:
    """Each document, and whether it has come before. One whose id came with other words is refused."""
    seen: dict[str, int] = {}
    seen_earlier: dict[str, int] = {}
    for document in documents:
        words, known = hash((document.title, document.text)), seen.get(document.id, seen_earlier.get(document.id))
        if known is None:
            if may_forget and len(seen) >= _REMEMBERED_IDS:
                seen_earlier, seen = seen, {}
            seen[document.id] = words
        if known in (None, words):
            yield document, known is not None
        else:
            refuse(f"{document.id}: {_TAKEN}")
