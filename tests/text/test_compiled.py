"""The cache of compiled code, in a copy of the package and in real processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import topicwire

KERNEL = """
from topicwire.text.compiled import compiled
from topicwire.text.constant import ANSWER

@compiled
def answer():
    return ANSWER
"""
SCRIPT = "from topicwire.text.kernel import answer; print(answer(), len(answer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "topicwire"
    (copy / "text").mkdir(parents=True)
    for name in ("__init__.py", "text/__init__.py", "text/compiled.py"):
        shutil.copy(Path(topicwire.__file__).parent / name, copy / name)
    (copy / "text/kernel.py").write_text(KERNEL)
    (copy / "text/constant.py").write_text("ANSWER = 1")
    return copy


def run(package, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    environment |= {"PYTHONPATH": str(package.parent), **variables}
    return subprocess.run([sys.executable, "-B", "-c", SCRIPT], env=environment, capture_output=True, text=True)


def test_a_kernel_is_kept_until_a_source_that_it_imports_changes(package):
    assert [run(package).stdout for _ in range(2)] == ["1 0\n", "1 1\n"]
    (package / "text/constant.py").write_text("ANSWER = 2")
    assert run(package).stdout == "2 0\n"
    assert len(list(package.glob("__pycache__/kernels/*"))) == 1


def test_with_nowhere_to_write_it_still_runs_and_says_what_to_do(package):
    # A file in the way stops even root from making a folder.
    for blocker in ("__pycache__", "text/__pycache__", "home"):
        (package / blocker).touch()
    finished = run(package, HOME=str(package / "home"))
    assert finished.stdout == "1 0\n"
    assert "Set NUMBA_CACHE_DIR" in finished.stderr
