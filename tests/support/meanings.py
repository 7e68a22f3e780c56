"""Invented news whose languages share no word, with vectors that show what each document is about."""

import json
import random
from datetime import timedelta

import numpy as np

from tests.support.wire import START

LANGUAGES = ("en", "de", "es")
DIMENSIONS = 96


def direction(name):
    return np.random.default_rng(list(str(name).encode())).normal(size=DIMENSIONS)


def vector(story, language, noise, common=0.0):
    """`common` is a part that all vectors share, as with encoders whose cosines are all high."""
    parts = direction(story) + 0.5 * direction(language) + 0.4 * direction(noise) + common * direction("common")
    return parts.round(4).tolist()


def translated_records(stories, minutes_apart=10, common=0.0):
    """Each story once in each language. An id is `story-language`."""
    chance = random.Random(0)

    def words(count):
        return " ".join("".join(chance.choice("bdfgklmnprtv") + chance.choice("aiou") for _ in range(4)) for _ in count)

    # A story's reports are some stories apart, so that neighbours are unrelated.
    order = sorted((story + 4 * at, story, code) for story in range(stories) for at, code in enumerate(LANGUAGES))
    return [
        {
            "id": f"{story}-{language}",
            "title": words(range(8)),
            "language": language,
            "published_at": (START + timedelta(minutes=number * minutes_apart)).isoformat(),
            "embedding": vector(story, language, f"{story}-{language}", common),
        }
        for number, (_, story, language) in enumerate(order)
    ]


def story_of(document_id):
    return document_id.partition("-")[0]


def embeddings_page(encode):
    """A `Site` page that answers as OpenAI's `/v1/embeddings`, last text first, which the format allows."""

    def page(request):
        items = [{"index": at, "embedding": one} for at, one in enumerate(encode(json.loads(request.body)["input"]))]
        return 200, {"Content-Type": "application/json"}, json.dumps({"data": items[::-1]}).encode()

    return page
