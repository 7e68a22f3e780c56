"""The first step of a post: a document becomes plain data. It needs no stream, so it can run anywhere, in batches."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from topicwire.domain.document import Document
from topicwire.domain.settings import LONGEST_SOURCE
from topicwire.text.affixes import FEWEST_OWN_WORDS, Cut, own_part
from topicwire.text.compiled import compiled
from topicwire.text.embedding import NO_EMBEDDING, Embedding
from topicwire.text.headline import bare_headline, opening_sentence, shown_headline
from topicwire.text.label import SHORTEST_STATEMENT
from topicwire.text.language import DEFAULT_LANGUAGE, guess_language, stated_language
from topicwire.text.lexicon import lexicon_for
from topicwire.text.markup import plain_text
from topicwire.text.source import Credit, credit_of
from topicwire.text.template import (
    SEGMENT,
    Findings,
    Outline,
    Templates,
    origin_of,
    title_spans,
    without_echo,
    write_outline,
)
from topicwire.text.terms import SENTENCE, SHORTEST_SENTENCE, find_sentences
from topicwire.text.tokens import NUMBER

# News puts the story first. Reading on costs time and finds sidebars.
MOST_WORDS = 500
_MOST_TOKENS = 2 * MOST_WORDS
_MOST_CHARACTERS = 12 * MOST_WORDS
_NOT_WORD = re.compile(r"\W+")
_ASCII_NOT_WORD = bytes(code for code in range(128) if _NOT_WORD.match(chr(code)))
# More at once would save no time, and would take memory.
_MOST_AT_ONCE = 64


class Languages(NamedTuple):
    """A stream's `language` setting, and the language that most of its documents are in."""

    setting: str = "auto"
    usual: str = DEFAULT_LANGUAGE


class Prepared(NamedTuple):
    """A document's headline and the start of its body, as tokens.

    A token's `form` is an index into `forms`, which has all the words that the process knows in that language.
    """

    document: Document
    headline: str
    headline_key: int
    # Of the title and the text together, or 0 without a text.
    whole_key: int
    title: NDArray[np.void]
    body: NDArray[np.void]
    sentences: NDArray[np.void]
    forms: NDArray[np.object_]
    credit: Credit
    outline: Outline
    # Its source and its feed, where it has them. See `template.py`.
    origins: list[int]
    feed_id: str | None
    language: str
    # What was assumed of the stream, and whether the language was only a guess that leaned on its usual one.
    assumed: Languages
    is_language_guessed: bool
    embedding: Embedding = NO_EMBEDDING
    # What is compared in place of the headline, where a template has left too little of that for people.
    remnant: str | None = None

    @property
    def source(self) -> str:
        """The outlet's name, else its host."""
        return self.credit.source

    @property
    def source_name(self) -> str:
        """The outlet's name as it was written, unless `source` is just that."""
        name = (self.document.source or "").strip()[:LONGEST_SOURCE]
        return name if self.credit.name and name != self.credit.name else ""

    def under(self, languages: Languages) -> "Prepared":
        """Itself, or the document prepared again if the stream's languages are not as assumed and that matters."""
        is_same = self.assumed.setting == languages.setting and not self.is_language_guessed
        if is_same or self.assumed == languages:
            return self
        return prepare(self.document, languages, self.feed_id)._replace(embedding=self.embedding)

    def without_template(self, templates: Templates) -> "Prepared":
        """Itself, less what its feed, its source or its stream repeats from one document to the next."""
        found = templates.find(self.document.id, self.origins, self.outline, self.title, self.body)
        if found is None:
            return self
        after, before = self._affixes(found)
        if not (found.has_template or after or before):
            return self
        in_title, in_body, spans = found.in_title, found.in_body, self.outline.spans
        first, last = (spans[found.first][0], spans[found.last][1]) if found.first >= 0 else (0, 0)
        if after:
            in_title[: after.token], first = False, after.character
        if before:
            in_title[before.token :], last = False, before.character
        headline, remnant, key = self.headline, None, self.headline_key
        title, body = self.title.compress(in_title), self.body.compress(in_body)
        if not in_title.all():
            own = self.outline.title[first:last]
            headline = (
                shown_headline(self.outline.title, own, "") if own else opening_sentence(plain_text(self.document.text))
            )
            key = _key_of(own or headline)
            # A part of the title must be a statement. The text's opening stands in only for a title that is none.
            is_fit = _is_statement(own, title) if own else not _is_statement(self.outline.title, self.title)
            if not (is_fit and len(headline.encode()) >= SHORTEST_STATEMENT) and headline and self.headline:
                headline, remnant = self.headline, headline
        return self._replace(
            headline=headline,
            headline_key=key,
            remnant=remnant,
            title=title,
            body=body,
            sentences=find_sentences(body),
        )

    def _affixes(self, found: Findings) -> tuple[Cut | None, Cut | None]:
        """The end of a prefix in one segment of the title, and the start of a suffix in another."""
        first, last, runs = found.first, found.last, found.runs
        if not len(runs):
            return None, None
        after = own_part(self.outline, first, runs[0], self.title, self.body, self.forms, is_prefix=True)
        before = own_part(self.outline, last, runs[1], self.title, self.body, self.forms, is_prefix=False)
        # Between them there must be a headline.
        return after, None if after and before and before.token - after.token < FEWEST_OWN_WORDS else before

    def words(self, forms: NDArray[np.int32]) -> list[str]:
        """Words as the document wrote them."""
        words: list[str] = self.forms[forms].tolist()
        return words

    def all_words(self) -> list[str]:
        """The title's and the body's words as written, with an empty string for each function word and break."""
        return self.words(self.title["form"]) + self.words(self.body["form"])


