"""With `memory_days`, an analysis reads the documents that have left Redis, and forgets their words with them."""

from functools import partial

import pytest
from redis import Redis

from tests.service.test_shelf import on_day, tell_and_age
from tests.support.shelves import shelve_all
from topicwire import AnalysisOptions, Document
from topicwire.service.jobs.analyses.submission import submit_analysis
from topicwire.service.jobs.lifecycle import run_job
from topicwire.service.jobs.supervisor import run_in_child
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.layout import id_digest, keys_of

pytestmark = pytest.mark.anyio

TEXTS = {"erased": "Quimby sails a ferry", "replaced": "Xylophone and kumquat", "kept": "A walrus sails a ferry"}


@pytest.fixture
def redis_url(tmp_path):
    """A Redis that no other test's worker serves."""
    with embedded_redis(tmp_path / "redis") as url:
        yield url


async def test_an_analysis_of_documents_that_have_left_redis(new_service, redis_url, stream, tmp_path):
    service = new_service(memory_days=3, database_url=f"sqlite:///{tmp_path}/archive.sqlite", analysis_niceness=0)
    results, keys = service.results, keys_of(stream)
    await tell_and_age(service, stream, [{"id": id, "text": text} for id, text in TEXTS.items()])
    await shelve_all(service, stream)
    id = (await submit_analysis(service, stream, AnalysisOptions(model="lda", topics=1, iterations=5))).id
    await run_job(service.store, stream, id, partial(run_in_child, service, stream))

    async def known():
        """The words that the topic shows, and those that the model knows."""
        words = ["quimby", "xylophone", "kumquat", "walrus"]
        mixtures = await results.infer(stream, id, [Document(text=word) for word in words], 1)
        shown = [word.lower() for word in (await results.describe(stream, id))[1].topics[0].words]
        assert [word in shown for word in words] == [bool(mixture.known_words) for mixture in mixtures]
        return [word for word in words if word in shown]

    assert await known() == ["quimby", "xylophone", "kumquat", "walrus"]
    assert {one.id: one.headline for one in (await results.mixtures(stream, id, 0, 3, 1)).items} == TEXTS
    assert [link.id for link in (await results.links(stream, id, "kept", 0, 5, 0, "plain")).items] == ["erased"]

    await service.ingest(stream, on_day(0, {"id": "replaced", "text": "A kumquat"}))
    await service.erase(stream, "erased")
    await shelve_all(service, stream)
    await service.tidy(stream)
    with Redis.from_url(redis_url) as redis:
        assert all(redis.hexists(keys.shelved, id_digest(name)) for name in ("replaced", "kept"))
        stored = b"".join(redis.hvals(keys.results)).lower()
    assert [word in stored for word in (b"quimby", b"xylophone", b"kumquat")] == [False, False, True]
    assert await known() == ["kumquat", "walrus"]
