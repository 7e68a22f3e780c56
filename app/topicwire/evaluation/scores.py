"""Scores of a run against the true stories. Every sequence has one item for each document, in stream order."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy.special import gammaln

from topicwire.evaluation.det import det_curve, normalised_cost

_SMALLEST_LUMP = 10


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


def adjusted_rand(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    """The adjusted Rand index: how many pairs share both a story and a topic, scaled so that chance is 0 and all is 1.

    >>> round(adjusted_rand("aabb", "xxyz"), 3)
    0.571
    """
    groupings = zip(truth, found, strict=True), truth, found
    both, stories, topics = (sum(math.comb(size, 2) for size in Counter(names).values()) for names in groupings)
    by_chance = stories * topics / max(math.comb(len(truth), 2), 1)
    return 1.0 if both == stories == topics else (both - by_chance) / ((stories + topics) / 2 - by_chance)


def adjusted_mutual_information(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    """AMI: the mutual information of stories and topics, scaled so that chance is 0 and their mean entropy is 1.

    >>> round(adjusted_mutual_information("aabb", "xxyz"), 3)
    0.571
    """
    shared, stories, topics = Counter(zip(truth, found, strict=True)), Counter(truth), Counter(found)
    if len(shared) == len(stories) == len(topics):
        return 1.0
    entropies = _entropy(stories.values()) + _entropy(topics.values())
    by_chance = _information_by_chance(Counter(stories.values()), Counter(topics.values()), len(truth))
    return (entropies - _entropy(shared.values()) - by_chance) / (entropies / 2 - by_chance)


def _entropy(sizes: Iterable[int]) -> float:
    counts = np.fromiter(sizes, float)
    return float(-(counts / counts.sum() * np.log(counts / counts.sum())).sum())


def _information_by_chance(stories: Counter[int], topics: Counter[int], total: int) -> float:
    """The mean mutual information over all shuffles of the documents. The counters give how many groups have each size.

    After a shuffle, the number of documents that a story and a topic share has a hypergeometric distribution.
    """
    log_factorials, information = gammaln(np.arange(total + 1) + 1), 0.0

    def log_choices(n: int, k: Any) -> Any:
        return log_factorials[n] - log_factorials[k] - log_factorials[n - k]

    for (a, story_count), (b, topic_count) in product(stories.items(), topics.items()):
        shared = np.arange(max(1, a + b - total), min(a, b) + 1)
        chances = np.exp(log_choices(a, shared) + log_choices(total - a, b - shared) - log_choices(total, b))
        information += story_count * topic_count * (chances * shared / total * np.log(total * shared / (a * b))).sum()
    return float(information)


def strangers_and_lumps(storylines: Sequence[Hashable], topics: Sequence[Hashable]) -> tuple[float, int]:
    """A stranger is a document outside the true storyline that most of its topic has.

    Gives their share of the documents that are not alone, and the number of large topics that are mostly strangers.

    >>> strangers_and_lumps("aaabc", "xxxxy")
    (0.25, 0)
    """
    by_topic: dict[Hashable, list[int]] = defaultdict(list)
    for (topic, _), count in Counter(zip(topics, storylines, strict=True)).items():
        by_topic[topic].append(count)
    shared = [(sum(counts), max(counts)) for counts in by_topic.values() if sum(counts) > 1]
    documents, at_home = sum(size for size, _ in shared), sum(main for _, main in shared)
    lumps = sum(size >= _SMALLEST_LUMP and main < size / 2 for size, main in shared)
    return (documents - at_home) / max(documents, 1), lumps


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
