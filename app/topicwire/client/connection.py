"""Requests to a service, tried again after a temporary failure."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from copy import copy
from typing import Any, Self
from urllib.parse import quote

import httpx
import orjson

from topicwire.client.errors import ServiceError
from topicwire.client.retries import OnRetry, Patience
from topicwire.domain.settings import STREAM_NAME_PATTERN

_CONNECT_SECONDS = 10


class _Refusal(Exception):
    def __init__(self, error: ServiceError, retry_after: float = 0) -> None:
        self.error = error
        self.retry_after = retry_after


class Connection:
    """Paths are relative to the stream, whose own is the empty one."""

    def __init__(
        self, stream: str, url: str, api_key: str | None, timeout: float, retry_seconds: float, on_retry: OnRetry | None
    ) -> None:
        if not re.fullmatch(STREAM_NAME_PATTERN, stream):
            raise ValueError(f"the stream name {stream!r} must be up to 64 lower-case letters, digits, '-' and '_'")
        self._root = _service_url(url)
        self._prefix = f"/v1/streams/{stream}"
        self._retry_seconds, self._on_retry = retry_seconds, on_retry
        self._http = httpx.Client(headers=_headers(api_key), timeout=httpx.Timeout(timeout, connect=_CONNECT_SECONDS))

    def to_server(self) -> Self:
        """The same connection, with paths that are relative to the server."""
        server = copy(self)
        server._prefix = ""
        return server

    def close(self) -> None:
        self._http.close()

    def patience(self) -> Patience:
        return Patience(self._retry_seconds, self._on_retry)

    def request(self, method: str, path: str, is_repeatable: bool = True, **options: Any) -> Any:
        """The answer's JSON."""
        patience = Patience(self._retry_seconds, self._on_retry, is_repeatable)
        while True:
            with self.attempt(patience), closing(self._send(method, path, "application/json", options)) as response:
                return orjson.loads(response.read() or b"null")

    def read_text(self, path: str, media_type: str, **options: Any) -> str:
        """An answer that is not JSON."""
        patience = self.patience()
        while True:
            with self.attempt(patience), closing(self._send("GET", path, media_type, options)) as response:
                return response.read().decode()

    def delete(self, path: str, **options: Any) -> None:
        """If an earlier try may have worked and only lost its answer, a 404 means that it did work."""
        patience = self.patience()
        while True:
            try:
                with self.attempt(patience), closing(self._send("DELETE", path, "application/json", options)):
                    return
            except ServiceError as error:
                if error.code == "not_found" and patience.may_have_worked:
                    return
                raise

    def items(self, path: str, **query: object) -> Iterator[Any]:
        """Every page of a list. A parameter that is None is left out."""
        while True:
            page = self.request("GET", path, params={name: value for name, value in query.items() if value is not None})
            yield from page["items"]
            if not page["next"]:
                return
            query["after"] = page["next"]

    def lines(self, path: str, media_type: str, **options: Any) -> Iterator[bytes]:
        """Whole lines as they arrive, for use within `attempt`. httpx would also break them at U+2028 in a title."""
        with closing(self._send("GET", path, media_type, options)) as response:
            rest = b""
            for chunk in response.iter_bytes():
                *lines, rest = (rest + chunk).split(b"\n")
                yield from lines

    @contextmanager
    def attempt(self, patience: Patience) -> Iterator[None]:
        """A failure in the block is raised as a `ServiceError`, or waited out so that the caller can try again."""
        try:
            yield
        except _Refusal as refusal:
            patience.may_have_worked |= (refusal.error.status or 0) >= httpx.codes.INTERNAL_SERVER_ERROR
            patience.wait_or_raise(refusal.error, refusal.retry_after)
        except httpx.RequestError as error:
            patience.may_have_worked |= not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            cause = str(error).rstrip(".") or type(error).__name__
            patience.wait_or_raise(ServiceError(None, "unreachable", f"no answer from {self._place}: {cause}"))

    @property
    def _place(self) -> str:
        return f"{self._root.scheme}://{self._root.netloc.decode()}"  # without any password

    def _send(self, method: str, path: str, media_type: str, options: dict[str, Any]) -> httpx.Response:
        url = str(self._root).rstrip("/") + self._prefix + path
        response = self._http.send(self._http.build_request(method, url, **options), stream=True)
        is_as_asked = response.headers.get("content-type", "").startswith(media_type)
        if response.status_code == httpx.codes.NO_CONTENT or (response.is_success and is_as_asked):
            return response
        with closing(response):
            retry_after = response.headers.get("retry-after", "")
            raise _Refusal(self._error_in(response), int(retry_after) if retry_after.isdecimal() else 0)

    def _error_in(self, response: httpx.Response) -> ServiceError:
        try:
            return error_of(orjson.loads(response.read()))
        except (ValueError, KeyError, TypeError):
            detail = f"{self._place} answered {response.status_code} {response.reason_phrase}, but not as topicwire"
            return ServiceError(response.status_code, "unexpected_answer", detail)


def segment(id: str) -> str:
    """An id as one segment of a path. `.` and `..` are refused: deleting the feed `..` would delete the stream."""
    if id in ("", ".", ".."):
        raise ServiceError(404, "not_found", f"nothing has the id {id!r}")
    return quote(id, safe="")


def listed(values: Iterable[str]) -> list[str]:
    """One string stands for a list of one, and not for its letters."""
    return [values] if isinstance(values, str) else list(values)


def error_of(problem: dict[str, Any]) -> ServiceError:
    return ServiceError(problem["status"], problem["code"], problem["detail"], problem.get("field"))


def _service_url(written: str) -> httpx.URL:
    try:
        url = httpx.URL(written if "://" in written else f"http://{written}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment:
        raise ValueError("the service's URL must be such as http://127.0.0.1:8000")
    return url


def _headers(api_key: str | None) -> dict[str, str]:
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("the API key holds a character that a header cannot")
    return {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
