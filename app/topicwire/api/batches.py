"""Cuts a batch into its items before any is parsed, so that a bad item fails alone and limits apply early."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from itertools import islice

from fastapi import Request

from topicwire.api.bodies import decode, document_too_large, read_body, too_large
from topicwire.api.problems import Problem
from topicwire.service.config import ServerConfig
from topicwire.service.process.compute import compute
from topicwire.sources.files.size_limit import is_within_limit

_LINE = re.compile(rb"\S[^\n]*")
_STRING = rb'"[^"]*+"'
_UP_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|%s)*+([\[\]{}])' % _STRING, re.DOTALL)
_UP_TO_BRACKET_OR_COMMA = re.compile(rb'(?:[^"\[\]{},]++|%s)*+([\[\]{},])' % _STRING, re.DOTALL)


async def read_batch(request: Request, config: ServerConfig) -> list[object]:
    """The records of a JSON array or of NDJSON. One that cannot be read is a `Problem`."""
    body = await read_body(
        request, config.max_batch_bytes, partial(too_large, "bytes a batch", setting="max_batch_bytes")
    )
    return await compute(len(body), _records, body, config)


def split_batch(body: bytes, max_item_bytes: int) -> Iterator[bytes]:
    """
    >>> list(split_batch(b'[{"a": "],"}, [1, 2],3]', 100))
    [b'{"a": "],"}', b' [1, 2]', b'3']
    """
    body = body.removeprefix(BOM_UTF8).strip()
    return _array_items(body, max_item_bytes) if body.startswith(b"[") else (line[0] for line in _LINE.finditer(body))


def _records(body: bytes, config: ServerConfig) -> list[object]:
    items = list(islice(split_batch(body, config.max_document_bytes), config.max_batch_documents + 1))
    if len(items) > config.max_batch_documents:
        raise too_large("documents a batch", config.max_batch_documents, "max_batch_documents")
    return [_record(item, config.max_document_bytes) for item in items]


def _record(item: bytes, limit: int) -> object:
    try:
        return decode(item) if is_within_limit(item, limit) else document_too_large(limit)
    except Problem as problem:
        return problem


def _array_items(body: bytes, max_item_bytes: int) -> Iterator[bytes]:
    start = at = depth = 1
    brackets = 0
    # With these escapes blanked, a string ends at its next quote, which is several times as quick to find.
    plain = body.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
    while depth:
        found = (_UP_TO_BRACKET if depth > 1 else _UP_TO_BRACKET_OR_COMMA).match(plain, at)
        if not found:
            raise Problem(400, "invalid_json", f"the array breaks off in the item at byte {start + 1}")
        mark, at = found[1], found.end()
        depth += (mark in b"[{") - (mark in b"]}")
        brackets += 1
        if brackets > max_item_bytes:  # The item is too large already, so do not search on for its end.
            raise document_too_large(max_item_bytes)
        if mark == b"," or not depth:
            if (item := body[start : at - 1]).strip() or mark == b",":
                yield item
            start, brackets = at, 0
    if at < len(body) or mark != b"]":
        raise Problem(400, "invalid_json", f"the array should end with ']' at byte {at}, and nothing should follow")
