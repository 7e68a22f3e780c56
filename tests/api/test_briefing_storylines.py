"""A briefing tells each storyline once, for one subject or several."""

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tests.api.test_briefing import briefing, post, record
from tests.support.command import run
from tests.support.wire import stream_name
from topicwire.client import Client

AGROUND = "Nordlys ferry runs aground off Skarvik"
NAMING = "The ferry that ran aground off Skarvik belongs to Nordlys, which has sent two tugs from Karsund."
FESTIVAL = "Lindau jazz festival opens with a record crowd"
PASSING = (
    "The Lindau jazz festival opened on Friday with a record crowd of forty thousand people. "
    + "Bands from twelve countries played on five stages by the lake until late at night. " * 12
    + "Some guests came to the jazz festival in Lindau on a Nordlys boat."
)
DAY = {"since": "2026-03-04"}


def news():
    return [
        record("radar", "Faulty radar on Nordlys ferry off Skarvik", 0),
        record("ferry-0", "Ferry runs aground off Skarvik", 49, "Echo", "A car ferry ran aground off Skarvik in fog."),
        record("ferry-1", AGROUND, 50, "Herald", f"A car ferry with 212 people ran aground off Skarvik. {NAMING}"),
        record("ferry-2", f"{AGROUND} in fog", 51, "Post"),
        record("claim", "Halvorsen sues Nordlys over spoilt cargo", 52),
        record("bakers", "Halvorsen bakers strike over flour prices", 53),
        record("ships", "Nordlys orders electric catamarans", 54),
        *(
            record(f"jazz-{outlet}", f"{FESTIVAL}, {outlet} says", 55, outlet, PASSING if outlet == "Echo" else "")
            for outlet in ("Echo", "Herald", "Post", "Star")
        ),
    ]


def tell(client, stream):
    """Each document's topic. The radar, the ferry and the claim are one storyline, and all others stand alone."""
    topics = post(client, stream, news())
    if topics["radar"] == topics["ferry-0"]:
        client.post(f"{stream}/topics/{topics['radar']}/split", json={"document_ids": ["radar"]})
    topics = {id: client.get(f"{stream}/documents/{id}").json()["current_topic_id"] for id in topics}
    for id in ("bakers", "ships", "radar", "claim"):
        to = topics["ferry-0"] if id in ("radar", "claim") else None
        client.post(f"{stream}/topics/{topics[id]}/move", json={"storyline_id": to}).raise_for_status()
    return topics


@pytest.fixture(scope="module")
def told(client):
    """A stream that no test changes, each document's topic, and its watches by name."""
    stream = f"/v1/streams/{stream_name()}"
    topics, names = tell(client, stream), {"Ferries": "Nordlys", "<i>Bread*": "Halvorsen", "Rail": "Sporvei"}
    watches = {name: client.post(f"{stream}/watches", json={"name": name, "query": q}) for name, q in names.items()}
    return stream, topics, {name: answer.json()["id"] for name, answer in watches.items()}


def outline(found, topics):
    """Each item and its developments, by the start of their documents' ids."""
    names = {topic_id: id.partition("-")[0] for id, topic_id in topics.items()}
    return [[names[one["id"]] for one in (item, *item["developments"])] for item in found["items"]]


def test_a_storyline_is_told_once_with_what_is_new_in_it_and_what_came_before(client, told):
    stream, topics, _ = told
    found = briefing(client, stream, **DAY).json()
    assert (sorted(outline(found, topics)), found["total"]) == (
        [["bakers"], ["ferry", "claim"], ["jazz"], ["ships"]],
        4,
    )
    item = next(item for item in found["items"] if item["developments"])
    assert (item["period_document_count"], item["development_count"], item["earlier"]["id"]) == (3, 1, topics["radar"])
    text = briefing(client, stream, format="markdown", **DAY).text
    assert "- [Halvorsen sues Nordlys over spoilt cargo](https://courier.example/claim) — Coastal Courier\n" in text
    assert "Earlier: [Faulty radar on Nordlys ferry off Skarvik](https://courier.example/radar)" in text


