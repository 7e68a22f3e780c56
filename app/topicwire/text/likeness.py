"""Whether two documents are versions of one article. `benchmarks/repost_errors.py` counts the errors.

A version keeps most of the text, or tells of what the other's headline does. Rare words count for more. In doubt the
two are different articles: that costs an error message, and the other mistake costs a document.
"""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

from topicwire.domain.addresses import is_page
from topicwire.domain.document import Document
from topicwire.text.headline import bare_headline, opening_sentence
from topicwire.text.language import DEFAULT_LANGUAGE, detect_language
from topicwire.text.lexicon import lexicon_for
from topicwire.text.markup import plain_text
from topicwire.text.prepared import MOST_WORDS
from topicwire.text.source import credit_of
from topicwire.text.tokens import NUMBER

_MOST_CHARACTERS = 12 * MOST_WORDS
# On the scale of a token's `commonness`.
_COMMONEST, _RARE = 70, 35
# Words that begin alike are one word, which covers languages without a stemmer.
_SAME_BEGINNING = 6
# In different words: less than the first is no text to go by, and less than the second may be a flash or a form.
_SHORTEST_TEXT, _FULL_TEXT = 8, 25
# A flash may say nothing yet.
_PLACEHOLDER = re.compile(r"(?:\W|breaking|news|flash|urgent|developing|story|more|details|to|follows?|come)*+", re.I)
_SUFFIX = re.compile(r"(?:[|｜丨_]| [-–—] )[^|｜丨_–—]+$")


class _Word(NamedTuple):
    stem: int
    form: str
    commonness: int
    is_number: bool

    @property
    def beginning(self) -> str:
        return self.form[:_SAME_BEGINNING]


class _Words(list[_Word]):
    """Different words, in the order of their first use."""

    def __init__(self, words: Iterable[_Word]) -> None:
        super().__init__({word.stem: word for word in words}.values())
        self._known = {name for word in self for name in (word.stem, word.beginning)}

    def lacks(self, word: _Word) -> bool:
        return word.stem not in self._known and word.beginning not in self._known

    def share_in(self, other: "_Words") -> float:
        return _weight(word for word in self if not other.lacks(word)) / (_weight(self) or 1)


class _Article(NamedTuple):
    headline: _Words
    text: _Words
    whole: _Words


def is_same_article(old: Document, new: Document) -> bool:
    """
    >>> flash = Document(title="Ferry aground off Skarvik")
    >>> is_same_article(flash, Document(title="Tugs free ferry", text="The ferry ran aground off Skarvik in fog."))
    True
    >>> is_same_article(Document(title="NORDLYS LINE 4TH QTR NET"), Document(title="TARROW MILLS 4TH QTR NET"))
    False
    """
    if is_surely_same(old, new):
        return True
    one, other = _read(old, new)
    if not one.whole or _PLACEHOLDER.fullmatch(f"{old.title} {old.text}"):
        return True
    if _have_one_text(one, other) or _differ_in_one_word(one, other):
        return True
    if _are_of_two_outlets(old, new):  # Their reports of one event have the same words too.
        return min(one.headline.share_in(other.headline), other.headline.share_in(one.headline)) >= 0.9
    return _have_one_subject(one, other) and not _fill_in_one_form(one, other)


def is_surely_same(old: Document, new: Document) -> bool:
    """By its link, since a live page keeps nothing else, or by its very words."""
    return (bool(link := _link_of(old)) and link == _link_of(new)) or (old.title, old.text) == (new.title, new.text)


def _have_one_text(one: _Article, other: _Article) -> bool:
    """A cookie notice is one text under any headline, so the text or the other headline must bear a headline out."""
    short, long = sorted((one.text, other.text), key=len)
    kept = _Words(word for word in short if not long.lacks(word))
    share = short.share_in(long)
    if len(short) < _SHORTEST_TEXT or share < 0.5:
        return False
    if _fill_in_one_form(one, other) and (len(short) < _FULL_TEXT or share < 0.9):
        return False
    is_borne_out = max(one.headline.share_in(kept), other.headline.share_in(kept)) >= 0.2
    return is_borne_out or (share >= 0.9 and one.headline.share_in(other.headline) >= 0.3)


