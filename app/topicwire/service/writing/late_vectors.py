"""Documents that were decided while their encoder was away get their vectors once it is back.

They keep their topics. Later documents can then find them by meaning, and so can the night.
"""

from contextlib import suppress
from functools import partial

from topicwire.archive.filings import Filing, read_filings
from topicwire.detection.effects.kinds import Embedded
from topicwire.encoders.catalogue import Catalogue
from topicwire.encoders.embedder import is_missed
from topicwire.encoders.encoder import UnusableEncoder
from topicwire.service.process import metrics
from topicwire.service.process.compute import LONG, compute
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.transaction import Transaction
from topicwire.store.unencoded import some_unencoded
from topicwire.text.embedding import NO_VECTOR
from topicwire.text.prepared import Languages, Prepared, prepare

_AT_ONCE = 16
NOT_ASKED = ("none", "given")


async def encode_missed(replica: Replica, encoders: Catalogue) -> None:
    """Until none is left, or the encoder fails again."""
    archive, stream = replica.archive, replica.stream
    while digests := await some_unencoded(archive.store, stream, _AT_ONCE):
        settings = (await archive.record(stream)).settings
        read = partial(archive.read, stream, read_filings, digests)
        filings, embeddings = await read(), None
        if settings.encoder in NOT_ASKED:
            return
        with suppress(UnusableEncoder):  # Another worker may be set up for it.
            embedder = encoders[settings.encoder]
            embeddings = await embedder.embed_soon([one.document for one in filings]) if filings else []
        if embeddings is None or any(map(is_missed, embeddings)):
            return
        prepared = await compute(LONG, _prepared, filings, Languages(settings.language))
        encoded = {
            filing.digest: one._replace(embedding=embedding)
            for filing, one, embedding in zip(filings, prepared, embeddings, strict=True)
        }
        await replica.amend_after(read, partial(_store, settings.encoder, digests, encoded), LONG)
        metrics.ENCODINGS.labels("encoded").inc(sum(not one.caveat for one in embeddings))


def _prepared(filings: list[Filing], languages: Languages) -> list[Prepared]:
    return [prepare(one.document, languages, one.feed_id, read_in=one.detected_language) for one in filings]


def _store(
    encoder: str, digests: list[str], encoded: dict[str, Prepared], filings: list[Filing], transaction: Transaction
) -> None:
    """`filings` are as they are now. One that was updated while the encoder worked goes on waiting."""
    engine, done = transaction.engine, set(digests)
    if engine.state.settings.encoder != encoder:
        return
    for filing in filings:
        if (one := encoded.get(filing.digest)) is None or one.document != filing.document:
            done.remove(filing.digest)
        elif len(one.embedding.vector):
            references = NO_VECTOR if engine.state.fits(one.embedding) else one.embedding.references
            engine.apply([Embedded(one.document.id, one.embedding.vector, references)])
            transaction.put_content(one, filing.feed_id, filing.time)
    for digest in done:
        transaction.writes.set_unencoded(digest, False)
