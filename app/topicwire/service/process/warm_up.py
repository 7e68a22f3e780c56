"""Pays the engine's one-off costs at start."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import cycle

from topicwire.detection.journal import JournalledEngine
from topicwire.domain.document import Document
from topicwire.search.lines import line_of_terms
from topicwire.text.compiled import is_first_start
from topicwire.text.embedding import NO_EMBEDDING, Embedding, packed
from topicwire.text.prepared import Languages, prepare
from topicwire.text.terms import find_sentences

logger = logging.getLogger(__name__)

# The second joins the first. The third starts a topic, and shares a word, so that it is judged against a storyline.
_HEADLINES = ("Ferry runs aground off Skarvik", "Tugs reach the ferry aground off Skarvik", "Bakers strike in Skarvik")


def warm_up() -> None:
    """Load the kernels and word lists now. Later, that would stall the event loop."""
    if is_first_start():
        logger.info("Compiling the engine for this machine. It takes about half a minute, and is done only once.")
    engine = _engine_after(_HEADLINES * 3)
    JournalledEngine().replay(engine.take_entry())
    engine.plan_night()
    # Posts call these only once a table has to grow, and once a template has been learnt.
    engine.state.fingerprints.reserve(1000)
    find_sentences(prepare(Document(title=_HEADLINES[0]), Languages()).title)
    line_of_terms(_HEADLINES[0], "en")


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
