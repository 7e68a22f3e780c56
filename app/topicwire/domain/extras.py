"""The optional parts of the package."""

import sys


def how_to_install(extra: str) -> str:
    """With this Python and from the clone: a bare `pip` may be another environment's."""
    return f"in topicwire's folder, run `{sys.executable} -m pip install -e '.[{extra}]'`"
