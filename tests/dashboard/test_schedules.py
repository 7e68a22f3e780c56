"""Schedules and channels."""

from playwright.sync_api import expect

from tests.dashboard.stories import FERRY
from tests.support.browser import press, rows


def test_a_watchs_briefing_is_scheduled_sent_changed_paused_and_deleted(page, server, phone, name, post):
    path = f"/v1/streams/{name}"
    watch = server.client.post(f"{path}/watches", json={"query": "Nordlys", "name": "Ships"}).json()["id"]
    post(FERRY)
    page.goto(f"/#/{name}/watches/{watch}")
    page.get_by_role("link", name="add a schedule").click()
    expect(page.get_by_role("region", name="Channels")).to_contain_text("phonentfy")
    page.get_by_label("At", exact=True).fill("06:15")
    page.get_by_label("Sun").uncheck()
    page.get_by_label("Only stories about").fill("fog")
    press(page, "Add schedule")
    expect(page.get_by_role("alert")).to_contain_text("but not both")
    page.get_by_label("Only stories about").fill("")
    press(page, "Add schedule")
    expect(rows(page, "Schedules")).to_contain_text(["ShipsTo phone at 06:15 on Mon, Tue, Wed, Thu, Fri, Sat"])
    page.get_by_role("button", name="Send now").dblclick()
    expect(rows(page, "Schedules")).to_contain_text(["Last sent"])
    assert sum(FERRY.encode() in seen.body for seen in phone.seen) == 1
    press(page, "Change…")
    page.get_by_role("dialog").get_by_label("Sun").check()
    press(page, "Save")
    expect(rows(page, "Schedules")).to_contain_text(["at 06:15 every day"])
    press(page, "Pause")
    expect(rows(page, "Schedules")).to_contain_text(["Paused"])
    (schedule,) = server.client.get(f"{path}/schedules").json()["items"]
    assert (schedule["watch"], schedule["enabled"]) == ([watch], False)
    press(page, "Delete…")
    press(page, "Delete")
    expect(page.get_by_text("No schedules")).to_be_visible()
