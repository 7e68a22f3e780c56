"""`topicwire export`."""

import sys
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from topicwire.cli.options.period import Since, Until
from topicwire.cli.options.service import Target, calls_service
from topicwire.cli.output.export_formats import WRITERS, ExportFormat
from topicwire.cli.output.messages import BAD_USAGE, fail
from topicwire.cli.output.progress import with_progress
from topicwire.cli.output.whole_file import whole_file
from topicwire.domain.extras import how_to_install

# No program would open JSON Lines under such a name.
_OTHER_FORMATS = ("xlsx", "xls", "ods", "tsv", "gz", "bz2", "xz", "zst", "zip")


@calls_service
def export(
    target: Target,
    query: Annotated[str | None, Option("--query", "-q", help="Only the documents that this search finds.")] = None,
    since: Since = None,
    until: Until = None,
    after: Annotated[
        str | None, Option(metavar="CURSOR", help="What has changed since the line that has this cursor.")
    ] = None,
    output: Annotated[Path | None, Option(dir_okay=False, help="The file.", show_default="standard output")] = None,
    format: Annotated[
        ExportFormat | None,
        Option(help="Parquet needs topicwire\\[tables].", show_default="the file's ending, or jsonl"),
    ] = None,
) -> None:
    """Write a stream's documents and their assignments: as JSON Lines, which `ingest` reads, or as a table.

    CSV is UTF-8 with a byte order mark. Text that starts with =, +, - or @ gets an apostrophe before it, so that a
    spreadsheet does not run it. Tables leave out candidates, model and warnings.
    """
    ending = output.suffix.lower().removeprefix(".") if output else ""
    if not format and ending in _OTHER_FORMATS:
        fail(f"cannot write .{ending}: name the file .jsonl, .parquet, or .csv for a spreadsheet", BAD_USAGE)
    kind = format or (ending if ending in WRITERS else "jsonl")
    if kind == "parquet" and not find_spec("pyarrow"):
        fail(f"Parquet needs an extra: {how_to_install('tables')}", BAD_USAGE)
    if kind == "parquet" and output is None:
        fail("Parquet needs a file: give --output", BAD_USAGE)
    with target.connect() as client, whole_file(output) if output else nullcontext(sys.stdout.buffer) as file:
        records = client.export(q=query, since=since, until=until, after=after)
        total = client.describe()["document_count"]
        is_filtered = query or since or until or after
        WRITERS[kind](
            records if file.isatty() else with_progress(records, "Exporting", None if is_filtered else total), file
        )
    sys.stdout.flush()
