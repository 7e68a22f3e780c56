"""`topicwire tune`."""

from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Option

from topicwire.cli.labelled_input import LabelField, LabelledFiles, read_labelled
from topicwire.cli.options.detector import tunes_detector
from topicwire.cli.options.input import InputReader, reads_files
from topicwire.cli.options.weights import read_weights
from topicwire.cli.output.messages import BAD_USAGE, fail, say
from topicwire.cli.output.progress import progress_bar
from topicwire.cli.output.whole_file import whole_file
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TuningReport
from topicwire.sources.ordering import with_last_dated


@reads_files
@tunes_detector
def tune(
    reader: InputReader,
    chosen: StreamSettings,
    files: LabelledFiles,
    output: Annotated[Path, Option("--output", "-o", help="Where to write the weights.")],
    weights: Annotated[Path | None, Option(help="Start from these weights, not the shipped ones.")] = None,
    label_field: LabelField = None,
) -> None:
    """Fit the detector's weights to labelled news. Reports the gain as JSON to a pipe and as a table to a terminal."""
    _check_output(output, files)
    given = read_weights(weights, chosen)
    documents, labels = read_labelled(reader, files, chosen.zone, label_field)

    from topicwire.cli.encoding import embeddings_by_id
    from topicwire.detection.scoring.tuned import dump_weights, named_weights, parse_weights, with_tuned
    from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
    from topicwire.evaluation.fitting.recording import Post
    from topicwire.evaluation.tuning.examples import CannotTune, Examples
    from topicwire.evaluation.tuning.procedure import tune_weights
    from topicwire.text.embedding import NO_EMBEDDING
    from topicwire.text.prepared import Languages, prepare

    embeddings = {} if chosen.encoder == "none" else embeddings_by_id(documents, chosen.encoder)
    now, languages, posts = datetime.now(UTC), Languages(chosen.language), []
    for one, dated in with_last_dated(documents):
        prepared = prepare(one, languages)._replace(embedding=embeddings.get(one.id, NO_EMBEDDING))
        posts.append(Post(prepared, now, dated.published_at if dated else None))
    start = with_tuned(SHIPPED_WEIGHTS, parse_weights(given) if given else None, chosen)
    try:
        with progress_bar("Tuning") as on_progress:
            examples = Examples(posts, labels.stories, set(labels.stories.values()))
            report, tuned = tune_weights(examples, chosen, start, start, on_progress)
    except CannotTune as error:
        fail(str(error))
    with whole_file(output) as file:
        file.write(dump_weights(tuned or named_weights(start)))
    _write_report(report)
    say(f"Wrote the {'new' if tuned else 'old'} weights to {output}.")
    reader.rejections.fail_if_any()


def _check_output(path: Path, files: list[str]) -> None:
    """Checked before the runs, which can take minutes."""
    if not path.parent.is_dir():
        fail(f"{path.parent}: no such folder", BAD_USAGE)
    if path.is_dir():
        fail(f"{path} is a folder", BAD_USAGE)
    if path.resolve() in (Path(name).resolve() for name in files):
        fail(f"{path} is an input file, and would be overwritten", BAD_USAGE)


def _write_report(report: TuningReport) -> None:
    from topicwire.cli.output.evaluation import write_figures

    old, new = report.before, report.after
    rows = [
        ["Left-out stories", "Old weights", "Fitted"],
        ["F1, online", f"{old.online_f1:.3f}", f"{new.online_f1:.3f}"],
        ["F1, final", f"{old.final_f1:.3f}", f"{new.final_f1:.3f}"],
    ]
    write_figures(
        asdict(report), f"Documents: {report.documents:,}. Stories: {report.stories:,}. {report.reason}", rows
    )
