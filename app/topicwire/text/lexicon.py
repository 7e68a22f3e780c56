"""Running text to tokens, through a cache: nearly every word of an article has been seen before."""

import math
import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import Stemmer
import xxhash
from numpy.typing import NDArray

from topicwire.text.scanning import CLOSERS, PLAIN_LETTERS, STOPS, Scanner
from topicwire.text.segmentation import language_of, segment
from topicwire.text.tokens import CAPITALISED, FUNCTION_WORD, LOWER, NUMBER, SENTENCE_BREAK, UNCASED, pack_token
from topicwire.text.usage import frequency_of, function_words, is_function_word, listed_spelling, word_frequencies
from topicwire.text.words import split_words

# A dash alone counts too: it parts a dateline, which each outlet writes its own way, from the sentence.
_SENTENCE_END = re.compile(f"[{STOPS}।؟][{CLOSERS}]*$|^[–—-]+$")
_UNSPACED_SENTENCE_END = re.compile("[。！？။។።]")
_is_plain = frozenset(PLAIN_LETTERS).issuperset
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_HIRAGANA = re.compile("[\u3041-\u309f]+")
_FIRST_HIRAGANA = "\u3041"
_ELIDING_LANGUAGES = {"fr", "it", "ca"}
_STEMMER_CODES = {"nb": "no", "hr": "sr", "bs": "sr"}
_WORD_OF_ONE_CHARACTER = re.compile("[\u3400-\u9fff\uac00-\ud7af]")
_UNLISTED_FREQUENCY = 2e-7
_LEAST_COMMONNESS = round(10 * math.log10(_UNLISTED_FREQUENCY * 1e9))
_LONE_CHARACTER_FREQUENCY = 3e-5
# In a language without a list, a capital is the only sign of a name.
_SHARE_WITH_A_CAPITAL = 0.1
_LONGEST_WORD = 40
_MOST_CACHED = 250_000


