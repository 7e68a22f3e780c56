"""Searching articles, and reading one."""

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


def test_every_bursting_word_leads_to_its_articles(page, server, week):
    page.goto(f"/#/{week}/bursts")
    links = rows(page, "Bursting words").get_by_role("link")
    expect(links.first).to_be_visible()
    for address in [link.get_attribute("href") for link in links.all()]:
        page.goto("/" + address)
        expect(rows(page, "Results").first).to_be_visible()
