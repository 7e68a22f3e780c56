"""A story's summary: a few whole sentences, quoted from different outlets.

1. The story's *subject* is the words of its headline, and those that two outlets have in their titles.
2. A sentence near the top of an article may be quoted if it is whole and has two words of the subject. Cookie notices,
   bylines and footers have none.
3. A word weighs as much as the outlets that use it, so the sentence that says what all agree on comes first.
4. Every outlet opens with that same news in its own words. So a later sentence must be a *detail*: it has at most half
   of the headline's words, and most of its own are new. Only the new words count for it, as in SumBasic.
   Another outlet's opening is a detail only if few of its words are in the others' titles and openings.
   If there is no such sentence, the summary is shorter.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from topicwire.text.headline import bare_headline, opening_sentence
from topicwire.text.lexicon import lexicon_for
from topicwire.text.markup import plain_text
from topicwire.text.sentences import MOST_MARKUP, is_closed, paragraphs_of, split_sentences

MOST_SENTENCES = 3

_MOST_CHARACTERS, _SENTENCES_AN_ARTICLE = 4000, 8
_FEWEST_WORDS, _MOST_WORDS, _LONGEST_SENTENCE = 4, 200, 400
_SUBJECT_WORDS = 2
# A shorter sentence seldom says who, what and where.
_WORDS_OF_AN_OPENING = 14
_LEAST_NEW_SHARE, _MOST_OF_HEADLINE, _MOST_OF_A_SENTENCE = 0.65, 0.5, 0.4
# The words of the news are those that such a share of the outlets have in their title or their opening.
_OUTLETS_WITH_THE_NEWS, _SHARE_OF_NEWS, _MOST_NEWS = 0.3, 0.3, 5
# A detail may need so many of the headline's words to say what it is about, however short that is.
_WORDS_TO_REFER = 3
# Of a detail's new words, so many must be in another outlet too.
_CONFIRMED_WORDS = 3
_WEIGHT_A_PLACE_LOWER, _WEIGHT_OF_LATER_DETAIL, _WEIGHT_IF_DOUBTFUL = 0.7, 0.9, 0.4

# Thai and Lao have no full stop.
_WHOLE = re.compile(r"(?:(?<!\.)\.|[!。！।۔։።။។])[\"”’»'」』]*$|[\u0e01-\u0ecd]$")
_NOT_PROSE = re.compile(
    r"https?://|www\.|[@#]\w|[|©►•]|\w/\w+ ?(?:Images|Photo)|^\W*(?:file )?(?:photo|image)s?\b", re.I
)
# A sentence that begins so leans on the one before it. But for the quotation marks, this is English only.
_LEANING = re.compile(
    r"[\"“„«‘'「]|(?:He|She|It|They|His|Her|Its|Their|We|Our|I|You|This|That|These|Those|Such|Both|But|And|So|Yet|Or"
    r"|However|Instead|Also|Then|Still|Another|Other|Here|There|Hence|Thus|The (?:pair|two|duo|latter))\b"
    r"|\w+(?:ly|ever|while|over|less|more),|[^,]{1,30}[,:] (?:[Ii]t|[Hh]e|[Ss]he|[Tt]hey)\b"
    # Outside a quotation, such a word shows chat with the reader.
    r"|[^\"“‘]*\b(?:I|we|you|your|our)\b"
    # An order to the reader is an advert, and a long quotation needs its occasion.
    r"|(?:Buy|Get|Grab|Save|Shop|Install|Download|Click|Subscribe|Sign up|Check out|Find out|Learn|Read|Follow) "
    r"|.*[\"“][^\"”]*[a-z]{3}[.!?] [A-Z]"
)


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
    # Among the whole sentences of its article, from 0.
    place: int
    is_doubtful: bool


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
    headlines = {language: words_in(headline, language) for language in {article.language for article in articles}}
    subject = {word for word, count in titles.items() if count > 1}.union(*headlines.values())
    outlets = Counter(word for words in in_texts.values() for word in words)

    openings = [one for one in sentences if len(one.words & subject) >= min(_SUBJECT_WORDS, len(subject) or 1)]
    firsts = {one.article: one for one in reversed(openings)}.values()
    at_the_top = defaultdict(set, {outlet: set(words) for outlet, words in in_titles.items()})
    for first in firsts:
        at_the_top[articles[first.article].outlet] |= first.words
    tops = Counter(word for words in at_the_top.values() for word in words)
    news = {word for word, count in tops.items() if count >= max(2, _OUTLETS_WITH_THE_NEWS * len(at_the_top))}

    def as_opening(sentence: _Sentence) -> float:
        weight = _WEIGHT_A_PLACE_LOWER**sentence.place * (_WEIGHT_IF_DOUBTFUL if sentence.is_doubtful else 1)
        agreement = sum(outlets[word] - 0.8 + (titles[word] if word in subject else 0) for word in sentence.words)
        in_headline = headlines[articles[sentence.article].language]
        fit = 0.5 + len(sentence.words & in_headline) / (len(in_headline) or 1)
        return weight * fit * agreement / math.sqrt(max(len(sentence.words), _WORDS_OF_AN_OPENING))

    def as_detail(sentence: _Sentence) -> float:
        """0 if it is none."""
        article, words = articles[sentence.article], sentence.words
        in_headline = headlines[article.language]
        new = words.difference(in_headline, *(one.words for one in chosen))
        is_repeat = (
            len(new) < _LEAST_NEW_SHARE * len(words)
            or len(words & in_headline) > max(_MOST_OF_HEADLINE * len(in_headline), _WORDS_TO_REFER)
            or any(len(words & one.words) > _MOST_OF_A_SENTENCE * len(one.words) for one in chosen)
            or (sentence in firsts and len(words & news) > _most_news(len(words)))
        )
        is_other_voice = all(
            article.outlet != articles[one.article].outlet and article.language == articles[one.article].language
            for one in chosen
        )
        if is_repeat or sentence.is_doubtful or not is_other_voice:
            return 0.0
        is_confirmed = sum(outlets[word] > 1 for word in new) >= _CONFIRMED_WORDS
        # A third sentence must be worth its room: another outlet tells it too, or it opens with news of its own.
        is_minor = len(chosen) > 1 and (len(words & news) > _WORDS_TO_REFER if sentence in firsts else not is_confirmed)
        if is_minor or len(words & subject) < (1 if is_confirmed else _SUBJECT_WORDS):
            return 0.0
        weight = _WEIGHT_OF_LATER_DETAIL**sentence.place if sentence.place else _WEIGHT_IF_DOUBTFUL
        return weight * sum(outlets[word] - 0.8 for word in new) / math.sqrt(len(words))

    # The first article is nearest to the headline, so a reader of that knows its language.
    readable = [one for one in openings if articles[one.article].language == articles[0].language] or openings
    chosen = [max(readable, key=as_opening)] if readable else []
    while 0 < len(chosen) < MOST_SENTENCES and as_detail(best := max(sentences, key=as_detail)):
        chosen.append(best)
    return [(sentence.article, sentence.text) for sentence in chosen]


def _most_news(length: int) -> float:
    """How many words of the news an opening may have, and still tell something else."""
    return min(max(_SHARE_OF_NEWS * length, _WORDS_TO_REFER), _MOST_NEWS)


def words_in(text: str, language: str) -> frozenset[int]:
    """The keys of its terms, so without small words."""
    return frozenset(lexicon_for(language).tokens(text, _MOST_WORDS)["key"].tolist()) - {0}


def _title_of(article: Text) -> str:
    title = bare_headline(plain_text(article.title[:MOST_MARKUP]), article.source)
    return title or opening_sentence(plain_text(article.text[:MOST_MARKUP]))


def _sentences_of(place: int, article: Text) -> Iterator[_Sentence]:
    title = _title_of(article).casefold() if article.title.strip() else ""
    whole = (
        text
        for paragraph in paragraphs_of(article.text, _MOST_CHARACTERS, article.title)
        for text in split_sentences(paragraph, article.language)
        if _is_whole(text) and text.casefold().rstrip(".") != title.rstrip(".")
    )
    for number, text in enumerate(islice(whole, _SENTENCES_AN_ARTICLE)):
        if len(words := words_in(text, article.language)) >= _FEWEST_WORDS:
            # An outlet that names itself is often advertising.
            is_doubtful = _LEANING.match(text) or (article.source and article.source.casefold() in text.casefold())
            yield _Sentence(place, text, words, number, bool(is_doubtful) or text.endswith(("!", "！")))


def _is_whole(text: str) -> bool:
    """A statement from its first word to its last."""
    is_prose = len(text) <= _LONGEST_SENTENCE and not _NOT_PROSE.search(text)
    return is_prose and is_closed(text) and bool(_WHOLE.search(text))
