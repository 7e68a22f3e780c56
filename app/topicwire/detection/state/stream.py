"""Everything that a detector remembers of a stream."""

import numpy as np
from numpy.typing import NDArray

from topicwire.detection.state.arrays import KeyTable, Records
from topicwire.detection.state.bursts import Trajectories
from topicwire.detection.state.clock import DAY, StreamClock
from topicwire.detection.state.constraints import PAST, Constraints, are_apart
from topicwire.detection.state.embeddings import Embeddings
from topicwire.detection.state.index import Index
from topicwire.detection.state.members import Member, Members, RowsById
from topicwire.detection.state.outlets import Outlets
from topicwire.detection.state.storylines import Storylines, StorylineState
from topicwire.detection.state.table import ById
from topicwire.detection.state.topics import Topics, TopicState
from topicwire.detection.state.traits import NO_TRAITS
from topicwire.detection.state.vectors import centroid_of
from topicwire.detection.state.vocabulary import Vocabulary
from topicwire.detection.state.window import NONE, Window
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TunedWeights
from topicwire.text.embedding import Embedding
from topicwire.text.language import DEFAULT_LANGUAGE
from topicwire.text.prepared import Languages
from topicwire.text.source import UNNAMED_SOURCE
from topicwire.text.template import Templates

_LARGE_WINDOW_ROWS = 100_000
_LEAST_SHARE_KEPT = 0.75


