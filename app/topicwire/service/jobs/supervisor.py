"""A long job runs in a child process, so that it cannot slow the worker's threads, and frees all its memory."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import suppress

import orjson

from topicwire.domain.job import Job
from topicwire.service.errors import Refusal
from topicwire.service.jobs.lifecycle import Interrupted, Killed
from topicwire.service.service import Service

_COMMAND = (sys.executable, "-P", "-m", "topicwire.service.jobs.child")
_POLL_SECONDS = 0.1
_CRASHED = 1
# The child exits with the first when Redis is away. The signals reach it when a whole group of processes is stopped.
_STOPPED = (os.EX_TEMPFAIL, -signal.SIGINT, -signal.SIGTERM)


async def run_in_child(service: Service, stream: str, job: Job) -> None:
    """The child reads and writes the stores itself. It lives only as long as its standard input is open."""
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
            async with asyncio.timeout(config.job_timeout_seconds):
                await _ended(child)
        except TimeoutError:
            limit = f"{config.job_timeout_seconds:g} seconds (TOPICWIRE_JOB_TIMEOUT_SECONDS)"
            raise Refusal(f"the job was stopped at the limit of {limit}") from None
        finally:
            child.kill()
            await _ended(child)
    if child.returncode == _CRASHED:
        raise RuntimeError("the job's process failed")
    if child.returncode:
        raise Interrupted if child.returncode in _STOPPED else Killed


async def _ended(child: subprocess.Popen[bytes]) -> None:
    # uvloop's own subprocesses copy the whole worker with fork(), and waiting in a thread would hold one for minutes.
    while child.poll() is None:  # noqa: ASYNC110
        await asyncio.sleep(_POLL_SECONDS)
