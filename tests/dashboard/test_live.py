"""Pages that follow their stream."""

import re

from playwright.sync_api import expect

from tests.dashboard.stories import BAKERS, FERRY, FERRY_TEXT
from tests.support.browser import press, rows, watched_page
from tests.support.servers import ApiProcess, wait_until


def just_in(page):
    return page.get_by_role("region", name="Just in")


def test_an_empty_stream_fills_as_news_arrives(page, name, post):
    page.goto(f"/#/{name}/topics")
    expect(page.get_by_role("region", name="Post an article")).to_contain_text(f"/v1/streams/{name}/documents")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    post(FERRY, source="Courier")
    expect(rows(page, "Topics")).to_have_text([re.compile(f"{FERRY}New.*1 article1 source")])
    page.get_by_role("list", name="Topics").get_by_role("link").focus()
    post("Tugs reach ferry Nordlys aground off Skarvik", source="Wire")
    post(BAKERS)
    expect(just_in(page).get_by_role("link")).to_have_text([BAKERS, FERRY])
    expect(rows(page, "Topics").first).to_contain_text("2 articles2 sources")
    expect(rows(page, "Topics").first.get_by_role("link")).to_be_focused()


def test_the_analyses_page_follows_a_stream_that_fills(page, name, post):
    page.goto(f"/#/{name}/analyses")
    expect(page.get_by_text("An analysis needs articles")).to_be_visible()
    post(FERRY)
    page.get_by_label("Number of themes").fill("3")
    with page.expect_response(re.compile("/analyses")):
        post(BAKERS)
    expect(page.get_by_label("Number of themes")).to_have_value("3")


def test_open_pages_follow_a_stream_that_is_deleted_and_made_again(page, server, name, post):
    topic = post(FERRY)
    tabs = {path: page.context.new_page() for path in ("", f"topics/{topic}", "search?q=ferry", "analyses")}
    for path, tab in tabs.items():
        tab.goto(f"/#/{name}/{path}")
        expect(tab.get_by_role("main")).to_contain_text(re.compile(f"{FERRY}|Start analysis"))
    server.client.delete(f"/v1/streams/{name}").raise_for_status()
    for tab in tabs.values():
        expect(tab.get_by_text("This stream has been deleted")).to_be_visible()
        expect(tab.get_by_text("Live", exact=True)).to_have_count(0)
        expect(tab.get_by_role("main")).not_to_contain_text(re.compile(f"{FERRY}|Start analysis"))
    post(BAKERS)
    expect(rows(tabs[""], "Stories")).to_contain_text([BAKERS])
    expect(tabs[""].get_by_text("Live", exact=True)).to_be_visible()


def test_keys_and_a_restart_that_loses_no_event(browser, own_redis_url, name, post):
    topic = post(FERRY)
    with ApiProcess(own_redis_url, api_keys="w1", read_keys="r1") as keyed, watched_page(browser, keyed) as page:

        def sign_in(key):
            page.get_by_label("API key").fill(key)
            press(page, "Sign in")

        page.goto(f"/#/{name}/topics/{topic}")
        sign_in("wrong")
        expect(page.get_by_role("alert")).to_contain_text("does not know this key")
        sign_in("r1")
        expect(page.get_by_text("It takes a write key to merge or split")).to_be_visible()
        expect(page.get_by_role("button", name="Merge…")).to_have_count(0)
        press(page, "Sign out")
        sign_in("w1")
        expect(page.get_by_role("button", name="Merge…")).to_be_visible()

        page.goto(f"/#/{name}/topics")
        page.reload()
        expect(page.get_by_text("Live", exact=True)).to_be_visible()
        keyed.kill()
        expect(page.get_by_text("The server is not answering")).to_be_visible()
        post(BAKERS)
        keyed.start()
        # Only its event marks a topic as new.
        expect(just_in(page).get_by_role("listitem")).to_have_text(
            [re.compile(f"^{BAKERS}New"), re.compile(f"^{FERRY}(?!New)")]
        )
        expect(page.get_by_text("The server is not answering")).to_be_hidden()


def test_a_tab_in_the_background_counts_new_topics_without_holding_a_connection(page, name, post):
    def show_tab(is_shown):
        page.evaluate(
            """(hidden) => {
                Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            not is_shown,
        )

    post(FERRY)
    page.clock.install()
    page.goto(f"/#/{name}/topics")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    with page.expect_event("requestfailed", lambda request: "/events/live" in request.url):
        show_tab(False)
    post(BAKERS)
    wait_until(lambda: page.clock.fast_forward(20_000) or page.title().startswith("(1) "))
    show_tab(True)
    expect(just_in(page).get_by_role("listitem").first).to_contain_text(f"{BAKERS}New")
    expect(page).to_have_title(f"{name} · topicwire")


def test_a_topic_that_someone_else_merges_says_so_and_the_dialog_finds_what_search_does(page, server, name, post):
    ferry, bakers = post(FERRY, text=f"{FERRY_TEXT * 20} A walrus watched."), post(BAKERS)
    post("Tugs reach ferry Nordlys aground off Skarvik")
    page.goto(f"/#/{name}/topics/{bakers}")
    press(page, "Merge…")
    page.get_by_label("Find the other topic").fill("walrus")
    expect(rows(page, "Other topics")).to_contain_text(["Nordlys"])
    server.client.post(f"/v1/streams/{name}/topics/{ferry}/merge", json={"topic_id": bakers}).raise_for_status()
    expect(page.locator("#toast")).to_have_text("That topic has been merged into this one.")
    expect(page).to_have_url(re.compile(ferry))
