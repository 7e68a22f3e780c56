import gc
import os
import signal

import pytest

from tests.support.postgres import find_programs, running_postgres
from topicwire.cli.garbage import collect_seldom
from topicwire.store.embedded.server import embedded_redis

# A job in a shell's background ignores Ctrl+C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
collect_seldom()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """A real server, shared by the tests of one process."""
    with embedded_redis(tmp_path_factory.mktemp("data")) as url:
        yield url


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        (pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip)("PostgreSQL is not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The settings for an empty archive of each kind."""
    return {"database_url": request.getfixturevalue("postgres").new_database()} if request.param == "postgres" else {}


@pytest.hookimpl(optionalhook=True)  # The check of the encoders runs without xdist.
def pytest_xdist_auto_num_workers():
    """Two for each core, since tests often wait for other processes' timers."""
    return min(2 * (os.cpu_count() or 1), 12)


def pytest_collection_finish():
    """All that is loaded by now stays to the end, so it need not be searched for garbage again and again."""
    gc.freeze()
