"""Leaving a page: with an answer on its way, with a form unsaved, and from an open article."""

import re

from playwright.sync_api import expect

from tests.dashboard.stories import BAKERS, FERRY, FERRY_TEXT
from tests.support.browser import held_requests, press, rows


def test_late_answers_neither_touch_the_next_page_nor_pull_the_reader_back(page, server, name, post, week):
    server.client.put(f"/v1/streams/{name}", json={"timezone": "Asia/Tokyo"}).raise_for_status()
    post(FERRY)
    for path, awaited, button in (
        ("settings", "/dashboard/choices", None),
        ("watches", f"/{name}/watches$", "Save"),
    ):
        with held_requests(page, awaited) as wait:
            page.goto(f"/#/{name}/{path}")
            if button:
                page.get_by_label("Look for").fill("fog")
                press(page, button)
            wait()
            page.goto(f"/#/{week}/feeds")
            expect(page.get_by_text("No feeds")).to_be_visible()
        press(page, f"Stream: {week}")
        expect(rows(page, "Streams").first).to_be_visible()
        assert (page.title(), page.url.split("#")[1]) == (f"Feeds · {week} · topicwire", f"/{week}/feeds")
        expect(page.locator("#zone")).to_contain_text("UTC")


def test_unsaved_settings_ask_first_and_keep_what_others_have_changed(page, server, name):
    path = f"/v1/streams/{name}"
    server.client.put(path, json={"source_aliases": {"Old": "old.example"}}).raise_for_status()
    page.goto(f"/#/{name}/feeds")
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Time zone").fill("Europe/Olso")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(page.get_by_label("Time zone")).to_be_in_viewport()
    page.get_by_label("Time zone").fill("UTC")
    page.get_by_label("Sources to confirm").fill("4")
    for leave in (page.get_by_role("link", name="Bursts").click, lambda: page.evaluate("history.back()")):
        leave()
        press(page, "Cancel")
        expect(page).to_have_url(re.compile("/settings$"))

    theirs = {"Old": "old.example", "Theirs": "theirs.example"}
    server.client.put(path, json={"confirm_sources": 5, "source_aliases": theirs}).raise_for_status()
    page.get_by_label("Name", exact=True).first.fill("Mine")
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("Sources to confirm a topic: someone else has changed this")
    press(page, "Save settings")
    expect(page.get_by_label("Counts as")).to_have_count(3)
    stored = server.client.get(path).json()
    assert stored["confirm_sources"] == 4
    assert stored["source_aliases"] == {"Theirs": "theirs.example", "Mine": "old.example"}

    page.get_by_label("Sources to confirm").fill("9")
    page.get_by_role("link", name="Bursts").click()
    press(page, "Leave")
    expect(page.get_by_role("heading", level=1)).to_have_text("Bursting words")
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Sources to confirm").fill("9")
    page.evaluate("history.back()")
    press(page, "Leave")
    expect(page.get_by_role("heading", level=1)).to_have_text("Bursting words")


def test_an_article_opens_from_its_top_has_an_address_and_back_closes_it(page, name, post):
    topic = post(FERRY, id="a/b?c", text=f"<p>{FERRY_TEXT}</p>" * 80)
    post(BAKERS)
    page.goto(f"/#/{name}/topics/{topic}")
    rows(page, "Articles").get_by_role("link", name=FERRY).press("Enter")
    dialog = page.get_by_role("dialog")
    for part in (dialog.get_by_role("heading"), dialog.get_by_label("Close"), dialog.locator(".prose p").first):
        expect(part).to_be_in_viewport()
    address = page.url
    page.go_back()
    expect(dialog).to_have_count(0)
    expect(rows(page, "Articles").get_by_role("link", name=FERRY)).to_be_focused()

    page.goto(f"/#/{name}/feeds")
    page.goto(address)
    expect(dialog).to_contain_text(FERRY_TEXT)
    press(page, "Close")
    expect(page).to_have_url(re.compile(f"{topic}$"))


def test_closing_an_article_stays_on_its_page_however_quickly_the_reader_came(page, name, post):
    topic = f"#/{name}/topics/{post(FERRY, id='ferry')}"
    page.goto(f"/{topic}")
    expect(rows(page, "Articles")).to_have_count(1)
    # In one task, so the page hears of the first move only after the second.
    page.evaluate("moves => moves.forEach((move) => location.assign(move))", [f"#/{name}/feeds", f"{topic}?read=ferry"])
    expect(page.get_by_role("dialog")).to_contain_text(FERRY)
    press(page, "Close")
    expect(page).to_have_url(re.compile(f"{topic}$"))

    for _ in range(2):
        page.goto(f"/{topic}?read=ferry")
        expect(page.get_by_role("dialog")).to_contain_text(FERRY)
    press(page, "Close")
    expect(page).to_have_url(re.compile(f"{topic}$"))
