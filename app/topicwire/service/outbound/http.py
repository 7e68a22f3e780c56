"""The one HTTP client for addresses that users name, and its failures in words that hold no URL."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version

import httpcore
import httpx

from topicwire.service.outbound.addresses import AddressRefused
from topicwire.service.outbound.guard import GuardedNetwork, UnknownHost

LONGEST_RETRY_AFTER = 86400
_MOST_REDIRECTS = 5
_USER_AGENT = f"topicwire/{version('topicwire')}"

# They log every URL and header, which may be secrets.
for _name in ("httpx", "httpcore"):
    logging.getLogger(_name).setLevel(logging.WARNING)


class RequestFailed(Exception):
    """The message is fit for logs and read keys. `status` is None when there was no answer."""

    def __init__(self, cause: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.status = status
        self.retry_after = retry_after


class _GuardedTransport(httpx.AsyncHTTPTransport):
    def __init__(self, network: GuardedNetwork) -> None:
        # httpx takes no backend. Its own pool is never made, so if it renames this attribute, every request fails.
        self._pool = httpcore.AsyncConnectionPool(_ssl_context(), keepalive_expiry=4, network_backend=network)


def guarded_client(network: GuardedNetwork) -> httpx.AsyncClient:
    """It uses no proxy, which would connect to addresses that the guard never saw. Use it within `exchange`."""
    headers = {"User-Agent": _USER_AGENT, "Accept-Encoding": "gzip"}
    return httpx.AsyncClient(transport=_GuardedTransport(network), headers=headers, timeout=None, trust_env=False)


@asynccontextmanager
async def exchange(seconds: float) -> AsyncIterator[None]:
    """One limit for the whole block, since a server can send an answer slowly for ever. Raises `RequestFailed`."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise RequestFailed(f"no whole answer within {seconds:g} seconds") from None
    except (AddressRefused, UnknownHost) as error:
        raise RequestFailed(str(error)) from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, OverflowError, UnicodeError) as error:
        raise RequestFailed(_cause_of(error)) from None


@asynccontextmanager
async def answer_to_get(
    network: GuardedNetwork, url: str, headers: Mapping[str, str], seconds: float
) -> AsyncIterator[httpx.Response]:
    """The answer after any redirects, with its body still unread. Raises `RequestFailed`."""
    async with guarded_client(network) as client, exchange(seconds):
        request = client.build_request("GET", url, headers=headers)
        # Not left to httpx, which reads a redirect's body however long it is.
        for _ in range(_MOST_REDIRECTS + 1):
            async with aclosing(await client.send(request, stream=True)) as response:
                if response.next_request is None:
                    yield response
                    return
                request = response.next_request
            if request.url.scheme not in ("http", "https"):
                raise RequestFailed("redirected to a URL that is not http or https")
    raise RequestFailed(f"redirected more than {_MOST_REDIRECTS} times")


async def body_of(response: httpx.Response, most_bytes: int, noun: str) -> bytearray:
    """As it was sent, so still packed. Raises `RequestFailed`, also for an answer that is no success."""
    if not response.is_success:
        raise refusal_in(response)
    content = bytearray()
    async for chunk in response.aiter_raw():
        content += chunk
        if len(content) > most_bytes:
            raise too_large(most_bytes, noun)
    return content


def too_large(most_bytes: int, noun: str) -> RequestFailed:
    return RequestFailed(f"over the limit of {most_bytes:,} bytes a {noun}")


def refusal_in(response: httpx.Response) -> RequestFailed:
    """The failure that an answer stands for. It quotes none of the answer's text."""
    status = response.status_code
    cause = f"answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    return RequestFailed(cause, status, seconds_to_wait(response.headers.get("retry-after", ""), datetime.now(UTC)))


def seconds_to_wait(retry_after: str, now: datetime) -> float:
    """
    >>> noon = datetime(2026, 3, 2, 12, tzinfo=UTC)
    >>> [seconds_to_wait(value, noon) for value in ("90", "Mon, 02 Mar 2026 12:02:00 GMT", "soon", "9" * 400)]
    [90.0, 120.0, 0, 86400]
    """
    if retry_after.isdecimal():
        return min(float(retry_after), LONGEST_RETRY_AFTER)
    try:
        moment = parsedate_to_datetime(retry_after)
        return min(max((moment.replace(tzinfo=moment.tzinfo or UTC) - now).total_seconds(), 0), LONGEST_RETRY_AFTER)
    except (ValueError, OverflowError):
        return 0


def _cause_of(error: BaseException) -> str:
    inner: BaseException | None = error
    while inner and not isinstance(inner, ssl.SSLError):
        inner = inner.__cause__ or inner.__context__
    if inner:
        return f"TLS failed: {getattr(inner, 'verify_message', None) or getattr(inner, 'reason', None) or 'no answer'}"
    return "could not connect" if isinstance(error, httpx.ConnectError) else "the answer broke off, or was not HTTP"


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()
