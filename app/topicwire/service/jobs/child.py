"""The process that runs one analysis or tuning. `supervisor` starts it."""

import asyncio
import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C reaches the worker's children too.
    niceness, log_level, log_format, *arguments = json.loads(sys.stdin.readline())
    os.nice(niceness)
    Thread(target=_die_with_the_worker, daemon=True).start()

    # The imports take seconds, so they come after the thread that notices the worker's death.
    from topicwire.service.process.logs import set_up_logs

    set_up_logs(log_level, log_format)
    sys.exit(0 if _attempt(*arguments) else os.EX_TEMPFAIL)


def _attempt(
    kind: str,
    redis_url: str,
    database_url: str | None,
    data_dir: str,
    memory_limit: int,
    stream: str,
    job_id: str,
    number: int,
) -> bool:
    """Returns False if the job is left unfinished, for another attempt."""
    from topicwire.service.process.stores import open_archive
    from topicwire.store.errors import Conflict, NotFound, StoreFull, StoreUnavailable

    with asyncio.Runner() as runner, suppress(Conflict, NotFound, StoreUnavailable, StoreFull):
        archive = open_archive(redis_url, database_url, Path(data_dir))
        try:
            if kind == "tune":
                from topicwire.service.jobs.tuning.attempt import attempt_tuning

                attempt_tuning(runner, archive, stream, job_id, number)
            else:
                from topicwire.service.jobs.analyses.attempt import attempt_analysis

                attempt_analysis(runner, archive, stream, job_id, number, memory_limit)
            return True
        finally:
            runner.run(archive.close())
            runner.run(archive.store.close())
    return False


def _die_with_the_worker() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(os.EX_TEMPFAIL)


if __name__ == "__main__":
    main()
