"""Searching articles, and reading one."""

import re

from playwright.sync_api import expect

from tests.dashboard.stories import BAKERS, FERRY, FERRY_TEXT
from tests.support.browser import press, rows


def test_a_search_shows_snippets_takes_filters_and_opens_an_article(page, name, post):
    text = f"<p>😀 {FERRY_TEXT}</p>{'<p>Nothing more is known.</p>' * 40}<p>The &lt;img src=x&gt; end.</p>"
    post(FERRY, text=text, source="Coast Post", published_at="2026-03-02T20:00:00Z")
    post(BAKERS, text="Fog delays flour.", url="https://wire.example/1", published_at="2026-03-03T08:00:00Z")
    page.goto(f"/#/{name}?q=fog")
    expect(rows(page, "Topics")).to_have_count(2)
    page.get_by_role("link", name="Show the articles").click()
    expect(rows(page, "Results").locator("mark")).to_have_text(["Fog", "fog"])
    for label, value, title in (
        ("Source", "wire.example", BAKERS),
        ("From", "2026-03-03", BAKERS),
        ("To", "2026-03-02", FERRY),
    ):
        page.get_by_label(label, exact=True).fill(value)
        page.get_by_label(label, exact=True).blur()
        expect(rows(page, "Results").locator(".headline")).to_have_text([title])
        page.go_back()
        expect(rows(page, "Results")).to_have_count(2)
    page.goto(f"/#/{name}/search?q=fog&language=de")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.goto(f"/#/{name}/search?q=reefs")
    press(page, "Read")
    expect(page.get_by_role("dialog").locator(".prose p").last).to_have_text("The <img src=x> end.")


def test_filters_hold_whatever_is_typed_and_need_no_words(page, name, post):
    post(FERRY, text=FERRY_TEXT, url="https://www.reuters.com/1", language="en", published_at="2026-03-02T20:00Z")
    post(BAKERS, source="Wire", language="de", published_at="2026-03-03T08:00Z")
    headlines = rows(page, "Results").locator(".headline")
    for options, found in (
        ("source=Reuters", FERRY),
        ("language=German", BAKERS),
        ("q=ferry) OR (bakers&source=reuters.com", FERRY),
        ("from=2026-03-03", BAKERS),
    ):
        page.goto(f"/#/{name}/search?{options}")
        expect(headlines).to_have_text([found])
    page.get_by_label("To", exact=True).press_sequentially("01012026")
    expect(page.get_by_text("The first day must not be after the last.")).to_be_visible()
    page.go_back()
    expect(page).to_have_url(re.compile(r"\?from=2026-03-03$"))


def test_a_search_catches_up_after_a_failure_and_with_new_articles(page, name, post):
    post(FERRY)
    page.goto(f"/#/{name}/search?q=ferry")
    expect(page.get_by_text("1 article", exact=True)).to_be_visible()
    page.route(re.compile(r"/search\?"), lambda route: route.abort())
    page.get_by_role("searchbox").fill("bakers")
    expect(page.get_by_text("This could not be loaded")).to_be_visible()
    expect(page.get_by_text("1 article", exact=True)).to_have_count(0)
    page.unroute_all()
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    post(BAKERS)
    expect(rows(page, "Results")).to_contain_text([BAKERS])


def test_a_bursts_link_shows_as_many_articles_as_its_card_says(page, week):
    page.goto(f"/#/{week}/bursts")
    expect(rows(page, "Bursting words").first).to_be_visible()
    cards = [
        (card.get_by_role("link").get_attribute("href"), card.locator(".facts span").first.inner_text())
        for card in rows(page, "Bursting words").all()[:6]
    ]
    for address, count in cards:
        page.goto("/" + address)
        expect(page.locator(".page-head .facts")).to_have_text(count)
        expect(rows(page, "Results").first).to_be_visible()


def test_a_burst_counts_both_cases_of_its_word_and_one_of_old_news_is_left_out(server, name):
    def story(title, day):
        return {"title": title, "published_at": f"2026-03-{day:02}T08:00Z"}

    places = ("Skarvik", "Lindau", "Halden", "Selat", "Veldt", "Kestrel")
    deeds = ("shuts a school", "floods the docks", "delays trains", "fells trees", "cuts power", "halts a match")
    usual = [story(f"Council report {number} on item {number + day}", day) for day in (2, 3, 4) for number in range(30)]
    names = [story(f"In {place}, Storm {deed}", 4) for place, deed in zip(places, deeds, strict=True)]
    words = [story(f"{place} farmers count what the storm has cost", 4) for place in places[:2]]
    late = [story(f"A landslide {deed}", 3) for deed in deeds] + [story("Geologists explain a landslide", 4)]
    server.client.post(f"/v1/streams/{name}/documents/batch", json=usual + words + names).raise_for_status()
    server.client.post(f"/v1/streams/{name}/documents/batch", json=late).raise_for_status()
    bursting = {burst["word"] for burst in server.client.get(f"/v1/streams/{name}/bursts").json()["items"]}
    shown = server.client.get(f"/dashboard/streams/{name}/bursts").json()
    assert {"Storm", "landslide"} <= bursting
    assert [(card["word"], card["query"], card["found"]) for card in shown["items"]] == [("Storm", "storm", 8)]
    assert shown["progress"] == 1
