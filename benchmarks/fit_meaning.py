"""Fits the weights of embeddings on top of the shipped word weights, and prints the tables of docs/results.md.

    python benchmarks/fit_meaning.py DATA CACHE [--write] [--report]

DATA holds labelled/NAME.jsonl.gz. Each text is encoded once, and its vector is kept in the folder CACHE. To save time,
the models run with 8-bit weights, and only the start of each stream is used. Run it after `fit_weights.py --write`.
"""

import argparse
import json
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean
from string import ascii_letters, ascii_lowercase

import numpy as np
import xxhash
from fitting_streams import EVENT, STAGGERED, stream_named

from topicwire.detection.scoring.meaning import MEANING_FILE, MeaningWeights
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS
from topicwire.domain.settings import StreamSettings
from topicwire.encoders.encoder import REFERENCE_TEXTS, text_to_encode
from topicwire.encoders.local import MOST_TOKENS, MULTILINGUAL
from topicwire.evaluation.fitting.procedure import first_meaning_guess, fit_meaning
from topicwire.evaluation.fitting.recording import Recording, recorded_run
from topicwire.evaluation.fitting.views import Labelled
from topicwire.evaluation.scores import bcubed_f1
from topicwire.text.embedding import Embedding, packed

DOCUMENTS = 1500
ROUNDS = 3
LANGUAGES = ("translations", "world-headlines", "language-pairs")
TITLES = ("politics:titles", "shootings:titles", "outlets:titles")
THINNED = ("translations:thinned", "world-headlines:thinned")
# Three streams are too few to learn what a cosine says when words say nothing. These add five more.
CIPHERED = (
    "politics:ciphered",
    "shootings:ciphered",
    "headlines:ciphered",
    "politics:titles:ciphered",
    "outlets:titles:ciphered",
)
CIPHERED_DOCUMENTS = 600
STREAMS = (*LANGUAGES, *EVENT, *STAGGERED, *TITLES)
FITTED = (*LANGUAGES, *THINNED, *CIPHERED, *EVENT, "staggered-headlines", "politics:titles")
# Only language-pairs has look-alikes across languages, and joining them all is the worst that can happen.
SHARES = dict.fromkeys(THINNED + CIPHERED, 0.5) | {"language-pairs": 4.0, "world-headlines": 2.0}
OTHER_MODELS = ("sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2", "random")
# A stream that is left out takes with it all that share its documents.
RELATIVES = ({"staggered", "outlets", "lookalikes"}, {"staggered-headlines", "headlines"})

Round = dict[str, Recording]


class Bench:
    def __init__(self, data: Path, folder: Path) -> None:
        self._data, self._folder = data, folder
        self.embeddings = cache(self._embeddings)

    def stream(self, name: str) -> Labelled:
        if name.endswith(":ciphered"):
            return ciphered(self.stream(name.removesuffix(":ciphered"))[:CIPHERED_DOCUMENTS])
        return stream_named(self._data, name)[:DOCUMENTS]

    def run(self, name: str, weights: MeaningWeights | None, model: str = MULTILINGUAL) -> Recording:
        """Without weights, it is a run by words alone."""
        if weights is None:
            return recorded_run(self.stream(name), StreamSettings(), SHIPPED_WEIGHTS)
        both = replace(SHIPPED_WEIGHTS, meaning=weights)
        return recorded_run(self.stream(name), StreamSettings(), both, self.embeddings(name, model))

    def scores(self, name: str, run: Recording) -> tuple[float, float]:
        """Online and final F1. A document without a topic is alone."""
        truth = [label for _, label in self.stream(name)]
        online = [answer.topic_id or answer.id for answer in run.assignments]
        final = [topic or answer.id for topic, answer in zip(run.final_topics, run.assignments, strict=True)]
        return bcubed_f1(truth, online), bcubed_f1(truth, final)

    def _embeddings(self, name: str, model: str) -> list[Embedding]:
        if name.endswith(":ciphered"):
            return self.embeddings(name.removesuffix(":ciphered"), model)[:CIPHERED_DOCUMENTS]
        texts = [text_to_encode(document) for document, _ in self.stream(name)]
        references = np.concatenate([packed(vector) for vector in self._vectors(REFERENCE_TEXTS, model)])
        return [Embedding(packed(vector), references) for vector in self._vectors(texts, model)]

    def _vectors(self, texts: Sequence[str], model: str) -> list[np.ndarray]:
        keys = [xxhash.xxh3_64_intdigest(text.encode()) for text in texts]
        if model == "random":
            return [np.random.default_rng(key).normal(size=384) for key in keys]
        path, known = self._folder / f"{Path(model).name}.npz", {}
        if path.exists():
            with np.load(path) as saved:
                known = dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            known.update(zip(new, eight_bit(model).encode(list(new.values())).astype(np.float16), strict=True))
            np.savez(path, keys=np.array(list(known), np.uint64), vectors=np.array(list(known.values())))
        return [known[key] for key in keys]


