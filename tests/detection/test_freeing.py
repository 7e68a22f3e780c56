"""The service copies a detector every night and seldom collects garbage, so a copy must be in no cycle."""

import gc
import weakref

from tests.support.engine import ServedDetector
from tests.support.news import warm_up
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.snapshot import load_state


def test_a_dropped_copy_is_freed_without_a_collection():
    detector = ServedDetector()
    warm_up(detector)
    detector.engine.plan_night()  # Compiling leaves cycles of its own.
    gc.disable()
    try:
        copy = JournalledEngine(load_state(detector.save()))
        copy.plan_night()
        parts = [weakref.ref(part) for part in (copy, copy.state.window, copy.state.vocabulary)]
        del copy
        assert [part() for part in parts] == [None] * 3
    finally:
        gc.enable()