def _differ_in_one_word(one: _Article, other: _Article) -> bool:
    """A name that was corrected over the very same text."""
    changed = max(sum(map(b.headline.lacks, a.headline)) for a, b in ((one, other), (other, one)))
    return bool(one.text) and one.text == other.text and changed == 1 < len(one.headline)


def _have_one_subject(one: _Article, other: _Article) -> bool:
    """By how much of each headline the other document has. The more text there is, the more it has by chance."""
    short, long = sorted((one, other), key=lambda article: len(article.text))
    shares = short.headline.share_in(long.whole), long.headline.share_in(short.whole)
    if len(long.text) < _SHORTEST_TEXT:
        return max(shares) >= 0.4
    if len(short.text) < _SHORTEST_TEXT:
        return shares[0] >= 0.45
    is_flash = len(short.text) < min(_FULL_TEXT, len(long.text) / 2)
    return (shares[0] if is_flash else min(shares)) >= 0.6


def _fill_in_one_form(one: _Article, other: _Article) -> bool:
    """Whether each headline begins with a subject of its own, or they differ in just a name, as results tables do."""
    subjects, own_words = [], []
    for article, rest in ((one, other), (other, one)):
        words = [word for word in article.headline if not word.is_number]
        own_words.append(own := [word for word in words if rest.whole.lacks(word) and not _is_misspelt_in(rest, word)])
        subjects.append(list(takewhile(own.__contains__, words)))
    # One common word for another is only a better word: "Blaze" for "Fire".
    if all(subjects) and any(len(words) > 1 or words[0].commonness < _RARE for words in subjects):
        return True
    return all(len(words) == 1 and words[0].commonness < _RARE for words in own_words)


def _is_misspelt_in(article: _Article, word: _Word) -> bool:
    return bool(get_close_matches(word.form, [other.form for other in article.headline], cutoff=0.8))


def _are_of_two_outlets(old: Document, new: Document) -> bool:
    one, other = credit_of(old), credit_of(new)
    known = [pair for pair in ((one.name, other.name), (one.host, other.host)) if all(pair)]
    return bool(known) and all(first != second for first, second in known)


def _link_of(document: Document) -> str | None:
    link = document.url or document.id
    return link if is_page(link) else None


def _read(old: Document, new: Document) -> list[_Article]:
    """In one language, so that the same words have the same stems."""
    texts = [plain_text(document.text)[:_MOST_CHARACTERS] for document in (old, new)]
    titles = _without_site(*(bare_headline(plain_text(document.title), document.source) for document in (old, new)))
    lexicon = lexicon_for(detect_language(titles[0], texts[0], DEFAULT_LANGUAGE))

    def words_in(text: str) -> _Words:
        tokens = lexicon.tokens(text, MOST_WORDS).tolist()
        return _Words(
            _Word(stem, lexicon.forms[form].casefold(), commonness, shape == NUMBER)
            for stem, form, commonness, shape in tokens
            if stem
        )

    parts = [
        (words_in(title) or words_in(opening_sentence(text)), words_in(text))
        for title, text in zip(titles, texts, strict=True)
    ]
    return [_Article(headline, text, _Words(headline + text)) for headline, text in parts]


def _without_site(one: str, other: str) -> tuple[str, str]:
    """A short ending that two titles share is their site's or their section's name."""
    suffix = _SUFFIX.search(one)
    if suffix and other.endswith(suffix[0]) and 2 * len(suffix[0]) < min(len(one), len(other)):
        return one.removesuffix(suffix[0]), other.removesuffix(suffix[0])
    return one, other


def _weight(words: Iterable[_Word]) -> int:
    return sum(max(_COMMONEST - word.commonness, 1) for word in words)
