"""Redis's failures, put in our terms."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from redis import exceptions
from redis.asyncio.sentinel import MasterNotFoundError

from topicwire.store.errors import NotFound, StoreError, StoreFull, StoreUnavailable, UnusableStore
from topicwire.store.layout import FORMAT_VERSION

# All that a Redis user needs. Managed servers often withhold the category "dangerous", of which only INFO is used.
ACL_RULES = "~*topicwire:* &*topicwire:* +@all -@dangerous +info"

_LACKS_PERMISSION = f"the user in Redis's URL lacks a permission: give it the rules {ACL_RULES}"
# How Redis 7.0, and later servers, refuse a command inside a script.
_REFUSED_IN_SCRIPT = ("The user executing the script", "ACL failure in script")
_PASSING_CODES = ("BUSY", "MISCONF", "NOREPLICAS", "UNBLOCKED")
_PASSING = (exceptions.ReadOnlyError, exceptions.ClusterError, exceptions.TryAgainError)
_UNREACHABLE = (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.RedisClusterException, OSError)
_SET_UP_WRONGLY: dict[type[BaseException], str] = {
    exceptions.AuthenticationError: "Redis refused the user name or password in its URL",
    exceptions.NoPermissionError: _LACKS_PERMISSION,
    exceptions.MovedError: "Redis is a node of a cluster: start its URL with redis+cluster://",
    ssl.SSLCertVerificationError: "Redis's certificate is not trusted for its host: see ssl_ca_certs in its URL",
}


@contextmanager
def translated(stream: str = "") -> Iterator[None]:
    try:
        yield
    except (exceptions.RedisError, *_UNREACHABLE) as error:
        if ours := translation(error, stream):
            raise ours from error
        raise


def translation(error: Exception, stream: str = "") -> StoreError | None:
    return _misconfiguration(error) or _trouble(error) or _refusal(error, stream)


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
        return StoreFull(
            "Redis is short of memory: raise its maxmemory, delete a stream, "
            "or have older documents move to the archive with --memory-days"
        )
    if isinstance(error, MasterNotFoundError):
        return StoreUnavailable("no Sentinel names a primary: if that lasts, check its name and sentinel_password")
    if isinstance(error, _PASSING):
        return StoreUnavailable("Redis cannot serve now: it is failing over, or moving data")
    return StoreUnavailable("Redis cannot be reached") if isinstance(error, _UNREACHABLE) else None


def _refusal(error: Exception, stream: str) -> StoreError | None:
    code, _, rest = str(error).partition(" ")
    if code == "NOSTREAM":
        return NotFound(f"there is no stream {stream!r}")
    if code == "NEWERFORMAT":
        return UnusableStore(
            f"stream {stream!r} is stored in format {rest}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade topicwire"
        )
    return StoreUnavailable(f"Redis cannot serve now ({code})") if code in _PASSING_CODES else None
