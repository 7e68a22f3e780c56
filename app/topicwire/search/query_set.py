"""Thousands of queries tried on each document, at about the cost of one.

Search is turned around: the queries are indexed, and a document looks them up.

1. Each query is filed under its *triggers*: a few pairs of terms, of which any document that matches must have
   one. The rarest are chosen, going by the first documents. A phrase's terms are its *links*: each two of its
   words in a row. They are far rarer than the words.
2. A document is read a chunk at a time. What a chunk holds of the queries' terms is cached, and is mostly nothing.
3. Only the queries that those terms trigger are tested.

Queries are read in each document's language, so every language has its own index.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from operator import attrgetter
from sys import intern

from topicwire.search.conditions import Close, Condition, Phrase, Tag, Term, condition_in
from topicwire.search.matcher import are_close
from topicwire.search.query import And, Not, Or, Query
from topicwire.search.terms import EVERY_DOCUMENT, Terms, terms_from
from topicwire.search.words import terms_of, word_within

_MOST_CACHED = 2**17
_LONGEST_CACHED_CHUNK = 40
_MOST_TRIGGERS = 32
# After so many documents, triggers are chosen again. After the last, terms are no longer counted.
_REVIEWS = (16, 128, 1024)
# No spelling has either sign, or a space.
_PREFIX_MARK, _OTHER_WORD = "*", "-"


class QuerySet:
    """Finds the same documents as `Matcher` does. A name must always stand for the same query.

    >>> from topicwire.search.query import parse_query
    >>> queries = QuerySet()
    >>> queries.update({"boats": parse_query("ferry OR tug*"), "bread": parse_query("baker")}, removed=[])
    >>> queries.matching("en", "Tugboats reach Skarvik", "", tags=[])
    ['boats']
    """

    def __init__(self) -> None:
        self._queries: dict[str, Query] = {}
        self._indexes: dict[str, _Index] = {}
        self._removed = 0

    def update(self, added: dict[str, Query], removed: Collection[str]) -> None:
        for name in removed:
            del self._queries[name]
        self._queries |= added
        # A removed query stays in the indexes, and is passed over, until most of them are like that.
        self._removed += len(removed)
        if self._removed > len(self._queries):
            self._indexes, self._removed = {}, 0
        for index in self._indexes.values():
            index.add(added)

    def has_learnt(self, language: str) -> bool:
        return language in self._indexes

    def learn(self, language: str) -> None:
        """Index the queries for a language. Otherwise its first document does that."""
        if language not in self._indexes:
            self._indexes[language] = _Index(language)
            self._indexes[language].add(self._queries)

    def matching(self, language: str, title: str, text: str, tags: Collection[str]) -> list[str]:
        """The names of the queries that a document meets, in order. `title` and `text` have no markup."""
        self.learn(language)
        index = self._indexes[language]
        reading = index.read(title, text, tags)
        index.count(reading.terms)
        triggered = index.triggered_by(reading.terms)
        return sorted([name for name in triggered if index.test(name)(reading) and name in self._queries])


@dataclass(frozen=True, slots=True, eq=False)
class _Chunk:
    """The terms of it that some query has, and its spellings in order, with a dash for each that no phrase has."""

    terms: frozenset[str]
    words: tuple[str, ...]


_NO_WORD, _OF_NO_INTEREST = _Chunk(frozenset(), ()), _Chunk(frozenset(), (_OTHER_WORD,))


@dataclass(frozen=True, slots=True)
class _Reading:
    """What a document has of the queries' terms, and of their phrases' words."""

    terms: set[str]
    title_terms: set[str]
    title_words: list[str]
    text_words: list[str]
    whole: Callable[[], Terms]


_Test = Callable[[_Reading], bool]
# The rarer term comes first. A single term stands twice.
_Trigger = tuple[str, str]


class _Index(dict[str, _Chunk]):
    """One language's triggers. As a dictionary it is the cache of chunks, so that reading runs at the speed of C."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._filed: dict[str, dict[str, list[str]]] = {}  # names, by the two terms of a trigger
        self._tests: dict[str, _Test] = {}
        self._conditions: dict[str, Condition] = {}
        self._documents, self._documents_with = 0, Counter[str]()
        self._terms: set[str] = set()
        self._prefix_lengths: dict[str, set[int]] = {}  # by the first letter
        self._links: set[tuple[str, str]] = set()
        self._linked_words: set[str] = set()

    def add(self, queries: dict[str, Query]) -> None:
        for name, query in queries.items():
            condition = self._conditions[name] = condition_in(self.language, query, {})
            self._file(name)
            for leaf in _leaves_of(condition):
                if isinstance(leaf, Phrase):
                    self._links.update(pairwise(leaf.spellings))
                    self._linked_words.update(leaf.spellings)
                else:
                    self._terms.add(_name_of(leaf))
                    if leaf.is_prefix:
                        self._prefix_lengths.setdefault(leaf.text[:1], set()).add(len(leaf.text))
            self.clear()

    def count(self, terms: set[str]) -> None:
        """Of one document."""
        if self._documents < _REVIEWS[-1]:
            self._documents += 1
            self._documents_with.update(terms)
            if self._documents in _REVIEWS:
                self._filed = {}
                for name in self._conditions:
                    self._file(name)

    def triggered_by(self, terms: set[str]) -> set[str]:
        found = filter(None, map(self._filed.get, terms))
        return {name for by_other in found for other in by_other if other in terms for name in by_other[other]}

    def test(self, name: str) -> _Test:
        """Made when first needed, since most queries are never triggered in most languages."""
        return self._tests.get(name) or self._tests.setdefault(name, _test_for(self._conditions[name]))

    def _file(self, name: str) -> None:
        for one, other in _triggers(self._conditions[name], self._likelihood):
            self._filed.setdefault(one, {}).setdefault(other, []).append(name)

    def _likelihood(self, term: str) -> float:
        return self._documents_with.get(term, 0) + _guessed_share(term)

    def read(self, title: str, text: str, tags: Collection[str]) -> _Reading:
        (title_terms, title_words), (terms, text_words) = self._read_part(title), self._read_part(text)
        terms.update(title_terms, tags, [EVERY_DOCUMENT])
        whole = partial(terms_from, self.language, title, text, [])
        return _Reading(terms, title_terms, title_words, text_words, whole)

    def _read_part(self, text: str) -> tuple[set[str], list[str]]:
        chunks = list(map(self.__getitem__, text.split()))
        terms = set[str]().union(*map(attrgetter("terms"), set(chunks)))
        words = list(chain.from_iterable(map(attrgetter("words"), chunks))) if self._links else []
        terms.update(map(" ".join, self._links.intersection(pairwise(words))))
        return terms, words

    def __missing__(self, written: str) -> _Chunk:
        chunk = self[word] if (word := word_within(written)) else self._chunk_of(written)
        if len(self) >= _MOST_CACHED:
            self.clear()
        if len(written) <= _LONGEST_CACHED_CHUNK:
            self[written] = chunk
        return chunk

    def _chunk_of(self, written: str) -> _Chunk:
        spellings, every = terms_of(written, self.language)
        lengths = self._prefix_lengths
        prefixes = [word[:length] + _PREFIX_MARK for word in every for length in lengths.get(word[:1], ())]
        terms = self._terms.intersection([*every, *prefixes])
        if terms or not self._linked_words.isdisjoint(spellings):
            words = [intern(word) if word in self._linked_words else _OTHER_WORD for word in spellings]
            return _Chunk(frozenset(terms) or _NO_WORD.terms, tuple(words))
        return _OF_NO_INTEREST if spellings else _NO_WORD


