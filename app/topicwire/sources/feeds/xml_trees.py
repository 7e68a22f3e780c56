"""XML as feeds really write it -> a tree. No entity is ever expanded, and nothing is fetched."""

import re
from html.entities import html5
from typing import Any, TypeAlias

from lxml import etree

from topicwire.sources.errors import BrokenInput
from topicwire.sources.feeds.xml_repair import repaired, without_cdata

Element: TypeAlias = Any

# A tag costs far more as a node than as bytes. A long feed has some tens of thousands.
_MAX_TAGS = 2_000_000
# A repair parses each field by itself.
_MAX_REPAIRED_TAGS = 200_000
# Elements inherit namespaces and `xml:base`, so reading a feed costs their length times the number of its elements.
_MAX_INHERITED_CHARACTERS = 4000
_DECLARATION = re.compile(r"\A[\s\ufeff]*(?:<\?xml\s[^>]*>)?")
_FORBIDDEN = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01])|x0*(?:[0-8bcef]|1[0-9a-f]));",
    re.IGNORECASE,
)
_CDATA_OR_LOOSE_MARKUP = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!ENTITY|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)(\w{1,32};)?", re.DOTALL
)


def parse_xml(text: str) -> Element:
    """The root. A feed that is not well-formed is repaired."""
    if text.count("<") + text.count("&") > _MAX_TAGS:
        raise BrokenInput(f"over the limit of {_MAX_TAGS:,} XML tags and entities")
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text)
    text = _CDATA_OR_LOOSE_MARKUP.sub(_escaped, _FORBIDDEN.sub(" ", text))
    try:
        root = _tree(text)
    except BrokenInput:
        text = _CDATA_OR_LOOSE_MARKUP.sub(_escaped, without_cdata(text))
        if text.count("<") > _MAX_REPAIRED_TAGS or not (whole := repaired(text, _is_well_formed)):
            raise
        root = _tree(whole)
    if _inherits_too_much(root):
        raise BrokenInput(f"over the limit of {_MAX_INHERITED_CHARACTERS:,} characters of namespaces or xml:base")
    return root


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].lower()


def inner_markup(element: Element) -> str:
    """An element's text, with any markup that stands in it unescaped."""
    children = (etree.tostring(child, encoding="unicode") for child in element)
    return "".join([element.text or "", *children]).strip()


def _escaped(found: re.Match[str]) -> str:
    """Feeds write HTML's `&nbsp;`, and a bare `&` as in AT&T."""
    if found[0] == "<!ENTITY":
        raise BrokenInput("the XML declares entities of its own, which are not expanded")
    if found[0].startswith("<"):
        return found[0]
    name = found[1] or ""
    return "".join(f"&#{ord(character)};" for character in html5[name]) if name in html5 else f"&amp;{name}"


def _inherits_too_much(root: Element) -> bool:
    # For each declaration in force, its length together with those around it.
    lengths = [0]
    for event, prefix_and_address in etree.iterwalk(root, events=("start-ns", "end-ns")):
        if event == "end-ns":
            lengths.pop()
            continue
        lengths.append(lengths[-1] + len('xmlns:{}="{}"'.format(*prefix_and_address)))
        if lengths[-1] > _MAX_INHERITED_CHARACTERS:
            return True
    return bool(root.xpath("//@xml:base[string-length() > $most]", most=_MAX_INHERITED_CHARACTERS))


def _is_well_formed(text: str) -> bool:
    try:
        _tree(f"<rss><channel><item>{text}</item></channel></rss>")
    except BrokenInput:
        return False
    return True


def _tree(text: str) -> Element:
    # Recovery lets an undeclared prefix pass. From any worse fault it would recover by dropping text.
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        root = None
    for fault in parser.error_log.filter_from_fatals():
        if fault.type != etree.ErrorTypes.ERR_DOCUMENT_END:  # such as a cache's note after the feed
            raise BrokenInput(f"broken XML: {fault.message.strip()}", fault.line)
    if root is None:
        raise BrokenInput("not XML")
    return root
