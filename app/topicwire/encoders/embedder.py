"""Documents -> embeddings. An encoder's failure becomes a warning, and never costs a document."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property
from time import monotonic
from typing import Protocol

import numpy as np

from topicwire.domain.assignment import Caveat
from topicwire.domain.document import Document
from topicwire.encoders.encoder import REFERENCE_TEXTS, Encoder, EncoderError, UnusableEncoder, text_to_encode
from topicwire.text.embedding import Embedding, InvalidEmbedding, Packed, packed

logger = logging.getLogger(__name__)

ENCODER_FAILED = "encoder_failed"
# After a failure the encoder rests for this many times as long as was lost, so that a long batch does not wait again
# for each of its groups. One that refuses at once is tried again at once.
_REST = 3
_LONGEST_REST_SECONDS = 60
_SHORTEST_LOSS_SECONDS = 0.25
# Unlike after an outage, it is of no use to ask again.
REFUSED = Caveat(ENCODER_FAILED, "It was decided by its words alone, since the encoder gave no vector for its text.")
_NONE_GIVEN = Embedding(caveat=Caveat("no_embedding", "It has no embedding, so it was decided by its words alone."))


class Embedder(Protocol):
    def check(self) -> None:
        """Get ready, however long a download takes. Raises `UnusableEncoder`."""

    def embed(self, documents: Sequence[Document]) -> list[Embedding]: ...

    async def embed_soon(self, documents: Sequence[Document]) -> list[Embedding]:
        """The same, without holding up the event loop."""


class GivenEmbedder:
    """Reads each document's own `embedding`."""

    def check(self) -> None:
        """There is nothing to get ready."""

    def embed(self, documents: Sequence[Document]) -> list[Embedding]:
        return [_given(document) for document in documents]

    async def embed_soon(self, documents: Sequence[Document]) -> list[Embedding]:
        return self.embed(documents)


class EncodingEmbedder:
    """Asks an encoder, in up to `threads` calls at once, and waits up to `seconds` for each.

    Until the encoder has first answered, it gets `loading_seconds` more.
    """

    def __init__(
        self,
        encoder: Encoder,
        seconds: float | None = None,
        threads: int = 1,
        loading_seconds: float = 0,
        prompt: str = "",
    ) -> None:
        self._encoder, self._usual_seconds, self._loading_seconds = encoder, seconds, loading_seconds
        self._prompt = prompt
        self._threads = ThreadPoolExecutor(threads, "encoder")
        self._resting_until, self._cause = 0.0, ""

    @property
    def _seconds(self) -> float | None:
        return self._usual_seconds and self._usual_seconds + self._loading_seconds

    def check(self) -> None:
        error = self._threads.submit(lambda: self._references).exception()
        if isinstance(error, UnusableEncoder):
            raise error
        if error:
            logger.warning("The encoder does not work yet: %s", error)

    def embed(self, documents: Sequence[Document]) -> list[Embedding]:
        if (began := monotonic()) < self._resting_until:
            return failed(self._cause, len(documents))
        wait([work := self._threads.submit(self._embeddings, documents)], self._seconds)
        return self._outcome(work, len(documents), began)

    async def embed_soon(self, documents: Sequence[Document]) -> list[Embedding]:
        if (began := monotonic()) < self._resting_until:
            return failed(self._cause, len(documents))
        work = self._threads.submit(self._embeddings, documents)
        await asyncio.wait([asyncio.gather(asyncio.wrap_future(work), return_exceptions=True)], timeout=self._seconds)
        return self._outcome(work, len(documents), began)

    def _outcome(self, work: Future[list[Embedding]], count: int, began: float) -> list[Embedding]:
        error = work.exception() if work.done() else EncoderError(f"it took more than {self._seconds:g} seconds")
        if error is None:
            self._cause = ""
            return work.result()
        work.cancel()
        is_known, lost = isinstance(error, EncoderError), monotonic() - began
        cause = str(error) if is_known else f"it raised {type(error).__name__}"
        if cause != self._cause:
            logger.warning("Words alone decide, since the encoder failed: %s", cause, exc_info=not is_known and error)
        rest = min(_REST * lost, _LONGEST_REST_SECONDS) if lost > _SHORTEST_LOSS_SECONDS else 0
        rest = max(rest, getattr(error, "retry_seconds", 0))
        self._resting_until, self._cause = monotonic() + rest, cause
        return failed(cause, count)

    @cached_property
    def _references(self) -> Packed:
        references = np.concatenate(self._vectors(REFERENCE_TEXTS))
        self._loading_seconds = 0
        return references

    def _embeddings(self, documents: Sequence[Document]) -> list[Embedding]:
        references, embeddings = self._references, []
        for numbers in self._ask([text_to_encode(document) for document in documents]):
            embeddings.append(Embedding(caveat=REFUSED))
            with suppress(InvalidEmbedding):
                embeddings[-1] = Embedding(packed(numbers), references)
        # If no text got a vector, one that is known to be good shows whether the texts are at fault.
        vectors = [one.vector for one in embeddings if not one.caveat] or self._vectors(REFERENCE_TEXTS[:1])
        if any(len(vector) * len(REFERENCE_TEXTS) != len(references) for vector in vectors):
            raise EncoderError("the length of its vectors has changed")
        return embeddings

    def _vectors(self, texts: Sequence[str]) -> list[Packed]:
        try:
            vectors = [packed(numbers) for numbers in self._ask(texts)]
        except InvalidEmbedding as error:
            raise EncoderError(f"one of its vectors is unusable: {error}") from None
        if len(set(map(len, vectors))) != 1:
            raise EncoderError("its vectors are not all of one length")
        return vectors

    def _ask(self, texts: Sequence[str]) -> Sequence[object]:
        if len(answers := self._encoder.encode([self._prompt + text for text in texts])) != len(texts):
            raise EncoderError("it did not give one vector for each text")
        return answers


def is_missed(embedding: Embedding) -> bool:
    """Whether it has no vector because of an outage, and so may get one later."""
    return embedding.caveat is not None and embedding.caveat.code == ENCODER_FAILED and embedding.caveat != REFUSED


def failed(cause: str, count: int) -> list[Embedding]:
    detail = f"It was decided by its words alone, since the encoder failed: {cause}."
    return [Embedding(caveat=Caveat(ENCODER_FAILED, detail))] * count


def _given(document: Document) -> Embedding:
    try:
        return _NONE_GIVEN if document.embedding is None else Embedding(packed(document.embedding))
    except InvalidEmbedding as error:
        return Embedding(fault=str(error))
