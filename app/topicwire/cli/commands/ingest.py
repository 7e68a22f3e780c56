"""`topicwire ingest`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

from typer import Argument

from topicwire.cli.batches import as_they_come, in_batches
from topicwire.cli.input_options import FILES_HELP, InputReader, is_live, reads_files
from topicwire.cli.json_output import write_json_line
from topicwire.cli.messages import Rejections, say
from topicwire.cli.progress import with_progress
from topicwire.cli.service_options import Target, calls_service
from topicwire.cli.setting_defaults import DEFAULT
from topicwire.domain.assignment import Assignment
from topicwire.domain.document import Document

if TYPE_CHECKING:
    from topicwire.client import Client

_BATCH_DOCUMENTS = 256


@reads_files
@calls_service
def ingest(reader: InputReader, target: Target, files: Annotated[list[str], Argument(help=FILES_HELP)]) -> None:
    """Send files of news to a running service, oldest first. Running it again is safe. A pipe gets the assignments."""
    live = is_live(files)
    with target.connect() as client:
        zone = _zone_of(client)
        if live:
            batches = as_they_come(reader.standard_input(zone), _BATCH_DOCUMENTS)
        else:
            batches = in_batches(with_progress(_repeats_noted(reader.files(files, zone)), "Sending"), _BATCH_DOCUMENTS)
        _send(client, batches, reader.rejections)
    reader.rejections.fail_if_any()


def _zone_of(client: "Client") -> ZoneInfo:
    from topicwire.client import ServiceError

    try:
        return ZoneInfo(client.describe()["timezone"])
    except ServiceError as error:
        if error.code != "not_found":
            raise
        return DEFAULT.zone


def _repeats_noted(documents: list[Document]) -> list[Document]:
    """Warns of repeated ids: two files that each number their rows from 1 would overwrite one another."""
    first: dict[str, Document] = {}
    if ids := [document.id for document in documents if first.setdefault(document.id, document) != document]:
        advice = "If they are different articles, use --id-field"
        say(f"warning: records that replace an earlier one with their id, such as {ids[0]!r}: {len(ids):,}. {advice}")
    return documents


def _send(client: "Client", batches: Iterable[list[Document]], rejections: Rejections) -> None:
    stored, warned, topics = 0, 0, set()
    try:
        for batch in batches:
            for assignment in _post(client, batch, rejections):
                stored, warned = stored + 1, warned + bool(assignment.warnings)
                topics.add(assignment.topic_id)
    except BaseException:
        if stored:
            say(f"Stopped after {stored:,} documents. Run it again to go on: nothing is stored twice.")
        raise
    warnings = f" With warnings: {warned:,}." if warned else ""
    say(f"Sent to {client.stream!r}. Documents: {stored:,}. Topics: {len(topics - {None}):,}.{warnings}")


def _post(client: "Client", batch: list[Document], rejections: Rejections) -> list[Assignment]:
    answers = client.post_many(batch)
    for document, answer in zip(batch, answers, strict=True):
        if not isinstance(answer, Assignment):
            rejections.report(f"{document.id}: {answer}")
        elif not sys.stdout.isatty():
            write_json_line(answer)
    sys.stdout.flush()
    return [answer for answer in answers if isinstance(answer, Assignment)]
