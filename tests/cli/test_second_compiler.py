import os
import subprocess
import sys

import pytest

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


def children_during_and_after(cache, setup=""):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output([sys.executable, "-c", setup + SCRIPT], env=environment, text=True).split()


@pytest.mark.skipif(not has_second_core(), reason="needs two cores")
def test_it_fills_the_cache_on_a_first_start_and_ends_with_the_service(tmp_path):
    assert children_during_and_after(tmp_path) == ["True", "False"]
    assert any(tmp_path.rglob("*.nbc"))


def test_a_later_start_has_none(tmp_path):
    later = "from topicwire.text import compiled; compiled.is_first_start = lambda: False"
    assert children_during_and_after(tmp_path, later) == ["False", "False"]
