"""Other streams made from a labelled one, so that the weights fit more kinds of stream than there are files."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import timedelta
from string import ascii_lowercase, digits

from wordfreq import zipf_frequency

from topicwire.domain.document import Document
from topicwire.text.markup import plain_text

Labelled = list[tuple[Document, str]]

_MOST_DOCUMENTS = 3500
_MOST_UNDATED = 1200
_TEASER_CHARACTERS = 200
_STORY_SIZES = (1, 1, 2, 3, 5, 8, 15, 30)
_STRETCHED_SPANS = (timedelta(days=40), timedelta(days=150), timedelta(days=500))
_LATE_SHARE, _LONGEST_DELAY = 0.03, timedelta(days=40)
_TWIN_SHARE, _TWIN_DISTANCES = 0.08, (0, 0, 3, 30, 300)
_NAME_OR_NUMBER = re.compile(r"\b[A-Z][A-Za-z]{2,}\b|\d+")
# On wordfreq's scale. Ten uses in a million words.
_COMMONEST_NAME = 4.0
_SEARCH_WORD = re.compile(r"[\u3400-\u9fff\uac00-\ud7af]{2}|[^\W\d\u3400-\ud7af]{4,}")
_SHORT_STREAMS, _FEWEST_HITS = 100, 4
_SAMPLED_STORIES, _SAMPLED_REPORTS, _SAMPLED_OTHERS = (1, 2, 4, 8), (2, 3, 4, 8), (0, 5, 15, 40)
_OUTLETS = ("Courier", "Daily News", "Gazette", "Herald", "Online", "Post", "Radio", "Times")
_SEARCH_LENGTHS = (4, 4, 8, 8, 16, 40)


def titles(stream: Labelled, rng: random.Random) -> Labelled:
    """Headlines alone."""
    return [(doc.model_copy(update={"text": ""}), label) for doc, label in stream if doc.title.strip()][
        :_MOST_DOCUMENTS
    ]


def teasers(stream: Labelled, rng: random.Random) -> Labelled:
    """A headline and a sentence or two, as feeds give them."""
    return [
        (doc.model_copy(update={"text": plain_text(doc.text)[:_TEASER_CHARACTERS]}), label)
        for doc, label in stream[:_MOST_DOCUMENTS]
    ]


def thinned(stream: Labelled, rng: random.Random) -> Labelled:
    """Most stories with only a few documents."""
    shares = {label: rng.choice(_STORY_SIZES) / size for label, size in Counter(label for _, label in stream).items()}
    return [(doc, label) for doc, label in stream if rng.random() < shares[label]]


def undated(stream: Labelled, rng: random.Random) -> Labelled:
    """Shuffled, with no dates."""
    start = [(doc.model_copy(update={"published_at": None}), label) for doc, label in stream[:_MOST_UNDATED]]
    return rng.sample(start, len(start))


def unsourced(stream: Labelled, rng: random.Random) -> Labelled:
    """No document says where it is from."""
    return [(doc.model_copy(update={"source": None, "url": None}), label) for doc, label in stream]


def timeless(stream: Labelled, rng: random.Random) -> Labelled:
    """In its order, but with no dates."""
    return [(doc.model_copy(update={"published_at": None}), label) for doc, label in stream]


def stretched(stream: Labelled, rng: random.Random) -> Labelled:
    """A thin stream of months. Each story keeps its own pace, but for a few documents that come weeks late."""
    times = [doc.published_at for doc, _ in stream if doc.published_at]
    factor = rng.choice(_STRETCHED_SPANS) / (max(times) - min(times))
    shifts: dict[str, timedelta] = {}
    timed = []
    for doc, label in stream:
        if doc.published_at:
            delay = _LONGEST_DELAY * rng.random() * (rng.random() < _LATE_SHARE)
            shift = shifts.setdefault(label, (doc.published_at - times[0]) * (factor - 1))
            timed.append((doc.published_at + shift + delay, doc, label))
    timed.sort(key=lambda item: item[0])
    return [(doc.model_copy(update={"published_at": time}), label) for time, doc, label in timed]


def twinned(stream: Labelled, rng: random.Random, share: float = _TWIN_SHARE) -> Labelled:
    """Some documents come again as other stories, with other names and numbers, as earnings and match reports do.

    Others come again as the same story, signed with an outlet's name. So a new name alone does not make a new story.
    """
    placed = [(float(place), doc, label) for place, (doc, label) in enumerate(stream)]
    for place, (doc, label) in enumerate(stream):
        if rng.random() < share / 4:
            for number in range(1, rng.randint(2, 4)):
                outlet = f"{_made_up_name(rng, 7)} {rng.choice(_OUTLETS)}"
                signed = {"id": f"{doc.id} signed {number}", "title": f"{doc.title} {outlet}", "source": outlet}
                placed.append((place + 0.25, doc.model_copy(update=signed), label))
        elif rng.random() < share and _renamed(doc.title, 0, with_numbers=False) != doc.title:
            for number in range(1, rng.randint(2, 4)):
                later = min(place + rng.choice(_TWIN_DISTANCES), len(stream) - 1)
                neighbour, id = stream[later][0], f"{doc.id} twin {number}"
                words = {"title": _renamed(doc.title, number), "text": _renamed(plain_text(doc.text), number)}
                source = rng.choice((doc, neighbour)).source
                placed.append((later + 0.5, neighbour.model_copy(update={"id": id, "source": source, **words}), id))
    return [(doc, label) for _, doc, label in sorted(placed, key=lambda item: item[0])]


def _renamed(text: str, seed: int, with_numbers: bool = True) -> str:
    """Each rare word with a capital, and each number, always becomes the same other one."""

    def other(match: re.Match[str]) -> str:
        word, rng = match[0], random.Random(f"{seed} {match[0]}")
        if word.isdigit():
            return "".join(rng.choices(digits, k=len(word))) if with_numbers else word
        is_name = zipf_frequency(word, "en") < _COMMONEST_NAME
        return _made_up_name(rng, len(word) + 2) if is_name else word

    return _NAME_OR_NUMBER.sub(other, text)


def _made_up_name(rng: random.Random, length: int) -> str:
    return "".join(rng.choices(ascii_lowercase, k=length)).capitalize()


def searches(stream: Labelled, rng: random.Random) -> list[Labelled]:
    """Many short streams, each of documents with one word in their titles, as a new keyword feed or a first trial has.

    Half of them also have other documents. Each is cut down in its own way.
    """
    hits = [places for places in _places_by_word(stream).values() if len(places) >= _FEWEST_HITS]
    streams = []
    for places in rng.choices(hits, [len(places) ** 0.5 for places in hits], k=_SHORT_STREAMS):
        length = min(rng.choice(_SEARCH_LENGTHS), len(places))
        start = rng.randint(0, len(places) - length)
        others = rng.sample(range(places[start + length - 1]), min(rng.choice((0, length)), places[start]))
        streams.append(_cut_down(stream, {*places[start : start + length], *others}, rng, 1 / 3))
    return streams


def samples(stream: Labelled, rng: random.Random) -> list[Labelled]:
    """Many short streams, each with the first reports of a few stories among other documents, as a first trial has.

    Some of the others have a word of those reports in their titles, or any shared word would do to join.
    """
    having = _places_by_word(stream)
    by_story: dict[str, list[int]] = defaultdict(list)
    for place, (_, label) in enumerate(stream):
        by_story[label].append(place)
    stories, streams = [places for places in by_story.values() if len(places) > 1], []
    for _ in range(_SHORT_STREAMS):
        # Neighbours, or the time alone would tell the stories apart.
        start = rng.randrange(len(stories) - max(_SAMPLED_STORIES))
        chosen = stories[start : start + rng.choice(_SAMPLED_STORIES)]
        places = {place for story in chosen for place in story[: rng.choice(_SAMPLED_REPORTS)]}
        others = list(range(max(min(places) - rng.choice(_SAMPLED_OTHERS), 0), min(places)))
        for place in places:
            if words := _title_words(stream[place][0]):
                alike = sorted(having[rng.choice(words)], key=lambda other: abs(other - place))
                others += alike[: rng.randint(1, 3)]
        streams.append(_cut_down(stream, {*places, *others}, rng, 1 / 2))
    return streams


def _title_words(document: Document) -> list[str]:
    return list(dict.fromkeys(_SEARCH_WORD.findall(document.title.casefold())))


def _places_by_word(stream: Labelled) -> dict[str, list[int]]:
    having = defaultdict(list)
    for place, (doc, _) in enumerate(stream):
        for word in _title_words(doc):
            having[word].append(place)
    return having


def _cut_down(stream: Labelled, places: set[int], rng: random.Random, chance: float) -> Labelled:
    short = [stream[place] for place in sorted(places)]
    short = twinned(short, rng, share=0.5) if rng.random() < 1 / 4 else short
    for view in (titles, unsourced, timeless):
        short = view(short, rng) if rng.random() < chance else short
    return short


VIEWS: dict[str, Callable[[Labelled, random.Random], Labelled]] = {
    view.__name__: view for view in (titles, teasers, thinned, undated, unsourced, timeless, stretched, twinned)
}
SHORT_VIEWS: dict[str, Callable[[Labelled, random.Random], list[Labelled]]] = {
    view.__name__: view for view in (searches, samples)
}