def _line(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


def _links_of(spellings: Sequence[str]) -> list[str]:
    return list(map(" ".join, pairwise(spellings)))


def _name_of(term: Term) -> str:
    return term.text + _PREFIX_MARK * term.is_prefix


def _leaves_of(condition: Condition) -> Iterator[Term | Phrase]:
    match condition:
        case And(parts) | Or(parts):
            for part in parts:
                yield from _leaves_of(part)
        case Not(part):
            yield from _leaves_of(part)
        case Term() | Phrase():
            yield condition


def _triggers(condition: Condition, likelihood: Callable[[str], float]) -> set[_Trigger]:
    """
    >>> _triggers(And((Term("oil"), Phrase(("sri", "lanka")), Not(Term("cricket")))), _guessed_share)
    {('sri lanka', 'oil')}
    """
    match condition:
        case Or(parts):
            return set().union(*[_triggers(part, likelihood) for part in parts])
        case And(parts):
            choices = [_triggers(part, likelihood) for part in parts]
            rarest, *others = sorted(choices, key=lambda triggers: sum([likelihood(term) for term, _ in triggers]))
            if not others or len(rarest) * len(others[0]) > _MOST_TRIGGERS:
                return rarest
            return {(one, other if own == one else own) for one, own in rarest for other, _ in others[0]}
        case Phrase(spellings):
            ranked = sorted(_links_of(spellings), key=likelihood)
            return {(ranked[0], ranked[:2][-1])}
        case Term():
            return {(_name_of(condition), _name_of(condition))}
        case Tag(name):
            return {(name, name)}
    return {(EVERY_DOCUMENT, EVERY_DOCUMENT)}


def _guessed_share(term: str) -> float:
    """Of the documents that have a term: long words are rare. A bad guess only costs time."""
    if term.startswith(EVERY_DOCUMENT[0]):
        return 1.0 if term == EVERY_DOCUMENT else 0.5
    return 0.5 ** len(term)


def _test_for(condition: Condition) -> _Test:
    match condition:
        case Or(parts) if all(
            isinstance(part, Term) and part.place != "title" for part in parts
        ):  # A word's inflections.
            terms = frozenset(_name_of(part) for part in parts if isinstance(part, Term))
            return lambda reading: not terms.isdisjoint(reading.terms)
        case And(parts) | Or(parts):
            return _joint_test(tuple(map(_test_for, parts)), decisive=isinstance(condition, Or))
        case Not(part):
            test = _test_for(part)
            return lambda reading: not test(reading)
        case Tag(name):
            return lambda reading: name in reading.terms
        case Close():
            return lambda reading: are_close(condition, reading.whole())
        case Term(place=place):
            term, in_title = _name_of(condition), place == "title"
            return lambda reading: term in (reading.title_terms if in_title else reading.terms)
        case Phrase((one, other), in_title):
            return _test_for(Term(f"{one} {other}", "title" if in_title else "anywhere"))
        case Phrase(spellings, in_title):
            links, line = frozenset(_links_of(spellings)), _line(spellings)
            return lambda reading: (
                links <= reading.terms
                and (line in _line(reading.title_words) or (not in_title and line in _line(reading.text_words)))
            )


def _joint_test(tests: tuple[_Test, ...], decisive: bool) -> _Test:
    """One true part decides an OR, and one false part an AND."""

    def test(reading: _Reading) -> bool:
        for part in tests:
            if part(reading) is decisive:
                return decisive
        return not decisive

    return test
