"""Redis's failures, put in our terms."""

import shutil
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from redis import exceptions
from redis.asyncio.sentinel import MasterNotFoundError

from topicwire.store.errors import (
    ArchiveUnavailable,
    NeedsRepair,
    NotFound,
    StoreError,
    StoreFull,
    StoreUnavailable,
    UnusableStore,
)
from topicwire.store.redis.layout import FORMAT_VERSION

# All that a Redis user needs. Managed servers often withhold the category "dangerous", of which only INFO is used.
ACL_RULES = "~*topicwire:* &*topicwire:* +@all -@dangerous +info"

_LACKS_PERMISSION = f"the user in Redis's URL lacks a permission: give it the rules {ACL_RULES}"
# How Redis 7.0, and later servers, refuse a command inside a script.
_REFUSED_IN_SCRIPT = ("The user executing the script", "ACL failure in script")
_PASSING_CODES = ("BUSY", "NOREPLICAS", "UNBLOCKED")
# A server takes back a write that did not fit, so a full disk can still have about that much room.
_FULL_DISK_BYTES = 16_000_000
_PASSING = (exceptions.ReadOnlyError, exceptions.ClusterError, exceptions.TryAgainError)
_UNREACHABLE = (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.RedisClusterException, OSError)
_SET_UP_WRONGLY: dict[type[BaseException], str] = {
    exceptions.AuthenticationError: "Redis refused the user name or password in its URL",
    exceptions.NoPermissionError: _LACKS_PERMISSION,
    exceptions.MovedError: "Redis is a node of a cluster: start its URL with redis+cluster://",
    ssl.SSLCertVerificationError: "Redis's certificate is not trusted for its host: see ssl_ca_certs in its URL",
}


@contextmanager
def translated(stream: str = "", folder: Path | None = None) -> Iterator[None]:
    """`folder` has the server's files, if they are on this machine."""
    try:
        yield
    except (exceptions.RedisError, *_UNREACHABLE) as error:
        if ours := translation(error, stream):
            raise (folder and isinstance(ours, StoreUnavailable) and _full_disk(folder)) or ours from error
        raise


def translation(error: Exception, stream: str = "") -> StoreError | None:
    return _misconfiguration(error) or _trouble(error) or _refusal(error, stream)


def _full_disk(folder: Path) -> StoreError | None:
    """A server that syncs every write exits when one fails. Its client sees only that the connection has closed."""
    with suppress(OSError):
        if shutil.disk_usage(folder).free < _FULL_DISK_BYTES:
            return StoreUnavailable("Redis has stopped, because the disk of the data folder is full: make room on it")
    return None


def _misconfiguration(error: BaseException | None) -> StoreError | None:
    """Clients wrap the error that says what is wrong."""
    while error:
        if advice := _SET_UP_WRONGLY.get(type(error)):
            return UnusableStore(advice)
        if isinstance(error, exceptions.ResponseError) and any(words in str(error) for words in _REFUSED_IN_SCRIPT):
            return UnusableStore(_LACKS_PERMISSION)
        if isinstance(error, exceptions.RedisClusterException) and "mode is not enabled" in str(error):
            return UnusableStore("Redis is not a cluster: take +cluster out of its URL")
        error = error.__cause__ or error.__context__
    return None


def _trouble(error: Exception) -> StoreError | None:
    if isinstance(error, exceptions.OutOfMemoryError):
        return StoreFull("Redis is short of memory: raise its maxmemory, or delete a stream")
    if isinstance(error, MasterNotFoundError):
        return StoreUnavailable("no Sentinel names a primary: if that lasts, check its name and sentinel_password")
    if isinstance(error, _PASSING):
        return StoreUnavailable("Redis cannot serve now: it is failing over, or moving data")
    if isinstance(error, _UNREACHABLE):
        return StoreUnavailable(
            "Redis cannot be reached (if it has stopped, see its log, and whether its disk is full)"
        )
    return None


def _refusal(error: Exception, stream: str) -> StoreError | None:
    code, _, rest = str(error).partition(" ")
    if code == "NOSTREAM":
        return NotFound(f"there is no stream {stream!r}")
    if code == "NEWERFORMAT":
        return UnusableStore(
            f"stream {stream!r} is stored in format {rest}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade topicwire"
        )
    if code == "REPAIRING":
        return NeedsRepair(f"stream {stream!r} waits for its {rest} to end: try again soon")
    if code == "OUTBOXFULL":
        return ArchiveUnavailable(
            f"over {int(rest):,} bytes of stream {stream!r} wait for the database (TOPICWIRE_MAX_OUTBOX_BYTES): "
            "it takes no documents until that is back"
        )
    if code == "MISCONF":
        return StoreUnavailable(
            "Redis cannot write to its disk, which may be full: make room on it, or see Redis's log"
        )
    return StoreUnavailable(f"Redis cannot serve now ({code})") if code in _PASSING_CODES else None
