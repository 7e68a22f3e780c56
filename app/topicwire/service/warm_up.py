"""Pays the engine's one-off costs at start."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import cycle

from topicwire.detection.journal import JournalledEngine
from topicwire.domain.document import Document
from topicwire.text.compiled import is_kept
from topicwire.text.embedding import NO_EMBEDDING, Embedding, packed
from topicwire.text.prepared import Languages, prepare

logger = logging.getLogger(__name__)

_COMPARING = "topicwire.detection.scoring.signals"
_HEADLINES = ("Ferry runs aground off Skarvik", "Tugs reach the ferry aground off Skarvik", "Bakers strike in Lindau")


def warm_up() -> None:
    """Load the kernels and word lists now. Short posts are decided on the event loop, which that would stall.

    A first start has to compile them, so it stops at those for a stream's first document, which is compared with none.
    """
    is_first_start = not is_kept(_COMPARING)
    if is_first_start:
        logger.info("Compiling the engine for this machine, which is done only once. The server opens in some seconds.")
    JournalledEngine().replay(_engine_after(_HEADLINES[:1] if is_first_start else _HEADLINES).take_entry())


def warm_up_the_rest() -> None:
    """Whatever `warm_up` left, and a light night, which runs inside a post."""
    is_first_start = not is_kept(_COMPARING)
    if is_first_start:
        logger.info("Compiling the rest. For about a quarter of a minute, a stream's second document may have to wait.")
    _engine_after(_HEADLINES * 3).plan_night()
    if is_first_start:
        logger.info("The engine is compiled.")


@cache
def warm_up_embeddings() -> None:
    """The same for a stream with an encoder."""
    embeddings = [Embedding(packed(vector)) for vector in ([1, 0, 0], [1, 0, 0.1], [0, 1, 0])]
    _engine_after(_HEADLINES * 3, embeddings).plan_night()


def _engine_after(headlines: Sequence[str], embeddings: Sequence[Embedding] = (NO_EMBEDDING,)) -> JournalledEngine:
    engine = JournalledEngine()
    for number, (headline, embedding) in enumerate(zip(headlines, cycle(embeddings))):
        prepared = prepare(Document(id=str(number), title=headline), Languages())._replace(embedding=embedding)
        engine.apply(engine.decide(prepared).effects)
    return engine
