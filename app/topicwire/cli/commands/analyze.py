"""`topicwire analyze`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationError
from typer import Argument, Option

from topicwire.cli.options.analysis import DEFAULT, Tuning, help_for, tunes_analyses
from topicwire.cli.options.input import FILES_HELP, InputReader, reads_files
from topicwire.cli.output.messages import BAD_USAGE, fail, fail_on_settings, say
from topicwire.cli.output.progress import progress_bar
from topicwire.cli.repeated_ids import with_outcomes
from topicwire.domain.analysis import AnalysisError, AnalysisModel, AnalysisOptions, Interval


@reads_files
@tunes_analyses
def analyze(
    reader: InputReader,
    tuning: Tuning,
    files: Annotated[list[str], Argument(help=FILES_HELP)],
    model: Annotated[AnalysisModel, Option(help=help_for("model"))] = DEFAULT.model,
    since: Annotated[str | None, Option(help=help_for("since"), metavar="DATE")] = None,
    until: Annotated[str | None, Option(help=help_for("until"), metavar="DATE")] = None,
    interval: Annotated[Interval | None, Option(help=help_for("interval"))] = None,
    language: Annotated[str, Option(help=help_for("language"))] = DEFAULT.language,
    timezone: Annotated[str, Option(help=help_for("timezone"))] = DEFAULT.timezone,
    report: Annotated[Path | None, Option(help="Write the topics and their trend charts to this HTML file.")] = None,
    mixtures: Annotated[Path | None, Option(help="Write each document's topics to this file, as JSON Lines.")] = None,
    top: Annotated[int, Option(min=1, max=20, help="The most topics of a document in --mixtures.")] = 5,
    save: Annotated[Path | None, Option(help="Write all of the result to this file, for Analysis.from_bytes.")] = None,
    csv: Annotated[Path | None, Option(help="Write four CSV tables into this folder.", metavar="FOLDER")] = None,
) -> None:
    """Find the themes in files of news, and when each rose and fell. Writes JSON to a pipe, a table to a terminal.

    By default lda and tot run 500 sweeps, hyplda and lynda 1,000, and the others up to 50 steps. A trend can have 2,000
    bins.
    """
    period = {"since": _moment("--since", since), "until": _moment("--until", until), "interval": interval}
    options = _validated({"model": model, "language": language, "timezone": timezone, **period, **tuning})
    _check_outputs([path for path in (report, mixtures, save) if path], csv, files)
    versions = with_outcomes(reader.files(files, options.zone), options.zone, reader.rejections.report)
    documents = list({document.id: document for document, _ in versions}.values())

    from topicwire.analysis.pipeline import analyze as run
    from topicwire.cli.output.analysis import mixture_lines, say_choices, write_file, write_summary, write_tables
    from topicwire.reports.analysis import report_page

    try:
        with progress_bar(f"Fitting {model}") as on_progress:
            analysis = run(documents, options, on_progress=on_progress)
    except AnalysisError as error:
        fail(str(error))
    say_choices(analysis.summary)
    for warning in analysis.summary.warnings:
        say(f"warning: {warning}")
    if csv:
        write_tables(csv, analysis)
    if report:
        title = ", ".join(Path(name).name for name in files)
        write_file(report, report_page(analysis, title, options.zone).encode(errors="replace"))
    if mixtures:
        write_file(mixtures, mixture_lines(analysis.mixtures(top=top)))
    if save:
        write_file(save, analysis.to_bytes())
    write_summary(analysis.summary)
    reader.rejections.fail_if_any()


def _moment(option: str, text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text.strip())
    except ValueError:
        fail(f"{option}: expected a date such as 2026-03-02 or 2026-03-02T08:15Z", BAD_USAGE)


def _validated(options: dict[str, Any]) -> AnalysisOptions:
    try:
        return AnalysisOptions(**options)
    except ValidationError as error:
        fail_on_settings(error)


def _table_paths(folder: Path) -> list[Path]:
    from topicwire.analysis.tables import table_paths

    try:
        return list(table_paths(folder).values())
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}", BAD_USAGE)


def _check_outputs(paths: list[Path], folder: Path | None, inputs: list[str]) -> None:
    """Checked before the run, which can take minutes."""
    taken = {Path(name).resolve() for name in inputs}
    if folder:
        if not (folder if folder.exists() else folder.parent).is_dir():
            fail(f"{folder}: is not a folder" if folder.exists() else f"{folder.parent}: no such folder", BAD_USAGE)
        paths = [*paths, *_table_paths(folder)]
    for path in paths:
        if path.is_dir() or not (path.parent.is_dir() or path.parent == folder):
            fail(f"{path}: is a folder" if path.is_dir() else f"{path.parent}: no such folder", BAD_USAGE)
        if path.resolve() in taken:
            fail(f"{path}: would overwrite another file of this command", BAD_USAGE)
        taken.add(path.resolve())
