"""Running text to tokens, through a cache: nearly every word of an article has been seen before."""

import math
import re
import threading
import unicodedata
from functools import lru_cache

import numpy as np
import Stemmer
import xxhash
from numpy.typing import NDArray

from topicwire.text.scanning import Scanner
from topicwire.text.tokens import CAPITALISED, FUNCTION_WORD, LOWER, NUMBER, SENTENCE_BREAK, pack_token
from topicwire.text.usage import function_words, word_frequencies
from topicwire.text.words import is_unspaced, split_words

# A dash alone counts too: it parts a dateline, which each outlet writes its own way, from the sentence.
_SENTENCE_END = re.compile(r"[.!?।؟][\"'”’»)]*$|^[–—-]+$")
_UNSPACED_SENTENCE_END = re.compile("[。！？]")
_PUNCTUATION = ".,:;!?()[]\"'‘’“”«»"
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_HIRAGANA = re.compile("[\u3041-\u309f]+")
_ELIDING_LANGUAGES = {"fr", "it", "ca"}
_STEMMER_CODES = {"nb": "no", "hr": "sr", "bs": "sr"}
_UNLISTED_FREQUENCY = 2e-7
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
        self._frequencies = word_frequencies(language)
        self._function_words = function_words(language)
        try:
            self._stem = Stemmer.Stemmer(_STEMMER_CODES.get(language, language), 0).stemWord
        except (KeyError, UnicodeError):
            self._stem = str

    def tokens(self, text: str, most_chunks: int) -> NDArray[np.void]:
        """The tokens of a text's first chunks, with a break after each sentence and line."""
        with self._lock:
            return self._scanner.tokens(text, most_chunks, self.__getitem__)

    @property
    def forms(self) -> NDArray[np.object_]:
        """The words as written, by the `form` of their tokens."""
        return self._forms[: self._form_count]

    def packed(self, chunks: list[str]) -> list[bytes]:
        """Each chunk's tokens."""
        with self._lock:
            return list(map(self.__getitem__, chunks))

    def __missing__(self, chunk: str) -> bytes:
        word = chunk.strip(_PUNCTUATION)
        if word.isascii() and word.isalpha():
            if word != chunk:
                return self[word] + SENTENCE_BREAK if _SENTENCE_END.search(chunk, len(word)) else self[word]
            packed = self._token(chunk)
        else:
            packed = SENTENCE_BREAK.join(map(self._words, _UNSPACED_SENTENCE_END.split(chunk)))
            packed += SENTENCE_BREAK if _SENTENCE_END.search(chunk) else b""
        if len(chunk) <= _LONGEST_WORD:
            self[chunk] = packed
        return packed

    def _words(self, chunk: str) -> bytes:
        words = split_words(unicodedata.normalize("NFKC", chunk).replace("’", "'").replace("\u00ad", ""))
        return b"".join([self.get(word) or self._remembered_token(word) for word in words])

    def _remembered_token(self, word: str) -> bytes:
        packed = self[word] = self._token(word)
        return packed

    def _token(self, word: str) -> bytes:
        if "'" in word and word.casefold() not in self._function_words:
            word = self._without_clitic(word)
        folded = word.replace("İ", "i").casefold()
        is_acronym = word.isupper() and folded in ("us", "who", "it")
        if len(word) > _LONGEST_WORD or (self._says_nothing(folded) and not is_acronym):
            return FUNCTION_WORD
        shape = NUMBER if word[0].isdigit() else CAPITALISED if word[0].isupper() else LOWER
        form = self._add_form(word + "." if word[1:2] == "." and word.isupper() else word)
        return pack_token(self._key(folded, shape), form, self._commonness(folded, shape), shape)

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

    def _says_nothing(self, folded: str) -> bool:
        if folded.isdigit():
            return False
        return len(folded) < 2 or folded in self._function_words or _HIRAGANA.fullmatch(folded) is not None

    def _key(self, folded: str, shape: int) -> int:
        stem = folded.replace(",", "") if shape == NUMBER else self._stem(folded.replace(".", ""))
        # Outlets differ on "Erdoğan" and "Erdogan", but in Vietnamese the accents make the word.
        if not stem.isascii() and self.language != "vi":
            stem = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", stem))
        return xxhash.xxh3_64_intdigest(stem.encode()) >> 1 or 1

    def _commonness(self, folded: str, shape: int) -> int:
        frequency = self._frequencies.get(folded, _UNLISTED_FREQUENCY)
        if shape == NUMBER:
            # Each further digit makes a number about ten times rarer.
            frequency = max(3e-3 * 0.1 ** len(folded.rstrip("0,.") or "0"), _UNLISTED_FREQUENCY)
        elif is_unspaced(folded):
            frequency += self._frequencies.get(folded[0], 1e-4) * self._frequencies.get(folded[-1], 1e-4)
        return round(10 * math.log10(frequency * 1e9))


@lru_cache(maxsize=32)
def _shelf(language: str) -> list[Lexicon]:
    return [Lexicon(language)]


def lexicon_for(language: str) -> Lexicon:
    """The process's lexicon for a language. A full one is replaced, which bounds memory and changes no result."""
    shelf = _shelf(language)
    if len(shelf[0]) > _MOST_CACHED:
        shelf[0] = Lexicon(language)
    return shelf[0]
