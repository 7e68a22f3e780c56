"""Fits the weights that ship in the package, and prints the tables of docs/results.md.

    python benchmarks/fit_weights.py DATA [--write] [--report]

DATA holds labelled/NAME.jsonl.gz and corpora/reuters-1987.jsonl.gz. Each round runs the detector free with the last
round's weights, then refits on the choices of all rounds so far, except those made with the first guess.
"""

import argparse
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from fitting_report import print_report
from fitting_streams import DERIVED, EVENT, STAGGERED, Round, run_all, weighted

from topicwire.detection.scoring.weights import WEIGHTS_FILE, Weights
from topicwire.evaluation.fitting.procedure import first_guess, fit_events

ROUNDS = 4


def fit_all(pool: ProcessPoolExecutor, data: Path) -> tuple[Weights, list[Round]]:
    fit, rounds = first_guess(), list[Round]()
    for number in range(ROUNDS):
        print("round", number + 1, file=sys.stderr)
        rounds.append(run_all(pool, data, EVENT + STAGGERED + DERIVED, fit))
        fit = fit_events(weighted(rounds[1:] or rounds))
    return fit, rounds[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--report", action="store_true", help="also leave out streams and signals, and check novelty")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        fit, rounds = fit_all(pool, options.data)
        text = json.dumps(fit.as_tables(), indent=2) + "\n"
        print("The shipped weights are", "the same." if WEIGHTS_FILE.read_text() == text else "different.", flush=True)
        if options.write:
            WEIGHTS_FILE.write_text(text)
        if options.report:
            print_report(pool, options.data, fit, rounds)


if __name__ == "__main__":
    main()
