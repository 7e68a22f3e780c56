"""Checking a URL that a user gives, and showing it without its secrets."""

from collections.abc import Iterable
from ipaddress import ip_address

import httpx

from topicwire.service.errors import InvalidUrl, PrivateAddress
from topicwire.service.outbound.addresses import AddressRefused, Network, is_allowed

_MASK = "***"
_SHORTEST_SECRET = 6
_LOCALHOST = ("127.0.0.1", "::1")


def checked_url(written: str, allowed: Iterable[Network]) -> httpx.URL:
    """A plainly private address is refused now, to tell the user early. `GuardedNetwork` checks each connection."""
    try:
        url = httpx.URL(written.strip()).copy_with(fragment=None)
        is_usable = url.scheme in ("http", "https") and url.host and "%" not in url.host
    except (httpx.InvalidURL, UnicodeError):
        is_usable = False
    if not is_usable or (url.port is not None and not 0 < url.port < 65536):
        raise InvalidUrl("expected an http or https URL, such as https://example.com/path")
    try:
        addresses = [ip_address(name) for name in (_LOCALHOST if url.host == "localhost" else [url.host])]
    except ValueError:
        return url
    if not any(is_allowed(address, allowed) for address in addresses):
        raise PrivateAddress(str(AddressRefused(url.host)))
    return url


def has_credentials(url: httpx.URL) -> bool:
    """The placeholder that `shown_url` puts in their place does not count."""
    return url.userinfo.decode() not in ("", _MASK)


def with_kept_credentials(url: httpx.URL, before: str) -> httpx.URL:
    """A URL that was edited as it is shown keeps its hidden credentials, but never takes them to another server.

    >>> str(with_kept_credentials(httpx.URL("https://***@a.example/new"), "https://ada:pw@a.example/old"))
    'https://ada:pw@a.example/new'
    """
    if _MASK not in (url.username, url.password):
        return url
    old = httpx.URL(before)
    if not old.userinfo or url.netloc != old.netloc or url.scheme not in (old.scheme, "https"):
        raise InvalidUrl(
            f"{_MASK} stands for a login that is not stored for this server: write it out, or leave it out"
        )
    return url.copy_with(userinfo=old.userinfo)


def without_secrets(text: str, url: str) -> str:
    """Cleans a message from a remote server, which may repeat a secret from the URL.

    >>> without_secrets("the key 0123456789 is not valid for news", "https://a.example/top?q=news&apiKey=0123456789")
    'the key *** is not valid for news'
    """
    parts = httpx.URL(url)
    secrets = [parts.username, parts.password, *parts.path.split("/"), *dict(parts.params.multi_items()).values()]
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, _MASK) if len(secret) >= _SHORTEST_SECRET else text
    return text


def shown_url(url: str, in_full: bool) -> str:
    """Credentials are never shown. A path or a query may be a secret too, as a chat's webhook is.

    >>> [shown_url("https://ada:pw@a.example:81/rss?token=1", in_full) for in_full in (True, False)]
    ['https://***@a.example:81/rss?token=1', 'https://a.example:81/***']
    """
    parts = httpx.URL(url)
    host = parts.netloc.decode()
    if in_full:
        return f"{parts.scheme}://{f'{_MASK}@' if parts.userinfo else ''}{host}{parts.raw_path.decode()}"
    return f"{parts.scheme}://{host}/{_MASK}"
