"""An analysis's rare words. Each is blanked once its documents are all gone, or have all lost it."""

import re
from itertools import count

import orjson

from topicwire.archive.archive import Archive
from topicwire.archive.documents import read_documents, read_rewritten
from topicwire.archive.view import View
from topicwire.domain.stored_document import StoredDocument
from topicwire.store.analyses import analysis_ids
from topicwire.store.results import read_list, replace_list


async def read_rare_words(archive: Archive, stream: str, analysis_id: str) -> list[str]:
    """An erased one is empty."""
    return await _sifted(archive, stream, analysis_id, "rare")


async def read_rare_keys(archive: Archive, stream: str, analysis_id: str, number: int) -> list[int]:
    """The keys in one list of the model's rare terms. An erased term has 0, and a list past the last is empty."""
    terms = await _sifted(archive, stream, analysis_id, f"terms/{number}")
    return [int(term.partition("\t")[0] or 0) for term in terms]


async def erase_unused_words(archive: Archive, stream: str) -> None:
    for analysis_id in await analysis_ids(archive.store, stream):
        await read_rare_words(archive, stream, analysis_id)
        for number in count():
            if not await read_rare_keys(archive, stream, analysis_id, number):
                break


async def _sifted(archive: Archive, stream: str, analysis_id: str, name: str) -> list[str]:
    while packed := await read_list(archive.store, stream, analysis_id, name):
        kept = await archive.read(stream, _still_used, entries := orjson.loads(packed))
        if kept == entries or await replace_list(archive.store, stream, analysis_id, name, packed, orjson.dumps(kept)):
            return [word for word, *_ in kept]
    return []


def _still_used(view: View, entries: list[list[str]]) -> list[list[str]]:
    rewritten = read_rewritten(view, {digest for _, *digests in entries for digest in digests})

    def is_used(word: str, digests: list[str]) -> bool:
        stored = [digest for digest in digests if digest in rewritten]
        if not all(map(rewritten.get, stored)):
            return True
        documents = read_documents(view, stored, StoredDocument)
        return any(_has_word(f"{one.title} {one.text}", word.rpartition("\t")[2]) for one in documents)

    return [entry if is_used(entry[0], entry[1:]) else [""] for entry in entries]


def _has_word(text: str, word: str) -> bool:
    """Whole, unless it is of a script without spaces."""
    before, after = (r"\b" if end.isascii() and end.isalnum() else "" for end in (word[:1], word[-1:]))
    return bool(re.search(f"{before}{re.escape(word)}{after}", text, re.IGNORECASE))
