"""The parser's work is bounded by what it is given, so these tests check that, and not the time."""

import random
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from topicwire.text.markup import MOST_PARSED_TAGS, plain_text, simplified

ARTICLE = """<!doctype html><html><head><title>Courier</title><style>p > b {}</style></head><body class=a>
<nav><ul><li>Home<li><a href='/?a>b'>World</a></ul></nav><h1>Ferry <i>aground</i></h1><!-- <p>draft</p> -->
<p>Tugs &amp; boats: 3 < 4<svg viewBox="0 0 1 1"><path d="M0"/><title>Icon</title></svg> came.<br/>No one was hurt.
<script>if (a<b) write("</div>")</script><div><aside>Read also</div><table><tr><td>Crew<td>12</table>"""
SCRAPS = [
    *("<p>", "</p>", "<div>", "</div>", "<b>", "</b>", "<table>", "<td>", "</table>", "<br/>", "<pre>", "<select>"),
    *("<script>", "<SCRIPT", "</script>", "</script", "<style>", "</style>", "<textarea>", "</textarea>", "<title>"),
    *("<a", "</", "<", ">", "/>", "/", "=", '"', "'", "<!", "<!--", "-->", "--!>", "<?", "-"),
    *("x", "y", " ", "\r", "\xa0", "&amp;", "&am", "p;"),
]
DEEP = {
    "blocks": "<div>" * 80_000,
    "lists": "<ul><li>" * 15_000,
    "tables": "<table><tr><td>" * 5000,
    "formatting": "".join(f'<b class="{n}">' for n in range(5000)) + "<p>" * 5000,
    "misnested": "<a><div></a>" * 5000,
    "stray end tags": "<span></q>" * 5000,
    "unknown tags": "<p>" + "".join(f"<tag{n}>" for n in range(5000)),
    "hidden from a tokeniser": "<p><svg><style>" + "<div>" * 5000 + "</style></svg>",
    "attributes": "<p class=a " + " ".join(f"a{n}=1" for n in range(50_000)) + ">",
    "copied attributes": "<p>" + "".join(f'<b a="{n}">' for n in range(1000)) + "<p>" * 1000,
}


def parsed(markup):
    tree = LexborHTMLParser(markup)
    tree.strip_tags(["script", "style"])
    return tree.body.text()


def test_an_article_has_the_same_text_however_deep_it_lies():
    text = "Ferry aground\n \nTugs & boats: 3 < 4 came.\nNo one was hurt. \n\n\nCrew\n12"
    assert plain_text(ARTICLE) == text
    assert plain_text(ARTICLE.replace("<h1>", "<span>" * 10_000 + "<h1>")) == text


@pytest.mark.parametrize("opening", DEEP.values(), ids=DEEP)
def test_deep_markup_is_read_but_never_reaches_the_parser(opening):
    markup = opening + "Ferry <nav>Menu</nav><script>track()</script>&lt;aground&gt;"
    assert plain_text(markup) == "Ferry <aground>"
    tags = re.findall("<[^>]*>", simplified(markup))
    assert len(tags) <= MOST_PARSED_TAGS
    assert not any("=" in tag for tag in tags)


@pytest.mark.parametrize("opening", ["<a ", '<a b="', "<!--", "<!", "<script>", "<script><!--<script>", "<style a/"])
def test_a_token_that_never_closes_runs_to_the_end(opening):
    assert plain_text("<p>Ferry" + opening * 50_000) == "Ferry"


def test_simplifying_changes_no_text_even_in_broken_markup():
    chance = random.Random(0)
    for _ in range(5000):
        markup = "<p>" + "".join(chance.choices(SCRAPS, k=chance.randint(1, 14)))
        assert parsed(simplified(markup)) == parsed(markup), markup
