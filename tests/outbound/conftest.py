"""Every URL that a real process is given here leads to a server of the test's own."""

import pytest

from tests.support.servers import ApiProcess
from tests.support.site import running_site
from tests.support.wire import stream_name
from topicwire.store.embedded.server import embedded_redis


@pytest.fixture(scope="package")
def own_redis_url(tmp_path_factory):
    """A Redis that no other package's worker serves."""
    with embedded_redis(tmp_path_factory.mktemp("outbound")) as url:
        yield url


@pytest.fixture(scope="package")
def client(own_redis_url):
    """A server with its worker."""
    settings = {"api_keys": "w", "read_keys": "r", "allow_private_addresses": "127.0.0.1", "upkeep_seconds": 0.1}
    settings |= {"webhook_retry_seconds": "0.1,0.1,0.1", "webhook_timeout_seconds": 600, "feed_timeout_seconds": 600}
    settings |= {"feed_spacing_seconds": 0.001}
    with ApiProcess(own_redis_url, no_worker=False, **settings) as api:
        api.client.headers["Authorization"] = "Bearer w"
        yield api.client


@pytest.fixture
def site():
    with running_site() as site:
        yield site


@pytest.fixture
def stream(client, site):
    """Deleted before its site closes, or the worker would go on calling a port that is no longer ours."""
    yield (path := f"/v1/streams/{stream_name()}")
    client.delete(path)


@pytest.fixture
def anyio_backend():
    return "asyncio"
