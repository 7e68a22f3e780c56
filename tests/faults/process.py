"""The `topicwire` command, with one addition: on SIGUSR1 it saves its working copies for the checker."""
# ruff: noqa: ASYNC240

import asyncio
import os
import signal
from pathlib import Path

from tests.faults.ledger import STREAMS
from tests.support.engine import bytes_of
from topicwire.cli.main import main
from topicwire.service.service import Service

_start, _saving = Service.start, []


async def _save_copies(service):
    for stream in STREAMS:
        with service.replica(stream) as replica:
            Path(f"{os.getpid()}.{stream}").write_bytes(bytes_of(await replica.snapshot()))
    Path(f"{os.getpid()}.saved").touch()


async def _start_and_listen(service):
    await _start(service)
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGUSR1, lambda: _saving.append(loop.create_task(_save_copies(service))))
    Path(f"{os.getpid()}.ready").touch()


if __name__ == "__main__":
    Service.start = _start_and_listen
    main()
