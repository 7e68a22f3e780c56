"""What `forks.py` loads once: seconds of imports and kernels, which each process would otherwise load again."""

import gc

import topicwire.api.server
import topicwire.cli.main  # noqa: F401
from topicwire.service.process.warm_up import warm_up

warm_up()
gc.freeze()  # A search for garbage would make each fork copy all these pages.
