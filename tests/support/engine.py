"""The engine as the service drives it, behind the methods of `Detector`."""

import io
from datetime import UTC, datetime

import numpy as np

from topicwire import Detector, StreamSettings
from topicwire.detection.corrections import editors_merge, editors_move, editors_split
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.revisions import Version, erasure_of, revision_in_window
from topicwire.detection.state.stream import StreamState
from topicwire.text.prepared import prepare


class ServedDetector(Detector):
    """It keeps a journal and no answers, and has a night only when asked."""

    def __init__(self, settings=None):
        self.engine = self._engine = JournalledEngine(StreamState(settings or StreamSettings()))
        self.state, self._on_notice = self.engine.state, None

    def prepared(self, document):
        return prepare(document, self.state.languages)

    def apply(self, *effects):
        return self.engine.apply(effects)

    def assign(self, document, received_at=None):
        decision = self.engine.decide(self.prepared(document), received_at)
        self.engine.apply(decision.effects)
        return self.engine.labelled(decision.assignment)

    def time_of(self, document, received_at):
        return datetime.fromtimestamp(self.engine.decide(self.prepared(document), received_at).time, UTC)

    def revise(self, document):
        self.apply(revision_in_window(self.state, self.prepared(document)))

    def erase(self, document, topic_id, time):
        return self.apply(erasure_of(self.state, Version(self.prepared(document), topic_id, time, is_copy=False)))

    def merge(self, topic_id, other_id):
        self.apply(editors_merge(self.state, topic_id, other_id))
        return topic_id if topic_id in self.state.topics_by_id else other_id

    def split(self, topic_id, document_ids):
        self.apply(split := editors_split(self.state, topic_id, document_ids))
        return split.new_topic_id

    def move(self, topic_id, storyline_id):
        self.apply(editors_move(self.state, topic_id, storyline_id))
        return self.state.topics_by_id[topic_id].storyline_id


def bytes_of(snapshot):
    """What `Detector.save` would give."""
    np.savez(saved := io.BytesIO(), **dict(snapshot.arrays))
    return saved.getvalue()
