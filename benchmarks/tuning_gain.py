"""What tuning gains on a stream that its starting weights never saw. Prints the table of docs/evaluation.md.

    python benchmarks/tuning_gain.py DATA

The shipped weights were fitted on none of these streams. A random third of a stream's stories are the examples. The
other stories, as a stream of their own, are scored with the shipped weights and with the tuned ones.
"""

import random
from pathlib import Path
from statistics import fmean

from fitting_streams import stream_named
from reporting import data_folder, print_header, print_row

from topicwire.detection.scoring.tuned import with_tuned
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS, Weights
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TuningScores
from topicwire.evaluation.fitting.recording import Post, recorded_replay
from topicwire.evaluation.scorecard import Run, score_run
from topicwire.evaluation.tuning.examples import Examples
from topicwire.evaluation.tuning.procedure import tune_weights
from topicwire.text.prepared import Languages, prepare

STREAMS = ("chinese", "crises")
SEED = 0


def print_table(data: Path, start: Weights) -> None:
    print_header("Stream", "Stories", "Reported gain", "Kept", "Online F1", "tuned", "Final F1", "tuned")
    gains = []
    for name in STREAMS:
        settings, stream = StreamSettings(), stream_named(data, name)
        posts = [Post(prepare(document, Languages())) for document, _ in stream]
        labels = {document.id: label for document, label in stream}
        stories = sorted(set(labels.values()))
        random.Random(SEED).shuffle(stories)
        known = set(stories[::3])
        report, tuned = tune_weights(part_of(posts, labels, known), settings, start, start)
        rest = part_of(posts, labels, set(stories) - known)
        old = scores(rest, settings, start)
        new = scores(rest, settings, with_tuned(start, tuned, settings)) if tuned else old
        gains.append((new.online_f1 - old.online_f1, new.final_f1 - old.final_f1))
        figures = (f"{f1:.3f}" for f1 in (old.online_f1, new.online_f1, old.final_f1, new.final_f1))
        print_row(name, str(len(known)), f"{report.gain:+.3f}", "new" if tuned else "old", *figures)
    for kind, values in zip(("Online", "Final"), zip(*gains, strict=True), strict=True):
        print(f"\n{kind} F1: mean gain {fmean(values):+.3f}, least gain {min(values):+.3f}")


def part_of(posts: list[Post], labels: dict[str, str], stories: set[str]) -> Examples:
    kept = {id: label for id, label in labels.items() if label in stories}
    return Examples([post for post in posts if post.prepared.document.id in kept], kept, stories)


def scores(examples: Examples, settings: StreamSettings, weights: Weights) -> TuningScores:
    run = recorded_replay(examples.posts, {}, settings, weights)
    card = score_run(Run("dpm", 0.0, run.assignments, run.final_topics, 0.0), examples.labels)
    return TuningScores(card.online_f1, card.final_f1)


if __name__ == "__main__":
    print_table(data_folder(__doc__), SHIPPED_WEIGHTS)
