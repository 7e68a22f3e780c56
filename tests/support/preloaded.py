"""What `forks.py` loads once: seconds of imports and kernels, which each process would otherwise load again."""

import gc
from contextlib import suppress
from importlib import import_module

from topicwire.cli.garbage import collect_seldom
from topicwire.service.process.warm_up import warm_up
from topicwire.text.wording import Article, wording_of

_MODULES = (
    *("topicwire.api.server", "topicwire.cli.main", "topicwire.client", "topicwire.service.process.backups"),
    *("topicwire.service.process.logs", "topicwire.analysis.pipeline", "topicwire.api.mcp.server"),
    *("sqlalchemy.dialects.postgresql", "psycopg", "uvloop", "httptools", "httpcore", "wordfreq"),
)

collect_seldom()
for name in _MODULES:
    with suppress(ModuleNotFoundError):  # The check of the encoders has no extras.
        import_module(name)
warm_up()
wording_of([Article("Skarvik to re-open port", "Sir Nils Berg spoke on Monday.", "en", None)], ["Skarvik"])
gc.freeze()  # A search for garbage would make each fork copy all these pages.
