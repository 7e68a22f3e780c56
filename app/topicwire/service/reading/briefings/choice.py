"""Chooses a briefing's storylines. Each is told once, however many topics it has and however many subjects find it.

1. A subject's stories are grouped by storyline, and the groups are ranked by their independent sources. Documents that
   are about the subject come before any number of passing mentions, or a large story that names it once would lead.
   Among them, those whose titles name the subject come first.
2. The subjects take turns to choose their best storyline that is left, so a busy subject cannot crowd out a quiet one.
3. A storyline is told under the subject for which it weighs most.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from topicwire.domain.briefing import MOST_DEVELOPMENTS
from topicwire.service.reading.briefings.period import Story
from topicwire.service.reading.sources import count_sources_of

# One subject's stories, by the id of their storyline.
Groups = dict[str, list[Story]]


class Affair(NamedTuple):
    """A chosen storyline. `subjects` are the places of those that find it. Both lists have the main one first."""

    subjects: list[int]
    stories: list[Story]


def by_storyline(stories: Iterable[Story]) -> Groups:
    groups = defaultdict(list)
    for story in sorted(stories, key=lambda story: (_estimate([story]), story.topic_id), reverse=True):
        groups[story.size.storyline_id].append(story)
    return groups


def choose_affairs(subjects: Sequence[Groups], limit: int) -> list[Affair]:
    """Those of the first subject come first."""
    turns = zip_longest(*(_best(groups, limit) for groups in subjects))
    chosen = list(dict.fromkeys(id for turn in turns for id in turn if id))[:limit]
    affairs = {id: _affair(id, subjects) for id in chosen}
    chosen.sort(key=lambda id: _weight(subjects[affairs[id].subjects[0]][id]), reverse=True)
    return sorted((affairs[id] for id in chosen), key=lambda affair: affair.subjects[0])


def _best(groups: Groups, limit: int) -> list[str]:
    """Documents are read only for the storylines that counts alone put near the top."""
    near_top = sorted(groups, key=lambda id: _estimate(groups[id]), reverse=True)[: 2 * limit + 10]
    return sorted(near_top, key=lambda id: _weight(groups[id]), reverse=True)[:limit]


def _affair(storyline_id: str, subjects: Sequence[Groups]) -> Affair:
    own = {place: groups[storyline_id] for place, groups in enumerate(subjects) if storyline_id in groups}
    places = sorted(own, key=lambda place: _weight(own[place]), reverse=True)
    stories: dict[str, Story] = {}
    for place in places:
        main, rest = own[place][: 1 + MOST_DEVELOPMENTS], own[place][1 + MOST_DEVELOPMENTS :]
        for story in [*sorted(main, key=lambda story: _weight([story]), reverse=True), *rest]:
            stories.setdefault(story.topic_id, story)
    return Affair(places, list(stories.values()))


def _estimate(stories: Sequence[Story]) -> tuple[int, ...]:
    counts = ((one.most_sources, one.document_count, one.tie_breaker) for one in _counted(stories))
    return not stories[0].is_in_passing, *map(sum, zip(*counts, strict=True))


def _weight(stories: Sequence[Story]) -> tuple[int, ...]:
    """With one source, the story that it wrote most about leads, and then the one that it has followed longest."""
    counted = _counted(stories)[: 1 + MOST_DEVELOPMENTS]
    documents = [document for story in counted for document in story.documents]
    sources = count_sources_of(documents, stories[0].period.settings.source_aliases)
    copies = sum(document.duplicate_of is not None for document in documents)
    _, _, in_period, tie_breaker = _estimate(stories)
    is_named = any(story.is_named_in_a_title for story in counted)
    return not stories[0].is_in_passing, is_named, sources, in_period - copies, tie_breaker - copies


def _counted(stories: Sequence[Story]) -> list[Story]:
    """Those about the subject, if there are any. They are sorted first."""
    return [story for story in stories if story.is_in_passing == stories[0].is_in_passing]
