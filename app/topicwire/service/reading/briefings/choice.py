"""Chooses a briefing's storylines. Each is told once, however many topics it has and however many subjects find it.

1. The stories are grouped by storyline. With a subject, a *broad* storyline is taken apart, since it is held together
   by little more than the subject's name. Then groups whose main stories have like titles become one.
2. The groups are ranked by their independent sources. With a subject, the main story alone decides first, since a
   storyline may gather any number of small items on a company. Its sources count for less if it is mostly about
   something else, or in another language than most. Documents that are about the subject come before any number of
   passing mentions, and among them, those whose titles name it come first.
3. The subjects take turns to choose their best storyline that is left, so a busy subject cannot crowd out a quiet one.
4. A storyline is told under the subject for which it weighs most.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from topicwire.domain.briefing import MOST_DEVELOPMENTS
from topicwire.service.reading.briefings.echoes import find_echoes
from topicwire.service.reading.briefings.period import Story
from topicwire.service.reading.sources import count_sources_of

# So many of a subject's storylines are read to find its language and its echoes. The limit does not change them.
_MOST_COMPARED = 40
_WEIGHT_IN_ANOTHER_LANGUAGE = 0.4
# A storyline with more of a period's stories on one subject is broad.
_MOST_IN_ONE_AFFAIR = 10

# One subject's stories, by the id of their storyline, or of their topic if that is broad.
Groups = dict[str, list[Story]]


class Affair(NamedTuple):
    """A chosen storyline. `subjects` are the places of those that find it. Both lists have the main one first."""

    subjects: list[int]
    stories: list[Story]


class Choice:
    """Among the stories of each subject. `language` is that of most of their documents, and None with no subject."""

    def __init__(self, subjects: Sequence[Sequence[Story]]) -> None:
        named = [place for place, stories in enumerate(subjects) if stories and stories[0].matcher]
        sizes = (Counter(one.size.storyline_id for one in subjects[place]) for place in named)
        broad = {id for own in sizes for id, size in own.items() if size > _MOST_IN_ONE_AFFAIR}
        self.groups = [_grouped(stories, broad, {}) for stories in subjects]
        tops = [{id: self.groups[at][id] for id in _near_top(self.groups[at], _MOST_COMPARED)} for at in named]
        stories = (story for top in tops for group in top.values() for story in _counted(group))
        languages = Counter(language for story in stories for language in story.languages.values())
        self.language = max(sorted(languages), key=languages.__getitem__, default=None)
        if hosts := self._hosts(tops):
            self.groups = [_grouped(stories, broad, hosts) for stories in subjects]

    def affairs(self, limit: int) -> list[Affair]:
        """Those of the first subject come first."""
        # Documents are read only for the storylines that counts alone put near the top.
        ranked = (self._ranked(groups, _near_top(groups, 2 * limit + 10))[:limit] for groups in self.groups)
        chosen = list(dict.fromkeys(id for turn in zip_longest(*ranked) for id in turn if id))[:limit]
        affairs = {id: self._affair(id) for id in chosen}
        chosen.sort(key=lambda id: self._weight(self.groups[affairs[id].subjects[0]][id]), reverse=True)
        return sorted((affairs[id] for id in chosen), key=lambda affair: affair.subjects[0])

    def _hosts(self, tops: Sequence[Groups]) -> dict[str, str]:
        """For each storyline that echoes a weightier one, the id of that one."""
        hosts: dict[str, str] = {}
        for top in tops:
            ids = [id for id in self._ranked(top, top) if id not in hosts and not top[id][0].is_in_passing]
            for echo, host in find_echoes([self._main_first(top[id])[0] for id in ids]):
                if ids[echo] not in hosts.values():
                    hosts[ids[echo]] = ids[host]
        return hosts

    def _ranked(self, groups: Groups, ids: Iterable[str]) -> list[str]:
        return sorted(ids, key=lambda id: self._weight(groups[id]), reverse=True)

    def _affair(self, id: str) -> Affair:
        own = {place: groups[id] for place, groups in enumerate(self.groups) if id in groups}
        places = sorted(own, key=lambda place: self._weight(own[place]), reverse=True)
        stories: dict[str, Story] = {}
        for place in places:
            for story in self._main_first(own[place]):
                stories.setdefault(story.topic_id, story)
        return Affair(places, list(stories.values()))

    def _main_first(self, stories: Sequence[Story]) -> list[Story]:
        listed, rest = stories[: 1 + MOST_DEVELOPMENTS], stories[1 + MOST_DEVELOPMENTS :]
        return [*sorted(listed, key=lambda story: self._weight([story]), reverse=True), *rest]

    def _weight(self, stories: Sequence[Story]) -> tuple[float, ...]:
        """With one source, the story that it wrote most about leads, and then the one that it has followed longest."""
        counted = _counted(stories)
        documents = [document for story in counted for document in story.documents]
        sources = count_sources_of(documents, stories[0].period.settings.source_aliases)
        copies = sum(document.duplicate_of is not None for document in documents)
        _, _, in_period, tie_breaker = _estimate(stories)
        is_named, for_subject = max(map(self._weight_for_subject, counted))
        return not stories[0].is_in_passing, is_named, for_subject, sources, in_period - copies, tie_breaker - copies

    def _weight_for_subject(self, story: Story) -> tuple[bool, float]:
        if not story.matcher:
            return False, 0.0
        weight = 1 if self.language in story.languages.values() else _WEIGHT_IN_ANOTHER_LANGUAGE
        return story.is_named_in_a_title, weight * story.source_count * story.focus


def _grouped(stories: Iterable[Story], broad: Collection[str], hosts: Mapping[str, str]) -> Groups:
    groups = defaultdict(list)
    for story in sorted(stories, key=lambda story: (_estimate([story]), story.topic_id), reverse=True):
        id = f"topic:{story.topic_id}" if story.size.storyline_id in broad else story.size.storyline_id
        groups[hosts.get(id, id)].append(story)
    return groups


def _near_top(groups: Groups, count: int) -> list[str]:
    return sorted(groups, key=lambda id: _estimate(groups[id]), reverse=True)[:count]


def _estimate(stories: Sequence[Story]) -> tuple[int, ...]:
    counts = ((one.most_sources, one.document_count, one.tie_breaker) for one in _closest_kind(stories))
    return not stories[0].is_in_passing, *map(sum, zip(*counts, strict=True))


def _counted(stories: Sequence[Story]) -> list[Story]:
    """Those of a group whose documents are read."""
    return _closest_kind(stories)[: 1 + MOST_DEVELOPMENTS]


def _closest_kind(stories: Sequence[Story]) -> list[Story]:
    """Those about the subject, if there are any. They are sorted first."""
    return [story for story in stories if story.is_in_passing == stories[0].is_in_passing]
