"""`topicwire evaluate --analysis`."""

from collections.abc import Mapping, Sequence

from topicwire.analysis.progress import Progress
from topicwire.analysis.reader import read_corpus
from topicwire.cli.output.evaluation import write_figures
from topicwire.cli.output.messages import fail, say
from topicwire.cli.output.progress import progress_bar
from topicwire.domain.analysis import AnalysisError, AnalysisOptions
from topicwire.domain.document import Document
from topicwire.evaluation.analysis_scores import Figures, LabelledCorpus

_LINK_ROWS = {
    "misses": "Links missed",
    "false_alarms": "False links",
    "cost": "Link cost",
    "min_cost": "Link cost, minimum",
    "best_threshold": "At the threshold",
}


def compare_analyses(
    documents: Sequence[Document], labels: Mapping[str, Sequence[str]], choices: Sequence[AnalysisOptions], seeds: int
) -> None:
    try:
        corpus, warnings = read_corpus(documents, choices[0])
        for warning in warnings:
            say(f"warning: {warning}")
        labelled = LabelledCorpus(corpus, labels)
        analyses, baseline = [_scored(labelled, options, seeds) for options in choices], labelled.tfidf_links()
    except AnalysisError as error:
        fail(str(error))
    figures = {"documents": len(documents), "labelled": len(labels), "seeds": seeds}
    caption = f"Documents: {len(documents):,}. Labelled: {len(labels):,}. Seeds: {seeds}."
    write_figures(figures | {"tfidf_links": baseline, "analyses": analyses}, caption, _table(analyses, baseline))


def _scored(labelled: LabelledCorpus, options: AnalysisOptions, seeds: int) -> Figures:
    with progress_bar(f"Fitting {options.model}") as on_progress:
        return labelled.score(options, seeds, Progress(on_progress))


def _table(analyses: list[Figures], baseline: Figures | None) -> list[list[str]]:
    rows = [["", *(analysis["model"] for analysis in analyses)]]
    rows.append(["Topics", *(f"{analysis['topics']['mean']:.0f}" for analysis in analyses)])
    for key, name in (("ami", "AMI"), ("ari", "Adjusted Rand")):
        rows.append([name, *(as_text(analysis[key]) for analysis in analyses)])
    for m in analyses[0]["pairwise"]:
        rows.append([f"Pairwise, top {m}", *(as_text(analysis["pairwise"][m]) for analysis in analyses)])
        rows.append(["  by chance", *(as_text(analysis["pairwise_by_chance"][m]) for analysis in analyses)])
    if baseline:
        rows = [[*row, "" if place else "tfidf"] for place, row in enumerate(rows)]
        for key, name in _LINK_ROWS.items():
            rows.append([name, *(as_text(analysis["links"][key]) for analysis in analyses), f"{baseline[key]:.3f}"])
    return rows


def as_text(figure: Figures, digits: int = 3) -> str:
    return " ± ".join(f"{value:.{digits}f}" for value in figure.values() if value is not None)
