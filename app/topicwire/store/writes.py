"""Everything that one commit writes beside its journal entry."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import orjson

from topicwire.detection.effects.changes import Link
from topicwire.detection.journal import News
from topicwire.domain.document import Document
from topicwire.domain.event import Notice
from topicwire.domain.record import Stub
from topicwire.domain.settings import StreamSettings
from topicwire.domain.storyline import Storyline
from topicwire.domain.topic import Topic
from topicwire.domain.tuning import TunedWeights
from topicwire.store.documents import BARRED, Answer, Origin, pack_fields
from topicwire.store.events import CAPTION_FIELDS
from topicwire.store.jobs import JobEdit
from topicwire.store.journal import Nights
from topicwire.store.quotes import Quote
from topicwire.store.redis.connection import Argument
from topicwire.store.redis.layout import DIGEST_LENGTH, FORMAT_VERSION, id_digest, keys_of, sortable
from topicwire.store.shelf import ShelfState
from topicwire.store.topics import entries_by_order, pack_summary, ranking_entries
from topicwire.store.tuning import MOST_CORRECTIONS, Correction

# What an entry costs to keep and to replay, beyond its effects.
_ENTRY_OVERHEAD_BYTES = 128
# Updates and expiry never end, so they must not cost a snapshot every round.
PURGE_DELAY = timedelta(hours=1)


class Writes:
    """Collects commands for the commit script, in `arguments`. Nothing is sent from here."""

    def __init__(self, stream: str, sequence: int) -> None:
        self.arguments: list[Argument] = []
        self.merges: dict[str, str] = {}  # each merged id's survivor
        self._keys = keys_of(stream)
        self._sequence = sequence
        self._placed = 0

    def create_stream(self, epoch: str, now: datetime) -> None:
        self._add("HSET", self._keys.meta, "format", FORMAT_VERSION, "epoch", epoch, "created_at", now.isoformat())
        self._add("HSET", self._keys.meta, "labels_cursor", "done")

    def set_settings(self, settings: StreamSettings) -> None:
        self._add("HSET", self._keys.meta, "settings", settings.model_dump_json())

    def set_weights(self, weights: TunedWeights | None, now: datetime) -> None:
        if weights:
            self._add("HSET", self._keys.meta, "weights", orjson.dumps(weights), "tuned_at", now.timestamp())
        else:
            self._add("HDEL", self._keys.meta, "weights", "tuned_at")

    def keep_correction(self, correction: Correction) -> None:
        self._add("ZADD", self._keys.corrections, correction.made_at.timestamp(), correction.pack())
        self._add("ZREMRANGEBYRANK", self._keys.corrections, 0, -MOST_CORRECTIONS - 1)

    def set_clock(self, clock: float, day: int, is_live: bool) -> None:
        self._add("HSET", self._keys.meta, "clock", float(clock), "day", day, "is_live", int(is_live))

    def set_nights(self, nights: Nights) -> None:
        self._add("HSET", self._keys.meta, "plans", nights.plans)
        if nights.day_done is not None:
            self._add("HSET", self._keys.meta, "day_done", nights.day_done)

    def edit_job(self, edit: JobEdit) -> None:
        self._add("edit_job", *edit)

    def put_document(self, document: Document, origin: Origin, answer: Answer, received_at: datetime) -> None:
        digest = id_digest(document.id)
        self._add("HSET", self._keys.documents, digest, pack_fields(document, origin))
        self._add("HSET", self._keys.texts, digest, document.text)
        self._add("put_answer", digest, answer.pack())
        self._add("ZADD", self._keys.arrivals, "NX", received_at.timestamp(), digest)

    def place_document(self, document_id: str, topic_id: str, time: datetime) -> None:
        """List a document under its first topic: by time, then in the order of assignment."""
        digest = id_digest(document_id)
        self._placed += 1
        entry = f"{topic_id}/{sortable(time.timestamp())}{self._sequence:010x}{self._placed:02x}{digest}"
        self._add("ZADD", self._keys.members, 0, entry)
        self._add("HSET", self._keys.places, digest, entry)

    def redate_document(self, digest: str, time: datetime) -> None:
        self._add("redate", digest, sortable(time.timestamp()))

    def remove_document(self, digest: str) -> None:
        self._add("remove", digest)

    def bar_document(self, digest: str) -> None:
        self._add("HSET", self._keys.answers, digest, BARRED.pack())

    def note_expiry(self, before: datetime) -> None:
        """Lets the archive delete the records that arrived before this time and are no longer here."""
        self._add("HSET", self._keys.meta, "expired_before", before.timestamp())

    def shelve(self, stubs: Iterable[Stub], state: ShelfState) -> None:
        for stub in stubs:
            self._add("shelve", *stub, state.fence, state.generation)

    def replace_document(self, document: Document, origin: Origin, fingerprint: str) -> None:
        digest = id_digest(document.id)
        self._add("HSET", self._keys.documents, digest, pack_fields(document, origin))
        self._add("HSET", self._keys.texts, digest, document.text)
        self._add("replace_fingerprint", digest, fingerprint)

    def note_new_text(self, document_id: str) -> None:
        """Analyses can no longer assume that the document has the words that they read in it."""
        self._add("HSET", self._keys.updated, id_digest(document_id), "")

    def set_matches(self, document_id: str, marks: list[str], duplicate_of: str | None) -> None:
        """The watches that a document, put or replaced in this commit, matches. The commit raises their alerts."""
        if marks:
            line = " ".join(marks) + (f"={id_digest(duplicate_of)}" if duplicate_of else "")
            self._add("HSET", self._keys.matches, id_digest(document_id), f"{line}\n{document_id}")
        else:
            self._add("HDEL", self._keys.matches, id_digest(document_id))

    def drop_quote(self, quote: Quote) -> None:
        """Readers get the topic's present words in its place."""
        if quote.kind == "label":
            self._add("ZREM", self._keys.labels, quote.name)
        else:
            self._add("HDEL", self._keys.captions, quote.name)

    def purge_soon(self, now: datetime) -> None:
        """Have a snapshot replace the journal up to this commit, and the older snapshots."""
        self._add("purge_by", int(now.timestamp()), "soon")

    def purge_later(self, now: datetime) -> None:
        """The same, within an hour."""
        self._add("purge_by", int((now + PURGE_DELAY).timestamp()), "later")

    def forget_topic(self, topic_id: str, storyline_id: str) -> None:
        """With all the ids that were merged into it."""
        self._add("forget", topic_id)
        self._link(Link(topic_id, storyline_id, topic_id))

    def forget_storyline_ids(self, ids: list[str]) -> None:
        """Of a storyline that has no topic left, and of all that were merged into it."""
        for id in ids:
            self._add("HDEL", self._keys.storylines, f"into/{id}")
            self._add("ZREMRANGEBYLEX", self._keys.storyline_index, f"(merged:{id}/", f"(merged:{id}0")

    def record(self, news: News) -> None:
        for topic, heat in news.topics:
            self.put_topic(topic, heat)
        for storyline_id, totals in news.storylines.items():
            self.put_storyline(storyline_id, totals)
        for link in news.links:
            self._link(link)
        for document_id, topic_id in news.moves.items():
            self._add("move", id_digest(document_id), topic_id)
        for notice in news.notices:
            self._announce(notice)

    def count_entry(self, effects: bytes) -> None:
        self._add("HINCRBY", self._keys.meta, "backlog_bytes", len(effects) + _ENTRY_OVERHEAD_BYTES)

    def put_topic(self, topic: Topic, heat: float) -> None:
        self._add("HSET", self._keys.topics, topic.id, pack_summary(topic, heat))
        self._add("rank", topic.id, *ranking_entries(topic, heat))
        if topic.merged_into:
            self._add("alias", topic.id, topic.merged_into, DIGEST_LENGTH)

    def put_storyline(self, id: str, totals: tuple[Storyline, float] | None) -> None:
        """Its totals and heat, or None if it has fewer than two topics."""
        records, entries = self._keys.storylines, entries_by_order(*totals) if totals else []
        self._add("replace_entries", self._keys.storyline_index, records, f"ranks/{id}", *entries)
        if totals:
            self._add("HSET", records, f"totals/{id}", pack_summary(*totals))
        else:
            self._add("HDEL", records, f"totals/{id}")

    def _link(self, link: Link) -> None:
        if link.from_id != link.topic_id:
            self._add("HDEL", self._keys.storylines, f"of/{link.topic_id}")
            self._add("ZREM", self._keys.storyline_index, f"topics:{link.from_id}/{link.topic_id}")
        if link.to_id != link.topic_id:
            self._add("HSET", self._keys.storylines, f"of/{link.topic_id}", link.to_id)
            self._add("ZADD", self._keys.storyline_index, 0, f"topics:{link.to_id}/{link.topic_id}")

    def _announce(self, notice: Notice) -> None:
        # An event cannot be edited, so it only points to its document: erasing that erases it here too.
        document = id_digest(notice.data["document"]["id"]) if "document" in notice.data else ""
        caption = {name: notice.data[name] for name in CAPTION_FIELDS if name in notice.data}
        if caption:
            self._add("HSET", self._keys.captions, f"{notice.data['topic_id']}/{notice.type}", orjson.dumps(caption))
        data = orjson.dumps(notice.data | dict.fromkeys(caption, ""))
        self._add("add_event", notice.type, data, document)
        if notice.type == "topic.split":
            self._add("split_alerts", notice.data["topic_id"], notice.data["new_topic_id"])
        elif notice.type == "topic.merged":
            self.merges[notice.data["topic_id"]] = notice.data["merged_into"]
            self._add("merge_alerts", notice.data["topic_id"], notice.data["merged_into"])
        elif notice.type == "storyline.changed":
            for merged_id in notice.data["merged_ids"]:
                self._add("lead_storyline", merged_id, notice.data["storyline_id"])

    def _add(self, *command: Argument) -> None:
        self.arguments += (len(command), *command)
