"""Documents as one long run of tokens, cut into sentences. Function words and numbers are not in it."""

from array import array
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.inputs import TokenisedDocument
from topicwire.analysis.words.vocabulary import Numbers, Vocabulary
from topicwire.domain.analysis import AnalysisError
from topicwire.domain.document import Document
from topicwire.text.compiled import compiled
from topicwire.text.headline import bare_headline, opening_sentence
from topicwire.text.language import DEFAULT_LANGUAGE, detect_language, stated_language
from topicwire.text.lexicon import lexicon_for
from topicwire.text.markup import plain_text
from topicwire.text.tokens import BREAK, NUMBER

# Longer than any article. It bounds the time between progress reports, and keeps counts within 16 bits.
MOST_WORDS = 20_000
# What stands directly before a token.
AFTER_OTHER, AFTER_WORD, AFTER_NUMBER = range(3)

_HEADLINE_TOKENS = 12
_MIXER = 0x2545F4914F6CDD1D

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Texts:
    """`spellings` and `contexts` have an item for each token. The others have one for each sentence with a token."""

    vocabulary: Vocabulary
    documents: int
    spellings: Numbers
    contexts: NDArray[np.uint8]
    # Equal for sentences with the same words, whatever their numbers.
    hashes: NDArray[np.int64]
    sizes: Numbers
    rows: Numbers
    in_title: Flags

    @cached_property
    def terms(self) -> Numbers:
        return self.vocabulary.term_of_spelling[self.spellings]

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.bincount(self.rows, self.sizes, self.documents).astype(np.int64)

    def only(self, is_kept: Flags) -> "Texts":
        """With some of the sentences."""
        tokens = np.repeat(is_kept, self.sizes)
        sentences = self.hashes[is_kept], self.sizes[is_kept], self.rows[is_kept], self.in_title[is_kept]
        return Texts(self.vocabulary, self.documents, self.spellings[tokens], self.contexts[tokens], *sentences)

    def respelled(self, spellings: Numbers) -> "Texts":
        """With other spellings. A token whose new spelling is -1 is dropped."""
        is_kept = spellings >= 0
        sizes = np.diff(np.append(0, np.cumsum(is_kept, dtype=np.int32)[np.cumsum(self.sizes) - 1])).astype(np.int32)
        return replace(self, spellings=spellings[is_kept], contexts=self.contexts[is_kept], sizes=sizes)

    def counts(self) -> csr_array:
        """A row for each document and a column for each term."""
        starts = np.append(0, np.cumsum(self.lengths)).astype(np.int32)
        # Not `terms`, which would be sorted in place.
        entries = np.ones(len(self.spellings), np.uint16), self.vocabulary.term_of_spelling[self.spellings], starts
        counts = csr_array(entries, shape=(self.documents, len(self.vocabulary)))
        counts.sum_duplicates()
        return counts


