"""Embeddings for a run with no server."""

from collections.abc import Iterable, Iterator, Sequence

from pydantic import ValidationError
from pydantic_settings import SettingsError

from topicwire.cli.batches import as_they_come, in_batches
from topicwire.cli.output.messages import BAD_USAGE, fail, fail_on_settings, say
from topicwire.cli.output.progress import with_progress
from topicwire.domain.document import Document
from topicwire.encoders.catalogue import EncoderConfig
from topicwire.encoders.embedder import Embedder, EncodingEmbedder
from topicwire.encoders.encoder import UnusableEncoder
from topicwire.encoders.local import LocalEncoder, embedder_in_process
from topicwire.encoders.remote import EncoderServer, RemoteEncoder
from topicwire.text.embedding import Embedding

_BATCH = 64


def embedded(documents: Iterable[Document], name: str, *, live: bool) -> Iterator[tuple[Document, Embedding]]:
    """The encoder is loaded at once, and the documents are encoded in batches as they are needed."""
    embedder = _embedder(name)
    batches = (as_they_come if live else in_batches)(documents, _BATCH)
    return (pair for batch in batches for pair in zip(batch, embedder.embed(batch), strict=True))


def embeddings_by_id(documents: Sequence[Document], name: str) -> dict[str, Embedding]:
    """For runs that are to be scored. A score with some vectors refused would mislead, so a bad one is an error."""
    found = {document.id: one for document, one in embedded(with_progress(documents, "Encoding"), name, live=False)}
    length = next((len(one.vector) for one in found.values() if len(one.vector)), 0)
    for id, one in found.items():
        if one.fault or len(one.vector) not in (0, length):
            fail(f"{id}: embedding: {one.fault or f'its length is not {length:,}, like that of the first'}")
    if missing := sum(one.caveat is not None for one in found.values()):
        say(f"warning: documents without an embedding, which are decided by their words alone: {missing:,}")
    return found


def _embedder(name: str) -> Embedder:
    """One of TOPICWIRE_ENCODERS, or else any model: whoever runs a command is its operator."""
    try:
        config = EncoderConfig()
        source, seconds = config.encoders.get(name, name), config.encoder_timeout_seconds
        if isinstance(source, str):
            embedder = embedder_in_process(source)
        elif isinstance(source, EncoderServer):
            embedder = EncodingEmbedder(RemoteEncoder(source, seconds), seconds, prompt=source.prompt)
        else:
            embedder = EncodingEmbedder(LocalEncoder(source.model), prompt=source.prompt)
        embedder.check()
    except ValidationError as error:
        fail_on_settings(error)
    except SettingsError:
        fail("TOPICWIRE_ENCODERS: expected a JSON object", BAD_USAGE)
    except UnusableEncoder as error:
        fail(f"--encoder: {error}", BAD_USAGE)
    return embedder
