"""Which terms are kept, and how much each tells a reader. No rule here names a word of any corpus."""

from collections.abc import Iterable

import numpy as np
import stopwordsiso
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import RARE_UP_TO_DOCUMENTS, document_frequencies
from topicwire.analysis.words.texts import AFTER_NUMBER, AFTER_WORD, MOST_WORDS, Flags, Texts
from topicwire.analysis.words.vocabulary import Vocabulary
from topicwire.domain.analysis import AnalysisError, AnalysisOptions
from topicwire.text.lexicon import lexicon_for
from topicwire.text.usage import word_frequencies

# From this many documents on, a word that only one of them uses is left out: it links nothing.
_PRUNED_FROM = 100
# Of the words that count. Those are half of a running text, so this is two and a half times as often as usual.
_EVERYDAY_UP_TO = 5
# Units are told only from so many uses, and never tell less than this.
_FEWEST_USES_OF_A_UNIT = 20
_LEAST_TELLING = 0.01
_TELLING_OF_A_STOP_WORD = 0.2


def stopped_terms(vocabulary: Vocabulary, stop_words: Iterable[str]) -> Flags:
    """The terms that have the stem of a stop word. Ready-made tokens have no stem, and must equal one but for case."""
    words = [word.strip() for word in stop_words]
    keys = [
        lexicon_for(language).tokens(f"{word} {word.upper()}", MOST_WORDS)["key"]
        for language in vocabulary.languages
        for word in words
    ]
    is_stopped = np.isin(vocabulary.keys, np.concatenate([np.zeros(0, np.int64), *keys]))
    folded = {word.casefold() for word in words}
    spellings = [number for number, word in enumerate(vocabulary.spellings) if word.casefold() in folded]
    is_stopped[vocabulary.term_of_spelling[spellings]] = True
    return is_stopped


def everyday_terms(texts: Texts, words: list[str], language: str) -> Flags:
    """Terms such as "think", "going" and "really". Left in, they gather in a theme that is about nothing.

    A public list of stop words proposes them. But such a list also has "fire" and "bill". So a term stays if it is
    written as a name, or if this corpus uses it much more than the language at large does.
    """
    vocabulary, frequencies = texts.vocabulary, word_frequencies(language)
    terms = vocabulary.term_of_spelling.tolist()
    usual = np.zeros(len(words))
    for term, spelling in sorted(set(zip(terms, map(str.lower, vocabulary.spellings), strict=True))):
        usual[term] += frequencies.get(spelling, 0)
    is_usual = np.bincount(texts.terms, minlength=len(words)) < _EVERYDAY_UP_TO * usual * len(texts.terms)
    return np.asarray(is_usual & _are_listed(words, language))


def telling_of(texts: Texts, words: list[str], language: str) -> NDArray[np.float32]:
    """How much each term tells a reader, from 0 to 1. A listed stop word tells little, and so does a unit.

    A term is a unit as far as its uses are part of an amount, as those of both words in "5 million dollars" are.
    """
    terms, size = texts.terms, len(texts.vocabulary)
    uses = np.maximum(np.bincount(terms, minlength=size), _FEWEST_USES_OF_A_UNIT)
    in_amount = texts.contexts == AFTER_NUMBER
    is_unit = np.bincount(terms[in_amount], minlength=size) > uses / 2
    in_amount[1:] |= in_amount[:-1] & is_unit[terms[:-1]] & (texts.contexts[1:] == AFTER_WORD)
    telling = np.maximum((1 - np.bincount(terms[in_amount], minlength=size) / uses) ** 2, _LEAST_TELLING)
    return np.where(_are_listed(words, language), _TELLING_OF_A_STOP_WORD * telling, telling).astype(np.float32)


def kept_terms(
    counts: csr_array, fitted: csr_array, is_stopped: Flags, options: AnalysisOptions, *, is_tokenised: bool
) -> NDArray[np.int64]:
    """The terms to keep, starting with the one that most documents use. `fitted` is `counts` without the copies."""
    frequencies, in_fitted = document_frequencies(counts), document_frequencies(fitted)
    is_kept = (in_fitted > 0) & ~is_stopped
    _require(is_kept, "the stop words leave no word")
    is_kept &= frequencies / counts.shape[0] <= options.max_share
    _require(is_kept, f"max_share leaves no word: each is in over {options.max_share:g} of the documents")
    if options.min_documents:
        is_kept &= frequencies >= options.min_documents
        _require(is_kept, f"min_documents leaves no word: none that is left is in {options.min_documents:,} documents")
    elif fitted.shape[0] >= _PRUNED_FROM and not is_tokenised and in_fitted[is_kept].max() > 1:
        is_kept &= in_fitted > 1
    by_use = np.argsort(-frequencies, kind="stable")
    return by_use[is_kept[by_use]]


def rare_uses(texts: Texts, words: list[str], counts: csr_array) -> csr_array:
    """`counts` for the rare terms alone, and only where they are spelled as in `words` but for case."""
    vocabulary, is_rare = texts.vocabulary, document_frequencies(counts) <= RARE_UP_TO_DOCUMENTS
    pairs = zip(vocabulary.spellings, vocabulary.term_of_spelling.tolist(), strict=True)
    is_shown = np.array([is_rare[term] and word.lower() == words[term].lower() for word, term in pairs], np.bool_)
    return texts.respelled(np.where(is_shown[texts.spellings], texts.spellings, -1)).counts()


def _require(is_kept: Flags, cause: str) -> None:
    if not is_kept.any():
        raise AnalysisError(cause)


def _are_listed(words: list[str], language: str) -> Flags:
    """The list is in small letters, so it has no names."""
    listed = stopwordsiso.stopwords(language)
    return np.array([word in listed for word in words], np.bool_)
