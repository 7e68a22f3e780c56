"""Fits the weights of embeddings on top of the shipped word weights, and prints the tables of docs/semantic.md.

    python benchmarks/fit_meaning.py DATA CACHE [--write] [--report]

DATA holds labelled/NAME.jsonl.gz, and vectors are kept in the folder CACHE. To save time, the fit uses only the start
of each real stream. Run it whenever the word weights have changed.
"""

import argparse
import json
import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from fitting_streams import FOLDS, REAL, base_of, figures, fold_of, storylines_of, stream_named
from reporting import print_header, print_row
from vectors import vectors_of

from topicwire.detection.scoring.meaning import MEANING_FILE, SHIPPED_MEANING, MeaningWeights
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.domain.settings import StreamSettings
from topicwire.encoders.encoder import REFERENCE_TEXTS, text_to_encode
from topicwire.encoders.local import MULTILINGUAL
from topicwire.evaluation.fitting.procedure import fit_meaning
from topicwire.evaluation.fitting.recording import Post, Recording, recorded_replay
from topicwire.evaluation.fitting.views import Labelled
from topicwire.text.embedding import Embedding, packed
from topicwire.text.prepared import Languages, Prepared, prepare
from topicwire.text.terms import find_sentences
from topicwire.text.tokens import LOWER, NUMBER

Runs = list[tuple[str, Recording]]

ROUNDS = 2
LANGUAGES = ("translations", "world-headlines", "language-pairs")
# Three streams are too few to learn what a cosine says when words say little, so others are put in mock languages.
MOCKED = (
    *("feeds-world", "feeds-june", "feeds-march", "feeds-tech", "feeds-weeks", "feeds-few", "dense-events"),
    *("feeds-weeks:timeless", "headlines", "outlets:titles"),
)
# After "@" comes the number of documents that are taken from the stream's start.
SHARES = (
    {"translations": 1.5, "world-headlines": 2.0, "language-pairs": 3.0}
    | dict.fromkeys(("translations:thinned", "world-headlines:thinned"), 0.5)
    | {f"{name}:mocked@800": 0.5 for name in MOCKED}
    | {f"{name}@800": 1.0 for name in REAL}
)
SCORES = {"online_f1": "Online F1", "final_f1": "Final F1", "storyline_f1": "Storyline F1"}
OTHER_MODELS = ("sentence-transformers/all-MiniLM-L6-v2", "random")
ENGLISH = ("feeds-world@800", "feeds-june@800", "feeds-tech@800", "feeds-weeks@800")

_MOCK_LANGUAGES = ("en", "de", "es", "fr", "ru", "ja")
_LATIN_LANGUAGES = 4
_EVERYDAY_COMMONNESS = 40


class Bench:
    def __init__(self, data: Path, folder: Path) -> None:
        self._data, self._folder = data, folder
        self.prepared = cache(self._prepared)

    def stream(self, name: str) -> Labelled:
        name, _, count = name.replace(":mocked", "").partition("@")
        return stream_named(self._data, name)[: int(count) if count else None]

    def run(self, name: str, weights: MeaningWeights | None, model: str = MULTILINGUAL) -> Recording:
        """Without weights, it is a run by words alone."""
        documents = self.prepared(name)
        if weights is None:
            return recorded_replay(map(Post, documents), {}, StreamSettings(), SHIPPED_WEIGHTS)
        references = np.concatenate([packed(one) for one in vectors_of(REFERENCE_TEXTS, self._folder, model)])
        vectors = vectors_of([text_to_encode(one.document) for one in documents], self._folder, model)
        posts = (
            Post(one._replace(embedding=Embedding(packed(vector), references)))
            for one, vector in zip(documents, vectors, strict=True)
        )
        labels = {document.id: label for document, label in self.stream(name)}
        both = replace(SHIPPED_WEIGHTS, meaning=weights)
        return recorded_replay(posts, labels, StreamSettings(), both, self._storylines(name), notes_meaning=True)

    def scores(self, name: str, weights: MeaningWeights | None, model: str = MULTILINGUAL) -> list[float]:
        own = figures(self.stream(name), self._storylines(name), self.run(name, weights, model))
        return [own[key] for key in SCORES]

    def _storylines(self, name: str) -> dict[str, str]:
        known = storylines_of(self._data, name.partition("@")[0])
        return {document.id: known[document.id] for document, _ in self.stream(name)}

    def _prepared(self, name: str) -> list[Prepared]:
        documents, chance = [prepare(document, Languages()) for document, _ in self.stream(name)], random.Random(1)
        if ":mocked" not in name:
            return documents
        return [in_mock_language(one, chance.randrange(len(_MOCK_LANGUAGES))) for one in documents]


def in_mock_language(prepared: Prepared, number: int) -> Prepared:
    """Mock languages share their numbers, and the Latin ones their names. Each has its own key for every other word."""

    def translated(tokens: np.ndarray) -> np.ndarray:
        is_name = (tokens["shape"] != LOWER) & (tokens["commonness"] < _EVERYDAY_COMMONNESS)
        is_shared = (tokens["shape"] == NUMBER) | (is_name & (number < _LATIN_LANGUAGES))
        tokens = tokens.copy()
        tokens["key"][(tokens["key"] != 0) & ~is_shared] ^= number << 20
        return tokens

    body = translated(prepared.body)
    return prepared._replace(
        title=translated(prepared.title),
        body=body,
        sentences=find_sentences(body),
        headline_key=prepared.headline_key ^ (number << 20),
        whole_key=prepared.whole_key and prepared.whole_key ^ (number << 20),
        language=_MOCK_LANGUAGES[number],
        is_language_guessed=False,
    )


def fitted(runs: Runs, left_out: Collection[str] = ()) -> MeaningWeights:
    return fit_meaning([(run, SHARES[name]) for name, run in runs if base_of(name.partition("@")[0]) not in left_out])


def print_report(bench: Bench, runs: Runs) -> None:
    by_fold = [fitted(runs, fold) for fold in FOLDS]
    left_out = {name: fitted(runs, [name]) for name in LANGUAGES}
    left_out |= {name: by_fold[fold_of(name.partition("@")[0])] for name in REAL + ENGLISH}

    def means(names: Sequence[str], model: str | None) -> list[str]:
        rows = [bench.scores(name, left_out[name], model) if model else bench.scores(name, None) for name in names]
        return [f"{fmean(column):.3f}" for column in zip(*rows, strict=True)]

    print_header("Stream", *(f"{score}, {kind}" for score in SCORES.values() for kind in ("words", "encoder")))
    for title, names in {**{name: [name] for name in LANGUAGES}, "The fourteen real streams": REAL}.items():
        both = zip(means(names, None), means(names, MULTILINGUAL), strict=True)
        print_row(title, *(cell for pair in both for cell in pair))
    print_header("Encoder", *SCORES.values())
    for model in (None, MULTILINGUAL, *OTHER_MODELS):
        print_row(Path(model or "none").name, *means(ENGLISH, model))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--report", action="store_true", help="also leave out streams, and try other encoders")
    options = parser.parse_args()
    bench, weights, runs = Bench(options.data, options.cache), SHIPPED_MEANING, Runs()
    for _ in range(ROUNDS):
        runs += [(name, bench.run(name, weights)) for name in SHARES]
        weights = fitted(runs)
    if options.write:
        MEANING_FILE.write_text(json.dumps(weights.as_tables(), indent=2) + "\n")
    if options.report:
        print_report(bench, runs)


if __name__ == "__main__":
    main()
