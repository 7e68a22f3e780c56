"""The process that runs one analysis. `supervisor` starts it."""

import json
import os
import signal
import sys
from threading import Thread


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C reaches the worker's children too.
    niceness, log_level, log_format, *arguments = json.loads(sys.stdin.readline())
    os.nice(niceness)
    Thread(target=_die_with_the_worker, daemon=True).start()

    # The imports take seconds, so they come after the thread that notices the worker's death.
    from topicwire.service.analyses.attempt import make_attempt
    from topicwire.service.logs import set_up_logs

    set_up_logs(log_level, log_format)
    sys.exit(0 if make_attempt(*arguments) else os.EX_TEMPFAIL)


def _die_with_the_worker() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(os.EX_TEMPFAIL)


if __name__ == "__main__":
    main()
