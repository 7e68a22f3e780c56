"""Pays the engine's one-off costs at start."""

from collections.abc import Sequence

from topicwire.detection.journal import JournalledEngine
from topicwire.domain.document import Document
from topicwire.text.prepared import Languages, prepare

_HEADLINES = ("Ferry runs aground off Skarvik", "Tugs reach the ferry aground off Skarvik", "Bakers strike in Lindau")


def warm_up() -> None:
    """Load the kernels and word lists now. Short posts are decided on the event loop, which that would stall."""
    JournalledEngine().replay(_engine_after(_HEADLINES).take_entry())


def warm_up_nights() -> None:
    """Likewise for a light night, which runs inside a post. Its kernels take seconds to compile on a first start."""
    _engine_after(_HEADLINES * 3).plan_night()


def _engine_after(headlines: Sequence[str]) -> JournalledEngine:
    engine = JournalledEngine()
    for number, headline in enumerate(headlines):
        engine.apply(engine.decide(prepare(Document(id=str(number), title=headline), Languages())).effects)
    return engine
