import asyncio
import subprocess
import sys
import threading

from topicwire.service.compute import compile_in_background, compute

SCRIPT = """
from topicwire.detection.models.dpm import _chances
from topicwire.detection.scoring.signals import _measure
from topicwire.detection.state.index import _search
from topicwire.service import warm_up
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
from topicwire.service import warm_up
from topicwire.text.template import _find
from topicwire.text.terms import count_terms

for step in (warm_up.warm_up_from_the_middle, warm_up.warm_up_the_rest):
    step()
    kernels = (_find, _measure, centroid_of, count_terms, weigh_terms)
    print(*(kernel.__name__ for kernel in kernels for _ in kernel.signatures))
"""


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
