"""Folders, authors and pictures, from polled feeds to what readers get."""

import os

from tests.outbound.test_polling import BAKERS, FERRY, polled, rss
from tests.support.command import run
from tests.support.wire import all_items, exported
from topicwire.sources.feeds.opml import parse_opml


def test_a_folder_is_searched_watched_and_exported(client, stream, site):
    def found(query):
        answer = client.get(f"{stream}/search", params={"q": query}).raise_for_status()
        return [item["title"] for item in answer.json()["items"]]

    def add(url, **fields):
        return client.post(f"{stream}/feeds", json={"url": url, **fields}).raise_for_status().json()

    sea, land = site.url("/sea"), site.url("/land").replace("//", "//ada:secret@")
    site.pages |= {"/sea": (200, {}, rss()), "/land": (200, {}, rss())}
    assert add(sea, folder=" News / At <sea> ", title="Coast")["folder"] == "News/At <sea>"
    client.post(f"{stream}/watches", json={"name": "news", "query": "folder:news"}).raise_for_status()
    site.pages |= {"/sea": (200, {}, rss(FERRY)), "/land": (200, {}, rss(BAKERS))}
    assert [polled(client, stream, url)["folder"] for url in (land, sea)] == [None, "News/At <sea>"]
    assert found("folder:News") == found('folder:"at <sea>"') == [FERRY["title"]]
    assert (found("-folder:News"), found("folder:Sport")) == ([BAKERS["title"]], [])
    alerts = all_items(client, f"{stream}/events", types="watch.matched")
    assert [alert["data"]["document"]["title"] for alert in alerts] == [FERRY["title"]]
    assert parse_opml(client.get(f"{stream}/feeds.opml").content) == [
        (sea, "News/At <sea>", "Coast"),
        (site.url("/land"), None, "127.0.0.1"),
    ]
    assert client.get(f"{stream}/feeds.opml", headers={"Authorization": "Bearer r"}).status_code == 403
    add(sea, folder="")
    add(land, folder="News")
    assert found("folder:News") == [BAKERS["title"]]


def test_a_topic_and_its_storyline_have_a_picture_until_its_document_is_erased(client, stream):
    def post(**fields):
        return client.post(f"{stream}/documents", json=fields).raise_for_status().json()

    def pictures():
        paths = f"topics/{first['topic_id']}", f"storylines/{first['storyline_id']}"
        listed = client.get(f"{stream}/topics").json()["items"]
        return {one["image"] for one in (*listed, *(client.get(f"{stream}/{path}").json() for path in paths))}

    first = post(id="1", title=FERRY["title"], author=7, image="javascript:alert(1)")
    assert post(id="1", title=FERRY["title"])["outcome"] == "unchanged"
    second = {"id": "2", "title": f"{FERRY['title']} today"}
    post(**second, author=["Ada", "Jo"])
    assert [post(**second, image="https://a.example/2.png")["outcome"], post(**second)["outcome"]] == [
        "updated",
        "unchanged",
    ]
    credits = [(one["author"], one["image"]) for one in exported(client, stream)]
    assert credits == [(None, None), ("Ada, Jo", "https://a.example/2.png")]
    assert pictures() == {"https://a.example/2.png"}
    client.delete(f"{stream}/documents/2")
    assert pictures() == {None}


def test_the_commands_export_what_they_imported(client, stream, site, tmp_path):
    options = ["--url", str(client.base_url), "--stream", stream.rpartition("/")[2]]
    environment, file = os.environ | {"TOPICWIRE_API_KEY": "w"}, tmp_path / "feeds.opml"
    outline = f'<outline text="Kust &amp; hav" xmlUrl="{site.url("/sea?a=1&amp;b=2")}"/>'
    file.write_text(f'<opml><body><outline text="Världen">{outline}</outline></body></opml>', "utf-8")
    run("feeds", "import", file, *options, env=environment, check=True)
    run("feeds", "add", site.url("/ball"), "--folder", "Sport", *options, env=environment, check=True)
    assert parse_opml(run("feeds", "export", *options, env=environment, check=True).stdout.encode()) == [
        (site.url("/sea?a=1&b=2"), "Världen", "Kust & hav"),
        (site.url("/ball"), "Sport", "127.0.0.1"),
    ]
