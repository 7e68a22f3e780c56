"""Files in which documents come with their true stories."""

from typing import Annotated
from zoneinfo import ZoneInfo

from typer import Argument, Option

from topicwire.cli.options.input import InputReader
from topicwire.cli.output.messages import fail, say
from topicwire.cli.repeated_ids import with_outcomes
from topicwire.domain.document import Document
from topicwire.sources.labels import Labels

LabelledFiles = Annotated[
    list[str], Argument(help="JSON or tables, compressed or not, with each document's true story.")
]
LabelField = Annotated[str | None, Option(help="The field with the story. Default: labels, else label.")]


def read_labelled(
    reader: InputReader, files: list[str], zone: ZoneInfo, field: str | None
) -> tuple[list[Document], Labels]:
    """The documents in time order, each id once. Fails if none has a label."""
    labels = Labels(field)
    marked = list(with_outcomes(reader.files(files, zone, labels.read), zone, reader.rejections.report))
    documents = [document for document, outcome in marked if outcome == "created"]
    if repeats := len(marked) - len(documents):
        say(f"warning: repeats of an id skipped: {repeats:,}")
    if not documents:
        fail("there are no documents to score")
    if not labels.stories:
        fail(f"no document has a story in {' or '.join(labels.fields)}: name the field with --label-field")
    if unlabelled := len(documents) - len(labels.stories):
        say(f"warning: documents without a label, which are assigned but not scored: {unlabelled:,}")
    if pair := labels.differing_only_in_case():
        say(f"warning: the labels {pair[0]!r} and {pair[1]!r} differ only in case, and count as two stories")
    return documents, labels
