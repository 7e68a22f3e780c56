import json
import os
import subprocess
import sys

import pytest

# Secrets come from variables, as they do in use: a traceback shows source lines.
MISHAPS = """
import asyncio, logging, os
from topicwire.cli.options.server import server_config
from topicwire.store.errors import StoreFull

server_config()
secret, log = os.environ["SECRET"], logging.getLogger("topicwire.test")
async def look_up():
    return {}[secret]
async def forget_a_task():
    await asyncio.wait([asyncio.create_task(look_up())])
asyncio.run(forget_a_task())
try:
    try:
        float(secret)
    except ValueError as error:
        raise ExceptionGroup(secret, [error])
except Exception as error:
    log.warning("Task failed: %s", error, exc_info=True)
log.info("Cannot reach %s or %s", f"rediss+sentinel://:{secret}@a:1,b/m?sentinel_password={secret}", f"http://h/{secret}")
log.error("Upkeep failed: %s", StoreFull("no room"), extra={"stream": "news"})
logging.getLogger("httpx").info("POST %s", secret)
int(secret)
"""


def logged(log_format):
    environment = os.environ | {"SECRET": "hunter2", "TOPICWIRE_LOG_FORMAT": log_format, "TOPICWIRE_LOG_LEVEL": "debug"}
    return subprocess.run([sys.executable, "-c", MISHAPS], env=environment, capture_output=True, text=True).stderr


@pytest.mark.parametrize("log_format", ["json", "text"])
def test_errors_are_logged_without_the_values_behind_them(log_format):
    log = logged(log_format)
    assert "hunter2" not in log
    for kept in ("in look_up", "KeyError", "ValueError", "rediss+sentinel://a:1,b or http://h", "failed: no room"):
        assert kept in log


def test_a_pipe_gets_one_object_a_line():
    *_, upkeep, _ = lines = [json.loads(line) for line in logged("auto").splitlines()]
    assert [line["level"] for line in lines] == ["error", "warning", "info", "error", "critical"]
    assert upkeep.pop("time").endswith("+00:00")
    assert upkeep == {
        "level": "error",
        "logger": "topicwire.test",
        "message": "Upkeep failed: no room",
        "stream": "news",
    }
