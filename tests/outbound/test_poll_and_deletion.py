"""Single polls, made by the test itself, of a stream that loses documents or is deleted."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.stored import exported
from topicwire.domain.feed import Subscription
from topicwire.service.config import ServerConfig
from topicwire.service.feeds.poll import poll
from topicwire.service.feeds.registration import register_feed
from topicwire.service.service import Service
from topicwire.service.writing.erasure import expire_documents
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.errors import NotFound
from topicwire.store.streams import read_epoch, read_stream, stream_names

pytestmark = pytest.mark.anyio


@pytest.fixture
async def service(tmp_path):
    with embedded_redis(tmp_path) as url:
        yield (service := Service(ServerConfig(redis_url=url, data_dir=tmp_path, allow_private_addresses="127.0.0.1")))
        await service.close()


async def test_items_past_retention_do_not_come_back_even_if_edited(service, site):
    async def count_after_poll(*titles):
        items = "".join(f"<item><guid>{n}</guid><title>{title}</title></item>" for n, title in enumerate(titles))
        site.pages["/rss"] = 200, {}, f"<rss>{items}</rss>".encode()
        feed, _ = await register_feed(service, "news", Subscription(site.url("/rss")), None)
        await poll(service, "news", feed.id)
        return (await read_stream(service.store, "news")).document_count

    assert await count_after_poll("Ferry runs aground", "Bakers strike") == 2
    later = datetime.now(UTC) + timedelta(days=30)
    with service.replica("news") as replica:
        await expire_documents(replica, later, later)
    assert await count_after_poll("Ferry runs aground", "Bakers strike again", "Comet lights the sky") == 1


async def test_items_that_arrive_after_a_deletion_do_not_make_the_stream_again(service):
    await service.configure("news", {})
    epoch = await read_epoch(service.store, "news")
    await service.delete("news")
    with pytest.raises(NotFound):
        await service.ingest_batch("news", [{"title": "Ferry runs aground"}], epoch)
    assert await stream_names(service.store) == []


@pytest.mark.parametrize(
    ("polls", "stored"),
    [
        (["1 /ferry", "2 /ferry", "", "3 /ferry"], ["3"]),
        (["1 /ferry", "2 /ferry", "2 /moved"], ["2"]),
        (["1 /board,2 /board", "3 /board", "4 /board"], ["1", "2", "3", "4"]),
        (["1 /", "2 /"], ["1", "2"]),
    ],
)
async def test_a_new_guid_with_a_known_link_is_an_update_unless_the_link_is_shared(service, site, polls, stored):
    item = "<item><guid isPermaLink='false'>{0}</guid><link>https://a.example{1}</link><title>Ferry {0}</title></item>"
    for listed in polls:
        items = "".join(item.format(*one.split()) for one in listed.split(",") if one)
        site.pages["/rss"] = 200, {}, f"<rss><channel>{items}</channel></rss>".encode()
        feed, _ = await register_feed(service, "news", Subscription(site.url("/rss")), None)
        await poll(service, "news", feed.id)
    titles = [document.title for document in await exported(service, "news")]
    assert sorted(titles) == [f"Ferry {guid}" for guid in stored]
