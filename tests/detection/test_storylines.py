"""Storylines in the engine. The tests link topics themselves, so nothing here depends on the model's fit."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, invented_stream, made_up_words
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.effects.kinds import Advanced, Filed, Linked, Merged, Split
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.placements import Placements
from topicwire.detection.revisions import Version, revision_of
from topicwire.detection.snapshot import load_state, save_state
from topicwire.detection.state.stream import StreamState
from topicwire.detection.state.topics import TopicState
from topicwire.detection.still import still_of


class Desk(ServedDetector):
    """It files each document in the topic that it is told."""

    def file(self, topic_id, storyline_id=None, days=0.0, document=None):
        words = made_up_words(random.Random(self.state.filed), 12)
        source = f"outlet {self.state.filed}"
        document = document or Document(title=" ".join(words), source=source, published_at=at(days), language="en")
        decision = self.engine.decide(self.prepared(document))
        (filed,) = (effect for effect in decision.effects if isinstance(effect, Filed))
        return self.apply(replace(filed, topic_id=topic_id, storyline_id=storyline_id))

    def homes(self):
        return {topic.id: topic.storyline_id for topic in self.state.topics.values()}


def desk_with(*storylines, **settings):
    """Each string is a storyline, and each of its letters a topic."""
    desk = Desk(StreamSettings(**settings))
    for letters in storylines:
        for letter in letters:
            desk.file(letter, letters[0])
    return desk


def told(changes, kind="storyline.changed"):
    return [notice.data for notice in changes.notices if notice.type == kind]


def test_a_topic_starts_in_a_storyline_and_its_confirmation_says_whether_it_follows_up():
    desk = desk_with("a")
    born = desk.file("b", "a")
    assert told(born, "topic.created")[0]["storyline_id"] == "a"
    assert told(born) == [{"storyline_id": "a", "topic_ids": ["b"], "merged_ids": []}]
    confirmations = [told(desk.file(topic_id), "topic.confirmed")[0] for topic_id in "ba"]
    assert [(one["storyline_id"], one["is_follow_up"]) for one in confirmations] == [("a", False), ("a", True)]


def test_a_lone_topic_has_a_storyline_for_which_nothing_is_kept():
    desk = desk_with("a", "b")
    desk.apply(Merged(["a", "b"]))
    assert (list(desk.state.storylines), desk.state.storylines.kept, desk.storylines()) == (["a"], {}, [])
    assert [topic.id for topic in desk.storyline("b").topics] == ["a"]


def test_a_link_follows_a_merged_storyline_and_skips_what_is_gone():
    desk = desk_with("ab", "cd", "e")
    merged = desk.apply(Linked(["c", "d"], "a"))
    assert told(merged) == [{"storyline_id": "a", "topic_ids": ["c", "d"], "merged_ids": ["c"]}]
    assert not desk.apply(Linked(["e"], "gone"), Linked(["gone"], "a"), Linked(["gone"], None)).notices
    desk.apply(Linked(["e"], "c"))
    assert set(desk.homes().values()) == {"a"}


def test_a_new_storyline_has_its_founders_id_unless_that_has_been_used():
    desk = desk_with("abcde")
    desk.apply(Linked(["b", "c"], None), Linked(["a"], None))
    homes = desk.homes()
    assert (homes["b"], homes["c"], homes["d"]) == ("b", "b", "a")
    assert homes["a"] not in homes


def test_a_lone_storylines_id_follows_its_topic_through_links_and_merges():
    desk = desk_with("abc", "xy", "p")
    desk.apply(Linked(["p"], "a"))
    assert told(desk.apply(Linked(["p"], "x"))) == [{"storyline_id": "x", "topic_ids": ["p"], "merged_ids": ["p"]}]
    desk.apply(Merged(["y", "p"]), Linked(["y"], "a"))
    assert Detector.load(desk.save()).storyline("p").id == desk.homes()["y"] == "a"


def test_the_model_does_not_undo_an_editors_move():
    desk = desk_with("abc", "x")
    assert desk.move("c", None) == "c"
    desk.apply(Linked(["c"], "a"), Linked(["a"], "c"), Linked(["a", "b"], "c"), Merged(["b", "c"]))
    desk.apply(Linked(["a", "b"], "x"), Linked(["a", "b"], "c"))
    assert desk.homes() == {"a": "x", "b": "x", "c": "c", "x": "x"}
    assert not desk.state.may_link(desk.state.topics_by_id["a"], desk.state.storylines["c"])
    assert desk.move("c", "x") == "x"


def test_a_placed_topic_goes_where_its_storyline_goes():
    desk = desk_with("a", "p", "xy")
    desk.move("p", "a")
    desk.apply(Linked(["p"], "x"))
    assert desk.homes()["p"] == "a"
    desk.apply(Linked(["a"], "x"))
    assert set(desk.homes().values()) == {"x"}


def test_a_merged_topic_is_in_the_larger_storyline_unless_an_editor_placed_it():
    desk = desk_with("abc", "xy", "p")
    desk.apply(Merged(["x", "c"]))
    assert desk.homes() == {"a": "a", "b": "a", "x": "a", "y": "x", "p": "p"}
    desk.move("p", None)
    desk.apply(Merged(["b", "p"]))
    assert desk.homes() == {"a": "a", "b": "p", "x": "a", "y": "x"}


def test_a_part_stays_in_its_storyline_and_can_be_linked_at_once():
    desk = desk_with("a", "x")
    for _ in range(2):
        desk.file("a")
    first, second, _ = desk.state.document_ids(desk.state.topics_by_id["a"])
    desk.apply(Split("a", "b", [first]), Split("a", "c", [second]), Linked(["c"], "x"))
    assert desk.homes() == {"a": "a", "b": "a", "c": "x", "x": "x"}


def test_a_storyline_outlives_its_first_topics():
    desk = desk_with("a", window_days=1, revive_days=0)
    desk.file("a")
    for day in range(1, 6):
        desk.file(f"day {day}", "a", days=day)
    (confirmed,) = told(desk.file("day 5", days=5), "topic.confirmed")
    (storyline,) = Detector.load(desk.save()).storylines()
    assert desk.topic("a") is None and confirmed["is_follow_up"]
    assert (storyline.id, storyline.topic_count, storyline.document_count, storyline.source_count) == ("a", 6, 8, 8)
    assert (storyline.first_seen, storyline.last_seen) == (at(0), at(5)) and storyline.headline
    desk.apply(Advanced(at(9).timestamp()))
    assert not desk.state.storylines and not desk.state.storylines.kept


def test_a_still_keeps_the_storylines_of_its_moment():
    desk = desk_with("ab", "x")
    still = still_of(desk.state)
    desk.apply(Linked(["x"], "a"))
    assert {id: (len(one.numbers), one.documents) for id, one in still.storylines.items()} == {"a": (2, 2), "x": (1, 1)}


def random_step(desk, rng, stored, placements):
    state = desk.state
    topic, other = rng.choice(list(state.topics.values())), rng.choice(list(state.topics.values()))
    some = rng.sample(list(state.topics_by_id), min(len(state.topics), rng.randint(1, 3)))
    storyline_id, members = rng.choice([None, other.storyline_id, other.storyline_id]), state.document_ids(topic)
    document = rng.choice(list(stored.values()))
    match rng.randrange(12):
        case 0 | 1:
            desk.apply(Linked(some, storyline_id))
        case 2:
            desk.apply(Linked([one.id for one in state.storylines.topics_in(state.storylines.of(topic))], storyline_id))
        case 3:
            desk.move(topic.id, storyline_id)
        case 4:
            desk.apply(Merged(some))
        case 5 if topic is not other:
            desk.merge(topic.id, other.id)
        case 6 if len(members) > 1:
            desk.split(topic.id, members[:1])
        case 7:
            desk.apply(Split(topic.id, f"part {state.splits}", members[:1]))
        case 8 if len(stored) > 5:
            desk.erase(stored.pop(document.id), placements.current_topic_id(document.id), document.published_at)
        case 9:
            new = stored[document.id] = document.model_copy(update={"source": f"outlet {rng.randrange(20)}"})
            old = Version(desk.prepared(document), placements.current_topic_id(new.id), new.published_at, False)
            desk.apply(revision_of(state, desk.prepared(new), old))
        case 10:
            desk.recluster()


def check_totals(desk, stored, placements):
    state = desk.state
    listed = [number for storyline in state.storylines.values() for number in storyline.numbers.tolist()]
    assert sorted(listed) == sorted(state.topics)
    for id, storyline in state.storylines.items():
        documents = [one for one in stored.values() if placements.current_storyline_id(one.id) == id]
        sizes = Counter(placements.current_topic_id(one.id) for one in documents)
        times = [one.published_at.timestamp() for one in documents]
        topics = [*state.storylines.topics_in(storyline), *storyline.past.values()]
        assert {topic.id: topic.documents for topic in topics} == sizes
        assert all(topic.storyline_id == id for topic in topics if isinstance(topic, TopicState))
        assert (storyline.documents, sizes[storyline.main_id]) == (len(documents), max(sizes.values()))
        assert storyline.sources == Counter(one.source for one in documents)
        assert storyline.hours == Counter(time // 3600 for time in times)
        assert (storyline.first_seen // 3600, storyline.last_seen // 3600) == (min(times) // 3600, max(times) // 3600)
        assert storyline.confirmed == any(topic.confirmed for topic in topics)
        assert not storyline.bars(storyline.sides)
    for topic in state.topics.values():
        assert all(state.storylines.follow(id).id == topic.storyline_id for id in topic.former_storylines)


@pytest.mark.parametrize("seed", range(6))
def test_storylines_stay_right_under_random_effects(seed):
    settings = StreamSettings(window_days=2, revive_days=1)
    rng, desk, placements, stored = random.Random(seed), Desk(settings), Placements(), {}
    follower = JournalledEngine(StreamState(settings))

    def catch_up():
        for notice in desk.engine.take_news().notices:
            placements.follow(notice)
        follower.replay(desk.engine.take_entry())
        check_totals(desk, stored, placements)

    for document in invented_stream(seed, days=12, stories_a_day=5, most_documents=4):
        stored[document.id] = document
        assignment = desk.engine.decide(desk.prepared(document)).assignment
        desk.file(assignment.topic_id, rng.choice([None, *desk.state.storylines]), document=document)
        placements.record(assignment)
        catch_up()
        random_step(desk, rng, stored, placements)
        catch_up()
        if rng.random() < 0.1:
            assert save_state(follower.state) == desk.save()
            follower = JournalledEngine(load_state(desk.save()))
    assert save_state(follower.state) == desk.save()
