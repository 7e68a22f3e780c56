"""Adding feeds loses nothing that was typed, and tells the truth about each."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.stories import BAKERS, FERRY
from tests.support.browser import press, rows
from tests.support.servers import wait_until


def add(page, url):
    page.get_by_label("Feed address").fill(url)
    press(page, "Add")


def test_feeds_can_be_added_before_earlier_ones_are_answered(page, name, site):
    page.goto(f"/#/{name}/feeds")
    held = []
    page.route(f"**/v1/streams/{name}/feeds", lambda route: held.append(route))
    for url in (site.url("/one"), "ftp://127.0.0.1/two", site.url("/three")):
        add(page, url)
    page.get_by_label("Feed address").fill(site.url("/fo"))
    wait_until(lambda: page.title() and len(held) == 3)  # Any call lets Playwright deliver its events.
    for route in held:
        route.continue_()
    expect(rows(page, "Feeds")).to_have_count(2)
    expect(page.get_by_text("ftp://127.0.0.1/two was not added. Expected an http or https URL")).to_be_visible()
    expect(page.get_by_label("Feed address")).to_have_value(site.url("/fo"))


def test_typing_goes_on_while_the_first_article_arrives(page, name, post, site):
    page.goto(f"/#/{name}")
    page.get_by_label("Feed address").press_sequentially(site.url("/wor"))
    post(FERRY)
    expect(rows(page, "Stories")).to_contain_text([FERRY])
    page.keyboard.type("ld")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("The feed is added")
    page.get_by_role("link", name="Feeds").click()
    expect(rows(page, "Feeds")).to_contain_text([site.url("/world")])


@pytest.mark.parametrize(
    ("title", "words"), [("", "All items skipped.*2 items"), (BAKERS, "Working.*2 items1 skipped")]
)
def test_skipped_items_and_a_known_feed_are_named(page, name, site, title, words):
    items = f"<item><guid>1</guid></item><item><guid>2</guid><title>{title}</title></item>"
    site.pages["/rss"] = 200, {}, f"<rss><channel>{items}</channel></rss>".encode()
    page.goto(f"/#/{name}/feeds")
    add(page, site.url("/rss"))
    expect(rows(page, "Feeds")).to_have_text([re.compile(words)])
    add(page, site.url("/rss"))
    expect(page.locator("#toast")).to_contain_text("already listed")


def test_a_feed_added_to_a_long_list_is_shown(page, server, name, site):
    for number in range(100):
        server.client.post(f"/v1/streams/{name}/feeds", json={"url": site.url(f"/{number}")}).raise_for_status()
    page.goto(f"/#/{name}/feeds")
    expect(rows(page, "Feeds")).to_have_count(100)
    add(page, site.url("/last"))
    expect(rows(page, "Feeds").last).to_contain_text(site.url("/last"))


def test_feeds_are_listed_by_folder_moved_and_exported(page, server, name, site):
    server.client.post(f"/v1/streams/{name}/feeds", json={"url": site.url("/tides"), "folder": "Sea"})
    page.goto(f"/#/{name}/feeds")
    page.get_by_label("Feed address").fill(site.url("/bread"))
    page.get_by_label("Folder").fill("Food")
    press(page, "Add")
    expect(rows(page, "Feeds")).to_contain_text(["Food", "/bread", "Sea", "/tides"])
    press(page, f"Change {site.url('/bread')}")
    page.get_by_role("dialog").get_by_label("Name").fill("Ship's biscuit")
    page.get_by_role("dialog").get_by_label("Folder").fill("Sea")
    press(page, "Save")
    expect(rows(page, "Feeds")).to_contain_text(["Sea", "/tides", "Ship's biscuit"])
    with page.expect_download() as download:
        press(page, "Export OPML")
    assert download.value.suggested_filename == f"{name}.opml"
    assert all(part in download.value.path().read_text() for part in ('"Sea"', site.url("/bread")))
    page.get_by_role("link", name="Its briefing").click()
    expect(page.get_by_label("Only stories about")).to_have_value('folder:"Sea"')
