"""The stretches of one article that may be names. `names.py` judges them by what the other articles show."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from itertools import compress, count, pairwise
from operator import not_
from typing import NamedTuple

from icu4py.breakers import WordBreaker

from topicwire.text.name_parts import (
    ALSO_SURNAMES,
    CONJUNCTIONS,
    LEGAL_FORMS,
    LINKS,
    PARTICLES,
    has_relatives,
    is_chinese_name,
    is_german_noun,
    is_title,
    places,
)
from topicwire.text.segmentation import language_of, segment
from topicwire.text.sentences import is_abbreviation
from topicwire.text.usage import (
    calendar_abbreviations,
    calendar_names,
    function_words,
    listed_frequency,
    word_frequencies,
)
from topicwire.text.words import is_unspaced

# Shares of running text. "Bank" is an everyday word, and "Buffett" is a rare one.
EVERYDAY, RARE = 3e-5, 3e-6

_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fc\u3400-\u9fff\uac00-\ud7af"
# With the vowel marks of Latin, Hebrew, Arabic and the Indian scripts.
_LETTERS = f"(?:[^\\W_{_UNSPACED}]|[\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0dff])+"
_WORD = re.compile(f"((?:[^\\W\\d]\\.){{2,}}|{_LETTERS}(?:[-&'’]{_LETTERS})*|[{_UNSPACED}][{_UNSPACED}·]*|&)")
# The same for text with no letters but those of ASCII, and three times as quick.
_PLAIN_WORD = re.compile(r"((?:[A-Za-z_]\.){2,}|[A-Za-z0-9]+(?:[-&'’][A-Za-z0-9]+)*|&)")
_NOT_PLAIN = re.compile("[^\x00-\x7f\u2010-\u2027£€]")
# Chinese headlines use the last character as a bar.
_NO_WORD = re.compile(r"(?:https?://|www\.|[@#])\S+|丨")
_SIGN_OF_NO_WORD = re.compile("[/@#丨]|www")
_BEFORE_AN_OPENING = re.compile(r"[.!?:…|\"“„«‘(\[¿¡•–—]|\s['-]")
# The ending of "Oslo's" and "İzmir'de", and the tail of "Oslo-based".
_TAIL = re.compile(r"['’][a-zçğıöşü]{1,4}$|(?:-[a-z]{4,}|-led|-run)+$")
# The article of "l'Italie", and the head of "anti-Trump".
_HEAD = re.compile(r"(?:[a-z]{1,4}|[LD])['’]|(?!al-|el-)[a-z]+-|(?:Ex|Anti|Pro)-")
# "L'incident" and "I'm".
_ELIDED = re.compile(r"\w['’][a-zà-ÿ]")
# An article, a number or an adjective.
_BEFORE_A_GERMAN_NOUN = re.compile(
    r"d(?:er|ie|as|e[mns])|[kms]?eine?[mnrs]?|ihre?[mnrs]?|[aiz]u?[mr]|vom|beim|ins|\d+|\w{3,}e[mrs]"
)
_CONJUNCTION = re.compile(f" ({'|'.join(sorted(CONJUNCTIONS))}) (?![a-z])")
_LONGEST_NAME = 6
# One of the commonest surnames, and a given name.
_KOREAN_PERSON = re.compile("[김이박최정강조윤장임한오서신권황안송전홍유고문양손배백허남심노하곽]..")
_KOREAN_VERB = re.compile("[다네요까죠며면고는던할될한된해돼서야나게듯냐은을]$")


class Sign(IntEnum):
    """What the capitals of a stretch show."""

    CLEAR = auto()
    # Its first word opens a sentence.
    OPENING = auto()
    # Nothing: its line gives a capital to every word.
    NONE = auto()
    # Its script has none, and it only looks like a name, as a word does that the language's list lacks.
    UNCASED = auto()


class Mention(NamedTuple):
    words: tuple[str, ...]
    sign: Sign


class Line(NamedTuple):
    """`words` are as written, with a compound such as "re-open" as one."""

    words: list[str]
    mentions: list[Mention]
    # By the place of a mention: the conjunction that is all that parts it from the next.
    links: dict[int, str]


@lru_cache(maxsize=1024)  # Outlets copy each other's paragraphs.
def read_line(text: str, language: str) -> Line:
    """
    >>> [one.words for one in read_line("He met Prime Minister Anna Lind at the Bank of Norway.", "en").mentions]
    [('Anna', 'Lind'), ('Bank', 'of', 'Norway')]
    """
    text = unicodedata.normalize("NFKC", _NO_WORD.sub("|", text) if _SIGN_OF_NO_WORD.search(text) else text)
    is_plain = not _NOT_PLAIN.search(text)
    pieces = (_PLAIN_WORD if is_plain else _WORD).split(text)
    # Lines are kept, so they share their words.
    gaps, words = pieces[::2], list(map(sys.intern, pieces[1::2]))
    mentions = list(_by_capitals(words, gaps, language))
    if not is_plain:
        mentions += _without_capitals(words, gaps, language)
    return Line(words, mentions, _links(mentions, text))


def _links(mentions: list[Mention], text: str) -> dict[int, str]:
    conjunctions = set(_CONJUNCTION.findall(text))
    return {
        place: word
        for word in sorted(conjunctions)
        for place, (one, other) in enumerate(pairwise(mentions))
        if f"{one.words[-1]} {word} {other.words[0]}" in text
    }


def _by_capitals(words: list[str], gaps: list[str], language: str) -> Iterator[Mention]:
    small = function_words(language)
    is_blind = not any(
        word.islower() and len(word) > 2 and word not in small and word not in PARTICLES for word in words
    ) and not any(word[0].isalpha() and word.lower() == word.upper() for word in words)
    end = 0
    for start in compress(count(), map(not_, map(str.islower, words))):
        if start >= end and _has_capital(words[start]):
            run, end = _run_at(start, words, gaps, language)
            is_opening = start == 0 or (gaps[start] != " " and bool(_BEFORE_AN_OPENING.search(gaps[start])))
            previous = words[start - 1] if start and language == "de" else ""
            yield from _in_run(tuple(run), previous, is_opening, is_blind, language)


@lru_cache(maxsize=2**13)
def _in_run(run: tuple[str, ...], previous: str, is_opening: bool, is_blind: bool, language: str) -> list[Mention]:
    """The articles of one story have the same runs again and again."""
    is_shouted = len(run) > 1 and all(word.isupper() and len(word) > 3 for word in run)
    is_headline = sum(word.istitle() and word.casefold() in function_words(language) for word in run[1:]) > 1
    sign = Sign.NONE if is_blind or is_shouted or is_headline else Sign.OPENING if is_opening else Sign.CLEAR
    mentions = []
    for part, place in _parts_of(list(run), sign, language):
        name = _without_nouns(part, "" if place else previous) if language == "de" else part
        if name and (len(name) <= _LONGEST_NAME or sign is Sign.NONE):
            is_inside = sign is Sign.OPENING and (place or len(name) < len(part))
            mentions.append(Mention(tuple(name), Sign.CLEAR if is_inside else sign))
    return mentions


def _has_capital(word: str) -> bool:
    return word[0].isalpha() and word != word.lower() and not _ELIDED.match(word)


def _run_at(start: int, words: list[str], gaps: list[str], language: str) -> tuple[list[str], int]:
    """Words with capitals that follow each other, with the particles between them, and the place after them."""
    run, end = list[str](), start
    while True:
        word, end = words[end], end + 1
        if not run and not word.isalpha() and (head := _HEAD.match(word)) and _has_capital(word[head.end() :]):
            word = word[head.end() :]
        if not word.isalpha() and (tail := _TAIL.search(word)) and _has_capital(word[: tail.start()]):
            return [*run, word[: tail.start()]], end
        is_cut_short = gaps[end] == ". " and word[0].isupper() and is_abbreviation(word, language)
        is_cut_short = is_cut_short and word.casefold() not in LEGAL_FORMS
        run.append(word + "." if is_cut_short else word)
        following = end
        while following < len(words) and words[following] in PARTICLES and gaps[following + 1] == " ":
            following += 1
        if following > end and words[end] not in LINKS and words[end] in function_words(language):
            return run, end
        if following == len(words) or not (gaps[end] == " " or is_cut_short) or not _has_capital(words[following]):
            return run, end
        run += words[end:following]
        end = following


def _parts_of(run: list[str], sign: Sign, language: str) -> Iterator[tuple[list[str], int]]:
    """A run without its titles, dates and small words. Each part comes with its place in the run."""
    start, calendar = 0, calendar_names(language)
    for place, word in enumerate([*run, ""]):
        folded, before = word.casefold().rstrip("."), run[start:place]
        is_small = folded in function_words(language) and word not in PARTICLES and word not in ("US", "WHO")
        # Inside a name it is a surname or an initial: "Theresa May", "John A. Smith".
        is_small = is_small and not (before and sign is not Sign.NONE and (len(folded) > 2 or word.endswith(".")))
        is_date = (folded in calendar or word.rstrip(".") in calendar_abbreviations(language)) and (
            not before or before[-1] in PARTICLES or folded in calendar_names(language, ("days",))
        )
        # "Bank of England" is one name, and "Warren Buffett of Omaha" is two.
        is_link = bool(before) and word in LINKS and word in function_words(language)
        is_link = is_link and not has_relatives(before[-1], language) and (word == "of" or len(before) > 1)
        if is_title(word, language) and (place + 1 < len(run) or not before or folded not in ALSO_SURNAMES):
            # What stands before a title belongs to it: "Prime Minister", "Health Secretary".
            before = [one for one in before if one.casefold() in places(language) or one.isupper()][:1]
        elif word and not (is_small or is_date or is_link or (before and folded in LEGAL_FORMS)):
            continue
        kept = [index for index, one in enumerate(before) if one not in PARTICLES]
        if kept:
            yield before[kept[0] : kept[-1] + 1], start + kept[0]
        start = place + 1


def _without_nouns(words: list[str], previous: str) -> list[str]:
    """German gives every noun a capital, so there a name begins at the first word that is no noun."""
    for place, word in enumerate(words):
        # An adjective has a capital only in a name: "Deutsche Bank".
        is_adjective = word.endswith(("sche", "schen")) and place + 1 < len(words)
        if word.casefold() in places("de") or word.isupper() or is_adjective:
            return words[place:]
        is_counted = place == 0 and len(words) == 1 and _BEFORE_A_GERMAN_NOUN.fullmatch(previous.casefold())
        is_everyday = place + 1 == len(words) and listed_frequency(word, "de") >= 2 * EVERYDAY
        if not (word in PARTICLES or is_counted or is_everyday or is_german_noun(word)):
            # It ends before a noun that it owns: "Merkels Zukunft".
            owned = (at for at in range(place + 1, len(words)) if words[at - 1].endswith("s") or words[at - 1] == "von")
            end = next((at for at in owned if is_german_noun(words[at])), len(words))
            return [] if words[end - 1] == "von" else words[place:end]
    return []


def _without_capitals(words: list[str], gaps: list[str], language: str) -> Iterator[Mention]:
    # A Korean headline names who acts, and then has a comma.
    first = 1 if gaps[0].endswith("[") else 0
    is_actor = language == "ko" and len(words) > first + 1 and gaps[first + 1] == ", " and is_unspaced(words[first])
    if is_actor and len(words[first]) > 1 and listed_frequency(words[first], "ko") < 5 * EVERYDAY:
        yield Mention((words[first],), Sign.UNCASED)
    unlisted: list[str] = []
    for word, gap in zip([*words, ""], gaps, strict=True):
        is_uncased = word[:1].isalpha() and word.lower() == word.upper()
        sign = _sign_of(word, language) if is_uncased and not is_unspaced(word) else None
        if unlisted and (sign is not Sign.UNCASED or gap != " "):
            yield Mention(tuple(unlisted), Sign.UNCASED)
            unlisted = []
        if sign is Sign.UNCASED:
            unlisted.append(word)
        elif sign:
            yield Mention((word,), sign)
        elif is_uncased and is_unspaced(word):
            yield from _in_unspaced(word, language)


def _in_unspaced(run: str, language: str) -> Iterator[Mention]:
    """A dot stands between the parts of a foreign name, as in 沃伦·巴菲特."""
    parts = [_with_listed_names(segment(part, language)) for part in re.split("[·・]", run)]
    for place, words in enumerate(parts):
        following = parts[place + 1] if place + 1 < len(parts) else []
        is_joined = bool(words and following) and language != "ko" and bool(_sign_of(following[0], language))
        if is_joined and _sign_of(words[-1].rpartition("·")[2], language):
            following[0] = words.pop() + ("・" if language == "ja" else "·") + following[0]
        for word in words:
            if sign := Sign.CLEAR if "·" in word or "・" in word else _sign_of(word, language):
                yield Mention((word,), sign)


def _with_listed_names(words: list[str]) -> list[str]:
    """Joins the words of the longest name that the Chinese dictionary has."""
    joined: list[str] = []
    while words:
        lengths = range(min(len(words), _LONGEST_NAME), 1, -1) if language_of(words[0], "") == "zh" else ()
        length = next((length for length in lengths if is_chinese_name("".join(words[:length]))), 1)
        joined.append("".join(words[:length]))
        words = words[length:]
    return joined


def _sign_of(word: str, language: str) -> Sign | None:
    """For a word in a script without capitals."""
    language = language_of(word, language)
    if len(word) < 2:
        return None
    if word in places(language) or (language == "zh" and is_chinese_name(word)):
        return Sign.CLEAR
    is_person = language == "ko" and _KOREAN_PERSON.fullmatch(word) and not _KOREAN_VERB.search(word)
    if is_person and max(listed_frequency(word, "ko"), listed_frequency(word[:2], "ko")) < EVERYDAY / 3:
        return Sign.UNCASED
    if not word_frequencies(language) or listed_frequency(word, language):
        return None
    if language == "zh" and len(list(WordBreaker(word, ""))) == 1:  # ICU's dictionary has few names.
        return None
    if language in ("ko", "ja", "zh"):
        halves = ((word[:cut], word[cut:]) for cut in range(2, len(word)))
        if _KOREAN_VERB.search(word) or any(all(listed_frequency(half, language) for half in two) for two in halves):
            return None
    return Sign.UNCASED if len(word) > 2 else None
