"""One pass of the detector over documents, with no server."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from topicwire.cli.output.messages import say
from topicwire.cli.repeated_ids import with_outcomes
from topicwire.detection.detector import BatchDetector, FileDetector, Listener
from topicwire.detection.placements import Placements
from topicwire.domain.assignment import Assignment
from topicwire.domain.document import Document
from topicwire.domain.receipt import IdConflict
from topicwire.domain.settings import StreamSettings
from topicwire.sources.ordering import with_last_dated
from topicwire.text.embedding import NO_EMBEDDING, Embedding, InvalidEmbedding


class Answer(NamedTuple):
    """An assignment, and what a table shows beside it. The two ids are where the document is now."""

    assignment: Assignment
    published_at: datetime | None
    opening: str
    current_topic_id: str | None
    current_storyline_id: str | None


class DetectionRun:
    """On `live` input each document arrives when it is read; otherwise all arrived when the run began.

    `embeddings`, by document id, save encoding again. `refuse` hears of a document whose id or embedding is unusable.
    """

    def __init__(
        self,
        settings: StreamSettings,
        *,
        live: bool,
        weights: bytes | None = None,
        embeddings: Mapping[str, Embedding] | None = None,
        refuse: Callable[[str], None] = say,
    ) -> None:
        self._settings, self._embeddings, self._refuse = settings, embeddings, refuse
        self._weights = weights
        # Of the documents that have been encoded and not yet assigned.
        self._ahead: dict[str, Embedding] = {}
        # By their identity, the new versions that have been read and not yet assigned. They get no second answer.
        self._updates: dict[int, Document] = {}
        self._arrival = None if live else datetime.now(UTC)

    def answers(self, documents: Iterable[Document]) -> Iterator[Answer]:
        return self._answers(self._detector(), documents, may_forget=self._arrival is None)

    def final_answers(self, documents: Iterable[Document]) -> Iterator[Answer]:
        """The same answers, held back until a last re-clustering has settled where each document is."""
        placements = Placements()
        detector = self._detector(placements.follow)
        answers = list(self._answers(detector, documents, may_forget=False))
        for answer in answers:
            placements.record(answer.assignment)
        detector.recluster()
        for answer in answers:
            id = answer.assignment.id
            now = placements.current_topic_id(id), placements.current_storyline_id(id)
            yield Answer(answer.assignment, answer.published_at, answer.opening, *now)

    def _detector(self, on_notice: Listener | None = None) -> BatchDetector:
        kind = BatchDetector if self._arrival is None else FileDetector
        return kind(self._settings, self._embedding_of, on_notice, self._weights)

    def _embedding_of(self, document: Document) -> Embedding:
        return self._embeddings[document.id] if self._embeddings else self._ahead.pop(document.id, NO_EMBEDDING)

    def _answers(self, detector: BatchDetector, documents: Iterable[Document], *, may_forget: bool) -> Iterator[Answer]:
        distinct = self._new_or_updated(documents, may_forget)
        if self._settings.encoder != "none" and not self._embeddings:
            distinct = self._encoded(distinct)
        elif self._arrival is not None:
            distinct = detector.prepared_ahead(distinct)
        for document, dated in with_last_dated(distinct, is_pipe=self._arrival is None):
            follows = dated.published_at if dated else None
            arrival = self._arrival or datetime.now(UTC)
            try:
                if self._updates.pop(id(document), None) is not None:
                    detector.update(document, arrival)
                    continue
                assignment = detector.create(document, arrival, follows)
            except (IdConflict, InvalidEmbedding) as error:
                self._refuse(f"{document.id}: {error}")
                continue
            opening = (document.title.strip() or document.text.strip())[:200]
            yield Answer(assignment, document.published_at, opening, assignment.topic_id, assignment.storyline_id)

    def _new_or_updated(self, documents: Iterable[Document], may_forget: bool) -> Iterator[Document]:
        """Repeats are judged here, since the detector forgets what leaves its window."""
        for document, outcome in with_outcomes(documents, self._settings.zone, self._refuse, may_forget=may_forget):
            if outcome == "unchanged":
                say(f"warning: skipped a repeat of the id {document.id!r}")
                continue
            if outcome == "updated":
                say(f"warning: read a new version of the id {document.id!r}")
                self._updates[id(document)] = document
            yield document

    def _encoded(self, documents: Iterable[Document]) -> Iterator[Document]:
        from topicwire.cli.encoding import embedded

        for document, embedding in embedded(documents, self._settings.encoder, live=self._arrival is None):
            self._ahead[document.id] = embedding
            yield document
