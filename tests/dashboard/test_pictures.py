"""Which pictures the server fetches for the dashboard. These need no browser."""

import asyncio

import pytest

from tests.dashboard.stories import FERRY, png
from topicwire.service.outbound.http import RequestFailed
from topicwire.service.outbound.pictures import MOST_PICTURE_BYTES, Pictures


@pytest.fixture
def ask(server, name, post, site):
    """Asks for a picture of a topic whose own is at /picture."""
    path = f"/dashboard/streams/{name}/topics/{post(FERRY, image=site.url('/picture'))}/picture"
    return lambda page="/picture", **options: server.client.get(path, params={"url": site.url(page)}, **options)


def test_a_publisher_is_asked_once_and_learns_nothing_of_the_reader(ask, site):
    site.pages["/picture"] = (302, {"Location": "/moved"}, b"")
    site.pages["/moved"] = (200, {"Content-Type": "text/html", "Set-Cookie": "seen=1"}, png(4, 3))
    reader = {"Cookie": "reader=ada", "User-Agent": "ada", "Accept-Language": "ada", "X-Forwarded-For": "ada"}
    for answer in (ask(headers=reader), ask(headers=reader)):
        assert (answer.content, answer.headers["content-type"]) == (png(4, 3), "image/png")
        assert "set-cookie" not in answer.headers
    assert [seen.path for seen in site.seen] == ["/picture", "/moved"]
    assert "ada" not in str(site.seen)


def test_only_the_topics_own_picture_is_fetched(ask, site):
    site.pages["/other"] = (200, {}, png(4, 3))
    assert ask("/other").status_code == 404
    assert not site.seen


@pytest.mark.parametrize(
    ("start", "padding", "cause"),
    [(b"<svg/>", 0, "something other than JPEG"), (png(4, 3), MOST_PICTURE_BYTES, "over the limit")],
    ids=["type", "size"],
)
def test_other_files_and_large_ones_are_refused_and_not_asked_for_again(ask, site, start, padding, cause):
    site.pages["/picture"] = (200, {"Content-Type": "image/png"}, start + bytes(padding))
    for answer in (ask(), ask()):
        assert answer.status_code == 502
        assert cause in answer.json()["detail"]
    assert len(site.seen) == 1


def test_a_private_address_is_not_called_unless_it_is_allowed(site):
    site.pages["/picture"] = (200, {}, png(4, 3))
    with pytest.raises(RequestFailed, match="TOPICWIRE_ALLOW_PRIVATE_ADDRESSES"):
        asyncio.run(Pictures(allowed=()).at(site.url("/picture")))
    assert not site.seen
