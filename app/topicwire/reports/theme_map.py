"""A map of an analysis's topics. Topics that use the same words lie close, and a circle's area is its share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.domain.analysis import AnalysisTopic

Points = NDArray[np.float64]

SIZE = np.array([720, 620])
# Of the whole map, for all circles together.
_COVERED = 0.16
_LEAST_RADIUS = 3
# More names than this would hide each other. The largest topics get them.
_MOST_NAMED = 40
_LONGEST_NAME = 22
_CHARACTER_WIDTH = 6.2
_LINE_HEIGHT = 14
_STEPS = 200


class Circle(NamedTuple):
    topic: AnalysisTopic
    name: str
    x: float
    y: float
    radius: float


def circles_of(topics: list[AnalysisTopic], topic_words: Points) -> list[Circle]:
    radii = np.sqrt(np.array([topic.share for topic in topics]) * _COVERED * SIZE.prod() / np.pi).clip(_LEAST_RADIUS)
    names = [", ".join(topic.words[:2])[:_LONGEST_NAME] if topic.id < _MOST_NAMED else "" for topic in topics]
    lengths = np.array(list(map(len, names)))
    # Half the width and half the height of a circle with its name below.
    halves = np.column_stack(
        [np.maximum(radii, lengths * _CHARACTER_WIDTH / 2), radii + (lengths > 0) * _LINE_HEIGHT / 2]
    )
    centres = _apart(halves + (SIZE - 2 * halves) * places_of(topic_words), halves)
    places = zip(topics, names, radii, centres, halves, strict=True)
    return [Circle(topic, name, x, y + radius - height, radius) for topic, name, radius, (x, y), (_, height) in places]


def places_of(topic_words: Points) -> Points:
    """Two coordinates from 0 to 1 for each topic, by classical scaling of the Hellinger distances between topics.

    That is the same as the first two principal components of the square roots of their words' probabilities.
    """
    roots = np.sqrt(topic_words)
    roots -= roots.mean(axis=0)
    values, vectors = np.linalg.eigh(roots @ roots.T)
    places = np.full((len(roots), 2), 0.5)
    for axis, (value, vector) in enumerate(zip(values[:-3:-1], vectors.T[:-3:-1], strict=True)):
        if value > 1e-9:
            places[:, axis] = (vector - vector.min()) / np.ptp(vector)
    return places


def _apart(centres: Points, halves: Points) -> Points:
    """Push boxes that overlap away from each other, the short way, and keep them on the map."""
    room = halves[:, None] + halves + 2
    # Parts two boxes at the very same place.
    order = np.sign(np.arange(len(centres))[:, None] - np.arange(len(centres)))[..., None] * 1e-6
    for _ in range(min(_STEPS, 20_000_000 // len(centres) ** 2)):
        offsets = centres[:, None] - centres + order
        overlaps = room - np.abs(offsets)
        least = overlaps.min(axis=2, keepdims=True)
        pushes = (np.sign(offsets) * overlaps * ((overlaps == least) & (least > 0))).sum(axis=1)
        centres = np.clip(centres + pushes / 2, halves, SIZE - halves)
    return centres
