"""All the figures of one run."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from topicwire.domain.assignment import Assignment
from topicwire.evaluation.det import DetCurve, det_curve, normalised_cost
from topicwire.evaluation.scores import (
    adjusted_mutual_information,
    adjusted_rand,
    bcubed_f1,
    error_rates,
    first_stories,
    strangers_and_lumps,
)

# `largest` divides by at least this. If all stories are tiny, a topic of a dozen documents is still not too large.
_LEAST_STORY_SIZE = 20


@dataclass(frozen=True, slots=True)
class Run:
    """What a detector answered, in stream order, and the topic of each document after the last re-clustering."""

    model: str
    threshold: float
    assignments: Sequence[Assignment]
    final_topic_ids: Sequence[str | None]
    seconds: float
    final_storyline_ids: Sequence[str | None] = ()


@dataclass(frozen=True, slots=True)
class Scorecard:
    """docs/results.md defines each figure."""

    model: str
    threshold: float
    online_f1: float
    final_f1: float
    ami: float
    ari: float
    cost: float
    min_cost: float
    misses: float
    false_alarms: float
    false_alarms_at_zero_misses: float
    online_topics: int
    topics: int
    largest: float
    seconds: float
    det: DetCurve
    # Only against true storylines.
    storyline_f1: float | None = None
    strangers: float | None = None
    lumps: int | None = None


def score_run(run: Run, stories: Mapping[str, Hashable]) -> Scorecard:
    """Score the documents whose story is known, by id. A document with no topic counts as a topic of its own."""
    scored = [pair for pair in zip(run.assignments, run.final_topic_ids, strict=True) if pair[0].id in stories]
    answers = [answer for answer, _ in scored]
    truth = [stories[answer.id] for answer in answers]
    online = [answer.topic_id or place for place, answer in enumerate(answers)]
    final = [topic_id or place for place, (_, topic_id) in enumerate(scored)]
    firsts = first_stories(truth)
    misses, false_alarms = error_rates(firsts, [answer.is_new for answer in answers])
    det = det_curve(firsts, [answer.novelty for answer in answers])
    return Scorecard(
        model=run.model,
        threshold=run.threshold,
        online_f1=bcubed_f1(truth, online),
        final_f1=bcubed_f1(truth, final),
        ami=adjusted_mutual_information(truth, final),
        ari=adjusted_rand(truth, final),
        cost=normalised_cost(misses, false_alarms),
        min_cost=det.min_cost,
        misses=misses,
        false_alarms=false_alarms,
        false_alarms_at_zero_misses=det.false_alarms_at_zero_misses,
        online_topics=len(set(online)),
        topics=len(set(final)),
        largest=max(Counter(final).values()) / max(*Counter(truth).values(), _LEAST_STORY_SIZE),
        seconds=run.seconds,
        det=det,
    )


def score_both_levels(run: Run, stories: Mapping[str, Hashable], storylines: Mapping[str, Hashable]) -> Scorecard:
    """Also score against true storylines, if there are any. A story that names none is a storyline by itself."""
    card = score_run(run, stories)
    if not storylines:
        return card
    places = zip(run.assignments, run.final_topic_ids, run.final_storyline_ids, strict=True)
    rows = [
        (storylines.get(answer.id, stories[answer.id]), topic_id or place, storyline_id or place)
        for place, (answer, topic_id, storyline_id) in enumerate(places)
        if answer.id in stories
    ]
    truth, topics, found = zip(*rows, strict=True)
    strangers, lumps = strangers_and_lumps(truth, topics)
    return replace(card, storyline_f1=bcubed_f1(truth, found), strangers=strangers, lumps=lumps)
