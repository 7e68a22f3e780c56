"""A query: a prepared document, weighed by a stream's statistics and compared with its sentences."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.scoring.copies import Screening, screen
from topicwire.detection.scoring.signals import Probe
from topicwire.detection.state.arrays import ABSENT, KeyTable, Records
from topicwire.detection.state.clock import DAY
from topicwire.detection.state.embeddings import Gist
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.traits import traits_of
from topicwire.detection.state.vectors import rank_terms
from topicwire.text.prepared import Prepared
from topicwire.text.terms import count_terms

# One headline on days further apart is a recurring item.
_HEADLINE_COPY_REACH = 2 * DAY


class Query(NamedTuple):
    """`terms`, `forms` and `idfs` are in one order, weightiest first. The probe has the first `MOST_TERMS` of them."""

    prepared: Prepared
    terms: Records
    forms: NDArray[np.int32]
    idfs: NDArray[np.float32]
    probe: Probe
    screening: Screening
    copied_row: int | None
    # None unless its embedding can be used.
    gist: Gist | None = None

    def words(self, most: int) -> list[str]:
        """The weightiest terms, as written."""
        return self.prepared.words(self.forms[:most])


def query_for(prepared: Prepared, time: float, state: StreamState, seen: KeyTable | None = None) -> Query:
    """`seen` stands in for the stream's fingerprints."""
    vocabulary, prepared = state.vocabulary, prepared.without_template(state.templates)
    screening = screen(prepared, seen or state.fingerprints)
    terms, forms = count_terms(prepared.title, screening.body)
    statistics, cells = vocabulary.statistics.array, vocabulary.slots.cells
    terms, forms, idfs, vector = rank_terms(statistics, cells, vocabulary.documents, terms, forms)
    probe = Probe(vector, idfs, time, traits_of(prepared.remnant or prepared.headline, prepared.source))
    copied_row = _copied_row(screening, time, state)
    return Query(prepared, terms, forms, idfs, probe, screening, copied_row, _gist_of(prepared, state))


def _gist_of(prepared: Prepared, state: StreamState) -> Gist | None:
    if state.embeddings and state.embeddings.trust and state.fits(prepared.embedding):
        return state.embeddings.gist_of(prepared.embedding.vector, prepared.language)
    return None


def _copied_row(screening: Screening, time: float, state: StreamState) -> int | None:
    row = screening.same_body_row
    if row != ABSENT and (member := state.members[row]) and abs(member.time - time) <= state.window_seconds:
        return row
    row = screening.same_headline_row
    if row != ABSENT and (member := state.members[row]) and abs(member.time - time) <= _HEADLINE_COPY_REACH:
        # One title over two different bodies is a fixed daily title.
        return None if member.has_body and screening.has_body else row
    return None
