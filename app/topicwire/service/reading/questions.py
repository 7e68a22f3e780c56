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
from typing import NamedTuple

from topicwire.archive.index import find_documents
from topicwire.archive.view import View
from topicwire.search.query import And, Chunk, Query, parse_query
from topicwire.service.reading.selection import DocumentFilter, matcher_for, selection_of
from topicwire.service.service import Service
from topicwire.text.language import DEFAULT_LANGUAGE, detect_language
from topicwire.text.name_parts import is_chinese_name, places
from topicwire.text.periods import Period, without_period
from topicwire.text.segmentation import language_of, segment
from topicwire.text.usage import frequency_of, is_function_word, listed_spelling
from topicwire.text.words import is_unspaced, split_words

_QUESTION_MARK = re.compile(r"[?？؟]\s*$")
_QUOTED = re.compile(r'["“„][^"“”„]+["“”]')
_CLITIC = re.compile(r"['’]\w{1,2}$|^\w{1,2}['’](?=\w{3})")
# As shares of running text. "Latest" and "yesterday" are everyday words, and most names are rare ones.
_EVERYDAY, _RARE, _RAREST = 5e-5, 1e-5, 1e-6
# Without spaces a word is also found inside longer ones. So the "news" that ends a question may have lift by chance.
_TOO_COMMON_WITHOUT_SPACES = 3e-4
_WORDS_A_TITLE = 10
_LEAST_LIFT = 4
_MOST_WORDS = 6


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


async def read_question(service: Service, stream: str, text: str) -> Question:
    """What is written in the query language stays as it is. Bare words are first tried as they are."""
    is_asked = bool(_QUESTION_MARK.search(text))
    rest = _QUOTED.sub(" ", text) if is_asked else text
    if not (any(map(str.isalnum, rest)) and _is_plain(parse_query(rest))):
        return Question([text], False)
    record, phrases = await service.archive.record(stream), _QUOTED.findall(text) if is_asked else []

    def read(view: View, _: float) -> Question:
        def count(query: str) -> int:
            selection = selection_of(view, matcher_for(view, query, record.settings), DocumentFilter())
            return find_documents(view, selection, "recent", 0, 1)[1]

        usual = next(iter(view.stream.languages.split()), DEFAULT_LANGUAGE)
        words, has_small_words = _words_in(rest, languages := [detect_language(rest, "", usual), usual])
        is_sentence = is_asked or (has_small_words and not all(word.is_name for word in words[1:]))
        timeless, period = without_period(rest, languages) if is_sentence else (rest, None)
        if period:
            words, _ = _words_in(timeless, languages)
        words = _with_whole_names(words, rest, lambda word: count(f"title:{word}"))
        expected = max(record.document_count, 1) * _WORDS_A_TITLE
        lifts = {one: count(f"title:{one.text}") / (expected * max(one.frequency, _RAREST)) for one in words}
        choices = _choices(lifts, bool(phrases))
        queries = [" ".join(phrases + chosen) for chosen in choices]
        if not is_sentence:  # Bare words begin with no command, so a rare first one is not given up.
            kept = queries if not words or words[0].frequency >= _RARE or lifts[words[0]] else []
            return Question(list(dict.fromkeys([text, *kept])), False)
        unused = [one.text for one in words if choices and lifts[one] and one.text not in choices[0]]
        return Question(queries, True, f"title:({queries[-1]} ({' OR '.join(unused)}))" if unused else None, period)

    return await service.search.read(record, [text], read)


def _is_plain(query: Query) -> bool:
    if isinstance(query, And):
        return all(map(_is_plain, query.parts))
    return isinstance(query, Chunk) and not query.in_title and "*" not in query.text


