"""Fits the weights that ship in the package, and prints the tables of docs/results.md.

    python benchmarks/fit_weights.py DATA [--write] [--report]

DATA holds labelled/NAME.jsonl.gz and corpora/reuters-1987.jsonl.gz. Each round runs the detector free, and new networks
are fitted to the cases of all rounds so far. The first round runs with the shipped weights. In later ones each stream
gets weights that were fitted without it, so the networks meet the mistakes that they will make on new streams.
"""

import argparse
import re
from collections.abc import Collection, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import orjson
from fitting_report import print_report
from fitting_streams import FOLDS, SHARES, Lessons, base_of, each, lessons_of
from training import trained

from topicwire.detection.scoring.weights import FEATURES, SHIPPED_WEIGHTS, WEIGHTS_FILE, Weights

ROUNDS = 2
Round = dict[str, Lessons]


def fitted(
    pool: Executor, rounds: Sequence[Round], left_out: Collection[str] = (), unused: Collection[str] = ()
) -> Weights:
    """Without the streams that are `left_out`, and with no weight for the `unused` signals."""
    kept = [(lessons, SHARES[name]) for one in rounds for name, lessons in one.items() if base_of(name) not in left_out]
    documents = [(lessons.documents, shares.topics) for lessons, shares in kept]
    pairs = [(lessons.pairs, shares.topics) for lessons, shares in kept]
    storylines = [(lessons.storylines, shares.storylines) for lessons, shares in kept]
    columns = [
        [column for column, name in enumerate(names) if re.sub("^(own|topic)_", "", name) in unused]
        for names in FEATURES.values()
    ]
    # Rounded as the file has them.
    return Weights.from_tables(Weights(*pool.map(trained, (documents, pairs, storylines), columns)).as_tables())


def fitted_by_fold(pool: Executor, rounds: Sequence[Round], unused: Collection[str] = ()) -> list[Weights]:
    return [fitted(pool, rounds, fold, unused) for fold in FOLDS]


def as_text(weights: Weights) -> str:
    """JSON with a line for each row of numbers."""
    text = orjson.dumps(weights.as_tables(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()
    return re.sub(r"\[[^\[\]]*\]", lambda row: "".join(row[0].split()), text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--report", action="store_true", help="also leave out streams and signals, and check novelty")
    options = parser.parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        rounds = [each(pool, lessons_of, options.data, [SHIPPED_WEIGHTS] * len(FOLDS), SHARES)]
        while len(rounds) < ROUNDS:
            rounds.append(each(pool, lessons_of, options.data, fitted_by_fold(pool, rounds), SHARES))
        weights = fitted(pool, rounds)
        if options.write:
            WEIGHTS_FILE.write_text(as_text(weights))
        if options.report:
            print_report(pool, options.data, weights, partial(fitted_by_fold, pool, rounds))


if __name__ == "__main__":
    main()
