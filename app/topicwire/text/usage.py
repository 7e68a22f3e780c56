"""How common a word is in its language at large. A new stream has no counts of its own to go by."""

import gzip
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import msgpack
import stopwordsiso

# Written out, because the most frequent English words include ones that news turns on: new, people, war.
# Acronyms that look like these (US, WHO, IT) are told apart by their capitals.
_ENGLISH_FUNCTION_WORDS = frozenset(
    """
    a about above according across after again against all almost along already also although always am among an and
    another any anyone anything are aren't around as at be because been before being below between both but by can
    can't cannot could couldn't did didn't do does doesn't doing don't down during each either else even ever every
    few for from further had hadn't has hasn't have haven't having he her here hers herself him himself his how
    however i if in including into is isn't it its itself just many may me might more most much must my myself
    neither no nor not now of off on once only onto or other others our ours ourselves out over own per quite rather
    said same say saying says shall she should shouldn't since so some someone something still such than that the
    their theirs them themselves then there these they this those though through thus to told too toward towards
    under until up upon us very via was wasn't we were weren't what when where whether which while who whom whose
    why will with within without won't would wouldn't yet you your yours yourself yourselves
    """.split()  # noqa: SIM905
)
# Roughly the hundred most frequent words of a language.
FUNCTION_WORD_FREQUENCY = 9e-4
_SHARED_LISTS = {"hr": "sh", "sr": "sh", "bs": "sh"}
# A word here is a syllable or two, and the most frequent ones include China, Japan and government.
_DENSE_LANGUAGES = {"zh", "ja", "ko"}
_SHARE_IN_A_COMPOUND = 0.05
_ETHIOPIC = re.compile("[\u1200-\u139f]")


@cache
def word_frequencies(language: str) -> dict[str, float]:
    """Each word's share of running text, down to one in a million. Empty for a language without a list."""
    name = f"small_{_SHARED_LISTS.get(language, language)}"
    if not (name.isidentifier() and (data_folder() / f"{name}.msgpack.gz").exists()):
        return {}
    frequencies: dict[str, float] = {}
    # After a header come lists of words. Each list's words are a hundredth of a power of ten rarer than the last's.
    for step, words in enumerate(_read_data(name)[1:]):
        frequencies |= dict.fromkeys(words, 10 ** (-step / 100))
    return frequencies


@cache
def data_folder() -> Path:
    """wordfreq's. Importing the package takes a tenth of a second, and English needs only a file of it."""
    package = find_spec("wordfreq")
    return Path(str(package and package.origin)).with_name("data")


def _read_data(name: str) -> Any:
    packed = (data_folder() / f"{name}.msgpack.gz").read_bytes()
    return msgpack.unpackb(gzip.decompress(packed), strict_map_key=False)


def listed_spelling(word: str, language: str) -> str:
    """A word as the lists write it: in small letters, without vowel marks, and in one script of the language.

    >>> listed_spelling("IŞIK", "tr"), listed_spelling("Влада", "sr"), listed_spelling("經濟", "zh")
    ('ışık', 'vlada', '经济')
    """
    if language == "zh":
        return word.casefold().translate(_simplified_characters())
    if language in _DENSE_LANGUAGES or not word_frequencies(language):
        return unicodedata.normalize("NFKC", word).casefold()
    return _preprocessor()(word, "sr" if language in _SHARED_LISTS else language)


@cache
def _preprocessor() -> Callable[[str, str], str]:
    from wordfreq.preprocess import preprocess_text

    return cast(Callable[[str, str], str], preprocess_text)


@cache
def _simplified_characters() -> dict[int, str]:
    table: dict[int, str] = _read_data("_chinese_mapping")
    return table


@lru_cache(maxsize=2**16)
def listed_frequency(word: str, language: str) -> float:
    """A word's share of running text, or 0 if the language's list lacks it."""
    return word_frequencies(language).get(listed_spelling(word, language), 0.0)


def frequency_of(spelling: str, language: str) -> float:
    """A word's share of running text: from the language's list, or a guess."""
    frequencies = word_frequencies(language)
    if not frequencies:
        return _frequency_by_length(spelling)
    if language not in _DENSE_LANGUAGES or spelling in frequencies or spelling.isascii():
        return frequencies.get(spelling, 0.0)
    # The list was cut into words by another dictionary, so it may have only the two halves of an everyday word.
    rarer_halves = (min(frequencies.get(half, 0.0) for half in halves) for halves in _halves(spelling))
    return _SHARE_IN_A_COMPOUND * max(rarer_halves, default=0.0)


def is_function_word(spelling: str, language: str) -> bool:
    words = function_words(language)
    if spelling in words or language not in _DENSE_LANGUAGES or spelling in word_frequencies(language):
        return spelling in words
    return any(words.issuperset(halves) for halves in _halves(spelling))


def _halves(word: str) -> list[tuple[str, str]]:
    return [(word[:cut], word[cut:]) for cut in range(1, len(word))]


def _frequency_by_length(word: str) -> float:
    """A guess for a language without a list: in every language, the frequent words are the short ones.

    >>> [f"{_frequency_by_length(word):.0e}" for word in ("na", "meli", "wafanyakazi")]
    ['3e-03', '1e-04', '6e-07']
    """
    # An Ethiopic character is a consonant with its vowel.
    letters = len(word) + len(_ETHIOPIC.findall(word))
    return 0.1 / max(letters, 2) ** 5


@cache
def function_words(language: str) -> frozenset[str]:
    """The words that say nothing about a story, in their listed spelling."""
    if language == "en":
        return _ENGLISH_FUNCTION_WORDS
    frequent = {word for word, share in word_frequencies(language).items() if share >= FUNCTION_WORD_FREQUENCY}
    if frequent and language not in _DENSE_LANGUAGES:
        return frozenset(frequent)
    stop_words = {listed_spelling(word, language) for word in stopwordsiso.stopwords(language)}
    return frozenset(stop_words | {word for word in frequent if len(word) == 1})


@cache
def calendar_names(language: str, units: tuple[str, ...] = ("days", "months")) -> frozenset[str]:
    """The days of the week and the months, in small letters.

    >>> {"monday", "march"} <= calendar_names("en")
    True
    """
    return frozenset(name.casefold() for name in _calendar(language, "wide", units))


@cache
def calendar_abbreviations(language: str) -> frozenset[str]:
    """The short forms of the months, as they are written but without their full stop."""
    short = {name.rstrip(".") for name in _calendar(language, "abbreviated", ["months"])}
    return frozenset(name for name in short if name.casefold() not in calendar_names(language))


def _calendar(language: str, width: str, units: Sequence[str]) -> list[str]:
    from babel import Locale, localedata  # slow to load, and seldom needed

    if not localedata.exists(language):
        return []
    tables = (getattr(Locale(language), unit)[use][width] for unit in units for use in ("format", "stand-alone"))
    return [name for table in tables for name in table.values()]
