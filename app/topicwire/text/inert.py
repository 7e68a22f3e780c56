"""Articles' words and links, made safe to put into a terminal, Markdown, a chat or a page."""

import re

from topicwire.text.headline import one_line

_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>~|$]|&(?=#?\w+;)|^[#+=-]|#(?=#*$)")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_WEB_LINK = re.compile(r"https?://[^\s\x00-\x1f\x7f]+", re.IGNORECASE)
_BREAKS_A_LINK = re.compile(r"[<>()\[\]|\\\"`]")
_MENTION = re.compile(r"(?<![\w/])@(?=[\w&!])|<(?=!)")
_LONGEST_LINK = 1000
# Control characters drive the terminal, and bidirectional overrides reorder the rest of the line.
_ACTIVE_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def inert(text: str) -> str:
    """Users' text on one line, with nothing in it that a terminal would obey."""
    return _ACTIVE_CHARACTERS.sub(" ", text)


def markdown_text(text: str) -> str:
    r"""One line that shows as it was written.

    >>> print(markdown_text("# AT&T *wins* [bid](x) <b>"))
    \# AT&T \*wins\* \[bid\](x) \<b\>
    """
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKDOWN_SIGN.sub(r"\\\g<0>", one_line(text)))


def without_mentions(text: str) -> str:
    """An unseen character keeps a chat from calling anyone. Addresses of email and of the web stay whole.

    >>> without_mentions("@all <!here> ada@a.example https://a.example/@ada").replace("\u2060", "·")
    '@·all <·!here> ada@a.example https://a.example/@ada'
    """
    return _MENTION.sub("\\g<0>\u2060", text)


def web_link(url: str | None) -> str | None:
    """None unless it leads to the web. No sign is left in it that would end a link in Markdown or a chat.

    >>> web_link("https://a.example/Ferry_(ship)"), web_link("javascript:alert(1)")
    ('https://a.example/Ferry_%28ship%29', None)
    """
    if not url or not _WEB_LINK.fullmatch(url := url.strip()):
        return None
    link = _BREAKS_A_LINK.sub(lambda sign: f"%{ord(sign[0]):02X}", url)
    return link if len(link) <= _LONGEST_LINK else None
