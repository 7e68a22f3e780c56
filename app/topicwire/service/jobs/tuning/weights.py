"""Reading and setting a stream's own weights."""

from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial

from topicwire.archive.archive import Archive
from topicwire.archive.corrections import count_corrections
from topicwire.detection.effects.kinds import Tuned
from topicwire.detection.scoring.tuned import InvalidWeights, weights_for, why_unsuited
from topicwire.domain.tuning import TunedWeights, Tuning
from topicwire.service.errors import UnusableWeights
from topicwire.service.writing.replica import Replica
from topicwire.service.writing.transaction import Transaction
from topicwire.store.tuning import read_tuned


async def read_tuning(archive: Archive, stream: str) -> Tuning:
    settings = (await archive.record(stream)).settings
    weights, tuned_at = await read_tuned(archive.store, stream)
    is_tuned = weights is not None and not why_unsuited(weights, settings)
    return Tuning(is_tuned, weights, tuned_at, await archive.read(stream, count_corrections))


async def load_weights(replica: Replica, data: bytes) -> None:
    """Give the stream the weights of a file from `topicwire tune`."""

    def decide(transaction: Transaction) -> None:
        try:
            weights = weights_for(transaction.engine.state.settings, data)
        except InvalidWeights as error:
            raise UnusableWeights(str(error)) from None
        set_weights(weights, transaction)

    await replica.amend(decide)


async def drop_weights(replica: Replica) -> None:
    await replica.amend(partial(set_weights, None))


def set_weights(weights: TunedWeights | None, transaction: Transaction) -> None:
    """They go through the journal, so every process changes over at the same document."""
    if weights != transaction.engine.state.tuned:
        transaction.engine.apply([Tuned(asdict(weights) if weights else None)])
        transaction.writes.set_weights(weights, datetime.now(UTC))
