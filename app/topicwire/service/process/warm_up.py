"""Pays the engine's one-off costs at start."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import cycle

import numpy as np

from topicwire.detection.effects.kinds import Filed
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.state.vectors import weigh_terms
from topicwire.domain.document import Document
from topicwire.text.compiled import is_first_start
from topicwire.text.embedding import NO_EMBEDDING, Embedding, packed
from topicwire.text.prepared import Languages, prepare
from topicwire.text.terms import count_terms
from topicwire.text.tokens import TOKEN

logger = logging.getLogger(__name__)

# The second joins the first. The third starts a topic, and shares a word, so that it is judged against a storyline.
_HEADLINES = ("Ferry runs aground off Skarvik", "Tugs reach the ferry aground off Skarvik", "Bakers strike in Skarvik")


def warm_up(*, may_stop_early: bool = False) -> None:
    """Load the kernels and word lists now. Short posts are decided on the event loop, which that would stall.

    A first start has to compile them. If it may stop early, it compiles only what a stream's first document needs.
    """
    is_first = is_first_start()
    if is_first:
        logger.info("Compiling the engine for this machine. It takes up to half a minute, and is done only once.")
    headlines = _HEADLINES[:1] if is_first and may_stop_early else _HEADLINES
    JournalledEngine().replay(_engine_after(headlines).take_entry())


def warm_up_the_rest() -> None:
    """Whatever `warm_up` left, and a light night, which runs inside a post."""
    is_first = is_first_start()
    if is_first:
        logger.info("Compiling the rest of the engine. Until that is done, posts may have to wait.")
    _engine_after(_HEADLINES * 3).plan_night()
    if is_first:
        logger.info("The engine is compiled.")


def warm_up_from_the_middle() -> None:
    """For a second process beside `warm_up`, which begins with reading text and later comes to templates.

    This one begins with made-up tokens, so that it needs no text, and goes on without templates.
    """
    engine, tokens = JournalledEngine(), np.ones(1, TOKEN)
    vocabulary, (terms, _) = engine.state.vocabulary, count_terms(tokens, tokens)
    weigh_terms(vocabulary.statistics.array, vocabulary.slots.cells, vocabulary.documents, terms)
    nothing = np.zeros(0, np.int64)
    engine.apply([Filed("0", 0.0, "replayed", "Ferry", False, "en", None, None, "0", ["Ferry"], terms, nothing)])
    engine = JournalledEngine()
    for number, headline in enumerate(_HEADLINES * 3):
        engine.state.templates.by_origin.clear()
        engine.apply(engine.decide(prepare(Document(id=str(number), title=headline), Languages())).effects)
    engine.plan_night()


@cache
def warm_up_embeddings() -> None:
    """What a stream with an encoder needs besides."""
    embeddings = [Embedding(packed(vector)) for vector in ([1, 0, 0], [1, 0, 0.1], [0, 1, 0])]
    _engine_after(_HEADLINES * 3, embeddings).plan_night()


def _engine_after(headlines: Sequence[str], embeddings: Sequence[Embedding] = (NO_EMBEDDING,)) -> JournalledEngine:
    engine = JournalledEngine()
    for number, (headline, embedding) in enumerate(zip(headlines, cycle(embeddings))):
        prepared = prepare(Document(id=str(number), title=headline), Languages())._replace(embedding=embedding)
        engine.apply(engine.decide(prepared).effects)
    return engine
