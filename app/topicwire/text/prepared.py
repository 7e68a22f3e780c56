"""The first step of a post: a document becomes plain data. It needs no stream, so it can run anywhere, in batches."""

import re
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from topicwire.domain.document import Document
from topicwire.text.compiled import compiled
from topicwire.text.headline import bare_headline, shown_headline
from topicwire.text.language import DEFAULT_LANGUAGE, guess_language, stated_language
from topicwire.text.lexicon import Lexicon, lexicon_for
from topicwire.text.markup import plain_text
from topicwire.text.source import Credit, credit_of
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
    title: NDArray[np.void]
    body: NDArray[np.void]
    sentences: NDArray[np.void]
    forms: NDArray[np.object_]
    credit: Credit
    language: str
    # What was assumed of the stream, and whether the language was only a guess that leaned on its usual one.
    assumed: Languages
    is_language_guessed: bool

    @property
    def source(self) -> str:
        """The outlet's name, else its host."""
        return self.credit.source

    def under(self, languages: Languages) -> "Prepared":
        """Itself, or the document prepared again if the stream's languages are not as assumed and that matters."""
        is_same = self.assumed.setting == languages.setting and not self.is_language_guessed
        return self if is_same or self.assumed == languages else prepare(self.document, languages)

    def words(self, forms: NDArray[np.int32]) -> list[str]:
        """Words as the document wrote them."""
        words: list[str] = self.forms[forms].tolist()
        return words


def prepare(document: Document, languages: Languages, kind: type[Lexicon] = Lexicon) -> Prepared:
    """Tokenise in the document's own language, else its stream's, else the one detected.

    >>> prepared = prepare(Document(title="BREAKING: Ferry aground off <b>Skarvik</b> | Coastal Post"), Languages())
    >>> prepared.headline, prepared.words(prepared.title["form"])
    ('Ferry aground off Skarvik', ['Ferry', 'aground', '', 'Skarvik'])
    """
    written_title = plain_text(document.title)
    title = bare_headline(written_title, document.source)
    text = plain_text(document.text)[:_MOST_CHARACTERS]
    stated = stated_language(document.language, languages.setting)
    language, is_guessed = (stated, False) if stated else guess_language(title, text, languages.usual)
    lexicon = lexicon_for(language, kind)
    title_tokens, body = lexicon.tokens(title, MOST_WORDS), lexicon.tokens(text, MOST_WORDS)[:_MOST_TOKENS]
    headline = shown_headline(written_title, title, text)
    return Prepared(
        document=document,
        headline=headline,
        headline_key=xxhash.xxh3_64_intdigest(_NOT_WORD.sub("", (title or headline).casefold()).encode()) >> 1 or 1,
        title=title_tokens,
        body=body,
        sentences=find_sentences(body),
        forms=lexicon.forms.take(_number_forms(title_tokens, body)),
        credit=credit_of(document),
        language=language,
        assumed=languages,
        is_language_guessed=is_guessed,
    )


@compiled
def _number_forms(title: NDArray[np.void], body: NDArray[np.void]) -> NDArray[np.int64]:
    """Give the tokens the forms 0, 1, 2 and so on. Returns the numbers that the process's lexicon has for them."""
    in_lexicon = np.empty(len(title) + len(body), np.int64)
    for i in range(len(in_lexicon)):
        token = title[i] if i < len(title) else body[i - len(title)]
        in_lexicon[i], token["form"] = token["form"], i
    return in_lexicon
