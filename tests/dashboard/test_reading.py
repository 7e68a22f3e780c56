"""Finding and reading topics."""

import re

from playwright.sync_api import expect

from tests.dashboard.stories import FERRY, FERRY_TEXT
from tests.support.browser import press, rows, watched_page
from tests.support.wire import invented_records


def test_the_keyboard_searches_and_opens_and_back_retraces_the_steps(page, server, week):
    ranked = server.client.get(f"/v1/streams/{week}/topics").json()["items"]
    page.goto(f"/#/{week}/topics")
    expect(rows(page, "Topics").get_by_role("link")).to_have_text([topic["headline"] for topic in ranked][:25])
    page.keyboard.press("/")
    page.keyboard.type("wexcombe")
    expect(page).to_have_url(re.compile(r"\?q=wexcombe$"))
    expect(rows(page, "Topics")).to_have_count(1)
    page.get_by_role("searchbox").blur()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="The words behind it")).to_contain_text("Wexcombe")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("wexcombe")
    page.go_back()
    expect(rows(page, "Topics")).to_have_count(min(len(ranked), 25))


def test_a_long_list_pages_and_back_returns_to_the_same_place(page, server, name, week):
    server.client.post(f"/v1/streams/{name}/documents/batch", json=invented_records(170)).raise_for_status()
    total = server.client.get(f"/v1/streams/{name}").json()["topic_count"]
    page.goto(f"/#/{week}/topics")
    press(page, f"Stream: {week}")
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("button", name=f"Stream: {name}")).to_be_visible()
    page.get_by_role("link", name="Topics", exact=True).click()
    press(page, "Show more")
    expect(rows(page, "Topics")).to_have_count(total)
    rows(page, "Topics").last.get_by_role("link").click()
    expect(page.get_by_role("slider")).to_be_visible()
    page.go_back()
    expect(rows(page, "Topics").nth(total - 1)).to_be_in_viewport()


def test_a_topics_own_link_back_keeps_search_order_and_place(page, server, name):
    server.client.post(f"/v1/streams/{name}/documents/batch", json=invented_records(170)).raise_for_status()
    page.goto(f"/#/{name}/topics")
    page.get_by_role("radio", name="Largest").check()
    expect(page.locator(".list[aria-busy=true]")).to_have_count(0)
    press(page, "Show more")
    rows(page, "Topics").nth(26).get_by_role("link").click()
    page.get_by_role("radio", name="Oldest").check()
    page.reload()
    page.get_by_role("main").get_by_role("link", name="Topics").click()
    expect(rows(page, "Topics").nth(26)).to_be_in_viewport()
    expect(page.get_by_role("radio", name="Largest")).to_be_checked()

    word = invented_records(170)[0]["title"].split()[0]
    for path, listed, back in (("/topics", "Topics", "Topics"), ("/search", "Results", "Back")):
        page.goto(f"/#/{name}{path}?q={word}&sort=recent")
        rows(page, listed).get_by_role("link").first.click()
        page.locator("a.back", has_text=back).click()
        expect(page.get_by_role("searchbox")).to_have_value(word)
    expect(page.get_by_role("radio", name="Latest")).to_be_checked()


def test_markup_and_script_links_stay_inert(page, name, post):
    markup = "<img src=x onerror=alert(1)>"
    title = f"{FERRY} &lt;img src=x onerror=alert(1)&gt;"
    post(title, id="a", text=f"{FERRY_TEXT} <script>alert(2)</script>", source=markup, url=" JavaScript:alert(3)")
    post("Tugs reach ferry Nordlys aground off Skarvik", url="https://wire.example/tugs")
    page.goto(f"/#/{name}/topics")
    rows(page, "Topics").get_by_role("link").click()
    expect(rows(page, "Articles").last).to_contain_text(re.compile(f"{re.escape(markup)}.*{FERRY} {re.escape(markup)}"))
    expect(rows(page, "Articles").locator("a:not([href^='#'])")).to_have_attribute("href", "https://wire.example/tugs")
    expect(page.locator("main img, main script")).to_have_count(0)
    page.goto(f"/#/{name}?q=<i>zebra{markup}")
    expect(page.get_by_text(f"No topic matches “<i>zebra{markup}”")).to_be_visible()


def test_wrong_addresses_say_so(page, week):
    for address in ("Not a stream", f"{week}/nowhere", f"{week}/topics/unknown", f"{week}/analyses/unknown"):
        page.goto(f"/#/{week}/bursts")
        expect(rows(page, "Bursting words").first).to_be_visible()
        page.goto(f"/#/{address}")
        expect(page.get_by_role("heading", level=1)).to_have_text("Not found")
        expect(page.get_by_role("main")).not_to_contain_text("unknown")


def test_pages_fit_a_phone_in_the_dark_and_name_their_controls(browser, server, week):
    topic = server.client.get(f"/v1/streams/{week}/topics").json()["items"][0]
    pages = {
        "": "Just in",
        "topics": "Topics",
        "schedules": "Channels",
        "search?q=ferry": "Search",
        "briefing": "Briefing",
        "watches": "Watches",
        "bursts": "Bursting",
        "analyses": "Analyses",
        "feeds": "Feeds",
        "settings": "Stream settings",
        "webhooks": "Add a webhook",
        f"storylines/{topic['storyline_id']}": "Outlets",
        f"topics/{topic['id']}": "Timeline",
    }
    with watched_page(browser, server, viewport={"width": 320, "height": 640}, color_scheme="dark") as page:
        for path, heading in pages.items():
            page.goto(f"/#/{week}/{path}")
            expect(page.get_by_role("heading", name=heading).first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") == 320, path
            unnamed = (
                r"(?m)- (button|link|textbox|searchbox|combobox|spinbutton|radio|checkbox|slider|img)( \[.*|:.*)?$"
            )
            assert not re.search(unnamed, page.locator("body").aria_snapshot()), path
        expect(page.locator("body")).to_have_css("background-color", "rgb(18, 19, 21)")
        press(page, "Switch between light and dark")
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", "rgb(246, 244, 240)")


def test_a_topic_shows_its_languages_and_the_readers_own_headline(page, server, name, post):
    english, german = "Ferry runs aground off Skarvik", "Fähre läuft vor Skarvik auf Grund"
    topic_id, other = post(german, language="de"), post(english, language="en")
    if other != topic_id:
        server.client.post(f"/v1/streams/{name}/topics/{topic_id}/merge", json={"topic_id": other}).raise_for_status()
    assert server.client.get(f"/v1/streams/{name}/topics/{topic_id}").json()["headline"] == german
    page.goto(f"/#/{name}/topics")
    expect(rows(page, "Topics")).to_contain_text("German, English")
    rows(page, "Topics").get_by_role("link", name=english).click()
    expect(page.get_by_role("region", name="Languages")).to_contain_text("German")
