"""`topicwire detect`."""

import sys
from typing import Annotated

from typer import Argument, Option

from topicwire.cli.garbage import kept_to_the_end
from topicwire.cli.options.detector import tunes_detector, with_model
from topicwire.cli.options.input import FILES_HELP, InputReader, is_live, reads_files
from topicwire.cli.options.setting_defaults import DEFAULT, help_for
from topicwire.cli.options.weights import WeightsFile, read_weights
from topicwire.cli.output.progress import with_progress
from topicwire.domain.settings import ModelName, StreamSettings


@reads_files
@tunes_detector
def detect(
    reader: InputReader,
    chosen: StreamSettings,
    files: Annotated[list[str], Argument(help=FILES_HELP)],
    final: Annotated[
        bool, Option("--final", help="End with a re-clustering, and add where each document then is.")
    ] = False,
    model: Annotated[ModelName, Option(help=help_for("model"))] = DEFAULT.model,
    weights: WeightsFile = None,
) -> None:
    """Find the topics in files of news, with no server. Writes JSON Lines to a pipe and a table to a terminal.

    Files are merged in time order. Under a known id, a repeat or an older version is skipped, a new version is read,
    and a different article is a bad record. Standard input is answered as it comes, and at least its last 50,000
    documents, or 50 million characters, are remembered for that.
    """
    settings = with_model(chosen, model)
    given = read_weights(weights, settings)
    live = is_live(files)
    with kept_to_the_end():
        documents = reader.standard_input(settings.zone) if live else reader.files(files, settings.zone)

        from topicwire.cli.detection_run import DetectionRun
        from topicwire.cli.output.answers import write_json_lines, write_table

    run = DetectionRun(settings, live=live, weights=given, refuse=reader.rejections.report)
    counted = documents if live else with_progress(documents, "Finding topics")
    answers = run.final_answers(counted) if final else run.answers(counted)
    if sys.stdout.isatty():
        # The progress bar must be gone before the rows begin.
        write_table(answers if live else list(answers), settings.zone)
    else:
        write_json_lines(answers, final=final, live=live)
    reader.rejections.fail_if_any()
