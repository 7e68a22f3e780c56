"""A query as a condition on a document's terms. The matcher and both databases only translate the result.

Nobody knows which language a query is in. So it is read in the language of each document that it is tried on: that
language's stemmer gives the inflections, and its small words ("the", "of") need not be there.

A word that is typed with a capital is a *name*, and finds only words that have one. In a pasted headline a capital says
little, and so many words need no help, so there only acronyms are names.

People also type names all in capitals, as in APPLE and FORD. So a word needs all its capitals only if it is an everyday
one, and very short or a function word: WHO, ICE.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Literal, NamedTuple, TypeAlias

from topicwire.search.outlets import keys_sought
from topicwire.search.query import And, Chunk, Field, Near, Not, Or, Query, Quoted
from topicwire.search.terms import WITHOUT_CAPITALS, tag
from topicwire.search.words import (
    ACRONYM_MARK,
    LONGEST_ACRONYM,
    NAME_MARK,
    STEM_MARK,
    compounds_of,
    inflections_of,
    name_of,
    particles_before,
    spelling_of,
    stem_of,
    terms_of,
    words_of,
)
from topicwire.text.language import stated_language
from topicwire.text.segmentation import language_of, segment
from topicwire.text.usage import is_function_word, listed_frequency, listed_spelling
from topicwire.text.words import is_unspaced

# For each `topic:` and `storyline:` field, the ids of all the topics that it stands for, merged ones included.
# For each `folder:` field, those of its feeds.
Families = Mapping[Field, Sequence[str]]

# Each takes in the next: a term of the title counts as prominent, and a prominent one as part of the lead.
Place = Literal["anywhere", "lead", "prominent", "title"]
# The lines of `Terms` that a place has.
LINES_OF: dict[Place, tuple[str, ...]] = {
    "anywhere": ("title", "prominent", "lead", "text"),
    "lead": ("title", "prominent", "lead"),
    "prominent": ("title", "prominent"),
    "title": ("title",),
}

_SHORTEST_PREFIX = 2
_SHORTEST_ROOT = 3
_FEWEST_IN_A_HEADLINE = 4
_LONGEST_SURE_ACRONYM = 3
_MOST_REPEATS = 255  # In a regular expression of PostgreSQL.
_EVERYDAY_SHARE = 2.5e-5  # Of running text. "Shell" and "cat" have it, and "Nasa" does not.
_CASES_WITHOUT_A_STEMMER = frozenset({"uk", "be", "sk", "sl", "cs", "pl", "lv", "is", "az", "kk", "sq"})
_LAST_VOWELS = "aeiouyаеиійоуыьяю"
_COMMONEST_SHARE = 0.008  # Of running text. About ten words of a language have it.
_INITIALS = re.compile(r"\w{1,2}&\w{1,2}")  # AT&T
_CLITIC = re.compile(r"(?<=\w)['’][^\W\d_]{1,2}\b|\b(?:[^\W\d_]|qu)['’](?=\w{3})")  # Texaco's, l'état


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    place: Place = "anywhere"
    is_prefix: bool = False


@dataclass(frozen=True, slots=True)
class Phrase:
    """Two or more spellings in a row, within the title or within the text."""

    spellings: tuple[str, ...]
    in_title: bool = False


@dataclass(frozen=True, slots=True)
class Tag:
    text: str


class Run(NamedTuple):
    """Spellings in a row. The last may be only the start of one."""

    spellings: tuple[str, ...]
    is_prefix: bool = False


@dataclass(frozen=True, slots=True)
class Close:
    """Two runs with at most `distance` words between them, within the title or within the text."""

    runs: tuple[Run, Run]
    distance: int
    in_title: bool = False

    def pattern(self) -> str:
        """For a line with a space at each end. Python and PostgreSQL read it alike."""
        written = [" ".join(run.spellings) + " " * (not run.is_prefix) for run in self.runs]
        steps = [min(len(run.spellings) + self.distance, _MOST_REPEATS) for run in self.runs]
        return "|".join(f" (?={written[i]})(?:[^ ]+ ){{0,{steps[i]}}}{written[1 - i]}" for i in (0, 1))


Condition: TypeAlias = "Term | Phrase | Close | Tag | And[Condition] | Or[Condition] | Not[Condition]"


class Word(NamedTuple):
    """One of a query's. A small one need not be in a document."""

    text: str
    condition: Condition
    is_small: bool = False


