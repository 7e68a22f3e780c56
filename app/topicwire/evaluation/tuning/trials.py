"""Free runs over the examples, each with other weights, and their scores."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from topicwire.detection.scoring.weights import Weights
from topicwire.domain.settings import StreamSettings
from topicwire.domain.tuning import TuningScores
from topicwire.evaluation.fitting.cases import Cases
from topicwire.evaluation.fitting.logit import Floats
from topicwire.evaluation.fitting.recording import Post, recorded_replay
from topicwire.evaluation.tuning.examples import Examples

# Plenty for a few dozen weights. Every run's cases stay in memory, at 2 KB each.
_MOST_CASES = 5000


def cases_about(cases: Cases, stories: Collection[str]) -> Cases:
    """Evenly thinned, if there are too many."""
    places = [place for place, story in enumerate(cases.stories) if story in stories]
    return cases.only(places[:: len(places) // _MOST_CASES + 1])


class Trial(NamedTuple):
    """One run.

    A story's `marks` are its number of documents, then the sums of their precisions and of their recalls on arrival,
    and the same two sums at the end. Adding up some stories' marks gives all that is needed to score them.
    """

    weights: Weights
    marks: dict[str, Floats]
    documents: Cases
    pairs: Cases

    def score(self, stories: Iterable[str]) -> float:
        return scores_of(np.sum([self.marks[story] for story in sorted(stories)], axis=0)).mean


def scores_of(marks: Floats) -> TuningScores:
    """B-cubed F1 from sums of marks. See `bcubed_f1`.

    >>> scores_of(np.array([4, 2, 4, 4, 4]))
    TuningScores(online_f1=0.6666666666666666, final_f1=1.0)
    """
    documents, *sums = marks.tolist()
    return TuningScores(
        *(2 / (documents / precision + documents / recall) for precision, recall in (sums[:2], sums[2:]))
    )


class Trials:
    """Runs each set of weights once. `on_document` is called for each document of each run."""

    def __init__(self, examples: Examples, settings: StreamSettings, on_document: Callable[[], None]) -> None:
        self.has_embeddings = examples.has_embeddings
        self._examples, self._settings, self._on_document = examples, settings, on_document
        self._done: dict[bytes, Trial] = {}

    def of(self, weights: Weights) -> Trial:
        parts = weights.documents.last, weights.pairs.last, *weights.meaning
        key = np.concatenate(parts).tobytes()
        if key not in self._done:
            self._done[key] = self._run(weights)
        return self._done[key]

    def _run(self, weights: Weights) -> Trial:
        labels = self._examples.labels
        run = recorded_replay(self._counted(), labels, self._settings, weights, notes_meaning=self.has_embeddings)
        known = [
            (answer, final)
            for answer, final in zip(run.assignments, run.final_topics, strict=True)
            if answer.id in labels
        ]
        truth = [labels[answer.id] for answer, _ in known]
        # A document without a topic is alone.
        online = _marks(truth, [answer.topic_id or place for place, (answer, _) in enumerate(known)])
        final = _marks(truth, [topic_id or place for place, (_, topic_id) in enumerate(known)])
        marks = {story: np.array([size, *online[story], *final[story]]) for story, size in Counter(truth).items()}
        stories = self._examples.stories
        return Trial(weights, marks, cases_about(run.documents, stories), cases_about(run.pairs, stories))

    def _counted(self) -> Iterator[Post]:
        for post in self._examples.posts:
            self._on_document()
            yield post


def _marks(truth: Sequence[str], found: Sequence[str | int]) -> dict[str, list[float]]:
    """For each story, the sum of its documents' precisions, and that of their recalls."""
    story_sizes, topic_sizes = Counter(truth), Counter(found)
    marks = {story: [0.0, 0.0] for story in story_sizes}
    for (story, topic), shared in Counter(zip(truth, found, strict=True)).items():
        marks[story][0] += shared * shared / topic_sizes[topic]
        marks[story][1] += shared * shared / story_sizes[story]
    return marks
