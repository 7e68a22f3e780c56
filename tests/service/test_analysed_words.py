"""An analysis reads documents that the engine has forgotten, and loses their words with them."""

from datetime import timedelta
from functools import partial

import pytest

from tests.support.wire import START
from topicwire import AnalysisOptions, Document
from topicwire.service.jobs.analyses.submission import submit_analysis
from topicwire.service.jobs.lifecycle import run_job
from topicwire.service.jobs.supervisor import run_in_child
from topicwire.store.redis.layout import keys_of

pytestmark = pytest.mark.anyio

TEXTS = {"erased": "Quimby sails a ferry", "replaced": "Xylophone and kumquat", "kept": "A walrus sails a ferry"}


def on_day(day, record):
    return record | {"published_at": (START + timedelta(days=day)).isoformat()}


async def test_an_analysis_of_old_documents(new_service, redis, stream):
    service = new_service(analysis_niceness=0)
    results, keys = service.results, keys_of(stream)
    await service.configure(stream, {"window_days": 2, "revive_days": 4})
    ticks = [on_day(day, {"id": f"t{day}", "title": "Weather mild"}) for day in range(2, 19, 2)]
    await service.ingest_batch(stream, [*(on_day(0, {"id": id, "text": text}) for id, text in TEXTS.items()), *ticks])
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
    await service.tidy(stream)
    stored = b"".join(redis.hvals(keys.results)).lower()
    assert [word in stored for word in (b"quimby", b"xylophone", b"kumquat")] == [False, False, True]
    assert await known() == ["kumquat", "walrus"]
