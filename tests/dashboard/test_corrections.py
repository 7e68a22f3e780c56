"""Merges and splits do what the page offers, and say what they did."""

import re
from datetime import timedelta

from playwright.sync_api import expect

from tests.dashboard.stories import BAKERS, FERRY, FERRY_TEXT
from tests.support.browser import press, rows
from tests.support.wire import START, all_items

UNRELATED = [
    BAKERS,
    "Comet lights northern sky",
    "Zeppelin museum unveils xylophone",
    "Walnut harvest fails in Oppland",
]


def at(**later):
    return (START + timedelta(**later)).isoformat()


def merged(server, name, first, *others):
    for other in others:
        answer = server.client.post(f"/v1/streams/{name}/topics/{first}/merge", json={"topic_id": other})
        first = answer.raise_for_status().json()["id"]
    return first


def test_an_article_shows_all_its_copies_and_takes_them_along(page, server, name, post):
    copies = {post(FERRY, id=f"f{n}", text=FERRY_TEXT, source=f"S{n}", published_at=at(minutes=n)) for n in range(31)}
    topic = merged(server, name, *copies, post(BAKERS, id="bakers", published_at=at(hours=1)))
    page.goto(f"/#/{name}/topics/{topic}")
    press(page, "Split…")
    expect(rows(page, "Articles")).to_have_text([re.compile(BAKERS), re.compile(f"^S0.*{FERRY}.*30 copies")])
    page.get_by_role("checkbox", name=FERRY).check()
    expect(page.get_by_text("31 articles chosen")).to_be_visible()
    press(page, "Split off")
    expect(page.locator("#toast")).to_contain_text("31 articles")
    assert [t["document_count"] for t in all_items(server.client, f"/v1/streams/{name}/topics", sort="size")] == [31, 1]


def test_the_page_follows_what_was_chosen_whether_that_is_the_larger_part_or_not(page, server, name, post):
    titles = [*UNRELATED, FERRY, "Chess champion retires at ninety"]
    topic = merged(server, name, *(post(title, published_at=at(minutes=n)) for n, title in enumerate(titles)))
    page.goto(f"/#/{name}/topics/{topic}?sort=oldest")
    for chosen, message, shown in (
        (titles[:4], "Split off 4 articles, which this page now shows. The rest are in a new topic.", titles[:4]),
        (titles[3:4], "Moved 1 article to a new topic.", titles[:3]),
    ):
        press(page, "Split…")
        for title in chosen:
            page.get_by_role("checkbox", name=title).check()
        press(page, "Split off")
        expect(page.locator("#toast")).to_have_text(message)
        expect(rows(page, "Articles").locator(".headline")).to_have_text(shown)


def test_what_is_too_old_to_correct_says_so(page, server, name, post):
    server.client.put(f"/v1/streams/{name}", json={"window_days": 2, "revive_days": 10, "recluster": False})
    forgotten = merged(server, name, *(post(title, published_at=at()) for title in UNRELATED[:2]))
    for day in (20, 23, 25.25):
        for number in range(5):  # The clock follows most of the last five dates.
            post(f"Quiet day {day:.0f} in village{day:.0f}x{number}", published_at=at(days=day))
        if day == 20:
            archived = post(UNRELATED[2], published_at=at(days=day))
        if day == 23:
            active = post(UNRELATED[3], published_at=at(days=day, hours=-12))
            active = merged(server, name, active, post(FERRY, published_at=at(days=day, hours=12)))
    page.goto(f"/#/{name}/topics/{forgotten}")
    expect(page.get_by_text(re.compile("cannot be merged.*over 10 days.*cannot be split.*last 2 days"))).to_be_visible()
    for control in ("Merge…", "Split…"):
        expect(page.get_by_role("button", name=control)).to_be_disabled()

    page.goto(f"/#/{name}/topics/{active}")
    press(page, "Split…")
    expect(rows(page, "Articles").last).to_contain_text(re.compile(f"{UNRELATED[3]}.*too old to move"))
    expect(page.get_by_role("checkbox", name=UNRELATED[3])).to_be_disabled()
    expect(page.get_by_role("checkbox", name=FERRY)).to_be_enabled()

    page.goto(f"/#/{name}/topics/{archived}")
    expect(page.get_by_text("Archived", exact=True)).to_be_visible()
    press(page, "Merge…")
    page.get_by_label("Find the other topic").fill("bakers")
    expect(page.get_by_role("radio", name="too old to merge")).to_be_disabled()
    page.get_by_label("Find the other topic").fill("nordlys")
    page.get_by_role("radio", name=re.compile(f"{FERRY}|{UNRELATED[3]}")).check()
    press(page, "Merge")
    expect(page.locator("#toast")).to_contain_text("now has 3 articles")
