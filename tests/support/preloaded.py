"""What `forks.py` loads once: seconds of imports and kernels, which each process would otherwise load again."""

import topicwire.api.server
import topicwire.cli.main  # noqa: F401
from topicwire.service.process.warm_up import warm_up

warm_up()
