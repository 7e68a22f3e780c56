"""A briefing on a subject leads with its own news, tells an affair once, and gives small items little room."""

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.api.test_briefing import briefing, post, record

OUTLETS = ("Echo", "Herald", "Post", "Star", "Times", "Mail")
ORDER = "Nordlys orders electric catamarans"
LONE = [
    "Nordlys repaints its oldest steamer",
    "Nordlys hires a finance chief",
    "Nordlys drops <b>winter* crossings",
]
POLISH = "Nordlys zamawia elektryczne katamarany dla swojej floty"


def story(name, titles, texts=("",) * 6, **fields):
    """Each outlet adds its own ending, so that no title is a copy."""
    return [
        record(f"{name}-{place}", f"{title}, {outlet} learns", place, outlet, text, **fields)
        for place, (title, outlet, text) in enumerate(zip(titles, OUTLETS, texts, strict=False))
    ]


def tell(client, stream, *stories, together=()):
    """Makes each story one topic, and one storyline of those that are `together`. Gives the topics' ids."""
    post(client, stream, [one for records in stories for one in records])

    def topic_of(one):
        return client.get(f"{stream}/documents/{one['id']}").json()["current_topic_id"]

    for records in stories:
        for one in records:
            if client.get(f"{stream}/topics/{topic_of(one)}").json()["document_count"] > 1:
                split = client.post(f"{stream}/topics/{topic_of(one)}/split", json={"document_ids": [one["id"]]})
                split.raise_for_status()
        for one in records[1:]:
            merge = client.post(f"{stream}/topics/{topic_of(records[0])}/merge", json={"topic_id": topic_of(one)})
            merge.raise_for_status()
    ids = [topic_of(records[0]) for records in stories]
    for id in ids:
        client.post(f"{stream}/topics/{id}/move", json={"storyline_id": None}).raise_for_status()
    for place in together[1:]:
        to = client.get(f"{stream}/topics/{ids[together[0]]}").json()["storyline_id"]
        client.post(f"{stream}/topics/{ids[place]}/move", json={"storyline_id": to}).raise_for_status()
    return ids


def outline(client, stream, ids, **wanted):
    """Each item and its developments, by the places of their stories."""
    items = briefing(client, stream, q="Nordlys", **wanted).json()["items"]
    return [[ids.index(one["id"]) for one in (item, *item["developments"])] for item in items]


def test_a_rivals_story_does_not_lead_though_more_sources_name_the_subject_in_it(client, stream):
    rival = ["Sporvei opens a tunnel to Karsund in a blow to Nordlys"] * 3 + ["Sporvei opens a tunnel to Karsund"] * 3
    ids = tell(client, stream, story("rival", rival), story("own", [ORDER] * 2))
    assert outline(client, stream, ids) == [[1], [0]]


def test_a_heap_of_lone_articles_does_not_lead(client, stream):
    lone = [[record(f"lone-{place}", title, 1, OUTLETS[place])] for place, title in enumerate(LONE)]
    ids = tell(client, stream, story("own", [ORDER] * 2), *lone, together=(1, 2, 3))
    assert [sorted(item) for item in outline(client, stream, ids)] == [[0], [1, 2, 3]]


def test_two_storylines_on_one_affair_are_told_as_one(client, stream):
    echo = [record("echo", "Why Nordlys bets on electric catamarans", 9)]
    other = [record("other", "Nordlys fined over electric scooters on deck", 9)]
    ids = tell(client, stream, story("own", [ORDER] * 2), echo, other)
    assert outline(client, stream, ids) == [[0, 1], [2]]
    assert [briefing(client, stream, q="Nordlys", limit=limit).json()["total"] for limit in (1, 9)] == [2, 2]
    assert briefing(client, stream).json()["total"] == 3


def test_a_broad_storyline_hides_no_story_of_the_subject(client, stream):
    things = "cranes", "pilots", "menus", "cabins", "anchors", "tickets", "lifeboats", "uniforms", "radios"
    lone = [[record(thing, f"Nordlys {thing}", 1)] for thing in things]
    main = story("own", [ORDER] * 3), story("fares", ["Nordlys raises fares"] * 2)
    echo = story("echo", ["Electric catamarans will cost Nordlys dear"] * 2)
    ids = tell(client, stream, *main, echo, *lone, together=range(12))
    assert outline(client, stream, ids, limit=2) == [[0, 2], [1]]
    assert briefing(client, stream).json()["total"] == 1


