"""`topicwire ingest`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any
from zoneinfo import ZoneInfo

from typer import Argument, BadParameter, Option

from topicwire.cli.batches import as_they_come, in_batches
from topicwire.cli.input_options import FILES_HELP, InputReader, is_live, reads_files
from topicwire.cli.json_output import write_json_line
from topicwire.cli.messages import Rejections, say
from topicwire.cli.progress import with_progress
from topicwire.cli.service_options import Target, calls_service
from topicwire.cli.setting_defaults import DEFAULT
from topicwire.domain.assignment import Assignment
from topicwire.domain.document import Document
from topicwire.sources.ordering import with_last_dated

if TYPE_CHECKING:
    from topicwire.client import Client

_ALIAS_HELP = "Count two names or hosts as one source. It is added to the stream's source_aliases. Repeat for more."
# With the one that `_post` may send again, as many as the client puts in one request.
_BATCH_DOCUMENTS = 255

# Each document with the last dated one up to it.
_Batch = list[tuple[Document, Document | None]]


@reads_files
@calls_service
def ingest(
    reader: InputReader,
    target: Target,
    files: Annotated[list[str], Argument(help=FILES_HELP)],
    source_alias: Annotated[list[str] | None, Option(metavar="NAME=SOURCE", help=_ALIAS_HELP)] = None,
) -> None:
    """Send files of news to a running service, oldest first. Running it again is safe. A pipe gets the assignments."""
    live = is_live(files)
    aliases = dict(map(_alias_in, source_alias or ()))
    with target.connect() as client:
        settings = _settings_of(client)
        zone = ZoneInfo(settings["timezone"])
        if aliases:
            client.configure(source_aliases=settings.get("source_aliases", {}) | aliases)
        if live:
            batches = as_they_come(with_last_dated(reader.standard_input(zone), is_pipe=True), _BATCH_DOCUMENTS)
        else:
            documents = with_progress(_repeats_noted(reader.files(files, zone)), "Sending")
            batches = in_batches(with_last_dated(documents), _BATCH_DOCUMENTS)
        _send(client, batches, reader.rejections)
    reader.rejections.fail_if_any()


def _alias_in(option: str) -> tuple[str, str]:
    name, _, source = (part.strip() for part in option.rpartition("="))
    if not (name and source):
        raise BadParameter('expected NAME=SOURCE, such as "BBC News=bbc.co.uk"', param_hint="--source-alias")
    return name, source


def _settings_of(client: "Client") -> dict[str, Any]:
    from topicwire.client import ServiceError

    try:
        return client.describe()
    except ServiceError as error:
        if error.code != "not_found":
            raise
        return DEFAULT.model_dump()


def _repeats_noted(documents: list[Document]) -> list[Document]:
    """Warns of repeated ids: two files that each number their rows from 1 would overwrite one another."""
    first: dict[str, Document] = {}
    if ids := [document.id for document in documents if first.setdefault(document.id, document) != document]:
        advice = "If they are different articles, use --id-field"
        say(f"warning: records that replace an earlier one with their id, such as {ids[0]!r}: {len(ids):,}. {advice}")
    return documents


def _send(client: "Client", batches: Iterable[_Batch], rejections: Rejections) -> None:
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


def _post(client: "Client", batch: _Batch, rejections: Rejections) -> list[Assignment]:
    documents, (first, dated) = [document for document, _ in batch], batch[0]
    # The service sees one batch at a time. Sent again, a dated document changes nothing, and shows what these follow.
    again = [dated] if dated and not first.published_at else []
    answers = client.post_many(again + documents)[len(again) :]
    for document, answer in zip(documents, answers, strict=True):
        if not isinstance(answer, Assignment):
            rejections.report(f"{document.id}: {answer}")
        elif not sys.stdout.isatty():
            write_json_line(answer)
    sys.stdout.flush()
    return [answer for answer in answers if isinstance(answer, Assignment)]
