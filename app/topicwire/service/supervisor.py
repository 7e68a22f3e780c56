"""A long job runs in a child process, so that it cannot slow the worker's threads, and frees all its memory."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import orjson

from topicwire.domain.job import Job
from topicwire.service.jobs import Interrupted
from topicwire.service.service import Service

_COMMAND = (sys.executable, "-P", "-m", "topicwire.service.child")
_POLL_SECONDS = 0.1
_CRASHED = 1


async def run_in_child(service: Service, stream: str, job: Job) -> None:
    """The child reads and writes Redis itself. It lives only as long as its standard input is open."""
    config = service.config
    # Not on the command line, where anyone could read the password in the URL.
    places = [service.store.url_for(stream), config.database_url, str(config.data_dir)]
    arguments = [job.kind, *places, config.max_analysis_bytes, stream, job.id, job.attempts]
    with subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, bufsize=0) as child:  # noqa: ASYNC220
        assert child.stdin
        try:
            with suppress(BrokenPipeError):
                child.stdin.write(
                    orjson.dumps([config.analysis_niceness, config.log_level, config.log_format, *arguments]) + b"\n"
                )
            await _ended(child)
        finally:
            child.kill()
            await _ended(child)
    if child.returncode == _CRASHED:
        raise RuntimeError("the job's process failed")
    if child.returncode:
        raise Interrupted


async def _ended(child: subprocess.Popen[bytes]) -> None:
    # uvloop's own subprocesses copy the whole worker with fork(), and waiting in a thread would hold one for minutes.
    while child.poll() is None:  # noqa: ASYNC110
        await asyncio.sleep(_POLL_SECONDS)
