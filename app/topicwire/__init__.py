"""Finds stories in a stream of news.

The names below are the public library. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from topicwire.analysis.pipeline import analyze
    from topicwire.analysis.result import Analysis
    from topicwire.detection.detector import Detector
    from topicwire.domain.analysis import AnalysisError, AnalysisOptions
    from topicwire.domain.assignment import Assignment, Match
    from topicwire.domain.document import Document
    from topicwire.domain.event import Notice
    from topicwire.domain.receipt import IdConflict, Receipt
    from topicwire.domain.settings import StreamSettings
    from topicwire.domain.storyline import Storyline
    from topicwire.domain.topic import Topic

__all__ = [
    "Analysis",
    "AnalysisError",
    "AnalysisOptions",
    "Assignment",
    "Detector",
    "Document",
    "IdConflict",
    "Match",
    "Notice",
    "Receipt",
    "Storyline",
    "StreamSettings",
    "Topic",
    "analyze",
]

_MODULES = {
    "Analysis": "analysis.result",
    "AnalysisError": "domain.analysis",
    "AnalysisOptions": "domain.analysis",
    "Assignment": "domain.assignment",
    "Detector": "detection.detector",
    "Document": "domain.document",
    "IdConflict": "domain.receipt",
    "Match": "domain.assignment",
    "Notice": "domain.event",
    "Receipt": "domain.receipt",
    "Storyline": "domain.storyline",
    "StreamSettings": "domain.settings",
    "Topic": "domain.topic",
    "analyze": "analysis.pipeline",
}


def __getattr__(name: str) -> Any:
    # On first use, so that a command which needs no detector does not wait for the compiler to load.
    if name not in _MODULES:
        raise AttributeError(f"module 'topicwire' has no attribute {name!r}")
    return getattr(import_module(f"topicwire.{_MODULES[name]}"), name)
