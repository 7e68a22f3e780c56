"""A story's summary: a few whole sentences, quoted from different outlets.

1. The story's *subject* is the words of its headline, and those that two outlets have in their titles.
2. A sentence near the top of an article may be quoted if it is whole and has two words of the subject. Cookie notices,
   bylines and footers have none.
3. A word weighs as much as the outlets that use it, so what all agree on comes first. The best sentence is taken, and
   its words lose most of their weight, so that the next one adds something. That is SumBasic's rule.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from topicwire.text.headline import HEDGE, bare_headline, one_line, opening_sentence
from topicwire.text.lexicon import lexicon_for
from topicwire.text.markup import plain_text

MOST_SENTENCES = 3

_MOST_MARKUP, _MOST_CHARACTERS, _SENTENCES_AN_ARTICLE = 50_000, 4000, 6
_FEWEST_WORDS, _MOST_WORDS, _LONGEST_SENTENCE = 4, 200, 400
_SUBJECT_WORDS = 2
_LEAST_NEW_SHARE = 0.5
_WEIGHT_ONCE_SAID, _WEIGHT_A_PLACE_LOWER, _WEIGHT_IF_DOUBTFUL = 0.3, 0.8, 0.4

# Wire copy breaks its lines at a fixed width, and indents each paragraph.
_INDENT = re.compile(r"\n[ \t]{2,}")
_WRAPPED = re.compile(r"\n(?=[a-z])|(?<=,)\n")
_DATELINE = re.compile(
    r"^(?:[^()]{0,50}\([A-Z][^()]{1,30}\)\s*(?:--?|[–—:])|[A-Z][A-Z .]{3,30}(?:,[^–—-]{1,25})?(?: --?|[–—]| [–—]))\s*"
    r"|^\([A-Z][\w ]{1,30}\)\s*(?=[A-Z])"
    r"|^[-–—*]+ "  # A list's bullet, or what is left of a dateline.
)
_STOP = re.compile(r"[.!?…؟][\"”’»']*(?=\s+[\"“„«'‘¿¡]*\w)|[。！？।۔][”」』]?")
# "U.S.", "Gov.", "vs." and the German "3. Mai". In doubt two sentences stay together.
_ABBREVIATION = re.compile(r"(?:\b(?:[^\W\d]|[A-Z][a-z]{1,3}|Calif|vs)|(?<![\d.,:])\b\d\d?)$")
_WHOLE = re.compile(r"(?:(?<!\.)\.|[!。！।۔])[\"”’»'」』]*$")
_NOT_PROSE = re.compile(
    r"https?://|www\.|[@#]\w|[|©►•]|\w/\w+ ?(?:Images|Photo)|^\W*(?:file )?(?:photo|image)s?\b", re.I
)
# English only: a sentence that begins so leans on the one before it.
_LEANING = re.compile(r"[\"“]|(?:He|She|It|They|His|Her|Its|Their|We|I|You|This|That|These|Those|But|And|However)\b")


class Text(NamedTuple):
    """An article. Those with the same `outlet` count once."""

    title: str
    text: str
    language: str
    source: str | None
    outlet: str


class _Sentence(NamedTuple):
    article: int
    text: str
    words: frozenset[int]
    weight: float


def summarize(headline: str, articles: Sequence[Text]) -> list[tuple[int, str]]:
    """Each sentence, after the place of its article.

    >>> text = "We use cookies on this site.\\nOSLO (Wire) - A ferry ran aground off Skarvik on Monday. It was windy."
    >>> summarize("Ferry aground off Skarvik", [Text("Ferry aground", text, "en", "Wire", "wire")])
    [(0, 'A ferry ran aground off Skarvik on Monday.')]
    """
    sentences = [sentence for place, article in enumerate(articles) for sentence in _sentences_of(place, article)]
    in_titles: dict[str, set[int]] = defaultdict(set)
    in_texts: dict[str, set[int]] = defaultdict(set)
    for article in articles:
        in_titles[article.outlet] |= words_in(_title_of(article), article.language)
    for sentence in sentences:
        in_texts[articles[sentence.article].outlet] |= sentence.words
    titles = Counter(word for words in in_titles.values() for word in words)
    subject = {word for word, count in titles.items() if count > 1}
    subject.update(*(words_in(headline, language) for language in {article.language for article in articles}))
    outlets = Counter(word for words in in_texts.values() for word in words)
    weights = {word: count - 0.8 + titles[word] for word, count in outlets.items()}

    def score(sentence: _Sentence) -> float:
        return sentence.weight * sum(weights[word] for word in sentence.words) / math.sqrt(len(sentence.words))

    chosen: list[_Sentence] = []
    said: set[int] = set()
    left = [
        sentence for sentence in sentences if len(sentence.words & subject) >= min(_SUBJECT_WORDS, len(subject) or 1)
    ]
    while left and len(chosen) < MOST_SENTENCES:
        chosen.append(best := max(left, key=score))
        said |= best.words
        for word in best.words:
            weights[word] *= _WEIGHT_ONCE_SAID
        left = [
            sentence
            for sentence in left
            if articles[sentence.article].outlet != articles[best.article].outlet
            and len(sentence.words - said) >= _LEAST_NEW_SHARE * len(sentence.words)
        ]
    return [(sentence.article, sentence.text) for sentence in chosen]


def words_in(text: str, language: str) -> frozenset[int]:
    """The keys of its terms, so without small words."""
    return frozenset(lexicon_for(language).tokens(text, _MOST_WORDS)["key"].tolist()) - {0}


def _title_of(article: Text) -> str:
    title = bare_headline(plain_text(article.title[:_MOST_MARKUP]), article.source)
    return title or opening_sentence(plain_text(article.text[:_MOST_MARKUP]))


def _sentences_of(place: int, article: Text) -> Iterator[_Sentence]:
    title = _title_of(article).casefold() if article.title.strip() else ""
    whole = (text for text in _split(article.text) if _is_whole(text) and text.casefold().rstrip(".") != title)
    for number, text in enumerate(islice(whole, _SENTENCES_AN_ARTICLE)):
        if len(words := words_in(text, article.language)) >= _FEWEST_WORDS:
            # An outlet that names itself is often advertising.
            is_doubtful = _LEANING.match(text) or (article.source and article.source.casefold() in text.casefold())
            yield _Sentence(
                place, text, words, _WEIGHT_A_PLACE_LOWER**number * (_WEIGHT_IF_DOUBTFUL if is_doubtful else 1)
            )


def _split(markup: str) -> Iterator[str]:
    """
    >>> list(_split("Gov. Lind met U.S. Navy divers. They\\nleft at dawn.\\nRead more"))
    ['Gov. Lind met U.S. Navy divers.', 'They left at dawn.', 'Read more']
    """
    text = plain_text(markup[:_MOST_MARKUP])[:_MOST_CHARACTERS].replace("\r\n", "\n")
    is_indented = "</" not in markup and _INDENT.search(text)
    for paragraph in map(one_line, _INDENT.split(text) if is_indented else _WRAPPED.sub(" ", text).split("\n")):
        dateline = _DATELINE.match(paragraph)
        start = dateline.end() if dateline and not HEDGE.search(dateline[0]) else 0
        for stop in _STOP.finditer(paragraph, start):
            is_abbreviation = stop[0] == "." and _ABBREVIATION.search(
                paragraph[max(stop.start() - 8, 0) : stop.start()]
            )
            if not is_abbreviation and not paragraph[stop.end() :].lstrip()[:1].islower():
                yield paragraph[start : stop.end()].strip()
                start = stop.end()
        yield paragraph[start:].strip()


def _is_whole(text: str) -> bool:
    """A statement from its first word to its last, with every quotation and bracket closed."""
    is_closed = text.count('"') % 2 == 0 and all(text.count(a) == text.count(b) for a, b in ("()", "[]", "«»"))
    is_closed &= sum(map(text.count, "“”„")) % 2 == 0
    return is_closed and len(text) <= _LONGEST_SENTENCE and bool(_WHOLE.search(text)) and not _NOT_PROSE.search(text)
