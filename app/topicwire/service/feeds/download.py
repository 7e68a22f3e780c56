"""Downloading a feed, if it has changed."""

import asyncio
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import httpx

from topicwire.service.outbound.guard import GuardedNetwork
from topicwire.service.outbound.http import answer_to_get, body_of, too_large
from topicwire.sources.feeds.parsing import MAX_FEED_BYTES

_ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Download(NamedTuple):
    """`content` may be gzipped. `conditions` are the headers for the next request."""

    content: bytes
    charset: str | None
    final_url: str
    conditions: dict[str, str]


async def fetch(network: GuardedNetwork, url: str, conditions: Mapping[str, str], seconds: float) -> Download | None:
    """None if the feed is unchanged. Raises `RequestFailed`."""
    async with answer_to_get(network, url, {"Accept": _ACCEPT, **conditions}, seconds) as response:
        return None if response.status_code == 304 and conditions else await _download(response)


async def _download(response: httpx.Response) -> Download:
    content = await body_of(response, MAX_FEED_BYTES, "feed")  # The feed's reader unpacks gzip, within the same limit.
    if response.headers.get("content-encoding", "").strip().lower() == "deflate":
        content = await asyncio.to_thread(_inflated, content)
    given = {condition: response.headers.get(name, "") for name, condition in _CONDITIONS.items()}
    conditions = {name: value for name, value in given.items() if 0 < len(value) <= 1000 and value.isascii()}
    return Download(bytes(content), response.charset_encoding, str(response.url), conditions)


def _inflated(content: bytearray) -> bytearray:
    """HTTP asks for zlib's header, but some servers leave it out, and some send the feed as it is."""
    for bits in (zlib.MAX_WBITS, -zlib.MAX_WBITS):
        with suppress(zlib.error):
            whole = (inflater := zlib.decompressobj(bits)).decompress(content, MAX_FEED_BYTES + 1)
            if len(whole) > MAX_FEED_BYTES:
                raise too_large(MAX_FEED_BYTES, "feed")
            if inflater.eof:
                return bytearray(whole)
    return content
