"""What only the engine knew before format 3 must outlast a Redis that is lost just after the migration."""

import asyncio

import pytest

from tests.migrations.old_release import read_case
from tests.migrations.test_cut_short import migrate
from tests.promises.places import in_place
from tests.promises.records import RELEASES, read_stored
from tests.promises.stored import NAME, STREAM
from tests.support.command import run
from tests.support.servers import ApiProcess
from tests.support.wire import exported
from topicwire.detection.effects.kinds import Regrouped
from topicwire.service.config import ServerConfig
from topicwire.service.process.stores import opened_archive
from topicwire.service.writing.replica import Replica
from topicwire.store.redis.layout import keys_of


async def known(url, folder):
    def ask(engine):
        engine.apply([Regrouped()])
        state, vectors = engine.state, engine.state.embeddings
        active = [topic for topic in state.topics.values() if topic.status == "active"]
        groups = {one.id: [(group.tie, sorted(group.apart)) for group in one.groups] for one in active if one.groups}
        return groups, {id: vectors.vectors[row].tolist() for id, row in state.rows_by_id.items() if vectors}

    async with opened_archive(ServerConfig(redis_url=url, data_dir=folder)) as archive:
        return await Replica(archive, NAME).consult(ask, 0)


@pytest.mark.parametrize("release", RELEASES[:2], ids=lambda release: release.name)
def test_a_rebuild_keeps_corrections_and_vectors(release, tmp_path):
    with in_place(read_stored(release), tmp_path) as url:
        migrate(url, tmp_path)
        groups, vectors = asyncio.run(known(url, tmp_path))
        run("rebuild", "--data-dir", tmp_path, check=True)
        groups_after, vectors_after = asyncio.run(known(url, tmp_path))
    assert groups and groups_after == groups
    in_both = vectors.keys() & vectors_after.keys()  # A rebuild's window does not have old documents that came late.
    assert all(vectors_after[id] == vectors[id] for id in in_both)
    assert release.name == "0.1.0" or sum(any(vectors[id]) for id in in_both) > 100


def test_a_stream_whose_engine_is_lost_keeps_its_documents_and_can_be_rebuilt(tmp_path):
    case = read_case("sqlite")
    case["commands"].append(["DEL", keys_of(NAME).snapshot])
    with in_place(case, tmp_path) as url:
        migrate(url, tmp_path)
        run("rebuild", "--data-dir", tmp_path, check=True)
        with ApiProcess(url, data_dir=tmp_path) as server:
            topics = {document["id"]: document["current_topic_id"] for document in exported(server.client, STREAM)}
            assert topics == {document["id"]: document["current_topic_id"] for document in case["export"]}
            assert server.client.post(f"{STREAM}/documents", json={"title": "Ferry aground"}).status_code == 201
