"""Both papers' offline comparisons on other data, as Markdown for docs/results.md.

python benchmarks/offline_tables.py DATA soft [--seeds 3]
python benchmarks/offline_tables.py DATA links [--seeds 3] [--sweeps N] [--stream NAME]
"""

import argparse
from pathlib import Path
from zoneinfo import ZoneInfo

from topicwire import AnalysisOptions
from topicwire.analysis.reader import read_corpus
from topicwire.cli.evaluate_analyses import as_text
from topicwire.domain.analysis import LINK_THRESHOLD
from topicwire.evaluation.analysis_scores import LabelledCorpus
from topicwire.sources.files.reader import DocumentReader
from topicwire.sources.labels import Labels

AS_IN_THE_PAPERS = AnalysisOptions(drop_repeats=False, drop_everyday_words=False)
SOFT = {
    "LDA": {"model": "lda", "alpha": 0.1},
    "SPK": {"model": "spk"},
    "vMF, kappa 1": {"model": "vmf", "kappa": 1},
    "vMF, kappa estimated": {"model": "vmf"},
    "vMF, bursty words": {"model": "vmf", "bursty_words": True},
    "DPM, all words": {"model": "dpm"},
    "DPM, bursty words": {"model": "dpm", "bursty_words": True},
}
LINKS = {
    "LDA": {"model": "lda"},
    "HypLDA": {"model": "hyplda"},
    "TOT2": {"model": "tot", "tot_cap": 2},
    "TOT5": {"model": "tot", "tot_cap": 5},
    "LYNDA": {"model": "lynda"},
}


def read(path, fewest_labels):
    labels = Labels()
    documents = DocumentReader(ZoneInfo("UTC"), lambda _: None, on_record=labels.read).read_files([path])
    kept = [document for document in documents if len(labels.every.get(document.id, ())) >= fewest_labels]
    return LabelledCorpus(read_corpus(kept, AS_IN_THE_PAPERS)[0], labels.every)


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def soft(arguments):
    labelled = read(arguments.data / "corpora" / "reuters-1987.jsonl.gz", 2)
    ids = labelled.corpus.catalogue.ids
    topics = len({label for document_id in ids for label in labelled.labels[document_id]})
    print(f"{len(ids):,} documents, {topics} categories")
    row("Model", *(f"m = {m}" for m in range(1, 7)), "By chance, m = 2")
    for name, choice in SOFT.items():
        found = labelled.score(AnalysisOptions(topics=topics, **choice), arguments.seeds)
        row(name, *(as_text(figure, 4) for figure in [*found["pairwise"].values(), found["pairwise_by_chance"]["2"]]))


def links(arguments):
    for stream in arguments.stream or ["staggered", "politics"]:
        labelled = read(arguments.data / "labelled" / f"{stream}.jsonl.gz", 0)
        row(stream, "Link misses", "Link false alarms", "Link cost", "Minimum link cost", "Best threshold")
        row("Plain TF-IDF", *(f"{value:.4f}" for value in labelled.tfidf_links("plain", LINK_THRESHOLD).values()))
        row("TF-IDF", *(f"{value:.4f}" for value in labelled.tfidf_links().values()))
        for name, choice in LINKS.items():
            options = AnalysisOptions(topics=100, alpha=0.5, iterations=arguments.sweeps, **choice)
            row(name, *(as_text(figure, 4) for figure in labelled.score(options, arguments.seeds)["links"].values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("table", choices=["soft", "links"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sweeps", type=int, help="default: the paper's 500, and 1,000 with a fitted prior")
    parser.add_argument("--stream", action="append")
    arguments = parser.parse_args()
    (soft if arguments.table == "soft" else links)(arguments)


if __name__ == "__main__":
    main()
