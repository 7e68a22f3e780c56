"""Seeded streams of invented news in made-up words."""

import random
from datetime import UTC, datetime, timedelta

from topicwire import Document

START = datetime(2026, 3, 2, 8, tzinfo=UTC)


def at(days=0.0, hours=0.0):
    return START + timedelta(days=days, hours=hours)


def made_up_words(rng, count):
    return ["".join(rng.choice("bdfgkmptvz") + rng.choice("aiou") for _ in range(4)) + "k" for _ in range(count)]


def invented_stream(seed=0, days=12, stories_a_day=4, most_documents=6):
    """Documents in time order. `metadata` is each one's story."""
    rng = random.Random(seed)
    everyday = made_up_words(rng, 300)
    dated = []
    for story in range(days * stories_a_day):
        own, began = made_up_words(rng, 14), story / stories_a_day
        for _ in range(rng.randint(1, most_documents)):
            sentences = [" ".join(rng.sample(own, 4) + rng.sample(everyday, 4)) + "." for _ in range(4)]
            dated.append((began + rng.expovariate(2), " ".join(rng.sample(own[:8], 5)), " ".join(sentences), story))
    return [
        Document(
            id=f"{seed}-{place}",
            title=title,
            text=text,
            published_at=at(days=day),
            source=f"outlet {place % 7}",
            language="en",
            metadata=story,
        )
        for place, (day, title, text, story) in enumerate(sorted(dated))
    ]


def stories(count, size):
    """Clear stories of `size` documents each: all at one time, from different outlets, and in much the same words."""
    rng = random.Random(3)

    def report(story, own, number):
        title, text = " ".join(rng.sample(own[:7], 6)), " ".join(rng.sample(own, 12) + made_up_words(rng, 4))
        fields = {"id": f"{story}-{number}", "source": f"outlet {story}-{number}", "language": "en"}
        return Document(title=title, text=text, published_at=at(), **fields)

    vocabularies = [made_up_words(rng, 16) for _ in range(count)]
    return [[report(story, own, number) for number in range(size)] for story, own in enumerate(vocabularies)]


def warm_up(detector, days=0.0, count=12, seed=99):
    """Unrelated documents, which take a stream past its fallback and set its clock."""
    rng = random.Random(f"{seed} {days}")
    for _ in range(count):
        words = made_up_words(rng, 30)
        detector.assign(Document(title=" ".join(words[:6]), text=" ".join(words), published_at=at(days), language="en"))
    return detector
