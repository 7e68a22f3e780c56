"""Single polls, made by the test itself, of a stream that loses documents or is deleted."""

from datetime import UTC, datetime, timedelta

import pytest

from topicwire.service.config import ServerConfig
from topicwire.service.erasure import expire_documents
from topicwire.service.feeds.poll import poll
from topicwire.service.feeds.registration import register_feed
from topicwire.service.service import Service
from topicwire.store.embedded import embedded_redis
from topicwire.store.errors import NotFound
from topicwire.store.streams import read_epoch, read_stream, stream_names

pytestmark = pytest.mark.anyio


@pytest.fixture
async def service(tmp_path):
    with embedded_redis(tmp_path) as url:
        yield (service := Service(ServerConfig(redis_url=url, allow_private_addresses="127.0.0.1")))
        await service.close()


async def test_items_past_retention_do_not_come_back_even_if_edited(service, site):
    async def count_after_poll(*titles):
        items = "".join(f"<item><guid>{n}</guid><title>{title}</title></item>" for n, title in enumerate(titles))
        site.pages["/rss"] = 200, {}, f"<rss>{items}</rss>".encode()
        feed, _ = await register_feed(service, "news", site.url("/rss"), None)
        await poll(service, "news", feed.id)
        return (await read_stream(service.store, "news")).document_count

    assert await count_after_poll("Ferry runs aground", "Bakers strike") == 2
    later = datetime.now(UTC) + timedelta(days=30)
    with service.replica("news") as replica:
        await expire_documents(service.store, "news", replica, later, later)
    assert await count_after_poll("Ferry runs aground", "Bakers strike again", "Comet lights the sky") == 1


async def test_items_that_arrive_after_a_deletion_do_not_make_the_stream_again(service):
    await service.configure("news", {})
    epoch = await read_epoch(service.store, "news")
    await service.delete("news")
    with pytest.raises(NotFound):
        await service.ingest_batch("news", [{"title": "Ferry runs aground"}], epoch)
    assert await stream_names(service.store) == []
