"""Scores of a run against the true stories. Every sequence has one item for each document, in stream order."""

from collections import Counter
from collections.abc import Hashable, Sequence

from topicwire.evaluation.det import det_curve, normalised_cost


def bcubed_f1(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    """B-cubed F1: the harmonic mean of the documents' mean precision and mean recall.

    A document's precision is the share of its topic that belongs to its story. Its recall is the share of its story
    that is in its topic. Putting two stories in one topic gives a precision of 1/2 and a recall of 1:

    >>> bcubed_f1("aabb", "xxxx")
    0.6666666666666666
    """
    pairs = list(zip(truth, found, strict=True))
    shared, story_sizes, topic_sizes = Counter(pairs), Counter(truth), Counter(found)
    precisions = sum(shared[story, topic] / topic_sizes[topic] for story, topic in pairs)
    recalls = sum(shared[story, topic] / story_sizes[story] for story, topic in pairs)
    return 2 / (len(pairs) / precisions + len(pairs) / recalls)


def first_stories(truth: Sequence[Hashable]) -> list[bool]:
    """Whether each document is the first of its story."""
    openers: dict[Hashable, int] = {}
    return [openers.setdefault(story, position) == position for position, story in enumerate(truth)]


def error_rates(firsts: Sequence[bool], announced: Sequence[bool]) -> tuple[float, float]:
    """The share of first stories that were missed, and the share of the other documents that were announced."""
    pairs = list(zip(firsts, announced, strict=True))
    misses = [not is_announced for is_first, is_announced in pairs if is_first]
    alarms = [is_announced for is_first, is_announced in pairs if not is_first]
    return float(sum(misses) / max(len(misses), 1)), float(sum(alarms) / max(len(alarms), 1))


def cost(firsts: Sequence[bool], announced: Sequence[bool]) -> float:
    """The normalised first-story cost of the decisions as they were made."""
    return normalised_cost(*error_rates(firsts, announced))


def min_cost(firsts: Sequence[bool], novelty: Sequence[float]) -> float:
    """The lowest cost over all cuts of novelty."""
    return det_curve(firsts, novelty).min_cost
