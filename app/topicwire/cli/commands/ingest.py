"""`topicwire ingest`."""

import sys
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, get_args
from zoneinfo import ZoneInfo

from typer import Argument, BadParameter, Option

from topicwire.cli.batches import as_they_come, in_batches
from topicwire.cli.options.input import FILES_HELP, InputReader, is_live, reads_files
from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.options.setting_defaults import DEFAULT
from topicwire.cli.output.json_lines import write_json_line
from topicwire.cli.output.messages import Rejections, say
from topicwire.cli.output.progress import with_progress
from topicwire.domain.document import Document
from topicwire.domain.receipt import OLDER_VERSION, Outcome, Receipt
from topicwire.sources.ordering import with_last_dated

if TYPE_CHECKING:
    from topicwire.client import Client

_ALIAS_HELP = "Count two names or hosts as one source. It is added to the stream's source_aliases. Repeat for more."
_REPLACE_HELP = "Overwrite what is stored under an id, even a later version or a different article."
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
    replace: Annotated[bool, Option("--replace", help=_REPLACE_HELP)] = False,
) -> None:
    """Send files of news to a running service, oldest first. Running it again is safe. A pipe gets the assignments.

    Files are held in memory to be sorted, and standard input is sent as it comes. Dates without a zone are in the
    stream's, so set its timezone first.
    """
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
            documents = with_progress(reader.files(files, zone), "Sending")
            batches = in_batches(with_last_dated(documents), _BATCH_DOCUMENTS)
        _send(client, batches, reader.rejections, replace)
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


def _send(client: "Client", batches: Iterable[_Batch], rejections: Rejections, replace: bool) -> None:
    outcomes, older, topics = Counter[Outcome](), 0, set()
    warnings, examples = Counter[str](), dict[str, str]()
    try:
        for batch in batches:
            for receipt in _post(client, batch, rejections, replace):
                outcomes[receipt.outcome] += 1
                for warning in receipt.warnings:
                    if warning == OLDER_VERSION:
                        older += 1
                    else:
                        warnings[warning.code] += 1
                        examples.setdefault(warning.code, f"{receipt.id}: {warning.detail}")
                topics.add(receipt.topic_id)
    except BaseException:
        if outcomes:
            say(f"Stopped after {outcomes.total():,} documents. Run it again to go on: nothing is stored twice.")
        raise
    for code, count in warnings.items():
        say(f"warning: documents with {code}: {count:,}. The first is {examples[code]}")
    totals = f"Documents: {outcomes.total():,}. Topics: {len(topics - {None}):,}."
    counts = ", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in get_args(Outcome))
    notes = f" Older than the stored version: {older:,}." if older else ""
    say(f"Sent to {client.stream!r}. {totals} Outcomes: {counts}.{notes}")


def _post(client: "Client", batch: _Batch, rejections: Rejections, replace: bool) -> list[Receipt]:
    documents, (first, dated) = [document for document, _ in batch], batch[0]
    # The service sees one batch at a time. Sent again, a dated document changes nothing, and shows what these follow.
    again = [dated] if dated and not first.published_at else []
    answers = client.post_many(again + documents, replace=replace)[len(again) :]
    for document, answer in zip(documents, answers, strict=True):
        if not isinstance(answer, Receipt):
            rejections.report(f"{document.id}: {answer}")
        elif not sys.stdout.isatty():
            write_json_line(answer)
    sys.stdout.flush()
    return [answer for answer in answers if isinstance(answer, Receipt)]
