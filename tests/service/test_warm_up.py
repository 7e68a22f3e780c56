import asyncio
import subprocess
import sys
import threading
from pathlib import Path

from topicwire.service.process.compute import compile_in_background, compute

SCRIPT = """
from topicwire.detection.models.dpm import _chances
from topicwire.detection.scoring.signals import _measure
from topicwire.detection.state.index import _search
from topicwire.service.process import warm_up
from topicwire.text.template import _find

warm_up.is_first_start = lambda: True
for step in (lambda: warm_up.warm_up(may_stop_early=True), warm_up.warm_up_the_rest):
    step()
    print(sum(bool(kernel.signatures) for kernel in (_find, _search, _measure, _chances)))
"""

# A kernel that is named twice has been compiled for types that the service never uses.
HALVES = """
from topicwire.detection.scoring.signals import _measure
from topicwire.detection.state.vectors import centroid_of, weigh_terms
from topicwire.service.process import warm_up
from topicwire.text.template import _find
from topicwire.text.terms import count_terms

for step in (warm_up.warm_up_from_the_middle, warm_up.warm_up_the_rest):
    step()
    kernels = (_find, _measure, centroid_of, count_terms, weigh_terms)
    print(*(kernel.__name__ for kernel in kernels for _ in kernel.signatures))
"""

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
late(warm_up.warm_up_the_rest, detector.recluster)
print({"topic.confirmed", "storyline.changed"} <= {notice.type for notice in detector.engine.take_news().notices})
"""


def test_no_post_or_night_of_a_first_day_has_to_compile():
    printed = subprocess.check_output([sys.executable, "-c", LATE], text=True, cwd=Path(__file__).parents[2])
    assert printed.splitlines() == ["[]", "[]", "True"]


def test_a_first_start_leaves_the_kernels_that_compare_documents_for_later():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split() == ["0", "4"]


def test_a_second_process_compiles_what_the_first_needs_late_and_nothing_else():
    halves = subprocess.check_output([sys.executable, "-c", HALVES], text=True).splitlines()
    assert halves == [
        "_measure centroid_of count_terms weigh_terms",
        "_find _measure centroid_of count_terms weigh_terms",
    ]


def test_short_work_leaves_the_event_loop_for_as_long_as_a_thread_compiles():
    began, may_end = threading.Event(), threading.Event()

    async def is_on_the_loop():
        return await compute(0, threading.get_ident) == threading.get_ident()

    async def while_compiling():
        compiling = asyncio.create_task(compile_in_background(lambda: began.set() or may_end.wait()))
        await asyncio.to_thread(began.wait)
        compiling.cancel()
        await asyncio.wait([compiling])
        try:
            return await is_on_the_loop()
        finally:
            may_end.set()

    assert not asyncio.run(while_compiling())
    assert asyncio.run(is_on_the_loop())
