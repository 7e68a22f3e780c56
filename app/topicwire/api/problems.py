"""Every failure as an RFC 9457 problem document."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from topicwire.api.middleware.methods import allowed_methods
from topicwire.api.responses import Json, JsonResponse
from topicwire.domain.receipt import IdConflict
from topicwire.search.query import InvalidQuery
from topicwire.service.errors import (
    AnalysisTooLarge,
    ArchiveUnavailable,
    CannotCorrect,
    ChannelFailed,
    ChannelNotAllowed,
    DocumentErased,
    InvalidCursor,
    InvalidFields,
    InvalidPeriod,
    InvalidSettings,
    InvalidUrl,
    LimitReached,
    NeedsRepair,
    NoResult,
    NoSubject,
    NotFound,
    Overloaded,
    PrivateAddress,
    QueryTooSlow,
    SettingIsFixed,
    StaleCursor,
    StaleExport,
    StoreFull,
    StoreUnavailable,
    UnknownChannel,
    UnusableStore,
    UnusableWeights,
)
from topicwire.sources.errors import InvalidDocument

MEDIA_TYPE = "application/problem+json"

_STATUS_AND_CODE: dict[type[Exception], tuple[int, str]] = {
    ClientDisconnect: (400, "incomplete_body"),
    NotFound: (404, "not_found"),
    IdConflict: (409, "id_conflict"),
    SettingIsFixed: (409, "setting_is_fixed"),
    CannotCorrect: (409, "cannot_correct"),
    LimitReached: (409, "limit_reached"),
    NoResult: (409, "no_result"),
    NoSubject: (409, "watch_deleted"),
    DocumentErased: (410, "document_erased"),
    StaleCursor: (410, "stale_cursor"),
    StaleExport: (410, "stale_cursor"),
    InvalidCursor: (422, "invalid_parameter"),
    InvalidDocument: (422, "invalid_document"),
    InvalidPeriod: (422, "invalid_parameter"),
    InvalidUrl: (422, "invalid_url"),
    InvalidFields: (422, "invalid_body"),
    ChannelNotAllowed: (403, "channel_not_allowed"),
    UnknownChannel: (422, "unknown_channel"),
    PrivateAddress: (422, "private_address"),
    InvalidSettings: (422, "invalid_settings"),
    UnusableWeights: (422, "invalid_weights"),
    AnalysisTooLarge: (422, "analysis_too_large"),
    InvalidQuery: (422, "invalid_query"),
    QueryTooSlow: (422, "query_too_slow"),
    Overloaded: (429, "overloaded"),
    ChannelFailed: (502, "channel_failed"),
    StoreUnavailable: (503, "store_unavailable"),
    UnusableStore: (503, "store_unusable"),
    ArchiveUnavailable: (503, "archive_unavailable"),
    NeedsRepair: (503, "stream_in_repair"),
    StoreFull: (507, "store_full"),
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}
_STREAM_NAME_RULE = "use up to 64 lower-case letters, digits, '-' and '_', starting with a letter or a digit"


class Problem(Exception):
    """`code` is for programs and never changes; `cause` is for people."""

    def __init__(self, status: int, code: str, cause: str, field: str | None = None) -> None:
        super().__init__(cause)
        self.status = status
        self.code = code
        self.cause = cause
        self.field = field

    def as_json(self) -> Json:
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code,
            "field": self.field,
            "detail": f"{self.field}: {self.cause}" if self.field else self.cause,
        }

    def as_response(self) -> JsonResponse:
        return JsonResponse(self.as_json(), self.status, _HEADERS.get(self.status), MEDIA_TYPE)


def problem_of(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, RequestValidationError):
        return _invalid_parameter(error)
    if isinstance(error, HTTPException):
        return Problem(error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail)
    if not (kind := next(filter(_STATUS_AND_CODE.__contains__, type(error).__mro__), None)):
        return Problem(500, "internal_error", "the server failed; its log says why")
    cause = error.cause if isinstance(error, InvalidDocument) else str(error)
    return Problem(*_STATUS_AND_CODE[kind], cause, getattr(error, "field", None))


def answer_with_problems(app: FastAPI) -> None:
    for kind in (Problem, RequestValidationError, HTTPException, Exception, *_STATUS_AND_CODE):
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> JsonResponse:
    response = problem_of(error).as_response()
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        response.headers["Allow"] = allowed_methods(request) or "GET, HEAD"  # A static file matches no route.
    return response


def _invalid_parameter(error: RequestValidationError) -> Problem:
    first = error.errors()[0]
    field = str(first["loc"][1])
    cause = _STREAM_NAME_RULE if field == "stream" else first["msg"].removeprefix("Value error, ")
    return Problem(422, "invalid_parameter", cause, field)