def test_a_subjects_stories_lead_with_headlines_and_sentences_that_name_it(client, told):
    stream, topics, _ = told
    about = briefing(client, stream, q="Nordlys", **DAY).json()
    assert outline(about, topics) == [["ferry", "claim"], ["ships"]]
    lead = about["items"][0]
    assert lead["headline"].startswith(AGROUND)
    assert [quote["text"] for quote in lead["summary"]] == [NAMING]
    assert (lead["match_count"], lead["match_source_count"], lead["period_document_count"]) == (2, 2, 3)
    wanted = {"q": "Nordlys", "match": "mention", **DAY}
    assert outline(briefing(client, stream, **wanted).json(), topics) == [["ferry", "claim"], ["ships"], ["jazz"]]
    passing = briefing(client, stream, format="markdown", **wanted).text.partition("## Mentioned in passing")[2]
    assert "on a Nordlys boat." in passing


def test_of_two_single_articles_the_one_whose_whole_story_is_on_the_subject_leads(client, stream):
    aside = record("jazz-aside", f"{FESTIVAL}, with Nordlys as a sponsor", 56)
    topics = post(client, stream, [*news()[6:], aside])
    assert outline(briefing(client, stream, q="Nordlys").json(), topics) == [["ships"], ["jazz"]]


def test_a_story_is_told_under_the_watch_that_its_title_names(client, stream):
    post(client, stream, [record("prize", "Halvorsen wins the export prize", 0, text="Nordlys came second.")])
    ids = [client.post(f"{stream}/watches", json={"query": q}).json()["id"] for q in ("Nordlys", "Halvorsen")]
    (item,) = briefing(client, stream, watch=ids, match="mention").json()["items"]
    assert item["watch_ids"] == ids[::-1]


def test_watches_take_turns_and_share_a_storyline(client, told):
    stream, topics, watches = told
    ferries, bread, _ = ids = list(watches.values())
    found = briefing(client, stream, watch=[*ids, bread], **DAY).json()
    assert outline(found, topics) == [["ferry", "claim"], ["ships"], ["bakers"]]
    assert [item["watch_ids"] for item in found["items"]] == [[ferries, bread], [ferries], [bread]]
    assert ([watch["total"] for watch in found["watches"]], found["total"]) == ([2, 2, 0], 3)
    short = briefing(client, stream, watch=ids, exclude=topics["claim"], limit=2, **DAY).json()
    assert outline(short, topics) == [["ferry"], ["bakers"]]


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_the_title_and_the_watches_names_are_headings_and_stay_text(client, told, format):
    stream, _, watches = told
    title = "<script>x</script> *Morning*\n# news"
    written = briefing(client, stream, watch=list(watches.values()), title=title, format=format, **DAY).text
    page = LexborHTMLParser(written if format == "html" else MarkdownIt().render(written))
    assert [node.text() for node in page.css("h1, h2")] == [title.replace("\n", " "), *watches]
    assert " ".join(page.text().split()).count("2 stories. See also under Ferries.") == 1
    assert page.css("p")[-1].text() == "No stories."
    assert page.css("script, style, link, img, i, em") == []


def test_an_excluded_topic_is_nowhere_and_the_rest_of_its_storyline_stays(client, stream):
    topics = tell(client, stream)
    found = briefing(client, stream, q="Nordlys", exclude=[topics["ferry-0"], topics["radar"]], **DAY)
    assert sorted(outline(found.json(), topics)) == [["claim"], ["ships"]]
    assert "Skarvik" not in found.text
    client.post(f"{stream}/topics/{topics['ships']}/merge", json={"topic_id": topics["bakers"]}).raise_for_status()
    for id in ("ships", "bakers"):  # One of them is merged.
        assert briefing(client, stream, exclude=topics[id], **DAY).json()["total"] == 2
    assert client.get(f"{stream}/briefing", params={"exclude": "mistyped"}).status_code == 404


def test_the_client_and_the_command_take_every_parameter(client, told):
    stream, topics, watches = told
    name, url = stream.rpartition("/")[2], str(client.base_url)
    wanted = {"watch": list(watches.values())[:2], "title": "Morning", "exclude": [topics["ships"]], "match": "mention"}
    text = briefing(client, stream, format="markdown", **wanted).text
    assert (text.startswith("# Morning\n"), "jazz" in text, "catamarans" in text) == (True, True, False)
    with Client(name, url=url) as desk:
        assert (desk.briefing_text(**wanted), desk.briefing(**wanted).total) == (text, 3)
    options = [f"--watch={id}" for id in wanted["watch"]] + ["--title=Morning", f"--exclude={topics['ships']}"]
    assert run("brief", *options, "--match=mention", "--stream", name, "--url", url).stdout == text
