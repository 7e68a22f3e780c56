"""The front page, and a storyline's page."""

import re

from playwright.sync_api import expect

from tests.dashboard.stories import BAKERS, FERRY, FERRY_TEXT, png
from tests.support.browser import press, rows

INQUIRY = "Minister orders an inquiry into pilot training"


def move(server, name, topic, storyline):
    answer = server.client.post(f"/v1/streams/{name}/topics/{topic}/move", json={"storyline_id": storyline})
    return answer.raise_for_status().json()["storyline_id"]


def test_the_front_page_tells_each_storyline_once_and_fetches_pictures_only_when_asked(page, server, name, post, site):
    """The page's fixture fails the test if the browser itself calls the publisher."""
    site.pages["/ferry.png"] = (200, {}, png(320, 180))
    post("Snow closes the mountain pass", published_at="2026-03-03T07:00Z")
    report = {"text": FERRY_TEXT, "image": site.url("/ferry.png"), "published_at": "2026-03-04T08:00Z"}
    ferry = post(FERRY, source="Coast Post", **report)
    post(f"{FERRY} today", source="Fjord Times", published_at="2026-03-04T09:00Z")
    post(BAKERS, image=site.url("/gone.png"), published_at="2026-03-04T09:30Z")
    move(server, name, post(INQUIRY, published_at="2026-03-04T10:00Z"), move(server, name, ferry, None))
    page.goto(f"/#/{name}")
    expect(page.get_by_role("heading", name="4 March 2026")).to_be_visible()
    expect(rows(page, "Stories").locator(".headline")).to_contain_text([FERRY, BAKERS])
    lead, other = rows(page, "Stories").all()
    expect(lead.locator(".quote")).to_have_text([f"{FERRY_TEXT} Coast Post"])
    expect(lead).to_contain_text("Fjord Times")
    expect(rows(page, "Developments")).to_contain_text([INQUIRY])
    lead.get_by_role("link", name="The whole storyline").click()
    expect(page.get_by_text("Named after the largest of its 2 topics")).to_be_visible()
    expect(page.locator("canvas")).to_have_count(0)
    page.go_back()
    press(page, "Show pictures…")
    expect(page.get_by_role("dialog")).to_contain_text("publishers see your address")
    assert not site.seen
    press(page, "Show")
    expect(lead.locator("canvas")).to_have_attribute("width", "320")
    expect(other.locator("canvas")).to_have_count(0)
    page.get_by_role("link", name="Day before").click()
    expect(rows(page, "Stories")).to_contain_text(["Snow closes"])
    page.get_by_role("link", name="Day after").click()
    press(page, "Hide pictures")
    expect(page.get_by_role("button", name="Show pictures…")).to_be_visible()
    expect(page.locator("canvas")).to_have_count(0)


def test_a_broad_storyline_of_small_topics_does_not_lead_and_its_headline_opens_that_story(page, server, name, post):
    small = (BAKERS, INQUIRY, "Snow closes the mountain pass", "Chess final ends drawn", "Comet outshines Venus")
    first, *others = (post(title, source=f"Paper {place}") for place, title in enumerate(small))
    storyline = move(server, name, first, None)
    for topic in others:
        move(server, name, topic, storyline)
    ferry = post(FERRY, text=FERRY_TEXT, source="Coast Post")
    post(f"{FERRY} in fog, and all on board are safe", source="Fjord Times")
    assert server.client.get(f"/v1/streams/{name}/briefing").json()["items"][1]["id"] == ferry
    page.goto(f"/#/{name}")
    expect(rows(page, "Stories")).to_contain_text([FERRY, "2 more in this storyline"])
    expect(rows(page, "Stories").last.locator(".headline")).to_have_attribute("href", re.compile("/topics/"))


def test_topics_are_moved_into_a_storyline_and_out_of_it(page, server, name, post):
    ferry = post(FERRY, text=FERRY_TEXT, source="Coast Post", published_at="2026-03-03T08:00Z")
    inquiry = post(INQUIRY, source="Fjord Times", published_at="2026-03-04T08:00Z")
    bakers = post(BAKERS, published_at="2026-03-04T09:00Z")
    for topic in (ferry, inquiry, bakers):
        move(server, name, topic, None)
    page.goto(f"/#/{name}/topics/{inquiry}")
    press(page, "Move…")
    page.get_by_label("Find the other topic").fill("Nordlys")
    page.get_by_role("radio", name=FERRY).check()
    press(page, "Move")
    page.get_by_role("region", name="Storyline").get_by_role("link").click()
    page.get_by_role("region", name="Timeline").filter(has=page.get_by_label("Several sources")).get_by_label(
        "Oldest"
    ).check()
    expect(rows(page, "Events")).to_contain_text(["3 March 2026", FERRY, "4 March 2026", INQUIRY])
    expect(page.get_by_role("region", name="Outlets").get_by_role("link")).to_have_count(2)
    expect(page.get_by_role("region", name="Who and where")).to_contain_text("Skarvik")
    press(page, "Add a topic…")
    page.get_by_label("Find the other topic").fill("Lindau")
    page.get_by_role("radio", name=BAKERS).check()
    press(page, "Add")
    press(page, f"Take out: {INQUIRY}")
    press(page, "Take out")
    expect(rows(page, "Events").locator(".headline")).to_have_text([FERRY, BAKERS])
    (storyline,) = server.client.get(f"/v1/streams/{name}/storylines").json()["items"]
    assert storyline["topic_count"] == 2


def test_a_topic_and_its_storyline_are_retitled(page, name, post):
    page.goto(f"/#/{name}/storylines/{post(FERRY)}")
    press(page, "Retitle…")
    page.get_by_label("Title", exact=True).fill("<b>The Nordlys affair</b>")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>The Nordlys affair</b>")
    rows(page, "Events").get_by_role("link", name=FERRY).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(FERRY)
    press(page, "Retitle…")
    page.get_by_label("Title", exact=True).fill("Aground")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("Aground")
    page.get_by_role("link", name="Front page").click()
    expect(rows(page, "Stories")).to_contain_text(["<b>The Nordlys affair</b>Aground"])
