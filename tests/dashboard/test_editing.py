"""What a write key allows."""

import re

from playwright.sync_api import expect

from tests.dashboard.stories import BAKERS, FERRY, FERRY_TEXT
from tests.support.browser import press, rows
from tests.support.site import running_site


def test_a_topic_folds_copies_and_can_be_merged_and_split(page, server, name, post):
    ferry = post(FERRY, id="first", text=FERRY_TEXT, source="Courier", published_at="2026-03-02T08:10Z")
    post(FERRY, id="copy", text=FERRY_TEXT, source="Mirror", published_at="2026-03-02T08:20Z")
    bakers = post(BAKERS, id="other", published_at="2026-03-02T10:00Z")
    page.goto(f"/#/{name}/topics/{bakers}")
    press(page, "Merge…")
    page.get_by_label("Find the other topic").fill("ferry")
    page.get_by_role("radio", name=FERRY).check()
    press(page, "Merge")
    expect(page).to_have_url(re.compile(ferry))
    expect(rows(page, "Articles")).to_have_text([re.compile(BAKERS), re.compile(f"Courier.*{FERRY}.*1 copy")])
    expect(page.get_by_text("Mirror")).to_be_hidden()
    page.get_by_text("1 copy").click()
    expect(page.get_by_text("Mirror")).to_be_visible()

    chart = page.get_by_role("slider", name="Articles by hour")
    for key, reading in (("End", "10:00: 1 article"), ("ArrowLeft", "09:00: 0"), ("ArrowLeft", "08:00: 2 articles")):
        chart.press(key)
        expect(chart).to_have_attribute("aria-valuetext", re.compile(reading))

    press(page, "Split…")
    for title in (BAKERS, FERRY):
        page.get_by_role("checkbox", name=title).check()
    press(page, "Split off")
    expect(page.get_by_role("alert")).to_contain_text("and leave some")
    page.get_by_role("checkbox", name=BAKERS).uncheck()
    press(page, "Split off")
    expect(rows(page, "Articles")).to_have_count(1)
    page.get_by_role("link", name="a new topic").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(BAKERS)
    documents = (server.client.get(f"/v1/streams/{name}/documents/{id}").json() for id in ("first", "copy", "other"))
    assert [document["current_topic_id"] == ferry for document in documents] == [True, True, False]


def test_an_analysis_is_cancelled_and_another_is_started_followed_and_explored(page, server, week):
    endless = server.client.post(f"/v1/streams/{week}/analyses", json={"iterations": 100_000, "topics": 50}).json()
    page.goto(f"/#/{week}/analyses/{endless['id']}")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel analysis")
    expect(page.get_by_text("This analysis was cancelled")).to_be_visible()
    page.get_by_role("navigation").get_by_role("link", name="Analyses").click()
    page.get_by_label("Model").select_option("spk")
    page.get_by_label("Number of themes").fill("6")
    page.get_by_label("Last day").fill("2026-03-05")
    press(page, "Start analysis")
    expect(rows(page, "Themes")).to_have_count(6, timeout=180_000)
    expect(page.get_by_text(re.compile(r"2 Mar( 2026)? to 5 Mar"))).to_be_visible()
    page.get_by_label("Search themes").fill("NORDLYS")
    expect(rows(page, "Themes")).to_have_count(1)
    rows(page, "Themes").get_by_role("link").click()
    page.get_by_role("radio", name="Share").check()
    page.reload()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", re.compile("% of all articles"))
    page.get_by_role("region", name="Typical articles").get_by_role("link").first.click()
    expect(rows(page, "Articles").first).to_be_visible()


def test_a_feed_is_added_and_shows_its_success_and_its_error(page, name):
    with running_site() as site:
        site.pages["/rss"] = 200, {}, f"<rss><channel><item><title>{FERRY}</title></item></channel></rss>".encode()
        page.goto(f"/#/{name}")
        page.get_by_label("Feed address").fill(site.url("/missing"))
        press(page, "Add")
        expect(rows(page, "Feeds")).to_have_text([re.compile("Failing.*Last error.*404")])
        page.get_by_label("Feed address").fill(site.url("/rss"))
        press(page, "Add")
        expect(rows(page, "Stories")).to_contain_text([FERRY])
        page.get_by_role("link", name="Feeds").click()
        press(page, f"Remove {site.url('/missing')}")
        press(page, "Remove")
        expect(rows(page, "Feeds")).to_have_text([re.compile("rssWorkingLast success.*1 item")])
