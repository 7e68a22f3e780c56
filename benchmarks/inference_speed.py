"""Inference beside tomotopy's, on the same tokens: its speed, and its perplexity on documents that were held out.

    python benchmarks/inference_speed.py DATA [--sweeps 100] [--seed 0] [--corpus NAME]

Each trains its own model on nine documents in ten, as in sampler_speed.py. Each then infers the mixtures of the others
from half of their tokens, on one thread, timed by CPU time. The same code scores both on the other half.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
from sampler_speed import ALPHA, BETA, TOPICS, TURN, against_tomotopy, corpus_in, tokens_of
from scipy.sparse import csr_array

from topicwire.analysis.corpus import Corpus, Wording, document_frequencies
from topicwire.analysis.fitted_model import as_shares
from topicwire.analysis.inference import WordModel, halves_of, perplexity_of

# tomotopy's default has a high fixed cost for each document, which `together` avoids. The last setting is a hasty one.
PEER_SETTINGS = ({"iterations": 100}, {"iterations": 100, "together": True}, {"iterations": 20, "together": True})


def split(corpus):
    """The training corpus, and the held-out documents' counts of its words."""
    rows = np.arange(len(corpus.lengths))
    training = corpus.part(rows[rows % 10 > 0])
    terms = np.flatnonzero(document_frequencies(training.counts))
    held_out = corpus.counts[::10][:, terms]
    training = Corpus(training.catalogue, [corpus.words[term] for term in terms], training.counts[:, terms])
    return training, held_out[held_out.sum(axis=1) > 1]


def timed(work):
    began = time.process_time()
    return work(), time.process_time() - began


def compare(corpus, sweeps, seed):
    training, held_out = split(corpus)
    (by_word, peer), (seen, hidden) = against_tomotopy(training, sweeps, 1, seed), halves_of(held_out)
    ours, theirs = (WordModel(csr_array(table), np.full(TOPICS, ALPHA), BETA, Wording()) for table in by_word.values())
    print(f"  held out: {held_out.shape[0]:,} documents, inferred from {seen.sum():,} tokens")

    ours.topic_counts(seen[:1])  # compiles
    counts, our_seconds = timed(lambda: ours.topic_counts(seen))
    our_score = perplexity_of(hidden, as_shares(counts + ALPHA), ours.probabilities)
    print(f"  topicwire: {our_seconds:.2f} s, perplexity {our_score:.1f}")
    for settings in PEER_SETTINGS:
        documents = [peer.make_doc(tokens_of(seen, row)) for row in range(seen.shape[0])]
        (mixtures, _), seconds = timed(partial(peer.infer, documents, workers=1, **settings))
        score = perplexity_of(hidden, as_shares(np.array(mixtures)), theirs.probabilities)
        print(
            f"  tomotopy, {settings}: {seconds:.2f} s, perplexity {score:.1f};"
            f" topicwire is {seconds / our_seconds:.1f} times as fast, its perplexity {our_score / score - 1:+.1%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", action="append")
    parser.add_argument("--sweeps", type=int, default=100, choices=range(TURN, 1001, TURN), metavar="TENS")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in arguments.corpus or ["reuters-1987", "longform"]:
        print(name)
        compare(corpus_in(arguments.data, name), arguments.sweeps, arguments.seed)


if __name__ == "__main__":
    main()
