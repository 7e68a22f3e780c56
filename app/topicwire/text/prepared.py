"""The first step of a post: a document becomes plain data. It needs no stream, so it can run anywhere, in batches."""

import re
from collections.abc import Sequence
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
from topicwire.text.language import DEFAULT_LANGUAGE, guess_language, stated_language
from topicwire.text.lexicon import lexicon_for
from topicwire.text.markup import plain_text
from topicwire.text.source import Credit, credit_of
from topicwire.text.template import Outline, Templates, origin_of, outline_of, title_spans, without_echo
from topicwire.text.terms import find_sentences

# News puts the story first. Reading on costs time and finds sidebars.
MOST_WORDS = 500
_MOST_TOKENS = 2 * MOST_WORDS
_MOST_CHARACTERS = 12 * MOST_WORDS
_NOT_WORD = re.compile(r"\W+")


class Languages(NamedTuple):
    """A stream's `language` setting, and the language that most of its documents are in."""

    setting: str = "auto"
    usual: str = DEFAULT_LANGUAGE


class Prepared(NamedTuple):
    """A document's headline and the start of its body, as tokens. A token's `form` is an index into `forms`."""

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
        kept = [place for place in range(len(self.outline.spans)) if found is None or not found[place]]
        after, before = self._affixes(templates, kept[0], kept[-1]) if kept else (None, None)
        if found is None and not after and not before:
            return self
        in_title, in_body = np.ones(len(self.title), np.bool_), np.ones(len(self.body), np.bool_)
        for start, end, _, _, is_title in [] if found is None else self.outline.segments[found].tolist():
            (in_title if is_title else in_body)[start:end] = False
        first, last = (self.outline.spans[kept[0]][0], self.outline.spans[kept[-1]][1]) if kept else (0, 0)
        if after:
            in_title[: after.token], first = False, after.character
        if before:
            in_title[before.token :], last = False, before.character
        headline, key, body = self.headline, self.headline_key, self.body.compress(in_body)
        if not in_title.all():
            own = self.outline.title[first:last]
            headline = (
                shown_headline(self.outline.title, own, "") if own else opening_sentence(plain_text(self.document.text))
            )
            key = _key_of(own or headline)
        return self._replace(
            headline=headline,
            headline_key=key,
            title=self.title.compress(in_title),
            body=body,
            sentences=find_sentences(body),
        )

    def _affixes(self, templates: Templates, first: int, last: int) -> tuple[Cut | None, Cut | None]:
        """The end of a prefix in one segment of the title, and the start of a suffix in another."""
        segments = self.outline.segments
        runs = templates.runs(self.document.id, self.origins, segments[first], segments[last], self.title)
        if runs is None:
            return None, None
        after = own_part(self.outline, first, runs[0], self.title, self.body, self.forms, is_prefix=True)
        before = own_part(self.outline, last, runs[1], self.title, self.body, self.forms, is_prefix=False)
        # Between them there must be a headline.
        return after, None if after and before and before.token - after.token < FEWEST_OWN_WORDS else before

    def words(self, forms: NDArray[np.int32]) -> list[str]:
        """Words as the document wrote them."""
        words: list[str] = self.forms[forms].tolist()
        return words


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
    written_title = plain_text(document.title)
    title = bare_headline(written_title, document.source)
    spans, written_text = title_spans(title), plain_text(document.text)[:_MOST_CHARACTERS]
    text = without_echo(written_text, title, spans, document.source)
    stated = read_in or stated_language(document.language, languages.setting)
    language, is_guessed = (stated, False) if stated else guess_language(title, text, languages.usual)
    lexicon = lexicon_for(language)
    title_tokens, body = lexicon.tokens(title, MOST_WORDS), lexicon.tokens(text, MOST_WORDS)[:_MOST_TOKENS]
    ends = [*(len(lexicon.tokens(title[:start], MOST_WORDS)) for start, _ in spans[1:]), len(title_tokens)]
    headline, credit = shown_headline(written_title, title, written_text), credit_of(document)
    return Prepared(
        document=document,
        headline=headline,
        headline_key=_key_of(title or headline),
        whole_key=xxhash.xxh3_64_intdigest(f"{title}\n{written_text}".encode()) >> 1 | 1 if written_text else 0,
        title=title_tokens,
        body=body,
        sentences=find_sentences(body),
        forms=lexicon.forms.take(_number_forms(title_tokens, body)),
        credit=credit,
        outline=outline_of(title, spans, title_tokens, ends, body),
        origins=[origin_of(kind, name) for kind, name in (("source", credit.source), ("feed", feed_id)) if name],
        feed_id=feed_id,
        language=language,
        assumed=languages,
        is_language_guessed=is_guessed,
    )


def prepare_many(documents: Sequence[Document], languages: Languages, feed_id: str | None = None) -> list[Prepared]:
    """Each document as `prepare` gives it."""
    return [prepare(document, languages, feed_id) for document in documents]


def _key_of(headline: str) -> int:
    return xxhash.xxh3_64_intdigest(_NOT_WORD.sub("", headline.casefold()).encode()) >> 1 or 1


@compiled
def _number_forms(title: NDArray[np.void], body: NDArray[np.void]) -> NDArray[np.int64]:
    """Give the tokens the forms 0, 1, 2 and so on. Returns the numbers that the process's lexicon has for them."""
    in_lexicon = np.empty(len(title) + len(body), np.int64)
    for i in range(len(in_lexicon)):
        token = title[i] if i < len(title) else body[i - len(title)]
        in_lexicon[i], token["form"] = token["form"], i
    return in_lexicon
