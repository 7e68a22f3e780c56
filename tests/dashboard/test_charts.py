"""Charts can be read with a finger, and agree with the rest of their page."""

import re

from playwright.sync_api import expect

from tests.dashboard.stories import FERRY, FERRY_TEXT
from tests.support.browser import rows, watched_page
from tests.support.servers import wait_until


def test_a_page_is_in_the_streams_zone_and_a_tap_reads_a_bar(browser, server, name, post):
    server.client.put(f"/v1/streams/{name}", json={"timezone": "Asia/Tokyo"}).raise_for_status()
    for number, time in enumerate(["2026-03-02T16:00Z", "2026-03-02T17:00Z", "2026-03-06T16:30Z"]):
        topic = post(FERRY, id=str(number), text=FERRY_TEXT, published_at=time)
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with watched_page(browser, server, timezone_id="America/Los_Angeles", **phone) as page:
        page.goto(f"/#/{name}/topics/{topic}")
        expect(rows(page, "Articles").locator("time").first).to_have_text(re.compile(r"3 Mar( 2026)?, 01:00"))
        expect(page.locator(".readout")).to_have_text(re.compile(r"2 articles 3 Mar.*Asia/Tokyo time"))
        expect(page.get_by_text("Times are in Asia/Tokyo")).to_be_visible()
        chart = page.get_by_role("slider")
        chart.tap(position={"x": chart.bounding_box()["width"] - 3, "y": 50})
        expect(page.locator(".readout")).to_have_text(re.compile("1 article 7 Mar"))


def test_a_theme_shows_fractions_and_one_peak_and_the_pages_follow_its_analysis(page, server, week):
    page.goto(f"/#/{week}/analyses")
    expect(page.get_by_role("button", name="Start analysis")).to_be_visible()
    job = server.client.post(f"/v1/streams/{week}/analyses", json={"model": "lda", "topics": 12, "iterations": 20})
    path = f"/v1/streams/{week}/analyses/{job.json()['id']}"
    expect(rows(page, "Analyses").first).to_contain_text("LDA, 12 themes")
    themes = wait_until(lambda: server.client.get(path).json().get("topics"), 300)
    bins = [(theme["id"], place, bin["documents"]) for theme in themes for place, bin in enumerate(theme["trend"])]
    theme, place, size = next(one for one in bins if 0.01 < one[2] < 0.49)
    peaks = [[bin["start"] for bin in one["trend"]].index(one["peak"]) for one in themes]
    page.goto(f"/#/{week}/analyses/{job.json()['id']}")
    expect(rows(page, "Themes")).to_have_count(12)
    for line, peak in zip(rows(page, "Themes").locator("polyline").all(), peaks, strict=True):
        assert line.get_attribute("points").split()[peak].endswith(",0.0")  # The top.
    page.goto(f"/#/{week}/analyses/{job.json()['id']}?theme={theme + 1}")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", str(peaks[theme]))
    expect(page.locator(".readout")).to_contain_text("where it stood out")
    for key in ["Home", *["ArrowRight"] * place]:
        page.get_by_role("slider").press(key)
    expect(page.locator(".readout strong")).to_have_text(f"{round(size, 2)} articles")
    server.client.delete(path).raise_for_status()
    expect(page.get_by_role("main")).to_contain_text("It may have been deleted")
