"""Posts a batch of messages, and writes an assignment or a dead letter for each."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields

from topicwire.client import ServiceError
from topicwire.domain.receipt import Receipt
from topicwire.kafka.arrivals import Arrival
from topicwire.kafka.cluster import Say
from topicwire.kafka.streams import Streams
from topicwire.kafka.writer import Letter, Writer, dead_letter, json_letter

_RECEIPT_FIELDS = [one.name for one in fields(Receipt)]


@dataclass(slots=True)
class Poster:
    """`counts` has the documents by outcome, and the dead letters. Only the events of `relayed` streams are written."""

    streams: Streams
    writer: Writer
    say: Say
    default_stream: str
    assignments_topic: str | None
    dead_letter_topic: str
    relayed: set[str] | None
    replace: bool
    counts: Counter[str] = field(default_factory=Counter)

    def post(self, batch: list[Arrival]) -> None:
        """Once it returns, the batch's offsets may be committed."""
        letters: list[Letter] = []
        for arrival, answer in self._answers(batch):
            if isinstance(answer, ServiceError):
                message = arrival.message
                self.say(f"{message.topic()}[{message.partition()}] at {message.offset()}: {answer.code}: {answer}")
                letters.append(dead_letter(self.dead_letter_topic, message, answer))
            elif self.assignments_topic:
                value = {"stream": arrival.stream} | {name: getattr(answer, name) for name in _RECEIPT_FIELDS}
                letters.append(json_letter(self.assignments_topic, answer.id, arrival.stream, value))
            self.counts["dead letters" if isinstance(answer, ServiceError) else answer.outcome] += 1
        self.writer.write(letters)

    def _answers(self, batch: list[Arrival]) -> Iterator[tuple[Arrival, Receipt | ServiceError]]:
        by_stream = defaultdict(list)
        for arrival in batch:
            if isinstance(arrival.record, ServiceError):
                yield arrival, arrival.record
            else:
                by_stream[arrival.stream].append(arrival)
        for stream, arrivals in by_stream.items():
            for run in _runs_of_distinct_ids(arrivals):
                yield from zip(run, self._send(stream, run), strict=True)

    def _send(self, stream: str, run: list[Arrival]) -> list[Receipt | ServiceError]:
        records = [one.record for one in run if isinstance(one.record, dict)]
        try:
            answers = self.streams.call(stream, lambda client: client.post_many(iter(records), replace=self.replace))
        except ServiceError as error:
            # Any other refusal is the fault of the bridge's set-up, and would make dead letters of sound messages.
            if error.code != "stream_not_allowed" or stream == self.default_stream:
                raise
            return [error] * len(run)
        if self.relayed is not None and stream not in self.relayed:
            self.relayed.add(stream)
            self.say(f"note: the events of the stream {stream!r} are not written. Name it with --events-of.")
        return answers


def _runs_of_distinct_ids(arrivals: list[Arrival]) -> Iterator[list[Arrival]]:
    """The service sorts each request, which could put a document's versions in the wrong order."""
    run: dict[str, Arrival] = {}
    for arrival in arrivals:
        if arrival.id in run:
            yield list(run.values())
            run = {}
        run[arrival.id] = arrival
    yield list(run.values())