class Lexicon(dict[str, bytes]):
    """Maps whatever stands between two spaces to its packed tokens, in one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        # The words as written, by number. The array has room to spare, and grows by being replaced.
        self._forms, self._form_count = np.full(1024, "", object), 1
        # Streams decide in threads, and neither a stemmer nor the numbering of forms can be shared.
        self._lock = threading.Lock()
        self._scanner = Scanner()
        # By word. Kept apart from the chunks, since a word that stood alone might be cut differently.
        self._tokens: dict[str, bytes] = {}
        self._function_words = function_words(language)
        try:
            self._stem = Stemmer.Stemmer(_STEMMER_CODES.get(language, language), 0).stemWord
        except (KeyError, UnicodeError):
            self._stem = str

    def tokens(self, text: str, most_chunks: int) -> NDArray[np.void]:
        """The tokens of a text's first chunks, with a break after each sentence and line."""
        return self.tokens_of_many([text], most_chunks)[0]

    def tokens_of_many(self, texts: Sequence[str], most_chunks: int) -> tuple[NDArray[np.void], NDArray[np.int64]]:
        """The `tokens` of each text, end to end. Those of text `i` are from `bounds[i]` to `bounds[i + 1]`."""
        with self._lock:
            return self._scanner.tokens(texts, most_chunks, self.__getitem__)

    @property
    def forms(self) -> NDArray[np.object_]:
        """The words as written, by the `form` of their tokens."""
        return self._forms[: self._form_count]

    @property
    def is_full(self) -> bool:
        return max(len(self), len(self._tokens)) > _MOST_CACHED

    def __missing__(self, chunk: str) -> bytes:
        if _is_plain(chunk):
            return self._tokens.get(chunk) or self._tokens.setdefault(chunk, self._token(chunk))
        packed = SENTENCE_BREAK.join(map(self._words, _UNSPACED_SENTENCE_END.split(chunk)))
        packed += SENTENCE_BREAK if _SENTENCE_END.search(chunk) else b""
        if len(chunk) <= _LONGEST_WORD:
            self[chunk] = packed
        return packed

    def _words(self, chunk: str) -> bytes:
        chunk = unicodedata.normalize("NFKC", chunk).replace("’", "'").replace("\u00ad", "")
        words = split_words(chunk, self._cut)
        return b"".join([self._tokens.get(word) or self._tokens.setdefault(word, self._token(word)) for word in words])

    def _cut(self, run: str) -> list[str]:
        return segment(run, self.language)

    def _token(self, word: str) -> bytes:
        if "'" in word and word.casefold() not in self._function_words:
            word = self._without_clitic(word)
        folded = word.replace("İ", "i").casefold()
        language = self.language if word.isascii() else language_of(word, self.language)
        spelling = folded if language == "en" else listed_spelling(word, language)
        is_acronym = folded in ("us", "who", "it") and word.isupper()
        if len(word) > _LONGEST_WORD or (self._says_nothing(spelling, language) and not is_acronym):
            return FUNCTION_WORD
        shape = _shape(word[0])
        form = self._add_form(word + "." if word[1:2] == "." and word.isupper() else word)
        # Traditional and simplified characters write the same words.
        key = self._key(spelling if language == "zh" else folded, shape)
        return pack_token(key, form, _commonness(spelling, shape, language), shape)

    def _says_nothing(self, spelling: str, language: str) -> bool:
        if spelling.isdigit():
            return False
        if len(spelling) < 2 and not _WORD_OF_ONE_CHARACTER.match(spelling):
            return True
        return is_function_word(spelling, language) or (
            spelling >= _FIRST_HIRAGANA and bool(_HIRAGANA.fullmatch(spelling))
        )

    def _add_form(self, word: str) -> int:
        if self._form_count == len(self._forms):
            self._forms = np.resize(self._forms, 2 * self._form_count)
        self._forms[self._form_count] = word
        self._form_count += 1
        return self._form_count - 1

    def _without_clitic(self, word: str) -> str:
        """Drops the article of "l'état" and the ending of "Oslo's" or "İzmir'de", and keeps "O'Brien"."""
        before, _, after = word.rpartition("'")
        if self.language in _ELIDING_LANGUAGES:
            return after if len(after) > 1 else before or word
        return before if before and (len(before) > 1 or len(after) < 3) else word

    def _key(self, folded: str, shape: int) -> int:
        stem = folded.replace(",", "") if shape == NUMBER else self._stem(folded.replace(".", ""))
        # Outlets differ on "Erdoğan" and "Erdogan", but in Vietnamese the accents make the word.
        if not stem.isascii() and self.language != "vi":
            stem = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", stem))
        return xxhash.xxh3_64_intdigest(stem.encode()) >> 1 or 1


def _commonness(spelling: str, shape: int, language: str) -> int:
    if shape == NUMBER:
        # Each further digit makes a number about ten times rarer.
        frequency = 3e-3 * 0.1 ** len(spelling.rstrip("0,.") or "0")
    else:
        frequency = frequency_of(spelling, language)
    if shape == CAPITALISED and not word_frequencies(language):
        frequency *= _SHARE_WITH_A_CAPITAL
    if shape == UNCASED and len(spelling) == 1:
        # Alone, a character is often what is left of a longer word, so it is never taken for a name.
        frequency = max(frequency, _LONE_CHARACTER_FREQUENCY)
    return round(10 * math.log10(frequency * 1e9)) if frequency > _UNLISTED_FREQUENCY else _LEAST_COMMONNESS


def _shape(first: str) -> int:
    return NUMBER if first.isdigit() else CAPITALISED if first.isupper() else LOWER if first.islower() else UNCASED


@lru_cache(maxsize=32)
def _shelf(language: str) -> list[Lexicon]:
    return [Lexicon(language)]


def lexicon_for(language: str) -> Lexicon:
    """The process's lexicon for a language. A full one is replaced, which bounds memory and changes no result."""
    shelf = _shelf(language)
    if shelf[0].is_full:
        shelf[0] = Lexicon(language)
    return shelf[0]
