"""Watches, the briefing and a topic's summary."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.dashboard.stories import BAKERS, FERRY, FERRY_TEXT
from tests.support.browser import press, rows


def test_a_watch_is_previewed_saved_followed_changed_and_deleted(page, name, post):
    post(FERRY, text=FERRY_TEXT, source="Coast Post")
    page.goto(f"/#/{name}/watches")
    page.get_by_label("Look for").fill("-fog")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("The search only says what to leave out")
    page.get_by_label("Look for").fill("fog")
    page.get_by_label("Name").fill("<b>Weather</b>")
    page.get_by_label("Articles").select_option(label="Any mention")
    page.locator("select[name=match]").select_option("mention")
    press(page, "Preview")
    expect(page.get_by_text("it would have raised 1 alert.")).to_be_visible()
    expect(rows(page, "Preview").locator("mark")).to_have_text(["fog"])
    press(page, "Save")
    expect(page.get_by_text("No alerts yet")).to_be_visible()
    post(BAKERS, text="Fog delays the flour.")
    expect(rows(page, "Alerts").locator(".headline")).to_have_text([BAKERS])
    press(page, "Change…")
    page.get_by_label("Least sources").fill("2")
    press(page, "Save")
    expect(page.get_by_text("From 2 sources on")).to_be_visible()
    page.get_by_role("link", name="Its briefing").click()
    expect(page.get_by_text("No stories in this period")).to_be_visible()
    page.get_by_role("link", name="Watches").click()
    rows(page, "Watches").get_by_role("link", name="<b>Weather</b>").click()
    press(page, "Delete…")
    press(page, "Delete")
    expect(page.get_by_text("No watches")).to_be_visible()


def test_the_briefing_is_narrowed_saved_and_leads_to_a_topics_summary(page, name, post):
    post(BAKERS, published_at="2026-03-01T08:00Z")
    post(FERRY, text=FERRY_TEXT, source="Coast Post", url="https://coast.example/1", published_at="2026-03-04T08:00Z")
    post(f"{FERRY} today", source="Fjord Times", published_at="2026-03-04T09:00Z")
    page.goto(f"/#/{name}/briefing")
    expect(rows(page, "Stories").locator(".quote")).to_have_text([f"{FERRY_TEXT} Coast Post"])
    page.get_by_label("Week").check()
    expect(rows(page, "Stories")).to_have_count(2)
    page.get_by_label("Only stories about").fill("Skarvik")
    expect(rows(page, "Stories")).to_have_count(1)
    with page.expect_download() as download:
        press(page, "Save as Markdown")
    assert download.value.suggested_filename == "briefing-skarvik-2026-03-04.md"
    assert download.value.path().read_text().startswith(f"# Briefing: Skarvik in {name}")
    page.get_by_role("link", name="Topic", exact=True).click()
    expect(page.get_by_role("region", name="In brief")).to_contain_text(FERRY_TEXT)
    expect(page.get_by_role("region", name="Who reported it")).to_contain_text("First in Coast Post")


def test_an_unnamed_watch_is_called_by_its_new_query(page, server, name):
    watch = server.client.post(f"/v1/streams/{name}/watches", json={"query": "fog"}).json()["id"]
    page.goto(f"/#/{name}/watches/{watch}")
    press(page, "Change…")
    page.get_by_label("Look for").fill("hail")
    press(page, "Save")
    expect(page.get_by_role("heading", name="hail")).to_be_visible()


def test_a_watch_leads_to_a_webhook_for_its_alerts(page, server, name, site):
    path = f"/v1/streams/{name}"
    watch = server.client.post(f"{path}/watches", json={"query": "fog", "name": "Weather"}).json()["id"]
    page.goto(f"/#/{name}/watches/{watch}")
    page.get_by_role("link", name="add a webhook").click()
    page.get_by_label("Address", exact=True).fill(site.url("/hook"))
    press(page, "Add webhook")
    press(page, "Done")
    (webhook,) = server.client.get(f"{path}/webhooks").json()["items"]
    assert (webhook["watch_id"], webhook["format"], webhook["types"]) == (watch, "text", ["watch.matched"])


def test_a_weeks_briefing_on_a_quiet_live_stream_has_seven_days(page, name, post):
    post(FERRY, published_at=(datetime.now(UTC) - timedelta(hours=20)).isoformat())
    with page.expect_response(lambda answer: "/briefing?" in answer.url) as asked:
        page.goto(f"/#/{name}/briefing?days=7")
    since, until = (datetime.fromisoformat(asked.value.json()[end]) for end in ("since", "until"))
    assert abs(until - since - timedelta(days=7)) < timedelta(minutes=5)


def test_a_watch_shows_every_alert_with_its_match_marked(page, server, name):
    path = f"/v1/streams/{name}"
    watch = server.client.post(f"{path}/watches", json={"query": "fog", "every": "document"}).json()["id"]
    reports = [{"title": f"Fog closes road {number}", "text": f"It reopens at {number}."} for number in range(110)]
    server.client.post(f"{path}/documents/batch", json=reports).raise_for_status()
    page.goto(f"/#/{name}/watches/{watch}")
    expect(page.get_by_role("region", name="Alerts")).to_contain_text("110 alerts")
    for shown in (25, 50, 75, 100):
        expect(rows(page, "Alerts")).to_have_count(shown)
        press(page, "Show more")
    expect(rows(page, "Alerts").locator(".headline")).to_have_text([one["title"] for one in reversed(reports)])
    expect(rows(page, "Alerts").locator("mark")).to_have_text(["Fog"] * 110)
    expect(page.get_by_role("button", name="Show more")).to_have_count(0)


def test_a_watchs_coverage_is_compared_and_its_passing_mentions_are_a_click_away(page, server, name, post):
    path = f"/v1/streams/{name}/watches"
    watch, _ = (server.client.post(path, json={"query": query}).json()["id"] for query in ("Nordlys", "Lindau"))
    post("Nordlys gets a new captain", source="Coast Post", published_at="2026-03-01T08:00Z")
    post(FERRY, text=FERRY_TEXT, source="Coast Post", published_at="2026-03-09T08:00Z")
    post("Nordlys is towed to the yard", source="Fjord Times", published_at="2026-03-10T08:00Z")
    aside = "The bakers want shorter nights and higher pay. " * 40 + "One of them once cooked on the Nordlys."
    post(BAKERS, text=aside, source="Lake News", published_at="2026-03-10T09:00Z")
    page.goto(f"/#/{name}/watches/{watch}")
    coverage, beside = (page.get_by_role("region", name=title) for title in ("Coverage", "Beside other watches"))
    expect(coverage).to_contain_text("the stream does not reach back to 25 Feb")
    expect(beside.locator("tbody tr")).to_have_text(["Nordlys267%", "Lindau133%"])
    post("Snow closes the mountain pass", published_at="2026-02-25T08:00Z")
    expect(coverage.get_by_role("definition").first).to_have_text("2 +100%")
    expect(coverage.locator("rect")).to_have_count(7)
    expect(coverage).to_contain_text("1 passing mention left out")
    expect(beside.locator("tbody tr")).to_have_text(["Nordlys2+100%67%", "Lindau1from none33%"])
    expect(page.get_by_role("region", name="Outlets").get_by_role("link")).to_have_count(2)
    page.get_by_label("Any mention").check()
    expect(coverage.get_by_role("definition").first).to_have_text("3 +200%")
    press(page, "Choose…")
    page.get_by_label("Lindau").uncheck()
    press(page, "Compare")
    expect(beside.locator("tbody tr")).to_have_count(0)
    page.get_by_role("link", name="Show the articles").click()
    expect(rows(page, "Results")).to_have_count(3)
    expect(rows(page, "Results").filter(has_text="In passing")).to_contain_text(BAKERS)
