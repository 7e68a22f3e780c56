"""The demo shows two storylines with their turns, at whatever hour it is started."""

from collections import defaultdict
from datetime import UTC, datetime

import pytest

from topicwire import Detector, Document
from topicwire.detection.placements import Placements
from topicwire.sources.demo import DemoWeek

# In each storyline, events that no reader would take for one another.
TURNS = {
    "ferry": ["ferry-aground", "ferry-radar", "ferry-charge", "ferry-licence"],
    "minister": ["minister-gifts", "minister-raid", "minister-arrest"],
}


def grouped(pairs):
    groups = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return groups


@pytest.fixture(scope="module", params=range(0, 24, 4))
def week(request):
    """The records, each with the `topic` and the `home` storyline that it ends in, and the confirmations."""
    records = DemoWeek().ending(datetime(2026, 3, 8, request.param, tzinfo=UTC))
    notices, placements = [], Placements()
    detector = Detector(on_notice=notices.append)
    for record in records:
        fields = {name: record[name] for name in ("id", "title", "text", "source", "published_at")}
        placements.record(detector.assign(Document(**fields)))
    for notice in notices:
        placements.follow(notice)
    for record in records:
        record["topic"] = placements.current_topic_id(record["id"])
        record["home"] = placements.current_storyline_id(record["id"])
    return records, [notice.data for notice in notices if notice.type == "topic.confirmed"]


def test_each_affair_is_one_storyline_with_nothing_else_in_it(week):
    records, _ = week
    pairs = {(record["storyline"], record["home"]) for record in records}
    assert len(pairs) == len(grouped(pairs)) == len({home for _, home in pairs})


@pytest.mark.parametrize("affair", TURNS)
def test_each_turn_has_its_own_topic(week, affair):
    records, _ = week
    topics = grouped((record["labels"][0], record["topic"]) for record in records)
    turns = [topics[event] for event in TURNS[affair]]
    assert [len(ids) for ids in turns] == [1] * len(turns)
    assert len(set.union(*turns)) == len(turns)


def test_only_the_first_confirmation_of_an_affair_opens_a_storyline(week):
    records, confirmations = week
    affair_of = {record["topic"]: record["storyline"] for record in records}
    told = defaultdict(list)
    for confirmation in confirmations:
        told[affair_of[confirmation["topic_id"]]].append(confirmation["is_follow_up"])
    assert all(len(told[affair]) >= len(turns) for affair, turns in TURNS.items())
    assert told == {affair: [False] + [True] * (len(flags) - 1) for affair, flags in told.items()}
