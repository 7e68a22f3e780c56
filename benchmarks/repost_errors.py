"""How often a known id's second document is taken for an update when it is another article, and the reverse."""

import gzip
import json
import random
import re
from collections import defaultdict
from datetime import datetime, timedelta
from itertools import pairwise

from reporting import data_folder, print_header, print_row

from topicwire import Document
from topicwire.text.likeness import is_same_article

PAIRS = 2000
STREAMS = ("feeds-all", "feeds-polish", "feeds-weeks", "feeds-chinese", "feeds-korean", "dense-events", "shootings")
# The rule was not set on these.
STREAMS += ("feeds-tech-june", "feeds-polish-may", "google-zh", "google-ko", "politics")
# Many sites keep an article's number in its link when they rewrite its headline. Dates are not such numbers.
ARTICLE_NUMBER = re.compile(r"(?<![0-9a-f])(?!20[12]\d)(?:\d{7,}|[0-9a-f]{12,})")


def read(data, name):
    with gzip.open(next(data.glob(f"*/{name}.jsonl.gz"))) as lines:
        return [json.loads(line) for line in lines]


def grouped(records, key):
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return [group for name, group in groups.items() if name]


def story_of(record):
    return str(record["labels"])


def unrelated(records, is_one_source=False):
    """Random pairs from different stories."""
    chance, pairs = random.Random(0), []
    groups = grouped(records, lambda record: record.get("source")) if is_one_source else [records]
    while len(pairs) < PAIRS:
        (group,) = chance.choices(groups, list(map(len, groups)))
        one, other = chance.choice(group), chance.choice(group)
        if story_of(one) != story_of(other) and one["title"] != other["title"]:
            pairs.append((one, other))
    return pairs


def templated(reuters, pattern):
    """Of different companies."""
    found = [record for record in reuters if re.search(pattern, record["title"]) and len(record["text"]) < 600]
    return unrelated([record | {"labels": re.search(r"\w+", record["title"])[0]} for record in found])


def rewritten(records):
    def article(record):
        numbers = ARTICLE_NUMBER.findall(record.get("url", ""))
        return (record.get("source"), max(numbers, key=len)) if numbers else None

    return [tuple(two) for two in grouped(records, article) if len(two) == 2 and two[0]["title"] != two[1]["title"]]


def flashes(events):
    """A headline alone, and the story's next item if that has a text and comes within two hours."""
    pairs = [pair for story in grouped(events, story_of) for pair in pairwise(story)]
    return [
        (flash, story)
        for flash, story in pairs
        if not flash["text"] and story["text"] and moment(story) - moment(flash) < timedelta(hours=2)
    ]


def corrected(reuters):
    """An item marked as corrected, and the latest one before it whose headline begins with the same two words."""
    latest, pairs = {}, []
    for record in reuters:
        opening = tuple(re.findall(r"\w+", re.sub(r"\(?CORRECT\w+\)?", "", record["title"]))[:2])
        earlier = latest.get(opening)
        if "CORRECTED" in record["title"] and earlier and moment(record) - moment(earlier) < timedelta(days=2):
            pairs.append((earlier, record))
        latest[opening] = record
    return pairs


def moment(record):
    return datetime.fromisoformat(record["published_at"])


def headlines(pairs):
    return [(one | {"text": ""}, other | {"text": ""}) for one, other in pairs if one["title"] and other["title"]]


def cases(data):
    """Each kind of pair, whether it is one article, and the pairs."""
    reuters, fortnight = read(data, "reuters-1987"), read(data, "feeds-fortnight")
    for name in STREAMS:
        yield f"{name}, any items", False, unrelated(records := read(data, name))
        yield f"{name}, one source", False, unrelated(records, is_one_source=True)
    events = read(data, "reuters-events")
    yield "Reuters, any items", False, unrelated(events)
    for kind, pattern in (("earnings", "QTR|YEAR NET"), ("dividends", "DIV|PAYOUT")):
        yield f"Reuters, {kind}", False, (pairs := templated(reuters, pattern))
        yield f"Reuters, {kind}, headlines alone", False, headlines(pairs)
    yield "Reuters, a flash and its story", True, flashes(events)
    yield "Reuters, corrections", True, corrected(reuters)
    yield "Feeds, rewritten headlines", True, (pairs := rewritten(fortnight))
    yield "Feeds, rewritten headlines alone", True, headlines(pairs)


def document_of(record):
    """Without its link, which would settle the matter for a live page."""
    return Document(title=record["title"], text=record["text"], source=record.get("source"))


def main():
    data = data_folder(__doc__)
    print_header("Pairs", "They are", "Count", "Errors")
    for name, is_one, pairs in cases(data):
        errors = sum(is_same_article(*map(document_of, pair)) != is_one for pair in pairs)
        print_row(name, "one article" if is_one else "two", f"{len(pairs):,}", f"{errors / len(pairs):.1%}")


if __name__ == "__main__":
    main()
