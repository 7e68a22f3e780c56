"""A wrong system clock, which only the processes that a test starts can see."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def wrong_clock(folder, monkeypatch):
    """Returns a function that sets the error of all programs started from now on, also while they run."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("it needs Linux and a C compiler")
    library = folder / "wrong_clock.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("wrong_clock.c")], check=True)
    monkeypatch.setenv("CLOCK_ERROR_FILE", str(folder / "error"))
    monkeypatch.setenv("LD_PRELOAD", str(library))

    def set_error(days):
        (folder / "next").write_text(str(days))
        (folder / "next").replace(folder / "error")

    return set_error