def _words_in(text: str, languages: list[str]) -> tuple[list[_Word], bool]:
    """The rarest few that are no function words, in their order. Also whether there were function words."""
    written = []
    for chunk in text.split():
        parts = split_words(chunk, lambda run: segment(run, languages[0]))
        # AT&T and COVID-19 stay whole, since a search reads them better so.
        is_whole = chunk.isascii() and len(parts) > 1 and re.fullmatch(r"\w+([&.-]\w+)+\W*", chunk)
        written += [chunk.rstrip("?!.,;:")] if is_whole else [_CLITIC.sub("", part) for part in parts]
    words, has_small_words = {}, False
    for place, word in enumerate(filter(None, written)):
        spellings = [(listed_spelling(word, language), language) for language in languages]
        is_acronym = len(word) > 1 and word.isupper() and not text.isupper()
        if not is_acronym and any(is_function_word(*one) for one in spellings):
            has_small_words = True
        else:
            frequency = _RARE if is_acronym else max(frequency_of(*one) for one in spellings)
            # A sentence in a script without capitals does not begin with one, so there a first capital shows a name.
            has_capital = word[0].isupper() and (place > 0 or any(map(_is_caseless, filter(None, written))))
            is_name = is_acronym or has_capital or _is_listed_name(word, languages[0])
            words[word] = _Word(
                word, frequency, is_name, place == 0 and len(written) > 1, 0 < place == len(written) - 1
            )
    rarest = sorted(words.values(), key=lambda one: one.frequency)[:_MOST_WORDS]
    return [one for one in words.values() if one in rarest], has_small_words


def _with_whole_names(words: list[_Word], text: str, count: Callable[[str], int]) -> list[_Word]:
    """A dictionary may cut the last character off a name. It is put back if most titles with the rest have it too."""
    whole = words[:1]
    for word in words[1:]:
        last, joined = whole[-1], whole[-1].text + word.text
        is_cut = len(word.text) == 1 and is_unspaced(word.text) and last.frequency < _RARE and joined in text
        if is_cut and 2 * count(joined) >= count(last.text) > 0:
            whole[-1] = last._replace(text=joined, is_name=True)
        else:
            whole.append(word)
    return whole


def _is_caseless(word: str) -> bool:
    return word[0].isalpha() and word.lower() == word.upper()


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
    # German gives every noun a capital, so an everyday word needs lift to pass for a name.
    likely = [one for one in lifts if one.is_caseless or one.frequency < _EVERYDAY or lifts[one] >= _LEAST_LIFT]
    names = [one for one in likely if one.is_name]
    # A first word that no title has may be a command, such as "Summarize".
    rare = [one for one in lifts if one.frequency < _RARE and (lifts[one] or not one.is_opening)]
    # Without capitals, a name that no dictionary has is an uncommon word that the titles use much. It is likelier than
    # a rare word that they lack, which may be a form of a verb. But Chinese words have no forms.
    unlisted = [one for one in lifts if one.is_caseless and one.frequency < _EVERYDAY and lifts[one] >= _LEAST_LIFT]
    unlisted += [one for one in lifts if one.frequency < _RAREST and language_of(one.text, "") == "zh"]
    # A brand may be an ordinary word. The last word is passed over: it says what is wanted, such as "developments".
    uncommon = [one for one in lifts if one.is_caseless and one.frequency < _EVERYDAY and lifts[one]]
    anchors = names + unlisted or rare or [one for one in uncommon if not one.is_closing]
    anchor = None if has_phrase else min(anchors, key=lambda one: one.frequency, default=None)
    lifted = [one for one in lifts if lifts[one] >= _LEAST_LIFT and one != anchor and one not in names]
    closing = [one for one in lifted if one.is_closing and is_unspaced(one.text)]
    lifted = [one for one in lifted if one not in closing or one.frequency < _TOO_COMMON_WITHOUT_SPACES]
    if anchor or has_phrase:
        lifted = [one for one in lifted if one.frequency < _EVERYDAY]
    others = [one for one in (*names, *lifted) if one != anchor]
    optional = sorted(others, key=lambda one: (not one.is_name, -lifts[one], one.text))
    counts = range(len(optional), -1 if anchor or has_phrase else 0, -1)
    return [[one.text for one in lifts if one == anchor or one in optional[:count]] for count in counts]
