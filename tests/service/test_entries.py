import pytest

from topicwire.service.config import ServerConfig
from topicwire.service.reading.entries import EntryFilter
from topicwire.service.service import Service
from topicwire.store.embedded.server import embedded_redis

pytestmark = pytest.mark.anyio

FERRY, BAKERS, COMET = "Ferry aground off Skarvik", "Bakers strike in Lindau", "Comet outshines Venus"
CHESS, PICTURE = "Chess final ends drawn", "https://courier.example/ferry.jpg"


@pytest.fixture
async def service(tmp_path, database):
    with embedded_redis(tmp_path) as url:
        yield (service := Service(ServerConfig(redis_url=url, data_dir=tmp_path, **database)))
        await service.close()


async def test_a_feed_lists_what_has_changed_since_a_time_and_fills_up_with_the_last_before(service, stream):
    async def listed(count):
        entries = await service.queries.entries(stream, EntryFilter(count, since, min_sources=1))
        return [(entry.portrait.reports[0].title, entry.portrait.image) for entry in entries]

    for title in (FERRY, BAKERS, COMET):
        await service.ingest(stream, {"title": title})
    since = service.store.clock.now()
    await service.ingest(stream, {"title": f"{FERRY} today", "image": PICTURE})
    await service.ingest(stream, {"title": CHESS})
    assert await listed(1) == [(CHESS, None), (FERRY, PICTURE)]
    assert await listed(3) == [(CHESS, None), (COMET, None), (FERRY, PICTURE)]
