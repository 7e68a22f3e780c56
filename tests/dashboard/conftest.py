import json

import pytest

from tests.support.browser import chromium, watched_page
from tests.support.servers import ApiProcess
from tests.support.site import running_site
from tests.support.wire import START, stream_name
from topicwire.sources.demo import DemoWeek
from topicwire.store.embedded.server import embedded_redis


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, no other test can start an event loop."""
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def own_redis_url(tmp_path_factory):
    """Other tests' streams would fill the switcher, and their workers would refuse our feeds."""
    with embedded_redis(tmp_path_factory.mktemp("dashboard")) as url:
        yield url


@pytest.fixture(scope="session")
def phone():
    """What the server's one channel leads to."""
    with running_site() as running:
        running.pages["/"] = (200, {}, b"{}")
        yield running


@pytest.fixture(scope="session")
def server(own_redis_url, phone):
    channels = json.dumps({"phone": f"ntfy://127.0.0.1:{phone.server_port}/news"})
    with ApiProcess(
        own_redis_url, no_worker=False, upkeep_seconds=1, allow_private_addresses="127.0.0.1", channels=channels
    ) as api:
        yield api


@pytest.fixture
def page(browser, server):
    with watched_page(browser, server) as opened:
        yield opened


@pytest.fixture
def name():
    """That of a stream that does not exist yet."""
    return stream_name()


@pytest.fixture
def site(server, name):
    """The stream `name` is deleted before it closes, or the worker would go on calling a port that is not ours."""
    with running_site() as running:
        yield running
        server.client.delete(f"/v1/streams/{name}")


@pytest.fixture
def post(server, name):
    """Posts a document to the stream `name`, and returns its topic's id."""

    def send(title, **fields):
        answer = server.client.post(f"/v1/streams/{name}/documents", json={"title": title, **fields})
        return answer.raise_for_status().json()["topic_id"]

    return send


@pytest.fixture(scope="session")
def week(server):
    """The name of a stream with the demo's news. No test changes its topics."""
    server.client.post("/v1/streams/week/documents/batch", json=DemoWeek().starting(START)).raise_for_status()
    return "week"
