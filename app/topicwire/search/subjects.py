"""Whether a document is about what a query names, or only mentions it.

A document is about a word if its title has it, or its text makes it prominent (see `lines.py`). That is settled when
it is indexed, so the judgement is one more condition on terms, and every reader of conditions gives the same.

A query's *subjects* are its phrases, and its runs of names or of plain words. A document must be about one of them.
Where there are names, only those are subjects: `Boeing strike` is about Boeing, with "strike" anywhere.

Reports give a long name once, and then only a part: "Angela Merkel", and then "Merkel". So one prominent word of a
subject is enough, if that word is rare or the lead has all the others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from topicwire.search.conditions import (
    Condition,
    Families,
    Phrase,
    Place,
    Term,
    Word,
    both,
    condition_in,
    either,
    is_everyday,
    words_in,
)
from topicwire.search.query import And, Chunk, Near, Or, Query, Quoted
from topicwire.search.words import NAME_MARK, STEM_MARK

_SHORTEST_STEM = 4


class _Subject(NamedTuple):
    """`condition` is what a document that matches the query must also meet."""

    condition: Condition
    is_name: bool


def subject_condition_in(language: str, query: Query, families: Families) -> "Condition | None":
    """What a match in this language must also meet to be about the query. None if the query names no subject."""
    subject = _subject_of(query, language, families)
    return subject.condition if subject else None


def _subject_of(query: Query, language: str, families: Families) -> _Subject | None:
    """All its subjects as one."""
    match query:
        case Or(parts):
            choices = [(condition_in(language, one, families), _subject_of(one, language, families)) for one in parts]
            about = [And((subject.condition, mentions)) if subject else mentions for mentions, subject in choices]
            names = [subject.is_name for _, subject in choices if subject]
            return _Subject(either(about), any(names)) if names else None
        case Near(left, right):
            return _chosen([_subject_of(Or(side), language, families) for side in (left, right)])
        case Quoted(text):
            words = [word for its in words_in([Chunk(chunk) for chunk in text.split()], language) for word in its]
            return _subject_from([word for word in words if not word.is_small] or words, language)
        case Chunk():
            return _subject_of(And((query,)), language, families)
        case And(parts):
            others = [_subject_of(part, language, families) for part in parts if not isinstance(part, Chunk)]
            runs = list(_runs([part for part in parts if isinstance(part, Chunk)], language, any(others)))
            return _chosen([*others, *(_subject_from(run, language) for run in runs)])
    return None


def _chosen(subjects: Sequence[_Subject | None]) -> _Subject | None:
    found = list(filter(None, subjects))
    names = [subject for subject in found if subject.is_name]
    return _Subject(either(subject.condition for subject in names or found), bool(names)) if found else None


def _runs(chunks: Sequence[Chunk], language: str, has_others: bool) -> Iterator[list[Word]]:
    """Small words are passed over, as in "Bank of England", unless the query has nothing else."""
    words, run = words_in(chunks, language), list[Word]()
    needs_small = not has_others and all(word.is_small for its in words for word in its)
    for chunk, its in zip(chunks, words, strict=True):
        for number, word in enumerate(word for word in its if needs_small or not word.is_small):
            if run and ((chunk.follows_and and not number) or _is_name(word) != _is_name(run[-1])):
                yield run
                run = []
            run.append(word)
    if run:
        yield run


def _subject_from(words: Sequence[Word], language: str) -> _Subject | None:
    if not words:
        return None
    prominent = [_placed(word.condition, "prominent") for word in words]
    if len(words) == 1:
        return _Subject(prominent[0], _is_name(words[0]))
    telling = [
        its
        for word, its in zip(words, prominent, strict=True)
        if _is_name(word) and not is_everyday(word.text, language)
    ]
    led = both([either(prominent), *(_placed(word.condition, "lead") for word in words)])
    return _Subject(either([*telling, led]), any(map(_is_name, words)))


def _is_name(word: Word) -> bool:
    return word.text != word.text.lower()


def _placed(condition: Condition, place: Place) -> Condition:
    """Only a text's whole line has its spellings in order, so there a phrase is taken word by word."""
    match condition:
        case And(parts) | Or(parts):
            return type(condition)(tuple(_placed(part, place) for part in parts))
        case Phrase(spellings, in_title=False):
            return both(
                _placed(Or((Term(one), Term(STEM_MARK + one))), place) if one.isascii() else Term(one, place)
                for one in spellings
            )
        case Term(text, "anywhere", is_prefix=True) if not text.startswith(NAME_MARK):
            starts = [Term(mark + text, place, is_prefix=True) for mark in ("", STEM_MARK, NAME_MARK)]
            # The word's stem may be shorter than the prefix.
            return either([*starts, *(Term(STEM_MARK + text[:end], place) for end in range(_SHORTEST_STEM, len(text)))])
        case Term(place="anywhere"):
            return replace(condition, place=place)
    return condition
