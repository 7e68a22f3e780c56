"""A query as a condition on a document's terms. The matcher and both databases only translate the result.

Nobody knows which language a query is in. So it is read in the language of each document that it is tried on: that
language's stemmer gives the inflections, and its small words ("the", "of") need not be there.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from topicwire.search.query import And, Chunk, Field, Not, Or, Query, Quoted
from topicwire.search.terms import tag
from topicwire.search.words import inflections_of, spelling_of, terms_of, words_of
from topicwire.text.language import stated_language
from topicwire.text.segmentation import language_of, segment
from topicwire.text.usage import is_function_word, listed_frequency, listed_spelling
from topicwire.text.words import is_unspaced

# For each `topic:` and `storyline:` field, the ids of all the topics that it stands for, merged ones included.
# For each `folder:` field, those of its feeds.
Families = Mapping[Field, Sequence[str]]

_SHORTEST_PREFIX = 2
_COMMONEST_SHARE = 0.008  # Of running text. About ten words of a language have it.
_INITIALS = re.compile(r"\w{1,2}&\w{1,2}")  # AT&T
_CLITIC = re.compile(r"(?<=\w)['’][^\W\d_]{1,2}\b|\b(?:[^\W\d_]|qu)['’](?=\w{3})")  # Texaco's, l'état


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    in_title: bool = False
    is_prefix: bool = False


@dataclass(frozen=True, slots=True)
class Phrase:
    """Two or more spellings in a row, within the title or within the text."""

    spellings: tuple[str, ...]
    in_title: bool = False


@dataclass(frozen=True, slots=True)
class Tag:
    text: str


Condition: TypeAlias = "Term | Phrase | Tag | And[Condition] | Or[Condition] | Not[Condition]"


def condition_in(language: str, query: Query, families: Families) -> Condition:
    """What a document in this language must meet.

    >>> condition_in("en", And((Chunk("the"), Chunk("1987"))), {})
    Term(text='1987', in_title=False, is_prefix=False)
    """
    match query:
        case Or(parts):
            return _either(condition_in(language, part, families) for part in parts)
        case Not(part):
            return Not(condition_in(language, part, families))
        case Quoted(text, in_title):
            return _phrase([spelling for chunk in text.split() for spelling in terms_of(chunk, language)[0]], in_title)
        case Field(name, value):
            if ids := families.get(query):
                return _either(Tag(tag("feed" if name == "folder" else "topic", id)) for id in ids)
            return Tag(tag(name, _value(name, value)))
    words: list[tuple[Condition, bool]] = []
    others: list[Condition] = []
    parts = query.parts if isinstance(query, And) else (query,)
    is_name = all(not part.text.islower() for part in parts if isinstance(part, Chunk))
    for part in parts:
        if isinstance(part, Chunk):
            words += _words(part, language, is_name)
        else:
            others.append(condition_in(language, part, families))
    needed = [word for word, is_small in words if not is_small]
    if not needed and not any(any(wanted_words(other)) for other in others):
        needed = [word for word, _ in words]
    conditions = tuple(dict.fromkeys(needed + others))
    return And(conditions) if len(conditions) > 1 else conditions[0]


def condition_in_all(languages: Iterable[str], condition_for: Callable[[str], Condition]) -> Condition:
    """One condition for documents in any of these languages.

    The first is usually the most frequent. It is named only as "none of the others", since its tag is slow to read.
    """
    groups: dict[Condition, list[Condition]] = defaultdict(list)
    for language in languages:
        groups[condition_for(language)].append(Tag(tag("language", language)))
    usual, *others = groups
    if not others:
        return usual
    elsewhere = _either(language for other in others for language in groups[other])
    return Or((And((usual, Not(elsewhere))), *(And((_either(groups[other]), other)) for other in others)))


def wanted_words(condition: Condition) -> Iterator[Term | Phrase]:
    """Those that count for a document, and not against it."""
    match condition:
        case And(parts) | Or(parts):
            for part in parts:
                yield from wanted_words(part)
        case Term() | Phrase():
            yield condition


def _words(chunk: Chunk, language: str, is_name: bool) -> Iterator[tuple[Condition, bool]]:
    """A condition for each word, and whether the word is a small one. In a name, no word is in small letters."""
    if _INITIALS.fullmatch(chunk.text):
        yield _phrase(terms_of(chunk.text, language)[0], chunk.in_title), False
        return
    words = words_of(_CLITIC.sub(" ", chunk.text), lambda run: segment(run, language)) or words_of(chunk.text)
    has_star = chunk.text.endswith("*") and not chunk.text.endswith("**")
    for place, word in enumerate(words):
        opens_sentence = chunk.is_first and place == 0 and (not is_name or _is_commonest(word, language))
        is_small = _is_small(word, language, opens_sentence)
        if is_unspaced(word):
            yield _phrase(terms_of(word, language)[0], chunk.in_title), is_small
        elif has_star and place == len(words) - 1 and len(word) >= _SHORTEST_PREFIX:
            yield Term(spelling_of(word), chunk.in_title, is_prefix=True), False
        else:
            terms = inflections_of(word, language)
            yield _either(Term(term, chunk.in_title) for term in terms), is_small


def _is_commonest(word: str, language: str) -> bool:
    """Such a word adds nothing to a name, as in "The Hague". Others do, as in "Will Smith" and "Under Armour"."""
    return listed_frequency(word, language_of(word, language)) >= _COMMONEST_SHARE


def _is_small(word: str, language: str, opens_sentence: bool) -> bool:
    """A capital makes a name of it, as in "US" and "Theresa May"."""
    if word[0].isdigit() or word not in (word.lower(), word.capitalize() if opens_sentence else None):
        return False
    language = language_of(word, language)
    return is_function_word(listed_spelling(word, language), language)


def _value(field: str, value: str) -> str:
    if field == "language":
        return stated_language(value, "auto") or value
    return value.casefold().removeprefix("www.") if field == "source" else value


def _phrase(spellings: Sequence[str], in_title: bool) -> Condition:
    return Term(spellings[0], in_title) if len(spellings) == 1 else Phrase(tuple(spellings), in_title)


def _either(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(dict.fromkeys(conditions))
    return Or(parts) if len(parts) > 1 else parts[0]