def condition_in(language: str, query: Query, families: Families) -> Condition:
    """What a document in this language must meet.

    >>> condition_in("en", And((Chunk("the"), Chunk("1987"))), {})
    Term(text='1987', place='anywhere', is_prefix=False)
    """
    match query:
        case Or(parts):
            return either(condition_in(language, part, families) for part in parts)
        case Not(part):
            return Not(condition_in(language, part, families))
        case Quoted():
            return _quoted(query, language)
        case Near():
            return _near(query, language)
        case Field("source", value):
            return either(Tag(tag(*key)) for key in sorted(keys_sought(value)))
        case Field(name, value):
            if ids := families.get(query):
                return either(Tag(tag("feed" if name == "folder" else "topic", id)) for id in ids)
            return Tag(tag(name, (name == "language" and stated_language(value, "auto")) or value))
    parts = query.parts if isinstance(query, And) else (query,)
    words = [word for its in words_in([part for part in parts if isinstance(part, Chunk)], language) for word in its]
    others = [condition_in(language, part, families) for part in parts if not isinstance(part, Chunk)]
    needed = [word.condition for word in words if not word.is_small]
    if not needed and not any(any(wanted_words(other)) for other in others):
        needed = [word.condition for word in words]
    return both(needed + others)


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
    elsewhere = either(language for other in others for language in groups[other])
    return Or((And((usual, Not(elsewhere))), *(And((either(groups[other]), other)) for other in others)))


def wanted_words(condition: Condition) -> Iterator[Term | Phrase]:
    """Those that count for a document, and not against it."""
    match condition:
        case And(parts) | Or(parts):
            for part in parts:
                yield from wanted_words(part)
        case Term() | Phrase():
            yield condition


def words_in(chunks: Sequence[Chunk], language: str) -> list[list[Word]]:
    """The words of each of some chunks that stand side by side."""
    is_one_name = all(not chunk.text.islower() for chunk in chunks)
    words = [_words(chunk, language, is_one_name, has_names=True) for chunk in chunks]
    sizes = [
        sum(not word.is_small for word in its)
        for chunk, its in zip(chunks, words, strict=True)
        if not chunk.follows_and
    ]
    if sum(sizes) < _FEWEST_IN_A_HEADLINE:
        return words
    is_in_capitals = not any(chunk.text != chunk.text.upper() for chunk in chunks)
    return [_words(chunk, language, is_one_name, chunk.text.isupper() and not is_in_capitals) for chunk in chunks]


def is_everyday(word: str, language: str) -> bool:
    return listed_frequency(word, language_of(word, language)) >= _EVERYDAY_SHARE


def _words(chunk: Chunk, language: str, is_one_name: bool, has_names: bool) -> list[Word]:
    """In one name, no word is in small letters."""
    if _INITIALS.fullmatch(chunk.text):
        return [Word(chunk.text, _phrase(terms_of(chunk.text, language)[0], chunk.in_title))]
    place: Place = "title" if chunk.in_title else "anywhere"

    def condition_of(word: str) -> Condition:
        if has_names and word[0].isupper():
            return _name(word, language, place)
        return either(Term(term, place) for term in inflections_of(word, language))

    written = words_of(_CLITIC.sub(" ", chunk.text), lambda run: segment(run, language)) or words_of(chunk.text)
    has_star, words = chunk.text.endswith("*") and not chunk.text.endswith("**"), []
    for number, word in enumerate(written):
        opens_sentence = chunk.is_first and number == 0 and (not is_one_name or _is_commonest(word, language))
        is_small = _is_small(word, language, opens_sentence)
        if is_unspaced(word):
            words.append(Word(word, _phrase(terms_of(word, language)[0], chunk.in_title), is_small))
        elif has_star and number == len(written) - 1 and len(word) >= _SHORTEST_PREFIX:
            words.append(Word(word, Term(spelling_of(word), place, is_prefix=True)))
        else:
            words.append(Word(word, condition_of(word), is_small))
    compounds = [] if has_star else compounds_of(chunk.text)
    if signed := [Word(one, condition_of(one)) for one in compounds if one[-1] in "+#"]:
        return [word for word in words if word.text not in [one.text.rstrip("+#") for one in signed]] + signed
    if compounds == ["".join(written)]:
        apart = both([word.condition for word in words if not word.is_small] or [word.condition for word in words])
        return [Word(compounds[0], either([apart, condition_of(compounds[0])]), all(word.is_small for word in words))]
    return words


