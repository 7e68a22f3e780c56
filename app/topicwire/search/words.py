"""Text as search reads it. Unlike the detector, search keeps every word, the small ones too.

A word gives two terms. Its *spelling* has no case or accents, and serves phrases and prefixes. Its *stem* finds the
other inflections. In a script without spaces each character is a spelling, and a word is looked for as a run of them.
A dictionary cuts a name differently in different sentences, and would miss some.
"""

import re
import threading
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import count

import Stemmer

from topicwire.text.usage import listed_spelling
from topicwire.text.words import is_unspaced, split_words

# No word has this sign, so a stem is never taken for a spelling.
STEM_MARK = "§"
_STEMMER_CODES = {"nb": "no", "hr": "sr", "bs": "sr"}
_LONGEST_SPELLING = 64
_LONGEST_CACHED_CHUNK = 40
_MOST_CACHED = 2**17
# Soft hyphens and joiners vanish. Left to NFKC, "™" would become letters of the word before it.
_TIDY = str.maketrans({"’": "'", "™": " "} | dict.fromkeys("\u00ad\u200c\u200d\u200e\u200f\u2060\ufeff"))
_ABBREVIATION = re.compile(r"(?:[^\W\d]\.)+[^\W\d]")
_PIECE = re.compile(r"(?:[0-9A-Za-z\x80-\U0010ffff]|(?<=\d)[.,](?=\d))+")
# The accents of Latin, Greek and Cyrillic, and the vowel marks of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", ".": "·", ",": None, STEM_MARK: None}
)
_stemming = threading.Lock()

ChunkTerms = tuple[tuple[str, ...], tuple[str, ...]]


def words_of(chunk: str, cut: Callable[[str], list[str]] = list) -> list[str]:
    """The words of what stands between two spaces, as written. `cut` parts each run in a script without spaces.

    >>> words_of("Texaco/Pennzoil's"), words_of("U.S.-made"), words_of("$1,000.50"), words_of("北京")
    (['Texaco', 'Pennzoil', 's'], ['US', 'made'], ['1,000.50'], ['北', '京'])
    """
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    words: list[str] = []
    for word in split_words(unicodedata.normalize("NFKC", chunk.translate(_TIDY)), cut):
        words += [word.replace(".", "")] if _ABBREVIATION.fullmatch(word) else _PIECE.findall(word)
    return [word for word in words if spelling_of(word)]


def word_within(chunk: str) -> str | None:
    """The word, if a chunk is a plain one with punctuation around it. Most new chunks are, and a cache has their word.

    >>> word_within("“ferry,”"), word_within("ferry"), word_within("U.S.")
    ('ferry', None, None)
    """
    word = chunk.strip('.,;:!?"()“”')
    return word if len(word) < len(chunk) and word.isascii() and word.isalpha() else None


def spelling_of(word: str) -> str:
    """Of ASCII, a spelling has only small letters and digits, so no database can read it as syntax.

    >>> [spelling_of(word) for word in ("Erdoğan", "Straße", "1,000.5", "經")]
    ['erdogan', 'strasse', '1000·5', '经']
    """
    if is_unspaced(word):
        return listed_spelling(word, "zh")
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold())))
    return word.lower().translate(_PLAIN_LETTERS)[:_LONGEST_SPELLING]


def stem_of(word: str, language: str) -> str | None:
    """None for a number, and in a language or a script that has no stemmer.

    >>> stem_of("Leaving", "en"), stem_of("1987", "en")
    ('§leav', None)
    """
    stemmer = _stemmer(language)
    if stemmer is None or word[0].isdigit() or is_unspaced(word):
        return None
    with _stemming:
        stem = stemmer(word[:_LONGEST_SPELLING].replace("İ", "i").casefold())
    return STEM_MARK + spelling_of(stem) if stem else None


def inflections_of(word: str, language: str) -> list[str]:
    """The terms that find a word in any inflection.

    A stemmer may cut a word that has no ending: паромы gives паром, but паром gives пар. So a spelling is also tried
    as a stem, and a stem as a spelling.
    """
    spelling, stem = spelling_of(word), stem_of(word, language)
    terms = [spelling, stem, STEM_MARK + spelling, stem.removeprefix(STEM_MARK)] if stem else [spelling]
    return list(filter(None, dict.fromkeys(terms)))


def terms_of(chunk: str, language: str) -> ChunkTerms:
    """A chunk's spellings in order, and its stems."""
    return _known(language)[chunk]


class _Known(dict[str, ChunkTerms]):
    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, chunk: str) -> ChunkTerms:
        if word := word_within(chunk):
            terms = self[word]
        else:
            words = words_of(chunk)
            stems = (stem_of(word, self._language) for word in words)
            terms = tuple(map(spelling_of, words)), tuple(filter(None, stems))
        if len(chunk) <= _LONGEST_CACHED_CHUNK:
            if next(_cached) % _MOST_CACHED == 0:  # In all languages together.
                _known.cache_clear()
            self[chunk] = terms
        return terms


_known, _cached = cache(_Known), count(1)


@cache
def _stemmer(language: str) -> Callable[[str], str] | None:
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(_STEMMER_CODES.get(language, language), 0).stemWord
    except (KeyError, UnicodeError):
        return None
    return stem
