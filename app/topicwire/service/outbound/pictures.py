"""Fetches publishers' pictures in their readers' place, so that a publisher sees only this server."""

import asyncio
import re
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from topicwire.service.outbound.addresses import Network
from topicwire.service.outbound.guard import GuardedNetwork
from topicwire.service.outbound.http import RequestFailed, answer_to_get, body_of

MOST_PICTURE_BYTES = 5_000_000
_MOST_KEPT, _MOST_KEPT_BYTES = 1000, 32_000_000
_KEPT_SECONDS, _FAILURE_KEPT_SECONDS = 86400, 600
_SECONDS = 8
_AT_ONCE = 4
# A file's first bytes decide, whatever its server calls it. SVG is left out, because it can hold scripts.
_SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavif",
}
_HEADERS = {"Accept": ", ".join(_SIGNATURES), "Accept-Encoding": "identity"}


class Picture(NamedTuple):
    content: bytes
    media_type: str


class _Outcome(NamedTuple):
    expires: float
    picture: Picture | None
    failure: str = ""


class Pictures:
    """Keeps the latest outcomes, so that a publisher cannot count readers, and a dead link costs one wait."""

    def __init__(self, allowed: Sequence[Network]) -> None:
        self._allowed = allowed
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._kept: dict[str, _Outcome] = {}

    async def at(self, url: str) -> Picture:
        """Raises `RequestFailed`."""
        if (outcome := self._fresh(url)) is None:
            async with self._places:
                outcome = self._fresh(url) or await self._fetch(url)
        self._keep(url, outcome)
        if outcome.picture is None:
            raise RequestFailed(outcome.failure)
        return outcome.picture

    def _fresh(self, url: str) -> _Outcome | None:
        outcome = self._kept.get(url)
        return outcome if outcome and outcome.expires > monotonic() else None

    def _keep(self, url: str, outcome: _Outcome) -> None:
        """Those that were asked for longest ago make room."""
        self._kept.pop(url, None)
        self._kept[url] = outcome
        while len(self._kept) > _MOST_KEPT or self._kept_bytes() > _MOST_KEPT_BYTES:
            del self._kept[next(iter(self._kept))]

    def _kept_bytes(self) -> int:
        return sum(len(one.picture.content) for one in self._kept.values() if one.picture)

    async def _fetch(self, url: str) -> _Outcome:
        try:
            async with answer_to_get(GuardedNetwork(self._allowed), url, _HEADERS, _SECONDS) as response:
                content = bytes(await body_of(response, MOST_PICTURE_BYTES, "picture"))
            return _Outcome(monotonic() + _KEPT_SECONDS, Picture(content, _media_type(content)))
        except RequestFailed as failure:
            return _Outcome(monotonic() + _FAILURE_KEPT_SECONDS, None, str(failure))


def _media_type(content: bytes) -> str:
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return media_type
    raise RequestFailed("answered with something other than JPEG, PNG, GIF, WebP or AVIF")
