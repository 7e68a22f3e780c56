"""The people, organisations and places in the articles of one story, found without a model.

1. `mentions.py` finds the stretches that may be names. A capital in the middle of a sentence is a clear sign.
2. Elsewhere, as in a headline that has only capitals, a stretch must be a name that some article shows clearly,
   or rare words.
3. Grammatical cases of a name are one name, and a short form counts with the whole: "Buffett" with "Warren Buffett".
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, groupby

from topicwire.domain.topic import NameCount
from topicwire.text.lexicon import lexicon_for
from topicwire.text.mentions import EVERYDAY, RARE, Line, Mention, Sign
from topicwire.text.name_parts import (
    COMMON_ABBREVIATIONS,
    CONJUNCTIONS,
    LEGAL_FORMS,
    PARTICLES,
    has_relatives,
    is_nationality,
    places,
)
from topicwire.text.usage import listed_frequency, word_frequencies

MOST_NAMES = 20

# A name's words, as stems.
Key = tuple[int | str, ...]
Words = tuple[str, ...]

_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST_NAME = 6
# More common than any surname.
_COMMON = 1.5e-4
_SHARE_TOGETHER = 0.8


@dataclass(slots=True)
class _Name:
    spellings: Counter[Words] = field(default_factory=Counter)
    # The articles, or the topics, that have it, and for how many documents each stands.
    holders: dict[int, int] = field(default_factory=dict)

    @property
    def words(self) -> Words:
        """As most write it. Of grammatical cases, the plain one is seldom the longer."""
        if len(spellings := self.spellings) == 1:
            return next(iter(spellings))
        return min(spellings, key=lambda words: (_is_shouted(words), -spellings[words], len("".join(words)), words))

    @property
    def count(self) -> int:
        return sum(self.holders.values())


def names_in(articles: Sequence[Sequence[Line]], language: str, outlets: Iterable[str] = ()) -> list[NameCount]:
    """Commonest first, with the number of articles that have each. An article's outlet is no name in it.

    >>> from topicwire.text.mentions import read_line
    >>> texts = ["The firm has hired Dr. Ingrid Solvang.", "Solvang Leaves Skarvik"]
    >>> names_in([[read_line(text, "en")] for text in texts], "en")
    [NameCount(name='Ingrid Solvang', count=2), NameCount(name='Skarvik', count=1)]
    """
    articles = _with_whole_names(articles, language)
    evidence = _Evidence([line for lines in articles for line in lines], language)
    names: dict[Key, _Name] = defaultdict(_Name)
    own = [outlet.casefold().removeprefix("the ") for outlet in outlets] or [""] * len(articles)
    judged = cache(lambda mention: [(words, " ".join(words).casefold()) for words in evidence.judge(mention)])
    for place, lines in enumerate(articles):
        for mention, count in Counter(chain.from_iterable(line.mentions for line in lines)).items():
            for words, folded in judged(mention):
                if folded != own[place]:
                    name = names[_key_of(words, language)]
                    name.spellings[words] += count
                    name.holders[place] = 1
    _join_short_forms(names, language)
    return _commonest(name for name in names.values() if evidence.may_stand_alone(name.words))


def _with_whole_names(articles: Sequence[Sequence[Line]], language: str) -> Sequence[Sequence[Line]]:
    """Two stretches around an "and" are one name if they meet in ordinary words, and hardly ever stand apart."""
    lines = [line for own in articles for line in own]
    pairs = Counter((line.mentions[at].words, line.mentions[at + 1].words) for line in lines for at in line.links)
    uses = Counter(mention.words for line in lines for mention in line.mentions)

    def is_ordinary(word: str) -> bool:
        is_plain = has_relatives(word, language) or listed_frequency(f"{word}s", language) >= RARE
        return is_plain and word.istitle() and word.casefold() not in places(language)

    meetings = Counter((one[-1], other[0]) for one, other in pairs.elements())
    whole = {
        (one, other)
        for one, other in pairs
        if (count := meetings[one[-1], other[0]]) > 1
        and count >= _SHARE_TOGETHER * max(uses[one], uses[other])
        and len(one + other) > 2
        and is_ordinary(one[-1])
        and is_ordinary(other[0])
    }

    def joined(line: Line) -> Line:
        mentions = list(line.mentions)
        for at, link in sorted(line.links.items(), reverse=True):
            if (line.mentions[at].words, line.mentions[at + 1].words) in whole:
                mentions[at : at + 2] = [Mention((*mentions[at].words, link, *mentions[at + 1].words), Sign.CLEAR)]
        return line._replace(mentions=mentions)

    return [[joined(line) if line.links else line for line in own] for own in articles] if whole else articles


def joined_names(lists: Iterable[Sequence[NameCount]], language: str) -> list[NameCount]:
    """The names of several groups of documents, as one list."""
    names: dict[Key, _Name] = defaultdict(_Name)
    for place, counts in enumerate(lists):
        for one in counts:
            name = names[_key_of(words := tuple(one.name.split()), language)]
            name.spellings[words] += one.count
            name.holders[place] = max(one.count, name.holders.get(place, 0))
    _join_short_forms(names, language)
    return _commonest(names.values())


def _commonest(names: Iterable[_Name]) -> list[NameCount]:
    ranked = sorted(names, key=lambda name: (-name.count, -name.spellings.total()))
    return [NameCount(" ".join(name.words), name.count) for name in ranked[:MOST_NAMES]]


class _Evidence:
    """What all the articles together show of their words."""

    def __init__(self, lines: Sequence[Line], language: str) -> None:
        self._language = language
        self._written = Counter(chain.from_iterable(line.words for line in lines))
        mentions = Counter(mention for line in lines for mention in line.mentions)
        self._repeated = {mention for mention, count in mentions.items() if count > 1}
        clear = [mention.words for mention in mentions if mention.sign is Sign.CLEAR]
        openings = [one.words for one in mentions if one.sign is Sign.OPENING and len(one.words) > 1]
        self._known = {_key_of(words, language) for words in clear}
        self._known |= {_key_of(words[end:][:1], language) for words in clear for end in (0, -1)}
        self._first_names = {words[0] for words in clear if len(words) > 1}
        self._known |= {_key_of(name, language) for words in openings for name in self._in_opening(words)}
        self._known |= {_key_of(words[-1:], language) for words in openings}

    def judge(self, mention: Mention) -> Iterator[Words]:
        """The names in a stretch."""
        words, sign = mention
        # "Australian Nick Kyrgios", but not "British Airways" or "American Medical Association".
        is_person = len(words) > 2 and listed_frequency(words[-1], self._language) < RARE
        words = words[1:] if is_person and is_nationality(words[0], self._language) else words
        if sign is Sign.CLEAR or (sign is Sign.UNCASED and mention in self._repeated):
            yield words
        elif sign is Sign.OPENING:
            yield from self._in_opening(words)
        elif sign is Sign.NONE:
            yield from self._among_capitals(words)

    def may_stand_alone(self, words: Words) -> bool:
        """Alone, "Government" and "British" name nobody, and "Q4" and "COVID-19" are other things."""
        word = words[0]
        if is_nationality(words[-1], self._language):
            return False
        if len(words) > 1 or word.casefold() in places(self._language) or word.lower() == word.upper():
            return True
        if word.casefold() in COMMON_ABBREVIATIONS or (word.casefold() in LEGAL_FORMS and not word.isupper()):
            return False
        if len(word.rstrip(".")) < 2 or any(map(str.isdigit, word)):
            return False
        is_common = listed_frequency(word, self._language) >= _COMMON and not word.isupper()
        return not is_common and self._written[word.lower()] < max(self._written[word], 1)

    def _in_opening(self, words: Words) -> Iterator[Words]:
        if self._is_known(words):
            yield words
        elif len(words) == 1:
            yield from [words] if self._looks_like_a_name(words[0]) else []
        elif words[1] in PARTICLES:
            yield words if not self._written[words[0].lower()] else words[2:]
        else:
            # "Singer Madonna", "Actor Sam Lloyd", "Praising Margaret Thatcher".
            is_ordinary = self._written[words[0].lower()] or is_nationality(words[0], self._language)
            is_everyday = listed_frequency(words[0], self._language) >= (EVERYDAY if len(words) > 2 else 3 * _COMMON)
            is_verb = words[0].endswith("ing") and has_relatives(words[0], self._language)
            is_rest_known = self._is_known(words[1:]) if len(words) > 2 else words[1] in self._first_names
            is_extra = is_ordinary or is_everyday or is_verb or is_rest_known
            yield words[1:] if is_extra else words

    def _among_capitals(self, words: Words) -> Iterator[Words]:
        """The longest names that are known, and the stretches of rare words between them."""
        start = at = 0
        while at <= len(words):
            ends = range(min(len(words), at + _LONGEST_NAME), at, -1)
            end = next((end for end in ends if self._is_known(words[at:end])), 0)
            if end or at == len(words):
                stretches = groupby(words[start:at], self._looks_like_a_name)
                yield from (tuple(stretch)[:_LONGEST_NAME] for is_name, stretch in stretches if is_name)
            if end:
                yield words[at:end]
                start = end
            at = end or at + 1

    def _is_known(self, words: Words) -> bool:
        return _key_of(words, self._language) in self._known or " ".join(words).casefold() in places(self._language)

    def _looks_like_a_name(self, word: str) -> bool:
        """For a word whose first capital shows nothing."""
        if self._written[word.lower()] or not word_frequencies(self._language):
            return False
        if word[1:] != word[1:].lower() and "-" not in word and (not word.isupper() or len(word) <= 4):
            return not word.isupper() or listed_frequency(word, self._language) < EVERYDAY or "." in word
        is_rare = all(
            listed_frequency(one, self._language) < RARE for one in (*word.split("-"), word.removesuffix("s"))
        )
        return is_rare and not has_relatives(word, self._language)


def _join_short_forms(names: dict[Key, _Name], language: str) -> None:
    """Where a short form fits several names, each of its articles counts with the one that it has, or the commonest."""
    spelt = {key: name.words for key, name in names.items()}
    by_letters: dict[str, _Name] = {}
    for key, words in spelt.items():
        # "Al-Jadaan" and "Al Jadaan".
        if (same := by_letters.setdefault("".join(words).replace("-", "").casefold(), names[key])) is not names[key]:
            _count_with(same, names.pop(key).holders.items())
    for key in sorted(names, key=len, reverse=True):
        # "Attorney General William Barr" goes to "William Barr", if that is no rarer.
        tails = (key[cut:] for cut in range(1, len(key) - 1) if PARTICLES.isdisjoint(spelt[key][: cut + 1]))
        first = spelt[key][0]
        if not (has_relatives(first, language) or listed_frequency(first, language) >= EVERYDAY):
            continue
        if tail := next((one for one in tails if one in names and names[one].count >= names[key].count), None):
            _count_with(names[tail], names.pop(key).holders.items())
    wholes: dict[Key, list[Key]] = defaultdict(list)
    for key in names:
        for short in _short_forms(key, spelt[key], language):
            wholes[short].append(key)
    for key in sorted(names.keys() & wholes.keys(), key=lambda key: (len(key), spelt[key])):
        # "Berkshire" is short for "Berkshire Hathaway", but "Apple" is more than "Apple Watch".
        fitting = [
            names[whole]
            for whole in wholes[key]
            if whole in names
            and not (
                whole[: len(key)] == key
                and (2 * names[whole].count < names[key].count or has_relatives(spelt[whole][len(key)], language))
            )
        ]
        if fitting and " ".join(spelt[key]).casefold() not in places(language):
            for holder, count in names.pop(key).holders.items():
                whole = max(fitting, key=lambda one: (holder in one.holders, one.count, one.spellings.total()))
                _count_with(whole, [(holder, count)])
                whole.spellings[whole.words] += 1


def _count_with(name: _Name, holders: Iterable[tuple[int, int]]) -> None:
    for holder, count in holders:
        name.holders[holder] = max(count, name.holders.get(holder, 0))


def _short_forms(key: Key, words: Words, language: str) -> set[Key]:
    """Its first words, its last words and its initials. "England" is not short for "Bank of England"."""
    if len(words) == 1:
        last = words[0].replace("・", "·").rpartition("·")[2]
        return {_key_of((last,), language)} - {key}
    initials = "".join(word[0] for word in words if word not in PARTICLES and word not in CONJUNCTIONS).upper()
    # "FDA" is short for "US Food and Drug Administration" too.
    forms = {_key_of((one,), language) for one in (initials, initials[words[0].isupper() :]) if len(one) > 1}
    forms |= {key[:cut] for cut in range(1, len(key))}
    if "of" not in words:
        forms |= {key[cut:] for cut in range(1, len(key))}
    # Without a middle name.
    return (forms | {(key[0], key[-1])}) - {key}


def _is_shouted(words: Words) -> bool:
    return any(word.isupper() and len(word) > 4 and "." not in word for word in words)


@lru_cache(maxsize=2**14)
def _key_of(words: Words, language: str) -> Key:
    return tuple(_stem_of(word, language) for word in words)


@lru_cache(maxsize=2**14)
def _stem_of(word: str, language: str) -> int | str:
    """English and German names have no cases but the one in "s", and stems would confuse different names."""
    folded = word.casefold().replace(".", "").replace("’", "'")
    if language == "en" or word.isupper():
        # Outlets differ on "Nicolás" and "Nicolas".
        return _ACCENTS.sub("", unicodedata.normalize("NFD", folded)) if language == "en" else folded
    if language == "de":
        return folded.removesuffix("s")
    keys: list[int] = lexicon_for(language).tokens(word, 1)["key"].tolist()
    return (keys[0] if len(set(keys) - {0}) == 1 and word.isalpha() else 0) or folded
