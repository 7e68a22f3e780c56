"""The service's use of encoders. Documents are encoded before their stream is locked."""

import asyncio
import weakref
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from topicwire.detection.state.stream import StreamState
from topicwire.domain.document import Document
from topicwire.domain.settings import StreamSettings
from topicwire.encoders.catalogue import Catalogue
from topicwire.encoders.embedder import failed
from topicwire.encoders.encoder import UnusableEncoder
from topicwire.service.errors import InvalidSettings, Refusal
from topicwire.service.process import metrics
from topicwire.service.process.warm_up import warm_up_embeddings
from topicwire.sources.errors import InvalidDocument
from topicwire.text.embedding import Embedding
from topicwire.text.prepared import Prepared

T = TypeVar("T")


class _OtherEncoder(Refusal):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


class Encoded(NamedTuple):
    """Documents' embeddings, and the name of the encoder that they are for."""

    encoder: str
    embeddings: list[Embedding]

    def into(self, parts: list[list[Prepared]], settings: StreamSettings) -> list[list[Prepared]]:
        """The documents with their embeddings. Call it under the lock, before anything is changed."""
        if settings.encoder != self.encoder:
            raise _OtherEncoder(settings.encoder)
        if not self.embeddings:
            return parts
        rest = iter(self.embeddings)
        return [[prepared._replace(embedding=next(rest)) for prepared in part] for part in parts]


class StreamEncoding:
    """It uses the encoder that the stream had when last seen, which saves asking Redis before every post."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._name = catalogue, "none"
        self._is_seen = False
        # Of the last call, by the documents' identity. A batch that stops for a night brings the rest of them again.
        self._last: dict[tuple[str, int], tuple[weakref.ref[Document], Embedding]] = {}

    @property
    def may_have_encoder(self) -> bool:
        return not self._is_seen or self._name != "none"

    async def run(self, documents: Sequence[Document], use: Callable[[Encoded], Awaitable[T]]) -> T:
        """Encode the documents and use them. Both are done again if the stream turns out to have another encoder."""
        while True:
            name = self._name
            try:
                result = await use(Encoded(name, [] if name == "none" else await self._embed(name, documents)))
                self._is_seen = True
                return result
            except _OtherEncoder as other:
                self._name = other.name

    async def _embed(self, name: str, documents: Sequence[Document]) -> list[Embedding]:
        known = {key: embedding for key, (document, embedding) in self._last.items() if document() is not None}
        if new := [document for document in documents if (name, id(document)) not in known]:
            known.update(zip(((name, id(document)) for document in new), await self._ask(name, new), strict=True))
        self._last = {(name, id(one)): (weakref.ref(one), known[name, id(one)]) for one in documents}
        return [known[name, id(document)] for document in documents]

    async def _ask(self, name: str, documents: Sequence[Document]) -> list[Embedding]:
        try:
            embeddings = await self._catalogue[name].embed_soon(documents)
        except UnusableEncoder as error:  # This process was not set up like the one that took the setting.
            embeddings = failed(str(error), len(documents))
        if name != "given":
            for outcome, count in Counter("failed" if one.caveat else "encoded" for one in embeddings).items():
                metrics.ENCODINGS.labels(outcome).inc(count)
        return embeddings


async def check_encoder(catalogue: Catalogue, name: object) -> None:
    """Load an encoder, so that whoever chooses it hears what is missing. Raises `InvalidSettings`."""
    try:
        if isinstance(name, str) and name != "none":
            await asyncio.to_thread(catalogue[name].check)
            await asyncio.to_thread(warm_up_embeddings)
    except UnusableEncoder as error:
        raise InvalidSettings("encoder", str(error)) from None


def refusal_of(state: StreamState, prepared: Prepared) -> InvalidDocument | None:
    fault = state.fault_of(prepared.embedding)
    return InvalidDocument("embedding", fault) if fault else None
