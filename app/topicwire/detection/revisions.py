"""A document's update or erasure, turned into an effect. It only reads the state."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from topicwire.detection.effects.changes import Changes
from topicwire.detection.effects.documents import file_document
from topicwire.detection.effects.kinds import Described, Erased, Filed, Redated, Revised
from topicwire.detection.effects.revisions import text_hash
from topicwire.detection.engine import REMEMBERED_FORMS, Engine
from topicwire.detection.scoring.query import query_for
from topicwire.detection.state.arrays import ABSENT, KeyTable
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.vectors import MOST_TERMS
from topicwire.detection.timing import seconds_of, timing_of
from topicwire.domain.document import Document
from topicwire.domain.settings import StreamSettings
from topicwire.text.embedding import NO_VECTOR
from topicwire.text.markup import plain_text
from topicwire.text.prepared import Prepared
from topicwire.text.terms import TERM, count_terms
from topicwire.text.words import is_unspaced, split_words

_NO_KEYS = np.zeros(0, np.int64)


class Version(NamedTuple):
    """A document as it was stored, and how it was counted. Older releases did not always note its language."""

    prepared: Prepared
    topic_id: str
    time: datetime
    is_copy: bool
    is_language_sure: bool = False


def revision_of(state: StreamState, new: Prepared, old: Version, others: Sequence[Prepared] = ()) -> Revised:
    """The update of a stored document. `others` are some of the documents that its topic has now."""
    revised = _revised(state, new, old.topic_id, old.time.timestamp(), old.is_copy)
    # Boilerplate was not counted, so it is not taken back.
    keys = np.setdiff1d(_keys_in(state, old), np.setdiff1d(_keys_of(new), revised.terms["key"]))
    lost_keys = np.setdiff1d(keys, np.concatenate([_keys_of(prepared) for prepared in (new, *others)]))
    credit, language = _credit(old.prepared, old.is_copy), old.prepared.language
    return replace(revised, old_credit=credit, old_language=language, keys=keys, lost_keys=lost_keys)


def revision_in_window(state: StreamState, new: Prepared) -> Revised:
    """The update of a member whose old text is not at hand. Only the terms of its vector can be exchanged."""
    row = state.rows_by_id[new.document.id]
    member = state.members[row]
    assert member
    revised = _revised(state, new, state.topic_of(row).id, member.time, member.duplicate_of is not None)
    return replace(revised, terms=revised.terms[:MOST_TERMS])


def redating_of(
    state: StreamState, old: Document, new: Document, topic_id: str, old_time: float, received_at: datetime | None
) -> Redated | None:
    """An update with another date is timed as a new document would be. One without a date keeps its time."""
    if not has_other_date(old, new, state.settings):
        return None
    time = timing_of(new.published_at, received_at, None, state.clock, state.settings).time
    return Redated(new.id, topic_id, old_time, time)


def has_other_date(old: Document, new: Document, settings: StreamSettings) -> bool:
    before, after = (one.published_at and seconds_of(one.published_at, settings) for one in (old, new))
    return after not in (None, before)


def erasure_of(state: StreamState, old: Version) -> Erased:
    prepared = old.prepared
    credit, headline = _credit(prepared, old.is_copy), text_hash(prepared.headline)
    keys = _keys_in(state, old)
    return Erased(prepared.document.id, old.topic_id, old.time.timestamp(), credit, headline, keys, prepared.language)


def description_of(state: StreamState, topic_id: str, documents: Sequence[Prepared]) -> Described:
    """The words that a topic would get in a stream that had only these documents, all in that topic."""
    if not documents:
        return Described(topic_id, "", [], "")
    scratch = Engine(StreamState(StreamSettings(language=state.settings.language)))
    for prepared in documents:
        for effect in scratch.decide(prepared).effects:
            if isinstance(effect, Filed):
                file_document(scratch.state, Changes(), replace(effect, topic_id=topic_id))
    topic = scratch.state.topics_by_id.get(topic_id)
    if topic is None:
        return Described(topic_id, "", [], "")
    return Described(topic_id, topic.label, topic.keywords, topic.headline, topic.headline_id)


def with_a_term(terms: NDArray[np.void], document_id: str) -> NDArray[np.void]:
    """A row needs an entry. The one that stands in matches no other document, and has no form."""
    if not len(terms):
        terms = np.zeros(1, TERM)
        terms["key"], terms["count"] = xxhash.xxh3_64_intdigest(f"\n{document_id}".encode()) >> 1 or 1, 1
    return terms


def _revised(state: StreamState, new: Prepared, topic_id: str, time: float, is_copy: bool) -> Revised:
    query = query_for(new, time, state, _seen_elsewhere(state, new))
    terms, forms = with_a_term(query.terms, new.document.id), query.words(REMEMBERED_FORMS)
    return Revised(
        id=new.document.id,
        topic_id=topic_id,
        time=time,
        headline=query.prepared.headline,
        remnant=query.prepared.remnant,
        has_body=query.screening.has_body,
        language=new.language,
        source=None if is_copy else new.source,
        credit=_credit(new, is_copy),
        source_name=new.source_name,
        old_credit=None,
        forms=forms,
        terms=terms,
        fingerprints=query.screening.fingerprints,
        keys=_NO_KEYS,
        lost_keys=_NO_KEYS,
        embedding=new.embedding.vector if state.fits(new.embedding) else NO_VECTOR,
    )


def _seen_elsewhere(state: StreamState, new: Prepared) -> KeyTable:
    """The text's fingerprints that other documents have. Its own earlier versions must not make it boilerplate."""
    member, keys = state.member(new.document.id), new.sentences["key"]
    repeats, rows = member.repeats if member else [], state.fingerprints.get(keys)
    is_seen = [
        row != ABSENT and (key in repeats or ((other := state.members[row]) is not None and other is not member))
        for key, row in zip(keys.tolist(), rows.tolist(), strict=True)
    ]
    return KeyTable(keys[np.flatnonzero(is_seen)], rows[np.flatnonzero(is_seen)])


def _credit(prepared: Prepared, is_copy: bool) -> str | None:
    return None if is_copy else prepared.credit.key


def _keys_of(prepared: Prepared) -> NDArray[np.int64]:
    return count_terms(prepared.title, prepared.body)[0]["key"].copy()


def _keys_in(state: StreamState, old: Version) -> NDArray[np.int64]:
    """A stored document's terms. If it was read in another language, with other stems, its words give them."""
    prepared, keys = old.prepared, _keys_of(old.prepared)
    if old.is_language_sure or state.member(prepared.document.id):  # A member's row has the rest.
        return keys
    words = {*prepared.all_words(), *_pairs_in(prepared.document)}
    written = [key for key, form in state.vocabulary.forms.items() if form in words]
    return np.union1d(keys, np.array(written, np.int64))


def _pairs_in(document: Document) -> list[str]:
    """Format 1 read scripts without spaces in pairs of characters, and those must not outlive their document."""
    text = unicodedata.normalize("NFKC", f"{plain_text(document.title)} {plain_text(document.text)}")
    return list(filter(is_unspaced, split_words(text)))
