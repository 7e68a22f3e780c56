"""Posts a batch of messages, and writes an assignment or a dead letter for each."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from http import HTTPStatus
from typing import Any

from topicwire.client import Client, ServiceError
from topicwire.client.retries import is_temporary
from topicwire.domain.receipt import Receipt
from topicwire.kafka.arrivals import Arrival
from topicwire.kafka.cluster import Say
from topicwire.kafka.streams import Streams
from topicwire.kafka.writer import Letter, Writer, dead_letter, json_letter

_RECEIPT_FIELDS = [one.name for one in fields(Receipt)]
_TRIES = 3
_LONGEST_PAUSE_SECONDS = 300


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
    _given_up_in_a_row: Counter[str] = field(default_factory=Counter)  # by stream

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
            answers = self._post_around_failures(stream, records)
        except ServiceError as error:
            # Any other refusal is the fault of the bridge's set-up, and would make dead letters of sound messages.
            if error.code != "stream_not_allowed" or stream == self.default_stream:
                raise
            return [error] * len(run)
        if self.relayed is not None and stream not in self.relayed:
            self.relayed.add(stream)
            self.say(f"note: the events of the stream {stream!r} are not written. Name it with --events-of.")
        return answers

    def _post_around_failures(self, stream: str, records: list[dict[str, Any]]) -> list[Receipt | ServiceError]:
        """A 500 may be the fault of one document, or the sign of an outage.

        While requests without the documents fail too, it is an outage, and is waited out. Otherwise the documents are
        halved until one is left, which is given up after a few tries. No check sees every kind of outage. So each
        document that is given up doubles the pauses for the next, until one is stored again.
        """
        failures = 0

        def attempt(client: Client) -> list[Receipt | ServiceError] | ServiceError:
            nonlocal failures
            before, failures = failures, 0  # An outage starts the count again.
            try:
                return client.post_many(iter(records), replace=self.replace)
            except ServiceError as error:
                if error.status != HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise
                _check_service(client)
                failures = before + 1
                return error

        while isinstance(answer := self.streams.call(stream, attempt), ServiceError):
            if half := len(records) // 2:
                halves = records[:half], records[half:]
                return [one for part in halves for one in self._post_around_failures(stream, part)]
            if failures == _TRIES:
                self._given_up_in_a_row[stream] += 1
                return [answer]
            self.streams.pause(min(2 ** self._given_up_in_a_row[stream], _LONGEST_PAUSE_SECONDS))
        if any(isinstance(one, Receipt) and one.outcome != "unchanged" for one in answer):
            del self._given_up_in_a_row[stream]
        return answer


def _check_service(client: Client) -> None:
    """Raises unless the service takes a batch, and the stream can judge a document. Nothing is stored."""
    client.post_many(iter([{"title": ""}]))
    try:
        client.match({"title": "Is the service working?"})
    except ServiceError as error:
        if is_temporary(error):
            raise


def _runs_of_distinct_ids(arrivals: list[Arrival]) -> Iterator[list[Arrival]]:
    """The service sorts each request, which could put a document's versions in the wrong order."""
    run: dict[str, Arrival] = {}
    for arrival in arrivals:
        if arrival.id in run:
            yield list(run.values())
            run = {}
        run[arrival.id] = arrival
    yield list(run.values())
