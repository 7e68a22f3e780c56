"""A map of an analysis's topics as SVG. Topics that use the same words lie close, and a circle's area is its share."""

from html import escape

import numpy as np
from numpy.typing import NDArray

from topicwire.cli.output.messages import inert
from topicwire.domain.analysis import AnalysisTopic

Points = NDArray[np.float64]

_SIZE = np.array([720, 620])
# Of the whole map, for all circles together.
_COVERED = 0.16
_LEAST_RADIUS = 3
# More names than this would hide each other. The largest topics get them.
_MOST_NAMED = 40
_LONGEST_NAME = 22
_CHARACTER_WIDTH = 6.2
_LINE_HEIGHT = 14
_STEPS = 200


def map_svg(topics: list[AnalysisTopic], topic_words: Points) -> str:
    radii = np.sqrt(np.array([topic.share for topic in topics]) * _COVERED * _SIZE.prod() / np.pi).clip(_LEAST_RADIUS)
    names = [", ".join(topic.words[:2])[:_LONGEST_NAME] if topic.id < _MOST_NAMED else "" for topic in topics]
    lengths = np.array(list(map(len, names)))
    # Half the width and half the height of a circle with its name below.
    halves = np.column_stack(
        [np.maximum(radii, lengths * _CHARACTER_WIDTH / 2), radii + (lengths > 0) * _LINE_HEIGHT / 2]
    )
    centres = _apart(halves + (_SIZE - 2 * halves) * places_of(topic_words), halves)
    parts = [f'<svg class="map" viewBox="0 0 {_SIZE[0]} {_SIZE[1]}" role="group" aria-label="Map of the topics">']
    for topic, name, radius, (x, y), (_, height) in zip(topics, names, radii, centres, halves, strict=True):
        y += radius - height
        label = f'<text x="{x:.0f}" y="{y + radius + 11:.0f}">{escape(inert(name))}</text>' if name else ""
        number = f'<text x="{x:.0f}" y="{y + 4:.0f}">{topic.id}</text>' if radius >= 8 else ""
        parts.append(
            f'<a href="#topic-{topic.id}"><title>{topic.id}: {escape(inert(topic.label))} ({topic.share:.1%})</title>'
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius:.1f}"/>{number}{label}</a>'
        )
    return "".join([*parts, "</svg>"])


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
        centres = np.clip(centres + pushes / 2, halves, _SIZE - halves)
    return centres
