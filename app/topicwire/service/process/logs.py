"""A server's log, on standard error. It holds no secret and no document's text, whoever writes to it."""

import logging
import re
import sys
import traceback
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime

import orjson

from topicwire.store.errors import StoreError

# A password stands before the host, and a key or a webhook's token after it.
_URL = re.compile(r"(?P<scheme>\b[a-z][a-z+]{0,20}://)(?:[^\s/]*@)?(?P<host>[^\s/?#]*)\S*", re.IGNORECASE)
_NOT_EXTRA = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def set_up_logs(log_level: str, log_format: str) -> None:
    """Libraries log only warnings and errors, because at lower levels they log URLs and arguments."""
    as_json = log_format == "json" or (log_format == "auto" and not sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json))
    level = logging.getLevelNamesMapping()[log_level.upper()]
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.captureWarnings(True)
    # FastAPI hides this false alarm of pydantic's while it builds a route. A thread that compiles can undo that.
    warnings.filterwarnings("ignore", r"The '\w+' attribute with value .* was provided to the `Field\(\)` function")
    sys.excepthook = lambda *failure: logging.critical("The process failed", exc_info=failure)
    logging.getLogger("topicwire").setLevel(level)
    logging.getLogger("uvicorn.error").setLevel(max(level, logging.INFO))


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        message, extras = _message(record), _extras(record)
        trace = "".join(_trace(record.exc_info[1])) if record.exc_info else ""
        if not self._as_json:
            pairs = "".join(f" {name}={value}" for name, value in extras.items())
            return f"{record.levelname}: {message}{pairs}\n{trace}".rstrip()
        time = datetime.fromtimestamp(record.created, UTC)
        fields = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
        return orjson.dumps(fields | extras | ({"traceback": trace} if trace else {}), default=str).decode()


def _message(record: logging.LogRecord) -> str:
    arguments = record.args
    if isinstance(arguments, tuple):
        arguments = tuple(_described(value) if isinstance(value, BaseException) else value for value in arguments)
    template = _described(record.msg) if isinstance(record.msg, BaseException) else str(record.msg)
    # asyncio adds lines with the values in a failed task.
    line = (template % arguments if arguments else template).strip().partition("\n")[0]
    return _URL.sub(r"\g<scheme>\g<host>", line).encode(errors="replace").decode()


def _extras(record: logging.LogRecord) -> dict[str, object]:
    is_ours = record.name.startswith("topicwire")
    return {name: value for name, value in vars(record).items() if is_ours and name not in _NOT_EXTRA}


def _described(error: BaseException) -> str:
    """An error's message may quote the value that caused it, so only safe kinds of error keep their messages."""
    if isinstance(error, StoreError):
        return str(error)
    name = type(error).__name__
    return f"{name}: {error.strerror}" if isinstance(error, OSError) and error.strerror else name


def _trace(error: BaseException | None, depth: int = 8) -> Iterator[str]:
    """Like Python's own traceback, without the errors' messages."""
    if error is None or depth == 0:
        return
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for inner in error.exceptions if isinstance(error, BaseExceptionGroup) else [cause]:
        yield from _trace(inner, depth - 1)
    yield from traceback.format_tb(error.__traceback__)
    yield f"{_described(error)}\n"
