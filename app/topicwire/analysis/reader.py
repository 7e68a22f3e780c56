"""Reads documents into a corpus, one at a time, without keeping their text."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sized
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import Catalogue, Corpus, Wording
from topicwire.analysis.memory import MemoryLimit
from topicwire.analysis.progress import SILENT, Progress
from topicwire.analysis.words.phrases import find_phrases, with_phrases
from topicwire.analysis.words.repeats import find_boilerplate, find_originals, without_boilerplate
from topicwire.analysis.words.selection import everyday_terms, kept_terms, rare_uses, stopped_terms, telling_of
from topicwire.analysis.words.texts import MOST_WORDS, TextReader, Texts, headline_of
from topicwire.domain.analysis import AnalysisError, AnalysisOptions, LeftOut
from topicwire.domain.document import Document

# With fewer distinct documents than this, a model needs the copies too.
_FEWEST_ORIGINALS = 50
# The years 2 to 9997. Dates end at the years 1 and 9999, and a trend needs room for one more bin on each side.
_VALID_TIMES = (-62_104_060_800, 253_339_228_800)
_UNDATED = "undated documents left out, since a period was given"
_REPEATED = "repeats of an id skipped"
_CUT = f"long documents, read only up to {MOST_WORDS:,} words"
_WORDLESS = "documents with no usable word, and so no topic"


def read_corpus(
    documents: Iterable[Document],
    options: AnalysisOptions,
    progress: Progress = SILENT,
    memory_limit: int | None = None,
    expected: int = 0,
) -> tuple[Corpus, list[str]]:
    """The documents of the period, and warnings about those that could not be used. `expected` is for the progress."""
    reader = _Reader(options, MemoryLimit(options, memory_limit))
    expected = len(documents) if isinstance(documents, Sized) else expected
    for seen, document in enumerate(documents):
        progress.report(seen / expected if expected else seen / (seen + 10_000))
        reader.add(document)
    corpus = reader.finish(progress.at(1))
    return corpus, [f"{what}: {count:,}" for what, count in reader.warnings.items() if count]


def count_known_words(documents: Iterable[Document], wording: Wording) -> tuple[list[str], csr_array]:
    """New documents, read as a corpus was: their ids, and their counts of that corpus's terms."""
    reader, ids = TextReader(wording.language, wording.usual_language), []
    for document in documents:
        reader.add(document)
        ids.append(document.id)
    if reader.is_tokenised not in (None, wording.is_tokenised):
        kind = "ready-made tokens" if wording.is_tokenised else "text"
        raise AnalysisError(f"this analysis was made from {kind}, so new documents must be given as {kind} too")
    texts = without_boilerplate(reader.finish(), wording.boilerplate)
    if wording.has_phrases:
        texts = with_phrases(texts, wording.keys)
    _, new, known = np.intersect1d(texts.vocabulary.keys, wording.keys, return_indices=True)
    found = texts.counts()[:, new]
    entries = found.data, known.astype(np.int32)[found.indices], found.indptr
    return ids, csr_array(entries, shape=(len(ids), len(wording.keys))).sorted_indices()


class _Reader:
    def __init__(self, options: AnalysisOptions, limit: MemoryLimit) -> None:
        self.warnings: Counter[str] = Counter()
        self._options, self._limit = options, limit
        self._since = options.seconds_of(options.since) if options.since else -math.inf
        self._until = options.seconds_of(options.until) if options.until else math.inf
        self._texts = TextReader(options.language)
        self._headlines: dict[str, str] = {}
        self._times = array("d")

    def add(self, document: Document) -> None:
        time = self._time_of(document)
        if math.isnan(time) and (self._options.since or self._options.until):
            self.warnings[_UNDATED] += 1
        elif document.id in self._headlines:
            if headline_of(document) != self._headlines[document.id]:
                raise AnalysisError(f"two different documents have the id {document.id!r}: give each its own, or none")
            self.warnings[_REPEATED] += 1
        elif math.isnan(time) or self._since <= time < self._until:
            self._headlines[document.id] = self._texts.add(document)
            self._times.append(time)
            self._limit.check(len(self._times), self._texts.tokens, len(self._texts.vocabulary))

    def finish(self, progress: Progress) -> Corpus:
        self._require_words()
        options, reader, tokens = self._options, self._texts, self._texts.tokens
        wording = Wording(
            language=options.language,
            usual_language=reader.usual_language,
            has_phrases=options.phrases,
            is_tokenised=bool(reader.is_tokenised),
        )
        texts, originals = reader.finish(), None
        if options.drop_repeats and not wording.is_tokenised:
            wording = replace(wording, boilerplate=find_boilerplate(texts))
            progress.report()
            texts = without_boilerplate(texts, wording.boilerplate)
            originals = self._originals(texts)
        left_out = LeftOut(boilerplate=tokens - len(texts.spellings))
        if options.phrases:
            progress.report()
            texts = with_phrases(texts, find_phrases(texts, stopped_terms(texts.vocabulary, options.stop_words)))
        progress.report()
        corpus = self._corpus(texts, wording, originals, left_out)
        self.warnings[_CUT] = reader.cut_documents
        self.warnings[_WORDLESS] = texts.documents - corpus.documents_with_words
        return corpus

    def _originals(self, texts: Texts) -> NDArray[np.int64] | None:
        originals = find_originals(texts)
        distinct = len(np.unique(originals[texts.lengths > 0]))
        # Twice the topics, since some documents may yet lose all their words.
        is_enough = distinct >= max(_FEWEST_ORIGINALS, 2 * (self._options.given_topics or 0))
        return originals if is_enough and distinct < np.count_nonzero(texts.lengths) else None

    def _corpus(self, texts: Texts, wording: Wording, originals: NDArray[np.int64] | None, left_out: LeftOut) -> Corpus:
        options, vocabulary = self._options, texts.vocabulary
        words, counts = vocabulary.written(texts.spellings), texts.counts()
        is_stopped = stopped_terms(vocabulary, options.stop_words)
        if options.drop_everyday_words and not wording.is_tokenised:
            is_everyday = everyday_terms(texts, words, wording.usual_language) & ~is_stopped
            left_out = replace(left_out, everyday_words=int(np.count_nonzero(is_everyday[texts.terms])))
            is_stopped |= is_everyday
        fitted = counts if originals is None else counts[np.unique(originals)]
        kept = kept_terms(counts, fitted, is_stopped, options, is_tokenised=wording.is_tokenised)
        return Corpus(
            Catalogue(list(self._headlines), list(self._headlines.values()), np.asarray(self._times)),
            [words[term] for term in kept.tolist()],
            counts[:, kept],
            replace(wording, keys=vocabulary.keys[kept]),
            originals,
            1.0 if wording.is_tokenised else telling_of(texts, words, wording.usual_language)[kept],
            replace(left_out, copies=counts.shape[0] - fitted.shape[0]),
            rare_uses(texts, words, counts)[:, kept],
        )

    def _time_of(self, document: Document) -> float:
        time = self._options.seconds_of(document.published_at) if document.published_at else math.nan
        # Some exporters write the year 1 or 9999 for "unknown".
        return time if _VALID_TIMES[0] <= time < _VALID_TIMES[1] else math.nan

    def _require_words(self) -> None:
        if not self._times:
            period = " in the period" if self._options.since or self._options.until else ""
            undated = f"; {_UNDATED}: {self.warnings[_UNDATED]:,}" if self.warnings[_UNDATED] else ""
            raise AnalysisError(f"there are no documents{period}{undated}")
        if not self._texts.tokens:
            raise AnalysisError("no document has a usable word: function words and numbers do not count")
