"""Turns a plain question into queries.

A search wants all its words, and no article says "what happened with Tesla this week". The subject must be told from
the wording around it, and without a list of such words for each language. Two measures do that:

- A name, or a word that is rare in the language, is the question's *anchor*. It is never given up, so a subject that
  the stream lacks finds nothing, and not the stories that share a word such as "week". In a script without
  capitals, names are known from dictionaries.
- A word's *lift* is how much commoner it is in the stream's titles than in the language. Subjects have a high one.

The first query has all words with enough lift. Each next one gives up the word with the least. An everyday word may
matter all the same, as "economy" does after a country's name. So one more query looks for those in titles.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from topicwire.archive.index import find_documents
from topicwire.archive.view import View
from topicwire.search.query import And, Chunk, Query, parse_query
from topicwire.service.reading.selection import DocumentFilter, matcher_for, selection_of
from topicwire.service.service import Service
from topicwire.text.language import DEFAULT_LANGUAGE, detect_language
from topicwire.text.name_parts import CONJUNCTIONS, LINKS, PARTICLES, is_chinese_name, places
from topicwire.text.periods import Period, without_period
from topicwire.text.segmentation import language_of, segment
from topicwire.text.usage import frequency_of, is_function_word, listed_spelling
from topicwire.text.words import is_unspaced, split_words

_QUESTION_MARK = re.compile(r"[?？؟]\s*$")
_QUOTED = re.compile(r'["“„][^"“”„]+["“”]')
_CLITIC = re.compile(r"['’]\w{1,2}$|^\w{1,2}['’](?=\w{3})")
_LINKED = re.compile(rf"\b(\w+) (?:{'|'.join(LINKS)}) (\w+)")
# As shares of running text. "Latest" and "yesterday" are everyday words, and most names are rare ones.
_EVERYDAY, _RARE, _RAREST = 5e-5, 1e-5, 1e-6
# Without spaces a word is also found inside longer ones. So the "news" that ends a question may have lift by chance.
_TOO_COMMON_WITHOUT_SPACES = 3e-4
_WORDS_A_TITLE = 10
_LEAST_LIFT = 4
_MOST_WORDS = 6
_INSIDE_NAMES = PARTICLES | CONJUNCTIONS | {"the"}


class Question(NamedTuple):
    """`queries` are to be tried in order. A sentence that names no subject has none."""

    queries: list[str]
    is_sentence: bool
    with_everyday_words: str | None = None
    period: Period | None = None


class _Word(NamedTuple):
    text: str
    frequency: float
    is_name: bool
    is_opening: bool = False
    is_closing: bool = False

    @property
    def is_caseless(self) -> bool:
        return _is_caseless(self.text)

    @property
    def is_chinese(self) -> bool:
        return language_of(self.text, "") == "zh"

    @property
    def may_be_command(self) -> bool:
        """Such as "Summarize" at the start. Chinese begins with the subject, and asks by saying a verb twice."""
        return self.text == 2 * self.text[0] if self.is_chinese else self.is_opening


async def read_question(service: Service, stream: str, text: str) -> Question:
    """What is written in the query language stays as it is. Bare words are first tried as they are."""
    is_asked = bool(_QUESTION_MARK.search(text))
    rest = _QUOTED.sub(" ", text) if is_asked else text
    if not (any(map(str.isalnum, rest)) and _is_plain(parse_query(rest))):
        return Question([text], False)
    record, phrases = await service.archive.record(stream), _QUOTED.findall(text) if is_asked else []

    def read(view: View, _: float) -> Question:
        @cache
        def count(word: str) -> int:
            """Of the titles that have it."""
            selection = selection_of(view, matcher_for(view, f"title:{word}", record.settings), DocumentFilter())
            return find_documents(view, selection, "recent", 0, 1)[1]

        usual = next(iter(view.stream.languages.split()), DEFAULT_LANGUAGE)
        languages = [detect_language(rest, "", usual), usual]
        words, small_words = _words_in(rest, languages)
        is_sentence = is_asked or (bool(small_words) and not _is_bare_subject(words, small_words))
        timeless, period = without_period(rest, languages) if is_sentence else (rest, None)
        if period:
            words = _words_in(timeless, languages)[0]
        expected = max(record.document_count, 1) * _WORDS_A_TITLE
        lifts = {}
        for word in _rejoined(words, rest, count):
            lift = count(word.text) / (expected * max(word.frequency, _RAREST))
            # German gives every noun a capital, and English "Monday". So an everyday word needs more to be a name.
            is_likely = word.frequency < _EVERYDAY or lift >= _LEAST_LIFT or _is_sure_name(word, rest, languages[0])
            lifts[word._replace(is_name=word.is_name and is_likely)] = lift
        choices = _choices(lifts, bool(phrases))
        queries = [" ".join(phrases + chosen) for chosen in choices]
        if not is_sentence:  # Bare words begin with no command, so a rare first one is not given up.
            kept = queries if all(one.frequency >= _RARE or lifts[one] for one in list(lifts)[:1]) else []
            return Question(list(dict.fromkeys([text, *kept])), False)
        unused = [one.text for one in lifts if choices and lifts[one] and one.text not in choices[0]]
        return Question(queries, True, f"title:({queries[-1]} ({' OR '.join(unused)}))" if unused else None, period)

    return await service.search.read(record, [text], read)


def _is_plain(query: Query) -> bool:
    if isinstance(query, And):
        return all(map(_is_plain, query.parts))
    return isinstance(query, Chunk) and not query.in_title and "*" not in query.text


def _words_in(text: str, languages: list[str]) -> tuple[list[_Word], list[str]]:
    """The rarest few that are no function words, in their order. Also the function words."""
    written = []
    for chunk in text.split():
        parts = split_words(chunk, lambda run: segment(run, languages[0]))
        # AT&T and COVID-19 stay whole, since a search reads them better so.
        is_whole = chunk.isascii() and len(parts) > 1 and re.fullmatch(r"\w+([&.-]\w+)+\W*", chunk)
        written += [chunk.rstrip("?!.,;:")] if is_whole else [_CLITIC.sub("", part) for part in parts]
    written = list(filter(None, written))
    # A sentence in a script without capitals does not begin with one, so there a first capital shows a name.
    first_name_at = 0 if any(map(_is_caseless, written)) else 1
    words, small_words = {}, []
    for place, word in enumerate(written):
        spellings = [(listed_spelling(word, language), language) for language in languages]
        is_acronym = len(word) > 1 and word.isupper() and not text.isupper()
        if not is_acronym and any(is_function_word(*one) for one in spellings):
            small_words.append(word)
        else:
            frequency = _RARE if is_acronym else max(frequency_of(*one) for one in spellings)
            has_capital = word[0].isupper() and place >= first_name_at
            is_name = is_acronym or has_capital or _is_listed_name(word, languages[0])
            is_opening, is_closing = place == 0 and len(written) > 1, 0 < place == len(written) - 1
            words[word] = _Word(word, frequency, is_name, is_opening, is_closing)
    rarest = sorted(words.values(), key=lambda one: one.frequency)[:_MOST_WORDS]
    return [one for one in words.values() if one in rarest], small_words


def _is_bare_subject(words: list[_Word], small_words: list[str]) -> bool:
    """As "The Last of Us" and "war in Ukraine" are. "Tell me about Ukraine" and "Anything on Ukraine" are not."""
    others = [one for one in small_words if not one[0].isupper() and one not in _INSIDE_NAMES]
    begins_with_word = any(one.is_opening for one in words)
    return all(one.is_name for one in words[1:]) and len(others) <= (1 if begins_with_word else 0)


def _rejoined(words: list[_Word], text: str, count: Callable[[str], int]) -> list[_Word]:
    """A dictionary cuts up the names that it lacks. This puts them together again."""
    whole = words[:1]
    for word in words[1:]:
        last = whole[-1]
        if last.text + word.text in text and _are_one_word(last, word, count):
            whole[-1] = _Word(last.text + word.text, min(last.frequency, word.frequency), last.is_name or word.is_name)
        else:
            whole.append(word)
    return whole


def _are_one_word(first: _Word, second: _Word, count: Callable[[str], int]) -> bool:
    """If one is a character that is hardly a word, or if many of the titles that have the rarer one have them whole."""
    if not (is_unspaced(first.text) and is_unspaced(second.text)):
        return False
    characters = [one for one in (first, second) if len(one.text) == 1]
    if any(one.frequency < _EVERYDAY for one in characters):
        return True
    # What is left of a name without one character is often a part of other names too.
    least_share = 0.25 if characters else 0.5
    return count(f'"{first.text}{second.text}"') >= least_share * min(count(first.text), count(second.text)) > 0


def _is_caseless(word: str) -> bool:
    return word[0].isalpha() and word.lower() == word.upper()


def _is_sure_name(word: _Word, text: str, language: str) -> bool:
    """One from a dictionary, or a part of one such as "Bank of England"."""
    is_linked = any(word.text in pair and all(map(str.istitle, pair)) for pair in _LINKED.findall(text))
    return is_linked or word.is_caseless or word.text.casefold() in places(language)


def _is_listed_name(word: str, language: str) -> bool:
    if not _is_caseless(word):
        return False
    language = language_of(word, language)
    return word in places(language) or (language == "zh" and is_chinese_name(word))


def _choices(lifts: dict[_Word, float], has_phrase: bool) -> list[list[str]]:
    """Ever fewer of the words. A phrase in quotes is an anchor already.

    >>> words = _Word("happened", 1e-4, False), _Word("Tesla", 3e-6, True), _Word("recall", 2e-5, False)
    >>> _choices(dict(zip(words, (5, 50, 13))), False)
    [['Tesla', 'recall'], ['Tesla']]
    """
    names = [one for one in lifts if one.is_name]
    anchor = None if has_phrase else _anchor(lifts)
    lifted = [one for one in lifts if lifts[one] >= _LEAST_LIFT and not one.is_name]
    closing = [one for one in lifted if one.is_closing and is_unspaced(one.text)]
    lifted = [one for one in lifted if one not in closing or one.frequency < _TOO_COMMON_WITHOUT_SPACES]
    if anchor or has_phrase:
        lifted = [one for one in lifted if one.frequency < _EVERYDAY]
    others = [one for one in (*names, *lifted) if one != anchor]
    optional = sorted(others, key=lambda one: (not one.is_name, -lifts[one], one.text))
    counts = range(len(optional), -1 if anchor or has_phrase else 0, -1)
    return [[one.text for one in lifts if one == anchor or one in optional[:count]] for count in counts]


def _anchor(lifts: dict[_Word, float]) -> _Word | None:
    """The rarest word of the likeliest kind."""
    # The last of several words without capitals mostly says what is wanted, such as "developments".
    last = [one for one in list(lifts)[1:][-1:] if one.is_caseless]
    words = [one for one in lifts if one not in last and (lifts[one] or not one.may_be_command)]
    caseless, chinese = [one for one in words if one.is_caseless], [one for one in words if one.is_chinese]
    # Without capitals, a name that no dictionary has is an uncommon word that the titles use much. It is likelier than
    # a rare word that they lack, which may be a form of a verb. But Chinese words have no forms.
    unlisted = [one for one in caseless if one.frequency < _EVERYDAY and lifts[one] >= _LEAST_LIFT]
    unlisted += [one for one in chinese if one.frequency < _RARE]
    # A brand may be an ordinary word, which the titles use at least as much as the language does.
    brands = [one for one in chinese if len(one.text) > 1 and lifts[one] >= 1]
    kinds = (
        [one for one in lifts if one.is_name] + unlisted,
        [one for one in words if one.frequency < _RARE],
        [one for one in brands if one.frequency < _TOO_COMMON_WITHOUT_SPACES],
        [one for one in caseless if one.frequency < _EVERYDAY and lifts[one] and not one.is_closing],
        [one for one in last if one.frequency < (_TOO_COMMON_WITHOUT_SPACES if lifts[one] >= 1 else _RARE)],
    )
    return min(next(filter(None, kinds), []), key=lambda one: one.frequency, default=None)
