"""Finds the *echoes* among a subject's stories: those that tell of the same affair as a weightier one.

Storylines are formed in the whole stream, where a company's name ties its stories together. Among that company's own
stories the name says nothing, and the other words of the titles show which belong together. Each story is a vector of
those words. A word weighs more the more of the story's titles have it, the rarer it is in the language, and the fewer
of the other stories use it. Two stories are one affair if their cosine is high and rests on several words.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from topicwire.service.reading.briefings.period import Story
from topicwire.text.lexicon import lexicon_for
from topicwire.text.tokens import NUMBER

_LEAST_COSINE = 0.27
_SHARED_WORDS, _SHARED_WORDS_IN_DOUBT = 2, 4
# On the scale of a token's `commonness`.
_COMMONEST, _RARE, _LEAST_RARITY = 70, 30, 5
_MOST_WORDS = 40

_Vector = dict[int, float]


def find_echoes(stories: Sequence[Story]) -> Iterator[tuple[int, int]]:
    """The place of each echo, and of the earlier story that it is most like, which is no echo itself."""
    words = list(map(_words_of, stories))
    users = Counter(word for own in words for word in own)
    vectors = [_unit({word: own[word] / math.sqrt(max(users[word] - 1, 1)) for word in own}) for own in words]
    hosts: list[int] = []
    for place, (story, vector) in enumerate(zip(stories, vectors, strict=True)):
        cosines = {host: _cosine(vector, vectors[host], _fewest_words(story, stories[host])) for host in hosts}
        if max(cosines.values(), default=0) >= _LEAST_COSINE:
            yield place, max(cosines, key=cosines.__getitem__)
        else:
            hosts.append(place)


def _fewest_words(story: Story, host: Story) -> int:
    """An echo loses its heading. So a story of several sources in another storyline needs more to be one."""
    is_likely = story.source_count <= 1 or story.size.storyline_id == host.size.storyline_id
    return _SHARED_WORDS if is_likely else _SHARED_WORDS_IN_DOUBT


def _words_of(story: Story) -> Counter[int]:
    words = Counter[int]()
    for title in story.titles:
        tokens = lexicon_for(title.language).tokens(title.without_subject, _MOST_WORDS).tolist()
        known = {key: commonness for key, _, commonness, shape in tokens if key and shape != NUMBER}
        words.update({key: max(_COMMONEST - max(one, _RARE), _LEAST_RARITY) for key, one in known.items()})
    return words


def _unit(vector: _Vector) -> _Vector:
    length = math.hypot(*vector.values())
    return {word: weight / length for word, weight in vector.items()}


def _cosine(one: _Vector, other: _Vector, fewest_words: int) -> float:
    shared = one.keys() & other.keys()
    return sum(one[word] * other[word] for word in shared) if len(shared) >= fewest_words else 0.0