class TextReader:
    """Reads one document at a time, and keeps no text. `usual_language` is that of texts too short to tell.

    Without one, it is the language found most often so far.
    """

    def __init__(self, language: str, usual_language: str | None = None) -> None:
        self.vocabulary = Vocabulary()
        self.is_tokenised: bool | None = None
        self.documents = 0
        self.cut_documents = 0
        self._language, self._usual = language, usual_language
        self._detected = Counter({DEFAULT_LANGUAGE: 0})
        self._spellings, self._contexts = array("i"), array("B")
        # For each sentence: its hash, its size, its document's row, and whether it is in the title.
        self._sentences = array("q")

    @property
    def tokens(self) -> int:
        return len(self._spellings)

    @property
    def usual_language(self) -> str:
        return self._usual or stated_language(None, self._language) or self._detected.most_common(1)[0][0]

    def add(self, document: Document) -> str:
        """Returns the document's headline."""
        title, text = _title_of(document), plain_text(document.text)
        if isinstance(document, TokenisedDocument):
            self._add_tokens(document.tokens[:MOST_WORDS])
            self.cut_documents += len(document.tokens) > MOST_WORDS
        elif title or text:
            self._add_text(document, title, text)
        self.documents += 1
        return title or headline_of(document)

    def finish(self) -> Texts:
        """The reader cannot be used afterwards."""
        hashes, sizes, rows, in_title = np.asarray(self._sentences).reshape(-1, 4).T
        sentences = hashes.copy(), sizes.astype(np.int32), rows.astype(np.int32), in_title.astype(np.bool_)
        texts = Texts(
            self.vocabulary, self.documents, np.asarray(self._spellings), np.asarray(self._contexts), *sentences
        )
        del self._spellings, self._contexts, self._sentences
        return texts

    def _add_tokens(self, tokens: list[str]) -> None:
        if tokens:
            self._note_kind(is_tokenised=True)
            self._spellings.frombytes(self.vocabulary.number_as_given(tokens).tobytes())
            self._contexts.extend([AFTER_OTHER] + [AFTER_WORD] * (len(tokens) - 1))
            self._sentences.extend([0, len(tokens), self.documents, True])

    def _add_text(self, document: Document, title: str, text: str) -> None:
        self._note_kind(is_tokenised=False)
        lexicon, room = lexicon_for(self._language_of(document, title, text)), MOST_WORDS
        is_cut = False
        for part, in_title in ((title, True), (text, False)):
            tokens = lexicon.tokens(part[: 12 * MOST_WORDS], MOST_WORDS)
            places, contexts, sentences = _outline(tokens, room, self.documents, in_title)
            self._spellings.frombytes(self.vocabulary.number_tokens(tokens[places], lexicon).tobytes())
            self._contexts.frombytes(contexts.tobytes())
            self._sentences.frombytes(sentences.tobytes())
            room -= len(places)
            is_cut |= room <= 0 or len(tokens) >= MOST_WORDS or len(part) > 12 * MOST_WORDS
        self.cut_documents += is_cut

    def _note_kind(self, *, is_tokenised: bool) -> None:
        if self.is_tokenised not in (None, is_tokenised):
            raise AnalysisError("some documents have ready-made tokens and others only text: give all the same")
        self.is_tokenised = is_tokenised

    def _language_of(self, document: Document, title: str, text: str) -> str:
        language = stated_language(document.language, self._language)
        language = language or detect_language(title, text, usual=self.usual_language)
        self._detected[language] += 1
        return language


@compiled
def _outline(
    tokens: NDArray[np.void], most: int, row: int, in_title: bool
) -> tuple[Numbers, NDArray[np.uint8], NDArray[np.int64]]:
    """The places and contexts of the first `most` tokens that count, and four numbers for each of their sentences."""
    places, contexts = np.empty(len(tokens), np.int32), np.empty(len(tokens), np.uint8)
    sentences = np.empty((len(tokens), 4), np.int64)
    count = ended = size = hashed = 0
    context = AFTER_OTHER
    for place in range(len(tokens) + 1):
        if place == len(tokens) or tokens[place]["shape"] == BREAK:
            if size:
                sentences[ended, 0], sentences[ended, 1] = hashed, size
                sentences[ended, 2], sentences[ended, 3] = row, in_title
                ended += 1
            size, hashed, context = 0, 0, AFTER_OTHER
            continue
        key, is_number = tokens[place]["key"], tokens[place]["shape"] == NUMBER
        hashed = ((hashed ^ (hashed >> 29)) + (2 if is_number else key + 1)) * _MIXER
        if key and not is_number and count < most:
            places[count], contexts[count] = place, context
            count, size = count + 1, size + 1
        context = AFTER_NUMBER if is_number else AFTER_WORD if key else AFTER_OTHER
    return places[:count], contexts[:count], sentences[:ended]


def headline_of(document: Document) -> str:
    tokens = document.tokens[:_HEADLINE_TOKENS] if isinstance(document, TokenisedDocument) else []
    return _title_of(document) or opening_sentence(plain_text(document.text) or " ".join(tokens))


def _title_of(document: Document) -> str:
    return bare_headline(plain_text(document.title), document.source)
