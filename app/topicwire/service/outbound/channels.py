"""The operator's channels, reached through Apprise.

Apprise makes its own connections, past the address guard, so no user may give it a URL. It is slow to import, so it
is imported only once there is a channel.
"""

import asyncio
import atexit
import logging
import re
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

from topicwire.domain.channel import Channel, Letter
from topicwire.domain.stream_key import StreamKey
from topicwire.service.errors import ChannelNotAllowed, UnknownChannel
from topicwire.service.outbound.http import RequestFailed
from topicwire.text.inert import inert, without_mentions

if TYPE_CHECKING:
    from apprise import NotifyBase

_ANCHOR = re.compile(r'<a href="([^"]*)"[^>]*>([^<]*)</a>')
_STATUS = re.compile(r"\berror=([1-5]\d\d)\b")
_NO_CONNECTION = re.compile("connection error|socket", re.IGNORECASE)


def is_usable(url: str) -> bool:
    return _plugin(url) is not None


def list_channels(urls: Mapping[str, str], key: StreamKey | None) -> list[Channel]:
    """A stream key is not told of the others, whose names may be those of other customers."""
    own = {name: url for name, url in urls.items() if key is None or key.may_send_to(name)}
    return [Channel(name, str(plugin.service_name)) for name, url in own.items() if (plugin := _plugin(url))]


def check_may_send(key: StreamKey | None, channel: str | None) -> None:
    """For all that has something sent to a channel, or changes what is sent."""
    if key and channel and not key.may_send_to(channel):
        raise ChannelNotAllowed


def check_channel(urls: Mapping[str, str], name: str, key: StreamKey | None = None) -> None:
    check_may_send(key, name)
    if name not in urls:
        names = ", ".join(channel.name for channel in list_channels(urls, key))
        known = f"use one of {names}" if names else "the operator sets them in TOPICWIRE_CHANNELS"
        raise UnknownChannel(f"this server has no such channel: {known}")


async def send_letter(urls: Mapping[str, str], name: str, letter: Letter) -> None:
    """Raises `RequestFailed`, in words that hold nothing of the channel's URL."""
    if name not in urls:
        raise RequestFailed(f"the channel {name!r} is not in this process's TOPICWIRE_CHANNELS")
    await asyncio.get_running_loop().run_in_executor(_thread_for(urls[name]), _send, urls[name], letter)


@cache
def _thread_for(url: str) -> ThreadPoolExecutor:
    """One for each channel, so that a dead one delays no other, and Apprise can keep to the service's rate."""
    return ThreadPoolExecutor(1, "channel")


@cache
def _plugin(url: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset, NotifyFormat
    from apprise.conversion.format import CONVERTERS, html_to_text

    logging.getLogger("apprise").propagate = False  # Its messages quote hosts, addresses and tokens.
    # Apprise makes a mail's plain part from its HTML, and has no setting that keeps the links.
    to_text: Callable[[str], str] = html_to_text
    CONVERTERS[NotifyFormat.HTML, NotifyFormat.TEXT] = lambda html: to_text(_ANCHOR.sub(r"\2 &lt;\1&gt;", html))
    asset = AppriseAsset(app_id="topicwire", app_desc="topicwire", app_url="", image_url_mask="", image_url_logo="")
    plugin: NotifyBase | None = Apprise.instantiate(url, asset=asset)
    return plugin


# A mail plugin that outlives Apprise's modules prints a traceback when it is freed.
atexit.register(_plugin.cache_clear)


def _send(url: str, letter: Letter) -> None:
    from apprise import Apprise, NotifyFormat, OverflowMode

    if (plugin := _plugin(url)) is None:
        raise RequestFailed("Apprise cannot use the channel's URL")
    # Mail has a subject, and takes HTML first. Telegram takes HTML too, but has no subject and knows few tags.
    is_mail = plugin.resolve_format(None) == NotifyFormat.HTML and plugin.title_maxlen > 0
    if is_mail:
        title, body = letter.title, letter.html or letter.text
    else:
        title, body = without_mentions(letter.title), without_mentions(letter.text)
        if plugin.overflow_mode == OverflowMode.UPSTREAM:  # The service would refuse a long message.
            plugin.overflow_mode = OverflowMode.SPLIT
    format = NotifyFormat.HTML if is_mail and letter.html else NotifyFormat.TEXT
    with Apprise(plugin).notify(body, inert(title), body_format=format) as result:
        if not result:
            raise _failure(" ".join(entry.message for entry in result.logs()))


def _failure(log: str) -> RequestFailed:
    """
    >>> str(_failure("Failed to send to https://a.example/s3cret: Forbidden, error=403."))
    'the channel answered 403'
    """
    if status := _STATUS.search(log):
        return RequestFailed(f"the channel answered {status[1]}", int(status[1]))
    cause = "could not be reached, or refused the connection" if _NO_CONNECTION.search(log) else "refused the message"
    return RequestFailed(f"the channel {cause}")
