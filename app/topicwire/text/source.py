"""Whom a document credits: the outlet's name, and the site that its link really leads to. It uses no network."""

import ipaddress
import re
from functools import cache, lru_cache
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from publicsuffixlist import PublicSuffixList

from topicwire.domain.document import Document
from topicwire.domain.settings import LONGEST_SOURCE
from topicwire.domain.stored_document import ListedDocument

UNNAMED_SOURCE = ""

_LONGEST_LINK = 4096
_MOST_REDIRECTS = 4
# Not any parameter that holds a URL: "?ref=" and "?utm_source=" tell where the reader came from.
_TARGET_PARAMETER = re.compile(
    r"[uqr]|to|goto|link|ur[il]|(?:target|dest(?:ination)?|redir(?:ect)?)[_-]?(?:ur[il]|to)?"
)
_AMP_CACHE = re.compile(
    r"(?:[^/]+\.(?:ampproject\.org|bing-amp\.com)/[a-z]{1,2}|(?:www\.)?google\.[a-z.]+/amp)/(?:s/)?(.+)"
)
# Archives and proxies put the whole URL after their own path.
_URL_IN_PATH = re.compile(r"/(https?)(?::|%3A)(?:/|%2F){1,2}(.+)", re.I)
# Most links are like this and carry no other, and to take a link apart in full is slow.
_USUAL_LINK = re.compile(r"https?://(?![^/]*/?amp)([a-z0-9.-]+)(?:/[!-~]*)?\Z")
_HOST = re.compile(r"(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)")
# Each subdomain of these has its own publisher. The public suffix list has others, such as blogspot.com.
_BLOG_HOSTS = frozenset(
    {"beehiiv.com", "ghost.io", "livejournal.com", "medium.com", "over-blog.com", "substack.com"}
    | {"tistory.com", "tumblr.com", "typepad.com", "wordpress.com"}
)


class Credit(NamedTuple):
    """`host` is that of the article, and `relay` that of a link which redirects to it. Any part may be empty."""

    name: str
    host: str = ""
    relay: str = ""

    @property
    def source(self) -> str:
        """The outlet's name, else its host."""
        return self.name or self.host

    @property
    def key(self) -> str:
        """How it is stored. A name or a host alone stands for itself, as every source did in format 1."""
        return "\t".join(self) if self.relay or (self.name and self.host) else self.source

    @property
    def key_in_format_1(self) -> str:
        return self.name or self.relay or self.host

    @classmethod
    def from_key(cls, key: str) -> Self:
        parts = key.split("\t")
        return cls(*parts) if len(parts) == len(cls._fields) else cls(key)


def credit_of(document: Document | ListedDocument) -> Credit:
    """
    >>> credit_of(Document(title="Ferry aground", url="https://go.example/out?url=https://www.coastpost.example/1"))
    Credit(name='', host='coastpost.example', relay='go.example')
    """
    name = _plain((document.source or "").strip().replace("\t", " "))
    link = (document.url or "").strip()[:_LONGEST_LINK]
    if not link:
        return Credit(name)
    if (direct := _USUAL_LINK.match(link)) and link.lower().count("http") == 1:
        return Credit(name, _plain(direct[1]))
    hosts: list[str] = []
    try:
        while link and len(hosts) <= _MOST_REDIRECTS and (host := urlsplit(link).hostname):
            hosts.append(_plain(host))
            link = _target_of(link)
    except ValueError:  # such as a bracket in the host
        pass
    if not hosts or hosts[0] == hosts[-1]:
        return Credit(name, *hosts[:1])
    # Some readers give the link's host as the source.
    return Credit("" if name == hosts[0] else name, hosts[-1], hosts[0])


def site_named(name: str) -> str:
    """The site, if the name is a host or a URL.

    >>> site_named("news.bbc.co.uk"), site_named("https://anna.substack.com/"), site_named("bbc news")
    ('bbc.co.uk', 'anna.substack.com', '')
    """
    host = re.sub(r"^https?://([^/?#]*).*", r"\1", name).rstrip("./")
    return site_of(host) if _HOST.fullmatch(host) else ""


@lru_cache(maxsize=16384)
def site_of(host: str) -> str:
    """The registered domain, or a blog's own subdomain."""
    host = host.rstrip(".").removeprefix("www.")
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        host = _in_ascii(host)
    domain = _suffixes("xn--" in host).privatesuffix(host) or host
    return ".".join(host.split(".")[-3:]) if domain in _BLOG_HOSTS else domain


def _target_of(link: str) -> str:
    """The URL that a link carries, if any."""
    parts = urlsplit(link)
    for name, value in parse_qsl(parts.query) if "http" in parts.query else ():
        if _TARGET_PARAMETER.fullmatch(name.lower()) and value.startswith(("http://", "https://")):
            return value
    if cached := _AMP_CACHE.fullmatch(parts.netloc + parts.path):
        return f"https://{cached[1]}"
    inner = _URL_IN_PATH.search(parts.path)
    return f"{inner[1]}://{unquote(inner[2])}" if inner else ""


def _plain(name: str) -> str:
    return name[:LONGEST_SOURCE].casefold().removeprefix("www.")


def _in_ascii(host: str) -> str:
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host


@cache
def _suffixes(with_encoded: bool) -> PublicSuffixList:
    """The list that comes with the package. To encode its names in other scripts is slow, and seldom needed."""
    return PublicSuffixList(accept_encoded_idn=with_encoded)
