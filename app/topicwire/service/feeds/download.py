"""Downloading a feed, if it has changed."""

import asyncio
import zlib
from collections.abc import Mapping
from contextlib import aclosing, suppress
from typing import NamedTuple

import httpx

from topicwire.service.outbound.guard import GuardedNetwork
from topicwire.service.outbound.http import RequestFailed, exchange, guarded_client, refusal_in
from topicwire.sources.feeds.parsing import MAX_FEED_BYTES

_MOST_REDIRECTS = 5
_ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
_TOO_LARGE = f"over the limit of {MAX_FEED_BYTES:,} bytes a feed"
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Download(NamedTuple):
    """`content` may be gzipped. `conditions` are the headers for the next request."""

    content: bytes
    charset: str | None
    final_url: str
    conditions: dict[str, str]


async def fetch(network: GuardedNetwork, url: str, conditions: Mapping[str, str], seconds: float) -> Download | None:
    """None if the feed is unchanged. Raises `RequestFailed`."""
    async with guarded_client(network) as client, exchange(seconds):
        request = client.build_request("GET", url, headers={"Accept": _ACCEPT, **conditions})
        # Not left to httpx, which reads a redirect's body however long it is.
        for _ in range(_MOST_REDIRECTS + 1):
            async with aclosing(await client.send(request, stream=True)) as response:
                if response.next_request is None:
                    return None if response.status_code == 304 and conditions else await _download(response)
                request = response.next_request
            if request.url.scheme not in ("http", "https"):
                raise RequestFailed("redirected to a URL that is not http or https")
    raise RequestFailed(f"redirected more than {_MOST_REDIRECTS} times")


async def _download(response: httpx.Response) -> Download:
    if not response.is_success:
        raise refusal_in(response)
    content = bytearray()
    async for chunk in response.aiter_raw():  # The feed's reader unpacks gzip, within the same limit.
        content += chunk
        if len(content) > MAX_FEED_BYTES:
            raise RequestFailed(_TOO_LARGE)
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
                raise RequestFailed(_TOO_LARGE)
            if inflater.eof:
                return bytearray(whole)
    return content
