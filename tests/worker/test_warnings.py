"""Whatever stops the worker or switches off a guarantee shows in the log, the metrics and `/readyz`."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from redis import Redis

from tests.support.metrics import scrape
from tests.support.servers import ApiProcess, wait_until, worker_process
from tests.support.topologies import USER_RULES
from topicwire.service.process.health import MESSAGES
from topicwire.store.embedded.server import embedded_redis
from topicwire.store.redis.failures import ACL_RULES

BRISK = {"upkeep_seconds": 0.1, "lease_seconds": 1}
STREAM = "/v1/streams/news"


@pytest.fixture
def redis(tmp_path):
    """An administrator's client. Its `limited_url` names a user with the manual's rules."""
    with embedded_redis(tmp_path) as url, Redis.from_url(url) as client:
        client.execute_command(f"ACL SETUSER topicwire on >word {USER_RULES}")
        client.limited_url = url.replace("://", "://topicwire:word@")
        yield client


@contextmanager
def user_with(redis, rule):
    redis.execute_command(f"ACL SETUSER topicwire {rule}")
    yield
    redis.execute_command(f"ACL SETUSER topicwire {USER_RULES}")


def measured(client):
    return {key[1] for key, value in scrape(client).items() if key[0] == "warning" and value}


def listed(client):
    return {warning["code"] for warning in client.get("/readyz").raise_for_status().json()["warnings"]}


def test_the_manual_gives_the_rules_and_the_codes_that_the_service_gives():
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    assert USER_RULES == ACL_RULES
    assert [code for code in MESSAGES if f"| `{code}` |" not in manual] == []


def test_a_guarantee_that_is_off_is_shown_until_it_is_on_again(redis, capfd):
    redis.execute_command("ACL SETUSER topicwire +config|get")
    with ApiProcess(redis.limited_url, no_worker=False, allow_volatile_redis=True, **BRISK) as server:
        client = server.client
        wait_until(lambda: not listed(client))
        for code, setting, value in [
            ("no_memory_limit", "maxmemory", 0),
            ("loads_torn_file", "aof-load-truncated", "yes"),
            ("no_append_only_file", "appendonly", "no"),
            ("may_evict", "maxmemory-policy", "allkeys-lru"),
        ]:
            before = redis.config_get(setting)[setting]
            redis.config_set(setting, value)
            wait_until(lambda code=code: measured(client) == {code})
            assert client.get("/readyz").status_code == 503 if code == "may_evict" else listed(client) == {code}
            redis.config_set(setting, before)
        with user_with(redis, "-@dangerous"):
            wait_until(lambda: listed(client) == measured(client) == {"info_refused"})
        wait_until(lambda: listed(client) == measured(client) == set())
    log = capfd.readouterr().err
    assert [log.count(MESSAGES[code]) for code in ("no_memory_limit", "may_evict", "info_refused")] == [1, 1, 1]


def test_an_api_process_tells_of_a_missing_or_refused_worker_and_stays_ready(redis):
    with ApiProcess(redis.limited_url, **BRISK) as server:
        client = server.client
        wait_until(lambda: listed(client) == {"no_worker"})
        with worker_process(redis.limited_url, **BRISK):
            wait_until(lambda: not listed(client))
            client.post(f"{STREAM}/documents", json={"title": "Ferry runs aground"}).raise_for_status()
            with user_with(redis, "-xreadgroup"):
                job = client.post(f"{STREAM}/recluster").headers["location"]
                wait_until(lambda: "worker_refused" in listed(client) & measured(client))
            wait_until(lambda: client.get(job).json()["status"] == "succeeded")


@pytest.mark.parametrize("rule", ["-xreadgroup", "resetchannels"])
def test_a_process_whose_own_worker_is_refused_is_not_ready(redis, rule, capfd):
    with user_with(redis, rule), ApiProcess(redis.limited_url, no_worker=False, **BRISK) as server:
        client = server.client
        client.post(f"{STREAM}/documents", json={"title": "Ferry runs aground"}).raise_for_status()
        client.post(f"{STREAM}/recluster")
        wait_until(lambda: client.get("/readyz").status_code == 503)
        assert ACL_RULES in client.get("/readyz").json()["detail"]
        assert "worker_refused" in measured(client)
        assert scrape(client)[("worker_errors_total",)] > 0
    assert MESSAGES["worker_refused"] in capfd.readouterr().err
