"""Fixtures for tests that call the service or the store directly."""

import pytest
from redis import Redis

from tests.support.servers import data_dir_of
from tests.support.wire import stream_name
from topicwire.service.config import ServerConfig
from topicwire.service.service import Service
from topicwire.store.embedded.server import embedded_redis


@pytest.fixture
def redis_url(tmp_path_factory):
    """One for each test, since a Redis belongs with one database."""
    with embedded_redis(tmp_path_factory.mktemp("data")) as url:
        yield url


@pytest.fixture
def stream():
    return stream_name()


@pytest.fixture
def redis(redis_url):
    with Redis.from_url(redis_url) as client:
        yield client


@pytest.fixture
async def new_service(redis_url):
    """Each one stands for another process."""
    made = []

    def make(**settings):
        made.append(Service(ServerConfig(**{"redis_url": redis_url, "data_dir": data_dir_of(redis_url)} | settings)))
        return made[-1]

    yield make
    for service in made:
        await service.close()
