"""Signing in and out, in several tabs and with a key for some streams."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.dashboard.stories import FERRY
from tests.support.browser import press, rows, watched_page
from tests.support.servers import ApiProcess, wait_until


@pytest.fixture(scope="module")
def keyed(own_redis_url):
    with ApiProcess(own_redis_url, api_keys="w1") as server:
        server.client.headers["Authorization"] = "Bearer w1"
        yield server


@pytest.fixture(autouse=True)
def no_key_left(keyed):
    """The server without keys, which shares this Redis, refuses to work while any is stored."""
    yield
    for key in keyed.client.get("/v1/keys").json()["items"]:
        keyed.client.delete(f"/v1/keys/{key['id']}").raise_for_status()


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    press(page, "Sign in")


def test_all_tabs_sign_in_and_out_together(browser, keyed, name, post):
    post(FERRY)
    with watched_page(browser, keyed) as page:
        other = page.context.new_page()
        for tab in (other, page):
            tab.goto(f"/#/{name}/topics")
        sign_in(page, "w1")
        expect(rows(other, "Topics")).to_contain_text([FERRY])
        press(page, "Sign out")
        expect(other.get_by_role("heading", level=1)).to_have_text("Sign in")
        expect(other.get_by_text(FERRY)).to_have_count(0)


def test_a_key_for_one_stream_reads_only_that_until_it_is_revoked(browser, keyed, name, post, week):
    post(FERRY)
    made = keyed.client.post("/v1/keys", json={"name": "A desk", "streams": [name]}).json()
    with watched_page(browser, keyed) as page:
        page.goto(f"/#/{week}/topics")
        sign_in(page, made["key"])
        expect(page.get_by_text("Your key does not open this stream.")).to_be_visible()
        page.get_by_role("link", name="Go to the front page").click()
        expect(rows(page, "Stories")).to_contain_text([FERRY])
        page.get_by_role("link", name="Settings").click()
        expect(page.get_by_label("Sources to confirm a topic")).to_be_disabled()
        page.get_by_role("link", name="Webhooks").click()
        expect(page.get_by_text("It takes a write key to add a webhook")).to_be_visible()
        press(page, f"Stream: {name}")
        expect(rows(page, "Streams").get_by_role("link")).to_have_text([name])
        keyed.client.delete(f"/v1/keys/{made['id']}").raise_for_status()
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_a_key_without_a_stream_waits_for_one_and_says_when_it_has_expired(browser, keyed, name):
    def make(**fields):
        return keyed.client.post("/v1/keys", json={"name": "A desk", "streams": [f"{name}-*"], **fields}).json()["key"]

    brief = make(expires_at=(datetime.now(UTC) + timedelta(seconds=3)).isoformat())
    with watched_page(browser, keyed) as page:
        page.goto("/")
        wait_until(lambda: keyed.client.get("/v1/streams", headers={"Authorization": f"Bearer {brief}"}).is_error)
        for key, message in ((brief, "This key has expired."), (brief[:-64] + "0" * 64, "does not know this key")):
            sign_in(page, key)
            expect(page.get_by_role("alert")).to_contain_text(message)
        sign_in(page, make())
        expect(page.get_by_text(f"whose names begin with “{name}-”")).to_be_visible()
        keyed.client.put(f"/v1/streams/{name}-a", json={}).raise_for_status()
        expect(page).to_have_url(re.compile(f"#/{name}-a"))
