import os
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="session", autouse=True)
def _needs_kafka():
    if not find_spec("confluent_kafka"):
        (pytest.fail if os.environ.get("REQUIRE_KAFKA") else pytest.skip)("the extra `kafka` is not installed")
