"""HTML to plain text, in time that grows linearly with its length.

An HTML parser repairs broken markup as a browser does, but that work is quadratic in two ways. For each tag it searches
the elements that are still open, and it compares and copies their attributes. So the parser never gets attributes, and
markup with very many tags is flattened before the parser gets it.
"""

import html
import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

# At this many tags, parsing the deepest markup costs a few times as much as flattening it. An article has hundreds.
MOST_PARSED_TAGS = 4000

# A known tag name is required: wires write company tickers as <XON>, and prose has "a <b and c> d".
_SIGN_OF_HTML = re.compile(
    r"</[a-z][a-z0-9]*\s*>|<(?:p|br|hr|div|li|html|body|!doctype html)\s*/?>|<[a-z][a-z0-9]*\s+[a-z-]+=|<!--",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(r"<(?=/?(?:p|br|hr|div|li|h[1-6]|tr|td|th|dd|dt|blockquote|section|article)\b)", re.IGNORECASE)
_NOT_PROSE = ["script", "style", "noscript", "template", "nav", "aside", "footer", "svg", "iframe", "button"]
_ENTITY = re.compile(r"&#?\w{1,10};")

# The tokens of the HTML standard. One that is never closed runs to the end of the text, so nothing is scanned twice.
_SPACE = r"\t\n\f\r\x20"
_VALUE = rf"""(?:"[^"]*+"?|'[^']*+'?|[^{_SPACE}>]*+)"""
_ATTRIBUTES = rf"(?:[{_SPACE}]++|/(?!>)|[^{_SPACE}/>][^{_SPACE}/>=]*+(?:[{_SPACE}]*+=[{_SPACE}]*+{_VALUE})?+)*+"
_END_OF_NAME = rf"(?=[{_SPACE}/>])"
# In a script's "<!-- … -->", an inner <script> takes the next </script> for itself.
_INNER_SCRIPT = rf"<script{_END_OF_NAME}(?:(?!-->|</script{_END_OF_NAME}).)*+(?:</script)?"
_SCRIPT_COMMENT = rf"<!(?=--)(?:{_INNER_SCRIPT}|(?!-->|</script{_END_OF_NAME}).)*+"
_TOKEN = re.compile(
    rf"""
      <(?P<script>script){_END_OF_NAME}{_ATTRIBUTES}> (?:[^<]++|{_SCRIPT_COMMENT}|(?!</script{_END_OF_NAME})<)*+
    | <(?P<raw>style|iframe|title|textarea){_END_OF_NAME}{_ATTRIBUTES}>
        (?P<content>(?:[^<]++|(?!</(?P=raw){_END_OF_NAME})<)*+)
    | <(?P<tag>/?[a-z][^{_SPACE}/>]*+){_ATTRIBUTES}(?P<end>/?>|\Z)
    | <!--(?:-?>|.*?(?:--!?>|\Z))
    | <(?:[!?]|/(?!\Z))[^>]*+>?
    """,
    re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_EMPTY_COMMENT = "<!>"
_BARE_TAG = re.compile(r"<(/?)([a-zA-Z!][^/>]*+)(/?)>")


def plain_text(content: str, *, with_captions: bool = True) -> str:
    """The words that a reader would see, one block a line.

    >>> plain_text("<p>Fish &amp; <b>chips</b></p><script>track()</script>")
    'Fish & chips'
    """
    if "<" in content and _SIGN_OF_HTML.search(content):
        tree = LexborHTMLParser(simplified(_BLOCK_TAG.sub("\n<", content.replace("\n", " "))))
        tree.strip_tags(_NOT_PROSE if with_captions else [*_NOT_PROSE, "figcaption"])
        return tree.body.text().strip() if tree.body else ""
    # Only whole entities: a bare unescape would turn "R&D&copy desk" into symbols.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), content) if "&" in content else content


def simplified(markup: str) -> str:
    """Markup with the same text, but with no attributes and at most `MOST_PARSED_TAGS` tags.

    >>> simplified('<a href="/?a>b">Ferry</a><script>if (a<b) track()</script>')
    '<a>Ferry</a><script></script>'
    >>> simplified("<div>" * 80_000 + "<nav>Menu</nav>Ferry")
    'Ferry'
    """
    bare, tags = _TOKEN.subn(_bare_token, markup)
    return bare if tags <= MOST_PARSED_TAGS else _flattened(bare)


def _bare_token(token: re.Match[str]) -> str:
    """A tag without its attributes. A comment or a script also loses its content."""
    if token["end"]:
        return f"<{token['tag']}{token['end']}"
    if token["script"]:
        return "<script>"
    if token["raw"]:
        return f"<{token['raw']}>{token['content'].replace('<', '&lt;')}"
    # Not an empty string, which could join "<" and "b>" into a new tag.
    return _EMPTY_COMMENT


def _flattened(bare: str) -> str:
    """The prose of markup that has no attributes, with no tags left. Entities stay as they are.

    An end tag closes the latest open element of its name, and all that were opened after it. Broken markup gets no
    other repair.
    """
    hidden = {*_NOT_PROSE, "title"}
    first, *parts = _BARE_TAG.split(bare)
    prose, open_elements, open_counts, open_hidden = [first], list[str](), Counter[str](), 0
    for is_end, written, is_empty, text in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True):
        name = written.lower()
        if not is_end and not is_empty:
            open_elements.append(name)
            open_counts[name] += 1
            open_hidden += name in hidden
        elif is_end and open_counts[name]:
            closed = None
            while closed != name:
                closed = open_elements.pop()
                open_counts[closed] -= 1
                open_hidden -= closed in hidden
        if not open_hidden:
            prose.append(text)
    return "".join(prose).replace("<", "&lt;")
