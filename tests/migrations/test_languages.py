"""Release 0.2.0 took any two or three letters for a stream's language."""

import json

import pytest
from redis import Redis

from tests.migrations.old_release import read_case
from tests.promises.places import in_place
from tests.promises.stored import NAME, STREAM
from tests.support.servers import ApiProcess
from topicwire.store.redis.layout import keys_of


@pytest.mark.parametrize(("stored", "opened"), [("eng", "en"), ("zz", "auto")])
def test_such_a_stream_opens_with_a_real_language(tmp_path, stored, opened):
    with in_place(read_case("sqlite"), tmp_path) as url, Redis.from_url(url) as redis:
        settings = json.loads(redis.hget(meta := keys_of(NAME).meta, "settings"))
        redis.hset(meta, "settings", json.dumps(settings | {"language": stored}))
        with ApiProcess(url, data_dir=tmp_path) as server:
            assert server.client.get(STREAM).json()["language"] == opened
