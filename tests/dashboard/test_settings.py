"""The pages for a stream's settings and its webhooks."""

import json
import re

from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.dashboard.stories import BAKERS, FERRY, FERRY_TEXT
from tests.support.browser import press, rows, watched_page
from tests.support.servers import ApiProcess, wait_until
from topicwire import StreamSettings


def test_settings_start_a_stream_and_only_those_changed_are_sent(page, server, name, post):
    path = f"/v1/streams/{name}"
    page.goto(f"/#/{name}/settings")
    for setting in StreamSettings.model_fields.keys() - {"source_aliases"}:
        expect(page.locator(f"main [name={setting}]")).to_be_enabled()
    page.get_by_label("Time zone").fill("Europe/Olso")
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("Time zone: not an IANA time zone")
    page.get_by_label("Time zone").fill("Europe/Oslo")
    page.get_by_label("Tidy topics every night").uncheck()
    page.get_by_label("Match by meaning").select_option("given")
    page.get_by_label("Threshold").fill("0.55")
    page.get_by_label("Name", exact=True).fill("<b>Coast = Post</b>")
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("Give both names")
    page.get_by_label("Counts as").fill("coast.example")
    press(page, "Save settings")
    expect(page.get_by_role("button", name="Delete…")).to_be_visible()
    wanted = {"timezone": "Europe/Oslo", "recluster": False, "threshold": 0.55, "encoder": "given"}
    wanted |= {"source_aliases": {"<b>Coast = Post</b>": "coast.example"}}

    post(FERRY)
    page.reload()
    expect(page.get_by_label("Time zone")).to_be_disabled()
    server.client.put(path, json={"confirm_sources": 5}).raise_for_status()
    page.get_by_label("Days to keep articles").fill("3")
    press(page, "Save settings")
    expect(page.get_by_role("alert")).to_contain_text("at least until their topic is archived")
    page.get_by_label("Days to keep articles").fill("30")
    press(page, "Save settings")
    press(page, "Save and erase")
    expect(page.locator("#toast")).to_contain_text("saved")
    expected = StreamSettings(**wanted, confirm_sources=5, retention_days=30).model_dump()
    assert expected.items() <= server.client.get(path).json().items()


def test_a_stream_is_deleted_only_by_its_name(page, server, name, post):
    post(FERRY)
    page.goto(f"/#/{name}/settings")
    press(page, "Delete…")
    page.get_by_label("Type its name").fill("another")
    press(page, "Delete for good")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("not this stream's name")
    page.get_by_label("Type its name").fill(name)
    press(page, "Delete for good")
    expect(page).not_to_have_url(re.compile(name))
    assert server.client.get(f"/v1/streams/{name}").status_code == 404


def test_a_webhook_is_added_tested_changed_rotated_and_deleted(page, server, name, post, site):
    def shown_secret():
        secret = page.get_by_role("dialog").locator("code").inner_text()
        press(page, "Done")
        return secret

    page.goto(f"/#/{name}/settings")
    page.get_by_role("link", name="Webhooks").click()
    page.get_by_label("Address", exact=True).fill("ftp://127.0.0.1/hook")
    press(page, "Add webhook")
    expect(page.get_by_role("alert")).to_contain_text("Address: expected an http or https URL")
    page.get_by_label("Address", exact=True).fill(site.url("/hook"))
    page.get_by_label("A topic begins").check()
    press(page, "Add webhook")
    secrets = [shown_secret()]
    rows(page, "Webhooks").get_by_role("link").click()
    press(page, "Send a test")
    expect(rows(page, "Attempts")).to_have_text([re.compile("Test.*404.*Failed")])
    expect(page.locator(".page-head .badge")).to_have_text("Failing")

    site.pages["/hook"] = 204, {}, b""
    press(page, "Send a test")
    expect(page.locator(".page-head .badge")).to_have_text("Working")
    press(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    press(page, "New secret…")
    press(page, "Make a new secret")
    secrets.append(shown_secret())
    expect(page.get_by_text("The old secret works until")).to_be_visible()
    page.get_by_label("Send as").select_option("text")
    press(page, "Save")
    expect(page.locator("option[selected][value=text]")).to_have_count(1)
    post(BAKERS)
    press(page, "Resume")
    expect(rows(page, "Attempts").first).to_have_text(re.compile("A topic begins.*204Delivered"))
    assert len(set(secrets)) == 2
    assert all(BAKERS in Webhook(one).verify(site.seen[2].body, site.seen[2].headers)["text"] for one in secrets)
    press(page, "Send again…")
    press(page, "Send again")
    expect(page.locator("#toast")).to_contain_text("will be sent")
    assert wait_until(lambda: site.seen[3:])[0].body == site.seen[2].body

    press(page, "Delete…")
    press(page, "Delete")
    expect(page.get_by_text("No webhooks")).to_be_visible()


def test_a_webhook_saves_only_its_edits_and_tells_what_it_is_for_and_what_it_missed(page, server, name, post, site):
    stream = f"/v1/streams/{name}"
    ferry, hail = (
        server.client.post(f"{stream}/watches", json={"query": word}).json()["id"] for word in ("ferry", "hail")
    )
    made = server.client.post(f"{stream}/webhooks", json={"url": site.url("/old"), "watch_id": ferry}).json()
    path = f"{stream}/webhooks/{made['id']}"
    page.goto(f"/#/{name}/webhooks")
    expect(rows(page, "Webhooks")).to_contain_text([re.compile("Alerts of “ferry”.*JSON")])
    rows(page, "Webhooks").get_by_role("link").click()
    expect(page.get_by_label("Address", exact=True)).to_have_value(site.url("/old"))
    server.client.patch(path, json={"url": site.url("/theirs")}).raise_for_status()
    for word, watch in (("hail", hail), ("ferry", ferry)):
        page.get_by_role("combobox", name="Watch").select_option(watch)
        press(page, "Save")
        expect(page.locator(f"form:not([data-unsaved]) option[selected][value='{watch}']")).to_have_count(1)
        expect(page.get_by_text(f"Alerts of “{word}”")).to_be_visible()
        assert server.client.get(path).json().items() >= {"watch_id": watch, "url": site.url("/theirs")}.items()

    post(FERRY, text=FERRY_TEXT)
    expect(rows(page, "Missed")).to_contain_text([re.compile(f"A watch matches: {FERRY}.*404.*next attempt")])
    press(page, "Pause")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    press(page, "Send again…")
    press(page, "Send again")
    expect(page.locator("#toast")).to_contain_text("Resume it")
    press(page, "Resume")
    fog = server.client.post(f"{stream}/watches", json={"query": "fog"}).json()["id"]
    server.client.patch(path, json={"watch_id": fog}).raise_for_status()
    expect(page.get_by_text("Alerts of “fog”")).to_be_visible()
    server.client.delete(f"{stream}/watches/{fog}").raise_for_status()
    expect(page.get_by_text("Its watch was deleted")).to_be_visible()


def test_a_webhook_goes_to_a_channel_for_larger_stories_only(browser, own_redis_url, name, site):
    channels = json.dumps({"desk": site.url("/desk").replace("http:", "json:")})
    with ApiProcess(own_redis_url, channels=channels) as server, watched_page(browser, server) as page:
        page.goto(f"/#/{name}/webhooks")
        page.get_by_label("Send to").select_option("desk")
        page.get_by_label("Sources to confirm a topic").fill("4")
        page.get_by_label("follow-ups").uncheck()
        press(page, "Add webhook")
        expect(rows(page, "Webhooks")).to_contain_text(
            [re.compile("The channel desk.*from 4 sources on.*no follow-ups")]
        )
