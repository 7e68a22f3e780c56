"""Real processes that start at once, because they are forked from one that has loaded the product already."""

import os
import runpy
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection

_CONTEXT = get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preloaded"])


class Fork:
    """`python -m module`, with as much of `subprocess.Popen` as the tests use. It has no standard input."""

    def __init__(self, module, *arguments, env=None, cwd=None, stdout=1, stderr=2):
        self.args = [module, *map(str, arguments)]
        # A connection is how multiprocessing hands over a descriptor.
        with Connection(os.dup(stdout)) as output, Connection(os.dup(stderr)) as errors:
            given = (self.args, dict(env or os.environ), cwd, output, errors)
            self._process = _CONTEXT.Process(target=_run, args=given, daemon=True)
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.wait()


def _run(arguments, environment, folder, output, errors):
    for number, connection in enumerate((output, errors), 1):
        os.dup2(connection.fileno(), number)
        connection.close()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder or ".")
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__")
