"""A feed that is not well-formed -> one that is, so that a fault costs at most its own item.

A parser's own recovery drops text or moves fields into their neighbours, which would change an item's id. So the feed
is cut at its items, and each item at its fields. A field that is well-formed stays exactly as it is. In one that is
not, the markup becomes text, as if the publisher had escaped it. Every item stays on its line.
"""

import re
from collections.abc import Callable, Iterator
from html import escape

from topicwire.domain.document import mended

# The element that takes the place of an item's fields if they cannot be told apart. Its text is the cause.
FAULT = "topicwire-fault"

_ATTRIBUTES = r"(?:\s[^<>]*+)?"
_ROOT = re.compile(rf"<((?:\w+:)?rdf|rss|(\w+:)?feed){_ATTRIBUTES}>", re.IGNORECASE)
_CHANNEL = re.compile(rf"<(channel){_ATTRIBUTES}>", re.IGNORECASE)
_START_TAG = re.compile(r"""<([^\W\d][\w:.-]*+)(?:"[^<"]*+"|'[^<']*+'|[^<>])*+>""")
_END_TAG = re.compile(r"</([\w:.-]++)\s*>")
_ANY_TAG = re.compile(r"<[^<>]*+>")
# Neither reaches past the start of the next of its kind, so that one left open does not swallow the feed.
_CDATA_OR_COMMENT = re.compile(
    r"<!\[CDATA\[((?:(?!<!\[CDATA\[|\]\]>).)*+)\]\]>|<!--(?:(?!<!--|-->).)*+-->|<!\[CDATA\[|\]\]>", re.DOTALL
)
_CHARACTER_NUMBER = re.compile(r"&#(?:x0*+([\da-fA-F]{4,}+)|0*+(\d{5,}+));")

IsWellFormed = Callable[[str], bool]


def without_cdata(text: str) -> str:
    """The same content, escaped, and no comments. Every "<" that is left is markup, or a fault."""
    return _CDATA_OR_COMMENT.sub(lambda found: _padded(escape(found[1] or "", quote=False), found[0]), text)


def repaired(text: str, is_well_formed: IsWellFormed) -> str | None:
    """`text` is `without_cdata`. None if it has no root of a feed."""
    text = mended(_CHARACTER_NUMBER.sub(_character, text))
    if not (root := _ROOT.search(text)):
        return None
    name = f"{root[2] or ''}(?:item|entry)"
    head, *items = re.split(rf"(?i)(?=<{name}[\s>])", text[root.end() :])
    channel = _CHANNEL.search(head)
    frame = [root, channel] if channel else [root]
    feed_end = re.compile(rf"</(?:channel|{root[1]})\s*>", re.IGNORECASE)
    opening = "".join(tag[0] for tag in frame) + "".join(_fields(_CHANNEL.sub("", head), is_well_formed)[0])
    pieces = [_padded(opening, text[: root.end()] + head)]
    is_cut = not feed_end.search(items[-1] if items else head) and f"</{root[1]}" not in text
    for place, item in enumerate(items, 1):
        content, *after = re.split(rf"(?i)</{name}\s*>|{feed_end.pattern}", item, maxsplit=1)
        if after or not (is_cut and place == len(items)):
            rest = "".join(_fields("".join(after), is_well_formed)[0])
            pieces.append(_padded(_item(content, is_well_formed) + rest, item))
    if is_cut:
        pieces.append(f"<item><{FAULT}>the feed is cut short</{FAULT}></item>")
    return "".join([*pieces, *(f"</{tag[1]}>" for tag in reversed(frame))])


def _item(content: str, is_well_formed: IsWellFormed) -> str:
    """`content` begins with the item's start tag, and lacks its end tag."""
    if start := _START_TAG.match(content):
        if is_well_formed(item := f"{content}</{start[1]}>"):
            return item
        fields, stray = _fields(content[start.end() :], is_well_formed)
        if not stray and is_well_formed(item := f"{start[0]}{''.join(fields)}</{start[1]}>"):
            return item
    cause = f"a tag is not closed, near {stray[:40]!r}" if start and stray else "the item's tag cannot be read"
    return f"<item><{FAULT}>{escape(cause)}</{FAULT}></item>"


def _fields(content: str, is_well_formed: IsWellFormed) -> tuple[list[str], str]:
    """The elements, each well-formed, and the text that belongs to none of them."""
    fields, strays = [], []
    for start, inner, end in _elements(content):
        spellings = (f"{start}{inner}{end}", f"{start}{inner.replace('<', '&lt;')}{end}") if start else ()
        if field := next(filter(is_well_formed, spellings), None):
            fields.append(field)
        else:
            strays.append(_ANY_TAG.sub("", inner))
    return fields, " ".join("".join(strays).split())


def _elements(content: str) -> Iterator[tuple[str, str, str]]:
    """Start tag, content and end tag. Text between elements has no tags, and an element left open has no content."""
    last_ends = {tag[1]: tag.start() for tag in _END_TAG.finditer(content)}
    place = 0
    while start := _START_TAG.search(content, place):
        yield "", content[place : start.start()], ""
        name, place = start[1], start.end()
        if start[0].endswith("/>"):
            yield start[0], "", ""
        elif last_ends.get(name, -1) < place:
            yield start[0], "", f"</{name}>"
        else:
            end = next(tag for tag in _END_TAG.finditer(content, place) if tag[1] == name)
            yield start[0], content[place : end.start()], end[0]
            place = end.end()
    yield "", content[place:], ""


def _character(number: re.Match[str]) -> str:
    """XML forbids the numbers of half an emoji, which Java and JavaScript write."""
    code = int(number[1][:8], 16) if number[1] else int(number[2][:8])
    if 0xD800 <= code <= 0xDFFF:
        return chr(code)
    return "\ufffd" if code in (0xFFFE, 0xFFFF) or code > 0x10FFFF else number[0]


def _padded(new: str, old: str) -> str:
    return new + "\n" * (old.count("\n") - new.count("\n"))
