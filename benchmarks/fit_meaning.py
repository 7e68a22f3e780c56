"""Fits the weights of embeddings on top of the shipped word weights, and prints the tables of docs/semantic.md.

    python benchmarks/fit_meaning.py DATA CACHE [--write] [--report]

DATA holds labelled/NAME.jsonl.gz. Each text is encoded once, and its vector is kept in the folder CACHE. To save time,
the models run with 16-bit numbers, and the fit uses only the start of each stream. Run it whenever the word weights
have changed.
"""

import argparse
import json
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
import xxhash
from fitting_streams import EVENT, STAGGERED, Round, stream_named
from reporting import print_header, print_row

from topicwire.detection.scoring.meaning import MEANING_FILE, MeaningWeights
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.domain.settings import StreamSettings
from topicwire.encoders.encoder import REFERENCE_TEXTS, text_to_encode
from topicwire.encoders.local import MOST_TOKENS, MULTILINGUAL
from topicwire.evaluation.fitting.procedure import first_meaning_guess, fit_meaning
from topicwire.evaluation.fitting.recording import Post, Recording, recorded_replay
from topicwire.evaluation.fitting.views import Labelled
from topicwire.evaluation.scores import bcubed_f1
from topicwire.text.embedding import Embedding, packed
from topicwire.text.prepared import Languages, Prepared, prepare
from topicwire.text.terms import find_sentences
from topicwire.text.tokens import LOWER, NUMBER

LANGUAGES = ("translations", "world-headlines", "language-pairs")
# The documents of lookalikes have no titles, and those of headlines are titles already.
TITLES = ("politics:titles", "shootings:titles", "outlets:titles")
# Three streams are too few to learn what a cosine says when words say little, so others are put in mock languages.
MOCKED = (
    *("politics", "outlets", "lookalikes", "headlines", *TITLES),
    *("politics:undated", "politics:titles:undated", "shootings:undated", "dense"),
)
# After "@" comes the number of documents that are taken from the stream's start.
SHARES = (
    {"translations": 1.5, "world-headlines": 2.0, "language-pairs": 3.0}
    | dict.fromkeys(("translations:thinned", "world-headlines:thinned", "politics:undated"), 0.5)
    | {f"{name}:mocked@1000": 0.5 for name in MOCKED}
    | {f"{name}@1200": 1.0 for name in (*EVENT, *TITLES, "staggered-headlines", "dense", "dense:titles")}
)
OTHER_MODELS = ("sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2", "random")
# A stream that is left out takes with it all that share its documents.
FAMILIES = {"staggered": "outlets", "lookalikes": "outlets", "staggered-headlines": "headlines"}

_MOCK_LANGUAGES = ("en", "de", "es", "fr", "ru", "ja")
_LATIN_LANGUAGES = 4
_EVERYDAY_COMMONNESS = 40


class Bench:
    def __init__(self, data: Path, folder: Path) -> None:
        self._data, self._folder = data, folder
        self.prepared, self._known = cache(self._prepared), cache(self._saved_vectors)

    def stream(self, name: str) -> Labelled:
        name, _, count = name.replace(":mocked", "").partition("@")
        return stream_named(self._data, name)[: int(count) if count else None]

    def run(self, name: str, weights: MeaningWeights | None, model: str = MULTILINGUAL) -> Recording:
        """Without weights, it is a run by words alone."""
        documents = self.prepared(name)
        if weights is None:
            return recorded_replay(map(Post, documents), {}, StreamSettings(), SHIPPED_WEIGHTS)
        references = np.concatenate([packed(vector) for vector in self._vectors(REFERENCE_TEXTS, model)])
        vectors = self._vectors([text_to_encode(one.document) for one in documents], model)
        posts = (
            Post(one._replace(embedding=Embedding(packed(vector), references)))
            for one, vector in zip(documents, vectors, strict=True)
        )
        labels = {document.id: label for document, label in self.stream(name)}
        return recorded_replay(posts, labels, StreamSettings(), replace(SHIPPED_WEIGHTS, meaning=weights), True)

    def scores(self, name: str, weights: MeaningWeights | None, model: str = MULTILINGUAL) -> tuple[float, float]:
        """Online and final F1. A document without a topic is alone."""
        run, truth = self.run(name, weights, model), [label for _, label in self.stream(name)]
        online = [answer.topic_id or answer.id for answer in run.assignments]
        final = [topic or answer.id for topic, answer in zip(run.final_topics, run.assignments, strict=True)]
        return bcubed_f1(truth, online), bcubed_f1(truth, final)

    def _prepared(self, name: str) -> list[Prepared]:
        documents, chance = [prepare(document, Languages()) for document, _ in self.stream(name)], random.Random(1)
        if ":mocked" not in name:
            return documents
        return [in_mock_language(one, chance.randrange(len(_MOCK_LANGUAGES))) for one in documents]

    def _vectors(self, texts: Sequence[str], model: str) -> list[np.ndarray]:
        keys = [xxhash.xxh3_64_intdigest(text.encode()) for text in texts]
        if model == "random":
            return [np.random.default_rng(key).normal(size=384) for key in keys]
        known = self._known(path := self._folder / f"{Path(model).name}.npz")
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            known.update(zip(new, sixteen_bit(model).encode(list(new.values())).astype(np.float16), strict=True))
            np.savez(path, keys=np.array(list(known), np.uint64), vectors=np.array(list(known.values())))
        return [known[key] for key in keys]

    def _saved_vectors(self, path: Path) -> dict[int, np.ndarray]:
        if not path.exists():
            return {}
        with np.load(path) as saved:
            return dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))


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
        language=_MOCK_LANGUAGES[number],
        is_language_guessed=False,
    )


@cache
def sixteen_bit(name: str):
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu")
    model.max_seq_length = MOST_TOKENS
    return model.to(torch.bfloat16)


def family_of(name: str) -> str:
    base = name.partition("@")[0].partition(":")[0]
    return FAMILIES.get(base, base)


def fitted(runs: Round, left_out: str = "") -> MeaningWeights:
    return fit_meaning([(run, SHARES[name]) for name, run in runs.items() if family_of(name) != left_out])


def print_streams(bench: Bench, runs: Round, names: Sequence[str]) -> None:
    print_header("Stream", "Online F1, words only", "with the encoder", "Final F1, words only", "with the encoder")
    for name in names:
        both = zip(bench.scores(name, None), bench.scores(name, fitted(runs, family_of(name))), strict=True)
        print_row(name, *(f"{score:.3f}" for pair in both for score in pair))


def print_encoders(bench: Bench, runs: Round) -> None:
    left_out = {f"{name}@1500": fitted(runs, family_of(name)) for name in EVENT}
    print_header("Encoder", "Online F1", "Final F1")
    for model in ("", MULTILINGUAL, *OTHER_MODELS):
        scores = [bench.scores(name, own if model else None, model) for name, own in left_out.items()]
        print_row(Path(model).name or "none", *(f"{fmean(column):.3f}" for column in zip(*scores, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--report", action="store_true", help="also leave out streams, and try other encoders")
    options = parser.parse_args()
    options.cache.mkdir(exist_ok=True)
    bench = Bench(options.data, options.cache)
    runs = {name: bench.run(name, first_meaning_guess()) for name in SHARES}
    if options.write:
        MEANING_FILE.write_text(json.dumps(fitted(runs).as_tables(), indent=2) + "\n")
    if options.report:
        print_streams(bench, runs, (*LANGUAGES, *EVENT, *STAGGERED, *TITLES))
        print_encoders(bench, runs)


if __name__ == "__main__":
    main()
