"""A topic's names, and its keywords as its own documents write them.

Both are worked out when a topic is read. So they cost a new document nothing, and hold nothing of an erased one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, pairwise, repeat
from typing import NamedTuple, TypeVar

import numpy as np
import xxhash

from topicwire.domain.topic import NameCount, Topic
from topicwire.text.headline import bare_headline
from topicwire.text.language import DEFAULT_LANGUAGE
from topicwire.text.lexicon import lexicon_for
from topicwire.text.markup import plain_text
from topicwire.text.mentions import Line, read_line
from topicwire.text.name_parts import PARTICLES, is_title
from topicwire.text.names import joined_names, names_in
from topicwire.text.prepared import MOST_WORDS
from topicwire.text.sentences import MOST_MARKUP, paragraphs_of
from topicwire.text.usage import calendar_abbreviations, calendar_names
from topicwire.text.words import is_unspaced

AnyTopic = TypeVar("AnyTopic", bound=Topic)

# A topic's latest documents are read, and a storyline's largest topics.
MOST_DOCUMENTS, MOST_TOPICS = 30, 20

_MOST_CHARACTERS = 2000
_LONGEST_AFFIX = 4
# A shorter line that does not end as a sentence is a byline, a button or a link.
_SHORTEST_LOOSE_LINE = 100
_SENTENCE_ENDS = tuple('.!?…"”’»。！？」।۔؟')


class Article(NamedTuple):
    title: str
    text: str
    language: str
    source: str | None


class Wording(NamedTuple):
    names: Sequence[NameCount]
    keywords: Sequence[str]


def worded(topic: AnyTopic, versions: Iterable[str], read: Callable[[], Sequence[Article]]) -> AnyTopic:
    """With its names and its own keywords. `versions` must change whenever the articles that `read` gives do."""
    shelf = _shelf(xxhash.xxh3_128_digest(ascii([list(versions), topic.keywords]).encode()))
    if not shelf:
        shelf.append(wording_of(read(), topic.keywords))
    return replace(topic, names=list(shelf[0].names), keywords=list(shelf[0].keywords))


@lru_cache(maxsize=4096)
def _shelf(key: bytes) -> list[Wording]:
    return []


def wording_of(articles: Sequence[Article], keywords: Sequence[str]) -> Wording:
    """
    >>> article = Article("Skarvik to re-open port", "Sir Nils Berg spoke of security on Monday.", "en", None)
    >>> wording_of([article], ["Skarvik", "re", "Sir", "secure", "Monday"]).keywords
    ['Skarvik', 'security']
    """
    if not articles:
        return Wording([], list(keywords))
    by_language: dict[str, list[Article]] = defaultdict(list)
    for article in articles:
        by_language[article.language].append(article)
    lines = {language: list(map(_lines_of, group)) for language, group in by_language.items()}
    lists = [
        names_in(lines[language], language, [one.source or "" for one in group])
        for language, group in by_language.items()
    ]
    names = lists[0] if len(lists) == 1 else joined_names(lists, DEFAULT_LANGUAGE)
    written = Counter(chain.from_iterable(line.words for group in lines.values() for one in group for line in one))
    compounds = [(whole.split("-"), count) for whole, count in written.items() if "-" in whole]
    in_names = {word for one in names for word in one.name.split()[1:]}
    own = _own_spellings(keywords, by_language)
    telling = [
        word for word, language in own.items() if word in in_names or _tells(word, language, written[word], compounds)
    ]
    return Wording(names, telling)


def names_over(topics: Sequence[Topic]) -> list[NameCount]:
    """A storyline's names, from those of its largest topics."""
    largest = sorted(topics, key=lambda topic: (-topic.document_count, topic.id))[:MOST_TOPICS]
    language = next((one.language for topic in largest for one in topic.languages), DEFAULT_LANGUAGE)
    return joined_names([topic.names for topic in largest], language)


def _texts_of(article: Article) -> tuple[str, str]:
    return bare_headline(plain_text(article.title[:MOST_MARKUP]), article.source), article.text


def _lines_of(article: Article) -> list[Line]:
    """They are kept, so a topic that has grown pays only for its new articles."""
    title, text = _texts_of(article)
    key = f"{article.language}\n{title}\n{text[:MOST_MARKUP]}".encode("utf-8", "surrogatepass")
    if not (lines := _kept_lines(xxhash.xxh3_128_digest(key))):
        paragraphs = list(paragraphs_of(text, _MOST_CHARACTERS, title))
        prose = [one for one in paragraphs if one.endswith(_SENTENCE_ENDS) or len(one) >= _SHORTEST_LOOSE_LINE]
        lines[:] = [read_line(line, article.language) for line in (title, *(prose or paragraphs[:1]))]
    return lines


@lru_cache(maxsize=2048)
def _kept_lines(key: bytes) -> list[Line]:
    return []


def _own_spellings(keywords: Sequence[str], by_language: dict[str, list[Article]]) -> dict[str, str]:
    """Each keyword as the articles write its term, with their language. One that they lack is left out."""
    spellings: dict[str, Counter[tuple[str, str]]] = {keyword: Counter() for keyword in keywords}
    for language, articles in by_language.items():
        lexicon = lexicon_for(language)
        texts = [plain_text(text[:MOST_MARKUP])[: 12 * MOST_WORDS] for one in articles for text in _texts_of(one)]
        tokens, _ = lexicon.tokens_of_many(texts, MOST_WORDS)
        of_keywords, bounds = lexicon.tokens_of_many(list(spellings), 1)
        written, keys = lexicon.forms, np.ascontiguousarray(tokens["key"])
        own = list(zip(of_keywords["key"].tolist(), written[of_keywords["form"]].tolist(), strict=True))
        for (keyword, counts), (start, end) in zip(spellings.items(), pairwise(bounds.tolist()), strict=True):
            key = next((key for key, form in own[start:end] if key and form == keyword), None)
            forms = written[tokens["form"][keys == key]].tolist() if key else []
            # Out of its sentence, a word in a script without spaces may be cut in another way.
            forms = forms or [keyword for text in texts if (not key or is_unspaced(keyword)) and keyword in text]
            counts.update(zip(forms, repeat(language)))
    return dict(_plainest(keyword, counts) for keyword, counts in spellings.items() if counts)


def _plainest(keyword: str, counts: Counter[tuple[str, str]]) -> tuple[str, str]:
    """The same word if the articles have it, or else their commonest form.

    A capital may only open a sentence or fill a headline, so it counts for less.
    """
    same = [pair for pair in counts if pair[0].casefold() == keyword.casefold()]
    return max(
        same or counts, key=lambda pair: counts[pair] * (1 if pair[0].islower() else 0.5 if pair[0].isupper() else 0.6)
    )


def _tells(word: str, language: str, alone: int, compounds: list[tuple[list[str], int]]) -> bool:
    """Dates, titles and loose parts of words, such as the "re" of "re-open", say nothing of a story."""
    if word.casefold() in calendar_names(language) or word in calendar_abbreviations(language):
        return False
    if word.istitle() and is_title(word, language):
        return False
    if word.lower() == word.upper() or word.isupper() or len(word) > _LONGEST_AFFIX:
        return True
    joined = sum(count for parts, count in compounds if word in parts)
    return joined <= alone and not (word.islower() and (len(word) <= 2 or word in PARTICLES))
