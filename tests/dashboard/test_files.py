"""What the server gives the dashboard. These need no browser."""

import re

import pytest


def test_the_page_and_all_that_it_names_are_served_under_the_policy(server):
    page = server.client.get("/")
    files = re.findall(r'"(dashboard/static/.*?)"', page.text)
    assert len(files) > 3
    for answer in (page, *map(server.client.get, files)):
        policy = answer.raise_for_status().headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert set(re.findall(r"'.*?'", policy)) == {"'none'", "'self'", "'script'"}


@pytest.mark.parametrize("path", ["missing.js", "%2e%2e/files.py", "core", "%00"])
def test_nothing_else_is_served(server, path):
    assert server.client.get(f"/dashboard/static/{path}").status_code == 404


def test_articles_come_without_markup_and_with_a_title_in_either_order(server, name, post):
    text = "<p>The ferry Nordlys ran aground off Skarvik today. " + "Tugs are on their way. " * 30 + "</p>"
    topic = post("Ferry <b>Nordlys</b> aground &amp; listing", text=text, published_at="2026-03-02T08:00Z")
    other = "<p>The ferry Nordlys ran aground off Skarvik today. " + "Nobody on board was hurt. " * 30 + "</p>"
    merge = {"topic_id": post("", text=other, published_at="2026-03-02T09:00Z")}
    server.client.post(f"/v1/streams/{name}/topics/{topic}/merge", json=merge)  # They may be one already.
    path = f"/dashboard/streams/{name}/topics/{topic}/articles"
    newest = server.client.get(path, params={"limit": 1}).json()
    items = newest["items"] + server.client.get(path, params={"after": newest["next"]}).json()["items"]
    titles = ["The ferry Nordlys ran aground off Skarvik today.", "Ferry Nordlys aground & listing"]
    assert [item["title"] for item in items] == titles
    assert re.fullmatch(r"The ferry Nordlys.{280,303}…", items[0]["excerpt"])
    assert server.client.get(path, params={"sort": "oldest"}).json()["items"] == items[::-1]
