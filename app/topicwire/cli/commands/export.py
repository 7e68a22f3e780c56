"""`topicwire export`."""

import sys

from topicwire.cli.json_output import write_json_line
from topicwire.cli.progress import with_progress
from topicwire.cli.service_options import Target, calls_service


@calls_service
def export(target: Target) -> None:
    """Write a stream's documents and their assignments as JSON Lines, which `ingest` reads."""
    with target.connect() as client:
        records = client.export()
        total = client.describe()["document_count"]
        for record in records if sys.stdout.isatty() else with_progress(records, "Exporting", total):
            write_json_line(record)
    sys.stdout.flush()
