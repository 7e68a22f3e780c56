"""The forms in which Slack, Discord and channels take a message, and how fast they take them."""

import html
import math
import re
from collections.abc import Callable

import httpx

from topicwire.domain.channel import Letter
from topicwire.domain.webhook import Webhook
from topicwire.service.outbound.http import LONGEST_RETRY_AFTER
from topicwire.service.webhooks.messages import Message
from topicwire.text.inert import markdown_text

# Slack takes one message a second, and a person takes no more.
PACE_SECONDS = 1

_LONGEST_IN_DISCORD = 2000
# Without a version Discord uses 6. Before version 8 it counts a pause in milliseconds.
_OLD_DISCORD_PATH = re.compile(r"^(https?://[^/]+/api)(?:/v[1-7])?(?=/webhooks/)")
_SECONDS = re.compile(r"\d+(\.\d+)?", re.ASCII)
# It takes Slack's `text`, but refuses a body with any field that it does not know.
_GOOGLE_CHAT = "chat.googleapis.com"


def chat_body(message: Message, webhook: Webhook) -> dict[str, object]:
    if webhook.format == "discord":
        ending = f"\n{message.link}" if message.link else ""
        words = _words(message, markdown_text)[: _LONGEST_IN_DISCORD - len(ending)]
        return {"content": words + ending, "allowed_mentions": {"parse": []}}
    text = _lines(_words(message, _for_slack), html.escape(message.link or "", quote=False))
    # Slack has no escape for *, _, ~ and backticks, so its formatting is turned off.
    return {"text": text} if httpx.URL(webhook.url).host == _GOOGLE_CHAT else {"text": text, "mrkdwn": False}


def letter_of(message: Message) -> Letter:
    """A phone shows the title first and may cut off the rest, so the title is the news."""
    return Letter(message.headline or "topicwire", _lines(message.lead, message.detail, message.link or ""))


def discord_url(url: str) -> str:
    """
    >>> discord_url("https://chat.example/api/webhooks/1/token?thread_id=2")
    'https://chat.example/api/v10/webhooks/1/token?thread_id=2'
    """
    return _OLD_DISCORD_PATH.sub(r"\1/v10", url)


def discord_pause(response: httpx.Response) -> float:
    """The seconds until Discord takes another message, by the headers of any answer."""
    reset, retry = (_seconds(response, name) for name in ("x-ratelimit-reset-after", "retry-after"))
    if reset and math.isclose(retry / 1000, reset, rel_tol=0.5):  # An old version's milliseconds.
        retry /= 1000
    is_used_up = response.headers.get("x-ratelimit-remaining") == "0"
    return min(max(retry, reset * is_used_up), LONGEST_RETRY_AFTER)


def _seconds(response: httpx.Response, header: str) -> float:
    return float(value) if _SECONDS.fullmatch(value := response.headers.get(header, "")) else 0


def _words(message: Message, escape: Callable[[str], str]) -> str:
    return _lines(escape(": ".join(filter(None, [message.lead, message.headline]))), escape(message.detail))


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _for_slack(text: str) -> str:
    """Slack reads links and mentions between angle brackets, and other chats read a bare mention or a Markdown link.

    >>> _for_slack("<!channel> AT&T @here [a](b)").replace("\u2060", "·")
    '&lt;!channel&gt; AT&amp;T @·here [a]·(b)'
    """
    return html.escape(text, quote=False).replace("@", "@\u2060").replace("](", "]\u2060(")