def test_what_came_before_is_told_once(client, stream):
    before = [record("before", "Nordlys sells Karsund steamer and Lindau terminal", -30)]
    lone = [[record(f"lone-{number}", f"Nordlys route {number}", 1)] for number in range(9)]
    titles = "Nordlys names Karsund steamer captain", "Fire damages Lindau terminal of Nordlys"
    main = [[record(f"main-{place}", title, 1)] for place, title in enumerate(titles)]
    ids = tell(client, stream, before, *main, *lone, together=range(12))
    wanted = {"q": "Nordlys", "since": "2026-03-02", "limit": 20}
    items = briefing(client, stream, **wanted).json()["items"]
    assert [one["earlier"]["id"] for one in items if one["earlier"]] == [ids[0]] * 2
    assert briefing(client, stream, format="markdown", **wanted).text.count("Earlier:") == 1


def test_what_came_before_is_alike_in_more_than_the_subjects_name(client, stream):
    before = [record("before", "Nordlys sells Karsund steamer", -30)]
    ids = tell(client, stream, before, story("own", [f"{ORDER} in Karsund"] * 2), together=(0, 1))
    whole, own = (briefing(client, stream, since="2026-03-02", **q).json()["items"] for q in ({}, {"q": "Nordlys"}))
    assert (whole[0]["earlier"]["id"], own[0]["earlier"]) == (ids[0], None)


def test_a_lone_article_that_names_the_subject_only_in_its_text_gets_a_line(client, stream):
    caption = [
        record("caption", "Judges may use computers", 1, text="A Nordlys ferry, in a Nordlys dock (Photo: Wire)")
    ]
    tell(client, stream, story("own", [ORDER] * 2), caption)
    text = briefing(client, stream, q="Nordlys", format="markdown").text
    assert text.partition("## Named only in the text\n\n")[2].startswith("- [Judges may use computers]")
    assert "dock" not in text


def test_a_story_in_two_languages_has_its_headline_in_that_of_the_briefing(client, stream):
    both = [*story("pl", [POLISH] * 2, language="pl"), record("en", ORDER, 5, "Mail", language="en")]
    tell(client, stream, both, story("own", [LONE[0]] * 2, language="en"))
    found = briefing(client, stream, q="Nordlys").json()
    lead = found["items"][0]
    assert (found["language"], lead["headline"], lead["headline_language"]) == ("en", ORDER, "en")


def test_a_small_story_has_one_quotation(client, stream):
    texts = [
        "Nordlys has ordered four electric catamarans.",
        "A yard in Karsund builds catamarans for Nordlys by 2029.",
    ]
    (id,) = tell(client, stream, story("own", [ORDER] * 2, texts))
    assert len(client.get(f"{stream}/topics/{id}").json()["summary"]) == 2
    (item,) = briefing(client, stream, q="Nordlys").json()["items"]
    assert [quote["text"] for quote in item["summary"]] == texts[:1]


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_lone_articles_and_other_languages_get_a_line_each(client, stream, format):
    lone = [[record(f"lone-{place}", title, 1, language="en")] for place, title in enumerate(LONE[2:] + LONE[1:2])]
    titles = ORDER, LONE[0], "Nordlys raises fares"
    main = [story(f"main{place}", [title] * 2, language="en") for place, title in enumerate(titles)]
    tell(client, stream, *main, *lone, story("pl", [POLISH] * 3, language="pl"))
    watches = [client.post(f"{stream}/watches", json={"query": q}).json()["id"] for q in ("Nordlys", "Sporvei")]
    for wanted, stories in [({"q": "Nordlys"}, 3), ({"watch": watches}, 3 + 2)]:
        written = briefing(client, stream, format=format, **wanted).text
        page = LexborHTMLParser(written if format == "html" else MarkdownIt().render(written))
        labels = [node.text() for node in page.css("h2, h3") if node.text().startswith("In ")]
        assert (labels, len(page.css("h3"))) == (["In brief", "In other languages"], stories)
        *brief, foreign = [" ".join(node.text().split()) for node in page.css("li")]
        assert sorted(brief) == sorted(f"{title} — Coastal Courier" for title in LONE[1:])
        assert (foreign.startswith(POLISH), foreign.endswith("— 3 sources")) == (True, True)
