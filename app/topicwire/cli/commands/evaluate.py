"""`topicwire evaluate`."""

from pathlib import Path
from typing import Annotated, get_args

from pydantic import ValidationError
from typer import Option

from topicwire.cli.labelled_input import LabelField, LabelledFiles, read_labelled
from topicwire.cli.options.analysis import Tuning, tunes_analyses
from topicwire.cli.options.detector import tunes_detector, with_model
from topicwire.cli.options.input import InputReader, reads_files
from topicwire.cli.options.setting_defaults import DEFAULT
from topicwire.cli.options.weights import WeightsFile, read_weights
from topicwire.cli.output.messages import BAD_USAGE, fail, fail_on_settings, say
from topicwire.domain.analysis import AnalysisModel, AnalysisOptions
from topicwire.domain.document import Document
from topicwire.domain.settings import ModelName, StreamSettings
from topicwire.sources.labels import Labels

_MODELS = get_args(ModelName)
_ANALYSES = get_args(AnalysisModel)


@reads_files
@tunes_analyses
@tunes_detector
def evaluate(
    reader: InputReader,
    tuning: Tuning,
    chosen: StreamSettings,
    files: LabelledFiles,
    model: Annotated[
        list[str] | None, Option(help=f"Repeat it, or give `all`, to compare models: {', '.join(_MODELS)}.")
    ] = None,
    analysis: Annotated[
        list[str] | None, Option(help=f"Score these analyses instead, or `all`: {', '.join(_ANALYSES)}.")
    ] = None,
    seeds: Annotated[int, Option(min=1, max=100, help="How many times each analysis is run.")] = 3,
    label_field: LabelField = None,
    plot: Annotated[Path | None, Option(help="Draw the DET curves in this .svg or .html file.")] = None,
    suggest: Annotated[bool, Option(help="Look for a better threshold, which takes about seven more runs.")] = True,
    weights: WeightsFile = None,
) -> None:
    """Score models against labelled news. Writes JSON to a pipe and a table to a terminal.

    The search for a threshold takes steps of 1, 0.5 and 0.25 in log odds, while final_f1 gains more than 0.002.
    """
    given = read_weights(weights, chosen)
    choices = [with_model(chosen, name) for name in _names(model or [DEFAULT.model], _MODELS)]
    untuned = AnalysisOptions(language=chosen.language, timezone=chosen.timezone)
    try:
        tuned = AnalysisOptions(**dict(untuned) | tuning)
        analyses = [AnalysisOptions(**dict(tuned) | {"model": name}) for name in _names(analysis or [], _ANALYSES)]
    except ValidationError as error:
        fail_on_settings(error)
    if analyses and (model or plot or chosen.threshold is not None):
        fail(
            f"--{'model' if model else 'plot' if plot else 'threshold'} is for online models, not --analysis", BAD_USAGE
        )
    if given and (analyses or all(choice.model != "dpm" for choice in choices)):
        fail("--weights is for the model dpm", BAD_USAGE)
    if analyses and chosen.encoder != "none":
        fail("--encoder is for online models, not --analysis", BAD_USAGE)
    if not analyses and tuned != untuned:
        fail("the options of an analysis need --analysis", BAD_USAGE)
    if plot:
        _check_plot(plot)
    documents, labels = read_labelled(reader, files, chosen.zone, label_field)

    if analyses:
        from topicwire.cli.evaluate_analyses import compare_analyses

        compare_analyses(documents, labels.every, analyses, seeds)
        reader.rejections.fail_if_any()
        return

    from topicwire.cli.evaluate_runs import LabelledStream
    from topicwire.cli.output.evaluation import write_comparison, write_plot

    _warn_of_costs(labels, documents)
    embeddings = None
    if chosen.encoder != "none":
        from topicwire.cli.encoding import embeddings_by_id

        embeddings = embeddings_by_id(documents, chosen.encoder)
    stream = LabelledStream(documents, labels.stories, given, embeddings, labels.storylines)
    comparison = stream.compare(choices, suggest=suggest)
    write_comparison(comparison)
    if plot:
        write_plot(comparison, plot, ", ".join(Path(name).name for name in files))
    reader.rejections.fail_if_any()


def _names(given: list[str], known: tuple[str, ...]) -> list[str]:
    names = [name.strip().lower() for names in given for name in names.split(",")]
    return list(known if "all" in names else dict.fromkeys(names))


def _check_plot(path: Path) -> None:
    """Checked before the runs, which can take minutes."""
    if path.suffix.lower() not in (".svg", ".html"):
        fail(f"{path}: a plot's name ends in .svg or .html", BAD_USAGE)
    if not path.parent.is_dir():
        fail(f"{path.parent}: no such folder", BAD_USAGE)


def _warn_of_costs(labels: Labels, documents: list[Document]) -> None:
    if len(set(labels.stories.values())) == len(labels.stories):
        say("warning: no two documents share a label, so there can be no false alarm")
    if not any(document.published_at for document in documents):
        say("warning: no document has a date: the costs hold only if the lines are in order of arrival")
