"""Numbering the words of a corpus, and remembering how they are written."""

from array import array
from collections.abc import Iterable

import numpy as np
import xxhash
from numpy.typing import NDArray

from topicwire.text.lexicon import Lexicon

Numbers = NDArray[np.int32]


class Vocabulary:
    """A term is a stem, known by a hash that is its *key*. It has one or more spellings, which are numbered too."""

    def __init__(self) -> None:
        self.spellings: list[str] = []
        self._terms: dict[int, int] = {}
        self._numbers: dict[tuple[int, str], int] = {}
        self._term_of_spelling = array("i")
        # By language: the lexicon in use, and 1 + the spelling of each of its forms, or 0 if that is not yet known.
        self._forms: dict[str, tuple[Lexicon, Numbers]] = {}

    def __len__(self) -> int:
        return len(self._terms)

    @property
    def keys(self) -> NDArray[np.int64]:
        return np.fromiter(self._terms, np.int64, len(self))

    @property
    def languages(self) -> list[str]:
        return list(self._forms)

    @property
    def term_of_spelling(self) -> Numbers:
        return np.array(self._term_of_spelling, np.int32)

    def written(self, spellings: Numbers) -> list[str]:
        """Each term as it is most often written among these spellings."""
        uses, words = np.zeros(len(self.spellings), np.int64), [""] * len(self)
        np.add.at(uses, spellings, 1)
        for spelling in np.argsort(-uses, kind="stable")[::-1].tolist():
            words[self._term_of_spelling[spelling]] = self.spellings[spelling]
        return words

    def number(self, key: int, word: str) -> int:
        """The number of a spelling, which may be new."""
        term = self._terms.setdefault(key, len(self._terms))
        spelling = self._numbers.setdefault((term, word), len(self.spellings))
        if spelling == len(self.spellings):
            self.spellings.append(word)
            self._term_of_spelling.append(term)
        return spelling

    def number_tokens(self, tokens: NDArray[np.void], lexicon: Lexicon) -> Numbers:
        forms = tokens["form"]
        known, table = self._forms.get(lexicon.language, (None, np.zeros(0, np.int32)))
        table = table if known is lexicon else table[:0]
        if len(table) < len(lexicon.forms):
            table = np.pad(table, (0, 2 * len(lexicon.forms) - len(table)))
        self._forms[lexicon.language] = lexicon, table
        for place in np.flatnonzero(table[forms] == 0).tolist():
            table[forms[place]] = 1 + self.number(int(tokens["key"][place]), lexicon.forms[forms[place]])
        return np.asarray(table[forms] - 1)

    def number_as_given(self, words: Iterable[str]) -> Numbers:
        """For ready-made tokens: each is a term of its own."""
        return np.array(
            [self.number(xxhash.xxh3_64_intdigest(word.encode()) >> 1 or 1, word) for word in words], np.int32
        )
