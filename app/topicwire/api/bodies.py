"""Request bodies, within limits of size and time. Any content type is accepted: `curl -d` sends a wrong one."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from topicwire.api.parameters import service_of
from topicwire.api.problems import Problem
from topicwire.sources.errors import InvalidDocument
from topicwire.sources.formats.json_text import parse_json

Model = TypeVar("Model", bound=BaseModel)

_SLOWEST_BYTES_A_SECOND = 10_000


def too_large(what: str, limit: int, setting: str) -> Problem:
    return Problem(413, "too_large", f"over the limit of {limit:,} {what} (TOPICWIRE_{setting.upper()})")


def document_too_large(limit: int) -> Problem:
    return too_large("bytes a document", limit, "max_document_bytes")


async def read_body(request: Request, limit: int, excess: Callable[[int], Problem] = document_too_large) -> bytes:
    """A body counts against the limit on waiting bytes, so one that stalls or trickles must not stay for ever.

    The deadline starts one timeout ahead. Each chunk moves it later, but never more than one timeout ahead.
    """
    if request.headers.get("content-encoding", "identity") != "identity":
        raise Problem(415, "unsupported_encoding", "send the body uncompressed", "Content-Encoding")
    if int(request.headers.get("content-length", 0)) > limit:
        raise excess(limit)
    seconds, clock = service_of(request).config.upload_timeout_seconds, asyncio.get_running_loop().time
    chunks, size, deadline = list[bytes](), 0, clock() + seconds
    while True:
        try:
            async with asyncio.timeout_at(deadline):
                message = await request.receive()
        except TimeoutError:
            cause = f"the body stopped for {seconds:g} seconds, or came too slowly (TOPICWIRE_UPLOAD_TIMEOUT_SECONDS)"
            raise Problem(408, "upload_timeout", cause) from None
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        chunks.append(chunk := message.get("body", b""))
        if (size := size + len(chunk)) > limit:
            raise excess(limit)
        if not message.get("more_body"):
            return b"".join(chunks)
        deadline = min(deadline + len(chunk) / _SLOWEST_BYTES_A_SECOND, clock() + seconds)


def decode(body: bytes) -> object:
    try:
        return parse_json(body)
    except InvalidDocument as error:
        raise Problem(400, "invalid_json", error.cause) from None


async def read_model(request: Request, model: type[Model], **defaults: object) -> Model:
    body = decode(await read_body(request, service_of(request).config.max_document_bytes) or b"{}")
    try:
        return model.model_validate(defaults | body if isinstance(body, dict) else body)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        cause = (
            "expected a JSON object" if first["type"] == "model_type" else first["msg"].removeprefix("Value error, ")
        )
        raise Problem(422, "invalid_body", cause, field or None) from None
