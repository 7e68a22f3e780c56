"""A client for each kind of URL: one server, a Cluster, or the primary that Sentinels name."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from redis import exceptions
from redis.asyncio import ConnectionPool, Redis, RedisCluster, Sentinel, SentinelConnectionPool
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

TIMEOUT_SECONDS = 5
# A Sentinel answers at once or is gone, and there are others to ask.
_SENTINEL_SECONDS = 1
_SCHEMES = ("redis", "rediss", "unix", "redis+cluster", "rediss+cluster", "redis+sentinel", "rediss+sentinel")

Client = Redis | RedisCluster


def open_client(url: str, connections: int) -> Client:
    """Connects when first used. More than `connections` commands at once fail."""
    scheme, _, rest = url.partition("://")
    options = {"max_connections": connections, **_options(TIMEOUT_SECONDS)}
    if scheme.endswith("+cluster"):
        # The URL's host stays among the nodes asked for the others: it may be the only address that lasts.
        options |= {"dynamic_startup_nodes": False, "require_full_coverage": False}
        return RedisCluster.from_url(f"{scheme.removesuffix('+cluster')}://{rest}", **options)
    if scheme.endswith("+sentinel"):
        return Redis.from_pool(_sentinel_pool(url, options))
    return Redis.from_pool(ConnectionPool.from_url(url, **options))


async def close_client(client: Client) -> None:
    await client.aclose()
    if isinstance(client, Redis) and isinstance(client.connection_pool, SentinelConnectionPool):
        for sentinel in client.connection_pool.sentinel_manager.sentinels:
            await sentinel.aclose()


def primaries(client: Client) -> Sequence[dict[str, Any]]:
    """For each server that holds data, the options that send a command there."""
    return [{"target_nodes": node} for node in client.get_primaries()] if isinstance(client, RedisCluster) else [{}]


def url_by_way_of(client: Client, url: str, key: str) -> str:
    """`url`, but for a Cluster with the host of the node that has `key`."""
    if not isinstance(client, RedisCluster) or not (node := client.get_node_from_key(key)):
        return url
    parts, host = urlsplit(url), f"[{node.host}]" if ":" in node.host else node.host
    user, at, _ = parts.netloc.rpartition("@")
    return parts._replace(netloc=f"{user}{at}{host}:{node.port}").geturl()


def checked_url(url: str) -> str:
    """Raises `ValueError`, with no part of the URL in it.

    >>> checked_url("redis+sentinel://one,two")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ValueError: expected redis+sentinel://[user:password@]host[:port][,host[:port]]/primary-name[/db][?options], ...
    """
    scheme = url.partition("://")[0]
    if scheme not in _SCHEMES:
        raise ValueError(f"must start with one of {', '.join(f'{known}://' for known in _SCHEMES)}")
    try:
        client = open_client(url, 1)
        if isinstance(client, Redis):
            client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, exceptions.RedisError, exceptions.RedisClusterException):
        raise ValueError(f"expected {scheme}://{_form(scheme)}[?options], with the password percent-encoded") from None
    return url


def _form(scheme: str) -> str:
    endings = {"": "[/db]", "cluster": "", "sentinel": "[,host[:port]]/primary-name[/db]"}
    return "/path" if scheme == "unix" else f"[user:password@]host[:port]{endings[scheme.partition('+')[2]]}"


def _options(seconds: float) -> dict[str, Any]:
    # No retries: only the caller knows whether a command may run twice.
    return {"socket_timeout": seconds, "socket_connect_timeout": seconds, "retry": Retry(NoBackoff(), 0), "protocol": 2}


def _sentinel_pool(url: str, options: dict[str, Any]) -> ConnectionPool:
    # Not a public name, but the version is pinned, and the queue must read a URL exactly as the store does.
    from docket._redis_sentinel import parse_sentinel_url  # Slow to load, and a job's process needs no queue.

    found = parse_sentinel_url(url)
    asking = options | _options(_SENTINEL_SECONDS) | found.sentinel_kwargs
    sentinels = Sentinel(found.sentinels, sentinel_kwargs=asking)
    options = options | found.connection_kwargs | {"db": found.db}
    return SentinelConnectionPool(found.service_name, sentinels, **options)  # type: ignore[no-untyped-call]
