"""The passage of a document that shows why it was found."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from topicwire.search.conditions import Condition, Phrase, Tag, Term, wanted_words
from topicwire.search.query import And, Or
from topicwire.search.terms import WITHOUT_CAPITALS
from topicwire.search.words import compound_terms, compounds_of, marked_terms, spelling_of, terms_of, words_of
from topicwire.text.markup import plain_text

SNIPPET_LENGTH = 240
_LEAD = 60
_MOST_MARKS = 100
_MOST_CHARACTERS = 200_000


class Snippet(NamedTuple):
    """Plain text, and the start and end of each matching word in it."""

    text: str
    highlights: list[tuple[int, int]]


class _Mark(NamedTuple):
    start: int
    end: int
    word: str


def snippet_of(title: str, text: str, language: str, condition: Condition) -> Snippet:
    """The first passage with the most different matching words. Without a text, the title stands in.

    >>> snippet_of("", "<p>Two ferries ran aground</p>", "en", Term("§ferri"))
    Snippet(text='Two ferries ran aground', highlights=[(4, 11)])
    """
    chunks = plain_text(text[:_MOST_CHARACTERS]).split() or plain_text(title[:_MOST_CHARACTERS]).split()
    line = " ".join(chunks)
    marks = sorted(islice(_marks(chunks, language, list(_shown(condition, line.islower()))), _MOST_MARKS))

    def variety(first: _Mark) -> int:
        return len({mark.word for mark in marks if first.start <= mark.start < first.start + SNIPPET_LENGTH - _LEAD})

    anchor = max(marks, key=variety).start if marks else 0
    start = max(0, min(anchor - _LEAD, len(line) - SNIPPET_LENGTH))
    if start:
        start = line.find(" ", start - 1, anchor) + 1 or start
    end = start + SNIPPET_LENGTH
    if end < len(line) and (space := line.rfind(" ", end - _LEAD // 2, end + 1)) > 0:
        end = space
    before, after = "…" * (start > 0), "…" * (end < len(line))
    highlights: list[tuple[int, int]] = []
    for mark in marks:
        if start <= mark.start and mark.end <= end:
            left, right = mark.start - start + len(before), mark.end - start + len(before)
            if highlights and left <= highlights[-1][1]:
                left, right = highlights[-1][0], max(right, highlights.pop()[1])
            highlights.append((left, right))
    return Snippet(before + line[start:end] + after, highlights)


def _shown(condition: Condition, is_without_capitals: bool) -> Iterator[Term | Phrase]:
    """A name is marked in small letters only where the text has no others."""
    if not isinstance(condition, And | Or):
        yield from wanted_words(condition)
    elif is_without_capitals or Tag(WITHOUT_CAPITALS) not in condition.parts:
        for part in condition.parts:
            yield from _shown(part, is_without_capitals)


def _marks(chunks: list[str], language: str, wanted: list[Term | Phrase]) -> Iterator[_Mark]:
    terms = {one.text for one in wanted if isinstance(one, Term) and not one.is_prefix}
    prefixes = tuple(one.text for one in wanted if isinstance(one, Term) and one.is_prefix)
    phrases = [list(one.spellings) for one in wanted if isinstance(one, Phrase)]
    of_interest = terms.union(*phrases)
    run: list[_Mark] = []
    offset = 0
    for chunk in chunks:
        spellings, every = terms_of(chunk, language)
        if (prefixes and any(term.startswith(prefixes) for term in every)) or not of_interest.isdisjoint(every):
            for compound in compounds_of(chunk):
                if not terms.isdisjoint(compound_terms(compound, language)):
                    start = offset + chunk.find(compound[0])
                    yield _Mark(start, offset + len(chunk.rstrip('.,;:!?")”')), compound)
            for start, end, word in _places(chunk, offset):
                spelling, marked = spelling_of(word), marked_terms(word, language)
                if any(term in terms or term.startswith(prefixes) for term in (spelling, *marked)):
                    yield _Mark(start, end, marked[0])
                run.append(_Mark(start, end, spelling))
                for phrase in phrases:
                    if phrase[-1] == spelling and [mark.word for mark in run[-len(phrase) :]] == phrase:
                        yield _Mark(run[-len(phrase)].start, end, " ".join(phrase))
        elif spellings and run:
            run = []
        offset += len(chunk) + 1


def _places(chunk: str, offset: int) -> Iterator[_Mark]:
    """A word that is not in the chunk letter for letter, such as the US of "U.S.", gets what follows the last one."""
    at = 0
    for word in words_of(chunk):
        start = chunk.find(word, at, at + SNIPPET_LENGTH)
        if start < 0:
            yield _Mark(offset + at, offset + min(len(chunk), at + 2 * len(word)), word)
        else:
            at = start + len(word)
            yield _Mark(offset + start, offset + at, word)