def prepare(
    document: Document,
    languages: Languages,
    feed_id: str | None = None,
    read_in: str | None = None,
) -> Prepared:
    """Tokenise in the document's own language, else its stream's, else the one detected.

    A stored document gives the same terms again only in the language that it was `read_in`.

    >>> prepared = prepare(Document(title="BREAKING: Ferry aground off <b>Skarvik</b> | Coastal Post"), Languages())
    >>> prepared.headline, prepared.words(prepared.title["form"])
    ('Ferry aground off Skarvik', ['Ferry', 'aground', '', 'Skarvik'])
    """
    return prepare_many([document], languages, feed_id, read_in)[0]


def prepare_many(
    documents: Sequence[Document], languages: Languages, feed_id: str | None = None, read_in: str | None = None
) -> list[Prepared]:
    """Each document as `prepare` gives it. Those of one language are tokenised together, and share their arrays."""
    readings = [_read(document, languages, read_in) for document in documents]
    by_language: dict[str, list[_Reading]] = {}
    for reading in readings:
        by_language.setdefault(reading.language, []).append(reading)
    prepared = {language: _tokenised(group, languages, feed_id) for language, group in by_language.items()}
    return [next(prepared[reading.language]) for reading in readings]


class _Reading(NamedTuple):
    """What is known of a document before it is tokenised."""

    document: Document
    title: str
    spans: list[tuple[int, int]]
    text: str
    headline: str
    whole_key: int
    language: str
    is_guessed: bool


def _read(document: Document, languages: Languages, read_in: str | None) -> _Reading:
    written_title, source = plain_text(document.title), document.source
    title = bare_headline(written_title, source)
    spans, written_text = title_spans(title), plain_text(document.text)[:_MOST_CHARACTERS]
    text = without_echo(written_text, title, spans, source)
    stated = read_in or stated_language(document.language, languages.setting)
    language, is_guessed = (stated, False) if stated else guess_language(title, text, languages.usual)
    headline = shown_headline(written_title, title, written_text)
    whole_key = xxhash.xxh3_64_intdigest(f"{title}\n{written_text}".encode()) >> 1 | 1 if written_text else 0
    return _Reading(document, title, spans, text, headline, whole_key, language, is_guessed)


