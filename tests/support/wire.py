"""Invented documents in bulk, and a client's side of the API."""

import json
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import product

START = datetime(2026, 3, 2, tzinfo=UTC)
# Answers repeat a stream's name. These letters spell no word or number that a test might look for there.
_STREAM_NAMES = map("".join, product("jqxz", repeat=12))


def stream_name():
    return next(_STREAM_NAMES)


def invented_records(count, seed=0, minutes_apart=30):
    """Stories of about five documents each, in made-up words, interleaved and in time order."""
    chance = random.Random(seed)

    def word():
        return "".join(chance.choice("bdfgklmnprtv") + chance.choice("aiou") for _ in range(4))

    stories = [[word() for _ in range(12)] for _ in range(count // 5 + 4)]
    return [
        {
            "id": f"d{number}",
            "title": " ".join((words := stories[number // 5 + chance.randrange(3)])[:3] + chance.sample(words[3:], 2)),
            "text": " ".join([*chance.choices(words, k=25), word(), word()]),
            "source": f"outlet-{chance.randrange(6)}",
            "published_at": (START + timedelta(minutes=number * minutes_apart)).isoformat(),
        }
        for number in range(count)
    ]


def tangled_records(count, seed=0, minutes_apart=30):
    """Stories told in so few words each time that first answers are often wrong, and nights have much to mend."""
    chance = random.Random(seed)
    records = invented_records(count, seed, minutes_apart)
    return [record | {"title": " ".join(chance.sample(record["text"].split(), 4)), "text": ""} for record in records]


def all_items(client, path, **parameters):
    """Every page of a list."""
    items = []
    while True:
        page = client.get(path, params=parameters).raise_for_status().json()
        items += page["items"]
        if not page["items"] or not page["next"]:
            return items
        parameters["after"] = page["next"]


def frames(response):
    """Server-sent frames that carry an id, as dicts of their fields."""
    frame = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            frame[name] = json.loads(value) if name == "data" else value
        else:
            if "id" in frame:
                yield frame
            frame = {}


def exported(client, stream):
    return [json.loads(line) for line in client.get(f"{stream}/export").raise_for_status().content.splitlines()]


def rebuilt_topics(assignments, events):
    """Every document's current topic, as a client works it out."""
    topics, members = {}, defaultdict(set)

    def put(ids, topic):
        for id in list(ids):
            members[topics.get(id)].discard(id)
            members[topic].add(id)
            topics[id] = topic

    for assignment in assignments:
        put([assignment["id"]], assignment["topic_id"])
    for kind, data in ((event["type"], event["data"]) for event in events):
        if kind == "topic.merged":
            put(members[data["topic_id"]], data["merged_into"])
        elif kind in ("topic.split", "documents.moved"):
            put(data["document_ids"], data.get("new_topic_id", data["topic_id"]))
    return topics
