"""What a link or an id says of the document that has it."""

import posixpath
import re

# A site alone, perhaps with a language, a name for its home page, and the parameters that track readers.
_FRONT_PAGE = re.compile(
    r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?(?:/home|/news)?(?:/(?:index|default)\.\w+)?/*(?:\?(?:utm_\w+=[^&#]*&?)*)?#?",
    re.IGNORECASE,
)
_SITE = r"[a-z][\w+.-]*://[^/?#\s]*|(?://)?(?:[\w-]+\.)+[^\W\d]{2,}(?::\d+)?"
_LINK = re.compile(rf"(?:(?:{_SITE})(?=[/?#])|(?=/(?!/))|(?:urn|doi|tag):)(.+)", re.IGNORECASE)
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id)(?:=|$)", re.IGNORECASE)


def without_tracking(link: str) -> str:
    """
    >>> without_tracking("https://post.example/?utm_source=rss&p=7#top"), without_tracking("/a?fbclid=1")
    ('https://post.example/?p=7#top', '/a')
    """
    address, sign, fragment = link.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(parameter for parameter in query.split("&") if not _TRACKING.match(parameter))
    return f"{path}{'?' * bool(kept)}{kept}{sign}{fragment}"


def is_page(link: str | None) -> bool:
    """Whether it can be the address of one article. A placeholder or a site's front page cannot.

    >>> [is_page(link) for link in ("https://post.example/?p=7", "https://post.example/en/index.html", "N/A")]
    [True, False, False]
    >>> [is_page(link) for link in ("post.example/7", "/news/7", "http://", "#", "www.post.example/?utm_source=a")]
    [True, True, False, False, False]
    """
    found = _LINK.fullmatch(link or "")
    return found is not None and not _FRONT_PAGE.fullmatch(found[1])


def leaves_its_path(id: str) -> bool:
    """HTTP clients tidy paths, so to them `/documents/..` is the stream itself.

    >>> [leaves_its_path(id) for id in ("..", ".", "a/../../topics", "a/../b", "...")]
    [True, True, True, False, False]
    """
    return "./" in f"{id}/" and posixpath.normpath(f"./{id}").partition("/")[0] in (".", "..")
