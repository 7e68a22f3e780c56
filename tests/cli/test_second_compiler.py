import os
import subprocess
import sys

import pytest

from tests.support.servers import free_port
from topicwire.cli.second_compiler import has_second_core

SCRIPT = """
import os, pathlib, time
from topicwire.cli.second_compiler import second_compiler

def has_child():
    try:
        return os.waitpid(-1, os.WNOHANG) is not None
    except ChildProcessError:
        return False

with second_compiler():
    print(has_child())
    while has_child() and not any(pathlib.Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*.nbc")):
        time.sleep(0.1)
print(has_child())
"""
WITH_NO_TIME_TO_STOP = """
import runpy
from topicwire.service.process import shutdown
shutdown._DEADLINE_SECONDS = 0
runpy.run_module("topicwire", run_name="__main__")
"""


def children_during_and_after(cache, setup=""):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output([sys.executable, "-c", setup + SCRIPT], env=environment, text=True).split()


@pytest.mark.skipif(not has_second_core(), reason="needs two cores")
def test_it_fills_the_cache_on_a_first_start_and_ends_with_the_service(tmp_path):
    assert children_during_and_after(tmp_path) == ["True", "False"]
    assert any(tmp_path.rglob("*.nbc"))
    assert not any(tmp_path.glob("*.models.dpm-*/**/*.nbc")), "it was left to finish"


@pytest.mark.skipif(not has_second_core(), reason="needs two cores")
def test_it_ends_with_a_server_that_is_stopped_while_it_compiles(tmp_path):
    command = [sys.executable, "-c", WITH_NO_TIME_TO_STOP, "serve", "--port", str(free_port())]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, bufsize=0) as server:
        assert any(b"Compiling the engine" in line for line in server.stderr)
        server.terminate()
        assert server.wait(60) == 0
        os.set_blocking(server.stderr.fileno(), False)
        server.stderr.read()
        assert server.stderr.read() == b"", "a child still has the log open"


def test_a_later_start_has_none(tmp_path):
    later = "from topicwire.text import compiled; compiled.is_first_start = lambda: False"
    assert children_during_and_after(tmp_path, later) == ["False", "False"]
