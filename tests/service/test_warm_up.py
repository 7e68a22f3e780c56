import subprocess
import sys
from pathlib import Path

# Prints the kernels that a stream compiles after each step, or compiles again for other types.
LATE = """
import gc

from numba.core.dispatcher import Dispatcher

from tests.support.engine import ServedDetector
from tests.support.news import at, invented_stream
from topicwire import StreamSettings
from topicwire.service.process import warm_up

def compiled():
    kernels = (one for one in gc.get_objects() if isinstance(one, Dispatcher))
    return {(one.__name__, types) for one in kernels for types in one.signatures}

def late(step, work):
    step()
    before = compiled()
    work()
    print(sorted(name for name, _ in compiled() - before))

def posts():
    for document in invented_stream(days=4):
        detector.assign(document.model_copy(update={"published_at": at()}))

detector = ServedDetector(StreamSettings(threshold=0.05))
late(warm_up.warm_up, posts)
late(warm_up.warm_up, detector.recluster)
print({"topic.confirmed", "storyline.changed"} <= {notice.type for notice in detector.engine.take_news().notices})
"""


def test_no_post_or_night_of_a_first_day_has_to_compile():
    printed = subprocess.check_output([sys.executable, "-c", LATE], text=True, cwd=Path(__file__).parents[2])
    assert printed.splitlines() == ["[]", "[]", "True"]
