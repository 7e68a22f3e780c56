"""The sampler beside tomotopy, on the same tokens, and the four priors beside each other.

    python benchmarks/sampler_speed.py DATA [--threads 1 2] [--sweeps 300] [--seed 0] [--corpus NAME] [--priors]

The contestants take turns of ten sweeps, so that a change in the machine's load falls on all. One thread is timed by
CPU time. Several are timed by the clock, which needs a quiet machine. Both results are scored by the same code.
"""

import argparse
import time
from functools import partial
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import tomotopy

from topicwire import AnalysisOptions
from topicwire.analysis.coherence import Coherence
from topicwire.analysis.gibbs.chain import Chain
from topicwire.analysis.gibbs.likelihood import CountLikelihood, word_likelihood
from topicwire.analysis.reader import read_corpus
from topicwire.sources.files.reader import DocumentReader

TOPICS, ALPHA, BETA, TURN = 100, 0.5, 0.01, 10


def corpus_in(data, name):
    documents = DocumentReader(ZoneInfo("UTC"), print).read_files([data / "corpora" / f"{name}.jsonl.gz"])
    return read_corpus(documents, AnalysisOptions(drop_repeats=False, drop_everyday_words=False))[0]


def tokens_of(counts, row):
    entries = slice(*counts.indptr[row : row + 2])
    return list(map(str, np.repeat(counts.indices[entries], counts.data[entries]).tolist()))


def chain_for(corpus, model, sweeps, threads, seed):
    options = AnalysisOptions(
        model=model, topics=TOPICS, alpha=ALPHA, beta=BETA, iterations=sweeps, threads=threads, seed=seed
    )
    next(Chain(corpus, options.model_copy(update={"iterations": 1})).sweeps())  # compiles
    return Chain(corpus, options)


def turns_of(chain):
    sweeps = chain.sweeps()
    return lambda: list(islice(sweeps, TURN))


def tomotopy_for(corpus, threads, seed):
    model = tomotopy.LDAModel(k=TOPICS, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0
    for row in np.flatnonzero(corpus.lengths):
        model.add_doc(tokens_of(corpus.counts, row))
    model.train(0, workers=threads)
    return model


def tallies_of(model):
    terms = np.array(list(map(int, model.used_vocabs)))
    by_word, by_document = np.zeros((len(terms), TOPICS), np.float32), np.zeros((len(model.docs), TOPICS), np.float32)
    for row, document in enumerate(model.docs):
        np.add.at(by_word, (terms[document.words], document.topics), 1)
        np.add.at(by_document[row], document.topics, 1)
    return by_word, by_document


def quality(corpus, by_word, by_document):
    likelihood, coherence = (
        CountLikelihood(by_document, np.zeros(len(by_document), np.int64), 1),
        Coherence(corpus.counts),
    )
    joint = likelihood.log_with_gradient(np.full((1, TOPICS), ALPHA))[0] + word_likelihood(by_word, BETA)
    scores = [coherence.of(np.argsort(-column)) for column in by_word.T]
    error = np.std(scores) / TOPICS**0.5
    return f"log-likelihood a token {joint / corpus.tokens:.4f}, coherence {np.mean(scores):.3f} ± {error:.3f}"


def race(turns, sweeps, threads):
    clock, seconds = time.process_time if threads == 1 else time.perf_counter, dict.fromkeys(turns, 0.0)
    for _ in range(sweeps // TURN):
        for name, turn in turns.items():
            began = clock()
            turn()
            seconds[name] += clock() - began
    return seconds


def against_tomotopy(corpus, sweeps, threads, seed):
    chain, peer = chain_for(corpus, "lda", sweeps, threads, seed), tomotopy_for(corpus, threads, seed)
    seconds = race({"topicwire": turns_of(chain), "tomotopy": partial(peer.train, TURN, threads)}, sweeps, threads)
    tallies = {"topicwire": (chain.sampler.by_word, chain.sampler.by_document), "tomotopy": tallies_of(peer)}
    for name, taken in seconds.items():
        print(f"  {name:10} {corpus.tokens * sweeps / taken / 1e6:5.1f}M tokens/s, {quality(corpus, *tallies[name])}")
    print(f"  speed: {seconds['tomotopy'] / seconds['topicwire']:.2f} times tomotopy {tomotopy.__version__}'s")
    return {name: by_word for name, (by_word, _) in tallies.items()}, peer


def between_priors(corpus, sweeps, threads, seed):
    turns = {
        model: turns_of(chain_for(corpus, model, sweeps, threads, seed)) for model in ("lda", "hyplda", "tot", "lynda")
    }
    seconds = race(turns, sweeps, threads)
    print("  time over LDA's:", ", ".join(f"{name} {taken / seconds['lda']:.2f}" for name, taken in seconds.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", action="append")
    parser.add_argument("--threads", type=int, nargs="+", default=[1], help="one race for each number")
    parser.add_argument("--sweeps", type=int, default=300, choices=range(TURN, 1001, TURN), metavar="TENS")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--priors", action="store_true", help="time HypLDA, TOT and LYNDA against LDA instead")
    arguments = parser.parse_args()
    for name in arguments.corpus or ["reuters-1987", "longform"]:
        corpus = corpus_in(arguments.data, name)
        compare = between_priors if arguments.priors else against_tomotopy
        for threads in arguments.threads:
            print(f"{name}: {corpus.tokens:,} tokens, {len(corpus.words):,} words, {threads} thread(s)")
            compare(corpus, arguments.sweeps, threads, arguments.seed)


if __name__ == "__main__":
    main()
