"""A stream that is deleted while a batch is on its way into it."""

import pytest

from tests.support.wire import invented_records
from topicwire.service.writing.ingest import GROUP_DOCUMENTS
from topicwire.store.errors import NotFound
from topicwire.store.journal import Journal
from topicwire.store.streams import read_epoch, read_stream, stream_names

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("is_made_again", [False, True])
@pytest.mark.parametrize("by_another_process", [False, True])
@pytest.mark.parametrize(("existed", "commits"), [(True, 0), (True, 1), (False, 1)])
async def test_the_batch_fails(new_service, stream, monkeypatch, existed, commits, by_another_process, is_made_again):
    service, commit, seen = new_service(), Journal.commit, []
    deleter = new_service() if by_another_process else service
    if existed:
        await service.configure(stream, {"retention_days": 30})

    async def commit_after_deletion(*arguments):
        seen.append(arguments)
        if len(seen) == commits + 1:
            await deleter.delete(stream)
            if is_made_again:
                await deleter.configure(stream, {"timezone": "Asia/Tokyo"})
        return await commit(*arguments)

    monkeypatch.setattr(Journal, "commit", commit_after_deletion)
    with pytest.raises(NotFound, match="deleted"):
        await service.ingest_batch(stream, invented_records(2 * GROUP_DOCUMENTS + 12, minutes_apart=1))
    if is_made_again:
        assert (await read_stream(service.store, stream)).document_count == 0
    else:
        assert stream not in await stream_names(service.store)
    assert (await service.ingest(stream, {"title": "Ferry runs aground"})).created


async def test_the_batch_updates_nothing_in_a_stream_that_was_made_again(new_service, stream):
    service = new_service()
    await service.configure(stream, {})
    epoch = await read_epoch(service.store, stream)
    await service.delete(stream)
    await service.ingest(stream, {"id": "a", "title": "Ferry runs aground"})
    with pytest.raises(NotFound, match="deleted"):
        await service.ingest_batch(stream, [{"id": "a", "title": "Pilot Quillfeather grounds ferry"}], epoch)
    assert (await service.queries.document(stream, "a")).title == "Ferry runs aground"
