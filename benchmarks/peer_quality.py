"""How well other tools group the fourteen real streams. Prints the peers' rows of docs/results.md.

    python benchmarks/peer_quality.py DATA CACHE [--peers NAME ...]

BERTopic needs `make install-semantic`, then `pip install bertopic`. Its vectors are kept in the folder CACHE.
A peer has one level, so its clusters are scored both as events and as storylines. Each peer's settings are the best
of a search on feeds-world, feeds-polish, feeds-korean and dense-events.
"""

import argparse
from collections.abc import Hashable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from fitting_streams import REAL, storylines_of, stream_named
from reporting import print_header, print_row
from river.cluster import TextClust
from river.feature_extraction import BagOfWords
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from vectors import vectors_of

from topicwire import Document
from topicwire.encoders.encoder import text_to_encode
from topicwire.evaluation.scores import bcubed_f1, strangers_and_lumps
from topicwire.text.markup import plain_text

Clusters = Sequence[Hashable]


def alone(documents: list[Document], cache: Path) -> Clusters:
    return range(len(documents))


def single_link(documents: list[Document], cache: Path, least: float = 0.35, half_life_days: float = 3) -> Clusters:
    """Each document joins the nearest earlier one by runs of two to four characters. IDF is from the whole stream."""
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True).fit_transform(
        _texts(documents)
    )
    days = np.array([document.published_at.timestamp() / 86400 for document in documents])
    cosines = np.tril((vectors @ vectors.T).toarray() * 0.5 ** (abs(days - days[:, None]) / half_life_days), -1)
    clusters = list(range(len(documents)))
    for place, row in enumerate(cosines):
        if row.max() >= least:
            clusters[place] = clusters[row.argmax()]
    return clusters


class _AnsweringTextClust(TextClust):
    """It notes the cluster that learns each document. Asking first would take as long again."""

    answer: int | None = None

    def _get_closest_mc(self, *arguments):
        nearest, distance = super()._get_closest_mc(*arguments)
        self.answer = self._cluster_id if nearest is None else nearest
        return nearest, distance


def river(documents: list[Document], cache: Path, radius: float = 0.6) -> Clusters:
    """TextClust. With its default radius it joins almost nothing, and it forgets a lone document after 100 others."""
    model, words, clusters = _AnsweringTextClust(radius, tgap=500, auto_merge=False), BagOfWords(), []
    for document, text in zip(documents, _texts(documents), strict=True):
        model.answer = None
        model.learn_one(words.transform_one(text))
        clusters.append(document.id if model.answer is None else model.answer)
    return clusters


def bertopic(documents: list[Document], cache: Path) -> Clusters:
    """It sees the whole stream at once. Its smallest topic is set to 2, from 10, and each outlier stands alone.

    Its UMAP step is left out, because that pulls lone documents into topics.
    """
    from bertopic import BERTopic
    from bertopic.dimensionality import BaseDimensionalityReduction

    texts = [text_to_encode(document) for document in documents]
    model = BERTopic(language="multilingual", min_topic_size=2, umap_model=BaseDimensionalityReduction())
    topics, _ = model.fit_transform(texts, normalize(np.array(vectors_of(texts, cache), np.float32)))
    return [document.id if topic < 0 else topic for document, topic in zip(documents, topics, strict=True)]


def _texts(documents: list[Document]) -> list[str]:
    return [f"{document.title} {plain_text(document.text)[:600]}" for document in documents]


PEERS = {peer.__name__: peer for peer in (alone, single_link, river, bertopic)}


def figures(data: Path, name: str, clusters: Clusters) -> tuple[float, float, float, int]:
    stream, storylines = stream_named(data, name), list(storylines_of(data, name).values())
    events = bcubed_f1([label for _, label in stream], clusters)
    return events, bcubed_f1(storylines, clusters), *strangers_and_lumps(storylines, clusters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    options = parser.parse_args()
    streams = {name: [document for document, _ in stream_named(options.data, name)] for name in REAL}
    print_header("Peer", "F1", "Storyline F1", "Strangers", "Lumps")
    for peer in options.peers:
        rows = [figures(options.data, name, PEERS[peer](stream, options.cache)) for name, stream in streams.items()]
        *shares, lumps = zip(*rows, strict=True)
        print_row(peer, *(f"{fmean(column):.3f}" for column in shares), str(sum(lumps)))


if __name__ == "__main__":
    main()