class StreamState:
    """The parts, and the links between them. Effects change it; models only read it."""

    def __init__(self, settings: StreamSettings) -> None:
        self.settings = settings
        self.tuned: TunedWeights | None = None
        self.clock = StreamClock()
        self.day: int | None = None
        # Counts of documents filed, of those that the nightly step has seen, and of splits.
        self.filed = self.reviewed = self.splits = 0
        # Once documents have been lost, so that one which comes again does not get its old topic's id for a new one.
        self.id_salt = ""
        self.usual_language = DEFAULT_LANGUAGE
        self.language_lead = 0
        # Whether an older release made its topics broad, until they are `Tied`.
        self.was_broad = False
        self.vocabulary = Vocabulary()
        self.trajectories = Trajectories()
        self.window = Window()
        self.index = Index(self.window)
        # None until a document comes with a vector.
        self.embeddings: Embeddings | None = None
        self.fingerprints = KeyTable()
        self.outlets = Outlets()
        self.templates = Templates()
        self.members = Members()
        self.rows_by_id = RowsById(self.members)
        self.topics = Topics()
        self.topics_by_id = ById(self.topics)
        self.constraints = Constraints()
        self.storylines = Storylines(self.topics)

    @property
    def free_numbers(self) -> list[int]:
        return self.topics.free_numbers

    def put_away(self) -> None:
        """Pack what has not been used lately. Call it between effects: see `table.py`."""
        self.members.put_away()
        self.topics.put_away()
        self.storylines.register.put_away()

    @property
    def languages(self) -> Languages:
        return Languages(self.settings.language, self.usual_language)

    @property
    def window_seconds(self) -> float:
        return self.settings.window_days * DAY

    @property
    def revive_seconds(self) -> float:
        """How long after its last document a topic can still be joined."""
        return self.window_seconds + self.settings.revive_days * DAY

    def fits(self, embedding: Embedding) -> bool:
        """Whether a document has a vector that can be compared with those of the stream."""
        return bool(self.embeddings and self.embeddings.is_from(len(embedding.vector), embedding.references))

    def fault_of(self, embedding: Embedding) -> str | None:
        """Why a caller's vector must be refused. The stream's first vector sets the length for all."""
        length, known = len(embedding.vector), self.embeddings
        if length and known and length != known.dimensions and not len(embedding.references):
            return f"has the length {length:,}, but this stream's vectors have {known.dimensions:,} numbers"
        return embedding.fault

    def open_topic(self, topic_id: str, time: float) -> TopicState:
        self.topics.add(topic := TopicState(topic_id, self.topics.next_number, time, time))
        return topic

    def add_document(self, topic: TopicState, time: float, source: str | None, name: str) -> None:
        """Count a document in a topic and its storyline."""
        topic.add(time, source, name)
        self.storylines.count(topic.id, 1, time, source)

    def remove_document(self, topic: TopicState, time: float, source: str | None) -> None:
        self.storylines.count(topic.id, -1, time, source if source in topic.sources else None)
        topic.remove(time, source)

    def forget_topic(self, topic: TopicState) -> None:
        self.storylines.forget(topic)
        self.topics.free(topic.number)
        self.constraints.forget(topic.groups)
        topic.groups = []

    def may_merge(self, topic: TopicState, other: TopicState) -> bool:
        """False if an editor has parted a document of one from a document of the other, or has placed them apart."""
        is_parted = other.id in topic.apart or are_apart(topic.groups, other.groups)
        return not is_parted and self.storylines.may_merge(topic, other)

    def may_link(self, topic: TopicState, storyline: StorylineState) -> bool:
        """Whether editors' moves let the model put a topic in a storyline."""
        return self.storylines.may_link(topic, storyline)

    def document_ids(self, topic: TopicState) -> list[str]:
        """A topic's documents in the window, and `PAST` if it has others."""
        ids = [member.id for row in self.window.rows_of(topic.number).tolist() if (member := self.members[row])]
        return ids if len(ids) >= topic.documents else [*ids, PAST]

    def count_outlets(self, topic: TopicState) -> None:
        """Bring a topic's `source_count` up to date."""
        if topic.outlets is None and len(topic.sources) == 1:
            topic.outlets, topic.outlet_numbers = int(UNNAMED_SOURCE not in topic.sources), {}
        elif topic.outlets is None:
            keys = [key for key in topic.sources if key != UNNAMED_SOURCE]
            numbers = self.outlets.number(keys, self.settings.source_aliases)
            topic.outlets = len(set(numbers.values()))
            topic.outlet_numbers = numbers if topic.outlets < len(numbers) else {}

    def member(self, document_id: str) -> Member | None:
        """A document, if it is in the window."""
        row = self.members.number_of(document_id)
        return None if row is None else self.members[row]

    def has_members(self, topic: TopicState) -> bool:
        """Whether any of a topic's documents is in the window."""
        return any(self.members[row] for row in self.window.rows_of(topic.number).tolist())

    def topic_of(self, row: int) -> TopicState:
        return self.topics[self.window.topic_of(row)]

    def centroid(self, rows: NDArray[np.int32], most: int) -> tuple[Records, NDArray[np.float32], NDArray[np.float32]]:
        """The `most` weightiest entries of `centroid_of`, their weights, and how near each summed row is."""
        vocabulary, window = self.vocabulary, self.window
        statistics, rows_and_entries = vocabulary.statistics.array, (window.rows.array, window.entries.array)
        return centroid_of(statistics, vocabulary.places, vocabulary.documents, *rows_and_entries, rows, most)

    def drop_rows(self, rows: NDArray[np.int32]) -> None:
        self.window.move(rows, NONE)
        self.window.traits.array[rows] = NO_TRAITS
        if self.embeddings:
            self.embeddings.drop(rows)
        for row in rows.tolist():
            self.members.put(row, None)

    def compact(self) -> None:
        """Free dropped rows and, when the vocabulary is due, its rare terms."""
        new_rows = self.window.compact()
        if self.embeddings:
            self.embeddings.keep(new_rows != NONE)
        self.members.keep(new_rows != NONE)
        keys, rows = self.fingerprints.items()
        rows = new_rows[rows]
        self.fingerprints = KeyTable(keys[rows != NONE], rows[rows != NONE])
        if self.vocabulary.is_full:
            self._age_and_free_terms()
        self.relink()

    def relink(self) -> None:
        """Rebuild what follows from the rest."""
        self.index = Index(self.window, self.vocabulary.statistics.count)

    def age_vocabulary(self) -> None:
        """Compacting rewrites the whole window while posts wait. So a large one has it done only if it frees much."""
        if self.window.rows.count >= _LARGE_WINDOW_ROWS:
            in_use = self._terms_in_use()
            if self._terms_worth_keeping(in_use).mean() > _LEAST_SHARE_KEPT:
                self.vocabulary.age(in_use)
                return
        self.compact()

    def _age_and_free_terms(self) -> None:
        kept = self._terms_worth_keeping(in_use := self._terms_in_use())
        self.vocabulary.age(in_use)
        new_slots = self.vocabulary.keep(kept)
        entries = self.window.entries.used  # `compact` has just made this array, so no still shares it.
        entries["slot"] = new_slots[entries["slot"]]
        self.trajectories.renumber(new_slots)

    def _terms_in_use(self) -> NDArray[np.bool_]:
        in_use = np.zeros(self.vocabulary.statistics.count, np.bool_)
        in_use[self.window.entries.used["slot"]] = True
        return in_use

    def _terms_worth_keeping(self, in_use: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The others have less than one document once the counts are halved."""
        return np.asarray(in_use | (self.vocabulary.statistics.used["documents"] >= 2))