def ciphered(stream: Labelled) -> Labelled:
    """A stream in six mock languages that share no word: each has its own shift of the alphabet."""
    chance, mocked = random.Random(1), []
    for document, label in stream:
        shift, language = chance.choice(list(enumerate(["en", "de", "es", "fr", "it", "nl"])))
        lower = ascii_lowercase[shift:] + ascii_lowercase[:shift]
        table = str.maketrans(ascii_letters, lower + lower.upper())
        fields = {"title": document.title.translate(table), "text": document.text[:1000].translate(table)}
        mocked.append((document.model_copy(update=fields | {"language": language}), label))
    return mocked


@cache
def eight_bit(name: str):
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu")
    model.max_seq_length = MOST_TOKENS
    return torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, torch.qint8, inplace=True)


def fitted(rounds: Sequence[Round], left_out: str = "") -> MeaningWeights:
    base = left_out.partition(":")[0]
    out = next((family for family in RELATIVES if base in family), {base})
    runs = [(name, run) for runs in rounds for name, run in runs.items() if name.partition(":")[0] not in out]
    return fit_meaning([(run, SHARES.get(name, 1.0)) for name, run in runs])


def fit_all(bench: Bench) -> tuple[MeaningWeights, list[Round]]:
    """Each round runs free with the last round's weights."""
    weights, rounds = first_meaning_guess(), list[Round]()
    for _ in range(ROUNDS):
        rounds.append({name: bench.run(name, weights) for name in FITTED})
        weights = fitted(rounds)
    return weights, rounds


def print_report(bench: Bench, weights: MeaningWeights, rounds: Sequence[Round]) -> None:
    def cell(scores: Sequence[float]) -> str:
        return " / ".join(f"{score:.3f}" for score in scores)

    left_out = {name: fitted(rounds, name) for name in STREAMS}
    words = {name: bench.scores(name, bench.run(name, None)) for name in STREAMS}
    print("| Stream | Words only | Left out of the fit | Shipped weights |\n|---|---|---|---|")
    for name in STREAMS:
        cells = (cell(bench.scores(name, bench.run(name, own))) for own in (left_out[name], weights))
        print("|", " | ".join([name, cell(words[name]), *cells]), "|", flush=True)
    print(f"\n| Encoder | {' | '.join(EVENT)} | Mean |\n{'|---' * (len(EVENT) + 2)}|")
    for model in (None, MULTILINGUAL, *OTHER_MODELS):
        row = [bench.scores(name, bench.run(name, left_out[name], model)) if model else words[name] for name in EVENT]
        cells = map(cell, [*row, [*map(mean, zip(*row, strict=True))]])
        print("|", " | ".join([Path(model or "none").name, *cells]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--report", action="store_true", help="also leave out streams, and try other encoders")
    options = parser.parse_args()
    options.cache.mkdir(exist_ok=True)
    bench = Bench(options.data, options.cache)
    weights, rounds = fit_all(bench)
    if options.write:
        MEANING_FILE.write_text(json.dumps(weights.as_tables(), indent=2) + "\n")
    if options.report:
        print_report(bench, weights, rounds)


if __name__ == "__main__":
    main()