def _tokenised(readings: list[_Reading], languages: Languages, feed_id: str | None) -> Iterator[Prepared]:
    """The documents must be in one language."""
    feeds = [origin_of("feed", feed_id)] if feed_id else []
    for first in range(0, len(readings), _MOST_AT_ONCE):
        some, texts, span_counts = readings[first : first + _MOST_AT_ONCE], list[str](), []
        for _, title, spans, text, *_ in some:
            if len(spans) > 1:
                texts += [title[:start] for start, _ in spans[1:]]
            texts += title, text
            span_counts.append(len(spans))
        lexicon = lexicon_for(some[0].language)
        tokens, bounds = lexicon.tokens_of_many(texts, MOST_WORDS)
        sentences, segments, hashes, places = _dissect(tokens, bounds, np.array(span_counts))
        forms = lexicon.forms
        sentence = segment = hash_ = 0
        for reading, place in zip(some, places.tolist(), strict=True):
            document, title, spans, _, headline, whole_key, language, is_guessed = reading
            start, middle, end, sentences_end, segments_end, hashes_end, kept = place
            credit = credit_of(document)
            yield Prepared(
                document,
                headline,
                _key_of(title or headline),
                whole_key,
                tokens[start:middle],
                tokens[middle:end],
                sentences[sentence:sentences_end],
                forms,
                credit,
                Outline(segments[segment:segments_end], hashes[hash_:hashes_end], kept, title, spans),
                [origin_of("source", source), *feeds] if (source := credit.source) else feeds,
                feed_id,
                language,
                languages,
                is_guessed,
            )
            sentence, segment, hash_ = sentences_end, segments_end, hashes_end


def _is_statement(text: str, tokens: NDArray[np.void]) -> bool:
    words = np.count_nonzero((tokens["key"] != 0) & (tokens["shape"] != NUMBER))
    return bool(words >= FEWEST_OWN_WORDS) and len(text.encode()) >= SHORTEST_STATEMENT


def _key_of(headline: str) -> int:
    # The first step does nearly all the work, and is far quicker than the second.
    letters = headline.casefold().encode("utf-8", "ignore").translate(None, _ASCII_NOT_WORD)
    return (
        xxhash.xxh3_64_intdigest(letters if letters.isascii() else _NOT_WORD.sub("", letters.decode()).encode()) >> 1
        or 1
    )


@compiled
def _dissect(
    tokens: NDArray[np.void], bounds: NDArray[np.int64], span_counts: NDArray[np.int64]
) -> tuple[NDArray[np.void], NDArray[np.void], NDArray[np.int32], NDArray[np.int64]]:
    """The sentences and outlines of many documents, end to end, and a row for each that says where its parts are.

    A document's texts are its title up to each later span, its whole title, and its body.
    """
    room = 2 * len(tokens) + len(bounds)
    hashes = np.empty(room, np.int32)
    sentences, segments = np.empty(len(tokens) // SHORTEST_SENTENCE, SENTENCE), np.empty(room, SEGMENT)
    places, ends = np.empty((len(span_counts), 7), np.int64), np.empty(len(bounds), np.int64)
    text = sentence_count = segment_count = hash_count = 0
    for nth, spans in enumerate(span_counts):
        for span in range(spans):
            ends[span] = bounds[text + span + 1] - bounds[text + span]
        text += spans + 1
        start, middle = bounds[text - 2], bounds[text - 1]
        end = min(bounds[text], middle + _MOST_TOKENS)
        title, body = tokens[start:middle], tokens[middle:end]
        for sentence in find_sentences(body):
            sentences[sentence_count] = sentence
            sentence_count += 1
        written = write_outline(title, ends[:spans], body, segments[segment_count:], hashes[hash_count:])
        segment_count, hash_count = segment_count + written[0], hash_count + written[1]
        for column, value in enumerate((start, middle, end, sentence_count, segment_count, hash_count, written[2])):
            places[nth, column] = value
    # Copies, so that a document that is kept does not hold on to the spare room.
    return sentences[:sentence_count].copy(), segments[:segment_count].copy(), hashes[:hash_count].copy(), places
