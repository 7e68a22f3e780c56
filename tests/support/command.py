"""The `topicwire` command as a real process."""

import json
import os
import subprocess
import sys
from tempfile import TemporaryFile

from tests.support.forks import Fork

# The install check names another copy of the command.
COMMAND = [path] if (path := os.environ.get("TOPICWIRE_UNDER_TEST")) else [sys.executable, "-m", "topicwire"]
_SECONDS = 180


def run(*arguments, check=False, **options):
    """A fork saves seconds, but has no input, and has loaded its modules before it gets an environment."""
    if path or options.keys() - {"cwd"}:
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=_SECONDS, check=check, **options)
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        with Fork("topicwire", *arguments, stdout=output.fileno(), stderr=errors.fileno(), **options) as process:
            process.wait(_SECONDS)
        output.seek(0)
        errors.seek(0)
        result = subprocess.CompletedProcess(process.args, process.returncode, output.read(), errors.read())
    if check:
        result.check_returncode()
    return result


def start(*arguments, **options):
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **options)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]