def _name(word: str, language: str, place: Place) -> Condition:
    spelling = spelling_of(word)
    is_no_name = len(word) <= _LONGEST_SURE_ACRONYM or _is_small(word.lower(), language, opens_sentence=False)
    if is_no_name and word.isupper() and len(word) <= LONGEST_ACRONYM and is_everyday(word, language):
        return Term(ACRONYM_MARK + spelling, place)
    # As in `inflections_of`, the spelling is also tried as a stem.
    forms: list[Condition] = [Term(term, place) for term in (name_of(word, language), NAME_MARK + spelling)]
    root = spelling.rstrip(_LAST_VOWELS)
    if language in _CASES_WITHOUT_A_STEMMER and not stem_of(word, language) and len(root) > _SHORTEST_ROOT:
        forms = [Term(NAME_MARK + root, place, is_prefix=True)]
    if not is_everyday(word, language):
        forms.append(And((Term(spelling, place), Tag(WITHOUT_CAPITALS))))
    return either(forms)


def _quoted(quoted: Quoted, language: str) -> Condition:
    """Its words in a row. Each name of it must have its capital somewhere in the document."""
    chunks = quoted.text.split()
    place: Place = "title" if quoted.in_title else "anywhere"
    rows = [_phrase(run.spellings, quoted.in_title) for run in _runs(quoted, language)]
    written = [word for chunk in chunks for word in words_of(chunk)]
    compounds = [one for chunk in chunks for one in compounds_of(chunk)]
    signed = [
        either(Term(term, place) for term in inflections_of(one, language)) for one in compounds if one[-1] in "+#"
    ]
    if compounds == ["".join(written)]:
        rows.append(Term(spelling_of(compounds[0]), place))
        written = []
    names = [word for word in written if word[0].isupper() and (len(written) == 1 or not _is_commonest(word, language))]
    is_headline = len(written) >= _FEWEST_IN_A_HEADLINE
    return both([either(rows), *signed, *(_name(name, language, place) for name in names if not is_headline)])


def _near(near: Near, language: str) -> Condition:
    """Only spellings have places in a text. So a word is looked for by its root, and must also match as a whole."""
    pairs = [
        (one, other, Close((run, other_run), near.distance, one.in_title or other.in_title))
        for one in near.left
        for other in near.right
        for run in _runs(one, language)[:1]
        for other_run in _runs(other, language)[:1]
    ]
    sides = {side: condition_in(language, side, {}) for side in (*near.left, *near.right)}
    return either(both([sides[one], sides[other], close]) for one, other, close in pairs)


def _runs(side: Chunk | Quoted, language: str) -> list[Run]:
    """The ways in which it may stand in a line, the plainest first."""
    first, *rest = spellings = [one for chunk in side.text.split() for one in terms_of(chunk, language)[0]]
    if isinstance(side, Quoted):
        return [Run((particle + first, *rest)) for particle in particles_before(first)]
    if side.text.endswith("*") and len(spellings[-1]) >= _SHORTEST_PREFIX:
        return [Run(tuple(spellings), is_prefix=True)]
    stem = (stem_of(words_of(side.text)[-1], language) or "").removeprefix(STEM_MARK)
    root = "".join(
        a for a, _ in takewhile(lambda pair: eq(*pair), zip(spellings[-1], stem.removesuffix("e"), strict=False))
    )
    return [Run((*spellings[:-1], root), is_prefix=True) if len(root) >= _SHORTEST_ROOT else Run(tuple(spellings))]


def _is_commonest(word: str, language: str) -> bool:
    """Such a word adds nothing to a name, as in "The Hague". Others do, as in "Will Smith" and "Under Armour"."""
    return listed_frequency(word, language_of(word, language)) >= _COMMONEST_SHARE


def _is_small(word: str, language: str, opens_sentence: bool) -> bool:
    """A capital makes a name of it, as in "US" and "Theresa May"."""
    if word[0].isdigit() or word not in (word.lower(), word.capitalize() if opens_sentence else None):
        return False
    language = language_of(word, language)
    return is_function_word(listed_spelling(word, language), language)


def _phrase(spellings: Sequence[str], in_title: bool) -> Condition:
    if len(spellings) > 1:
        return Phrase(tuple(spellings), in_title)
    return Term(spellings[0], "title" if in_title else "anywhere")


def either(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(dict.fromkeys(conditions))
    return Or(parts) if len(parts) > 1 else parts[0]


def both(conditions: Iterable[Condition]) -> Condition:
    parts = tuple(dict.fromkeys(conditions))
    return And(parts) if len(parts) > 1 else parts[0]
