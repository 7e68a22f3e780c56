"""Text as search reads it. Unlike the detector, search keeps every word, the small ones too.

A word's *spelling* has no case or accents, and serves phrases and prefixes. Its other terms start with a *mark*:

| Mark | Term | Finds |
|---|---|---|
| § | Its stem | The other inflections |
| © | Its name, if it has a capital | "Apple", but not "apple" |
| ® | Its acronym, if it is short and all in capitals | "WHO", but not "Who" |
| ¬ | Its spelling again, if it has no stem | Nothing. It tells `lines.py` to weigh the spelling. |

In a script without spaces each character is a spelling, and a word is looked for as a run of them.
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

# No word has these signs, so no other term is taken for a spelling.
MARKS = STEM_MARK, NAME_MARK, ACRONYM_MARK, STEMLESS_MARK = tuple("§©®¬")
LONGEST_ACRONYM = 5
# Here a name has one form, and a stemmer would only confuse Boeing with the BOE.
_LANGUAGES_WITHOUT_CASES = frozenset({"en", "fr", "es", "pt", "it", "ca", "nl", "id"})
# Hebrew and Arabic write "and", "in", "to" and "the" as a word's first letters.
_PARTICLES = {
    range(0x5D0, 0x5EB): [a + b + c for a in ("", "ו") for b in ("", "ש", "כש") for c in ("", *"הבלמכ", "מה")],
    range(0x620, 0x64B): [a + b + c for a in ("", *"وف") for b in ("", *"بكل") for c in ("", "ال")] + ["لل", "ولل"],
}
_SHORTEST_AFTER_PARTICLE = 3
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
_THOUSANDS = re.compile(r",(?=(?:\d\d,)*\d{3}(?!\d))")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", ".": "·", ",": "·", "+": "₊", "#": "♯"}
    | {"ک": "ك", "ی": "ي", "ى": "ي", "٫": "·"}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966, 0x9E6) for digit in range(10)}
    | dict.fromkeys([*MARKS, "״", "׳", "٬"])
)
# A Hebrew abbreviation has a sign before its last letter, for which keyboards give a quotation mark.
_GERSHAYIM = re.compile('(?<=[א-ת])["“”](?=[א-ת](?:ים|ות|י)?(?![א-ת]))')
_COMPOUND = re.compile(r"(?<!\w)[^\W\d_][^\W_]{0,30}(?:(?:[-‐‑][^\W_]{1,30}){1,3}|\+\+|[+#](?!\w))")
_HYPHEN = re.compile("[-‐‑]")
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
    for word in split_words(unicodedata.normalize("NFKC", with_gershayim(chunk).translate(_TIDY)), cut):
        words += [word.replace(".", "")] if _ABBREVIATION.fullmatch(word) else _PIECE.findall(word)
    return [word for word in words if spelling_of(word)]


def with_gershayim(text: str) -> str:
    return text if text.isascii() else _GERSHAYIM.sub("״", text)


def compounds_of(chunk: str) -> list[str]:
    """What may also be one word, though `words_of` parts it or drops its signs.

    >>> compounds_of("COVID-19,"), compounds_of("C++/C#"), compounds_of("3-5")
    (['COVID19'], ['C++', 'C#'], [])
    """
    found = () if "/" in chunk and "." in chunk else _COMPOUND.findall(chunk)  # Not in a web address.
    return [_HYPHEN.sub("", one) for one in found if not any(map(is_unspaced, one))]


def particles_before(spelling: str) -> list[str]:
    """Those that its script may attach to it. The first is none."""
    return next((particles for letters, particles in _PARTICLES.items() if ord(spelling[0]) in letters), [""])


def word_within(chunk: str) -> str | None:
    """The word, if a chunk is a plain one with punctuation around it. Most new chunks are, and a cache has their word.

    >>> word_within("“ferry,”"), word_within("ferry"), word_within("U.S.")
    ('ferry', None, None)
    """
    word = chunk.strip('.,;:!?"()“”')
    return word if len(word) < len(chunk) and word.isascii() and word.isalpha() else None


def spelling_of(word: str) -> str:
    """Of ASCII, a spelling has only small letters and digits, so no database can read it as syntax.

    >>> [spelling_of(word) for word in ("Erdoğan", "Straße", "1,000.5", "3,5", "經")]
    ['erdogan', 'strasse', '1000·5', '3·5', '经']
    """
    if is_unspaced(word):
        return listed_spelling(word, "zh")
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold())))
    if "," in word:
        word = _THOUSANDS.sub("", word)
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
    terms = [spelling, stem, STEM_MARK + spelling, stem and stem.removeprefix(STEM_MARK)]
    return list(filter(None, dict.fromkeys(terms[:1] if word[0].isdigit() or is_unspaced(word) else terms)))


def name_of(word: str, language: str) -> str:
    """The same for a name in any grammatical case.

    >>> name_of("Boeing", "en"), name_of("Путину", "ru")
    ('©boeing', '©путин')
    """
    stem = None if language in _LANGUAGES_WITHOUT_CASES else stem_of(word, language)
    return NAME_MARK + (stem.removeprefix(STEM_MARK) if stem else spelling_of(word))


def marked_terms(word: str, language: str) -> list[str]:
    """
    >>> marked_terms("WHO", "en"), marked_terms("35", "en")
    (['§who', '©who', '®who'], ['¬35'])
    """
    spelling = spelling_of(word)
    terms = [stem_of(word, language) or STEMLESS_MARK + spelling]
    if word != word.lower():
        terms.append(name_of(word, language))
        if word.isupper() and len(word) <= LONGEST_ACRONYM:
            terms.append(ACRONYM_MARK + spelling)
    for particle in () if spelling.isascii() else particles_before(spelling)[1:]:
        if spelling.startswith(particle) and len(bare := spelling[len(particle) :]) >= _SHORTEST_AFTER_PARTICLE:
            terms += [STEM_MARK + form for form in ([bare, "ال" + bare] if particle.endswith("لل") else [bare])]
    return list(dict.fromkeys(terms))


def compound_terms(compound: str, language: str) -> list[str]:
    """It has no place among the spellings, so its spelling stands as a stem."""
    return [term.replace(STEMLESS_MARK, STEM_MARK) for term in marked_terms(compound, language)]


def terms_of(chunk: str, language: str) -> ChunkTerms:
    """A chunk's spellings in order, and all its terms: each spelling, followed by that word's marked terms."""
    return _known(language)[chunk]


class _Known(dict[str, ChunkTerms]):
    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, chunk: str) -> ChunkTerms:
        if word := word_within(chunk):
            terms = self[word]
        else:
            words = words_of(chunk)
            spellings, every = tuple(map(spelling_of, words)), []
            for word, spelling in zip(words, spellings, strict=True):
                every += [spelling, *marked_terms(word, self._language)]
            for compound in compounds_of(chunk) if words and not chunk.isalnum() else ():
                every += [term for term in compound_terms(compound, self._language) if term not in every]
            terms = spellings, tuple(every)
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
