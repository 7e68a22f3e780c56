"""Whatever else happens, what editors said holds, and nothing more is held."""

import random
from itertools import combinations, product

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, invented_stream, stories, warm_up
from topicwire.detection.effects.kinds import Merged, Moved, Split
from topicwire.detection.journal import JournalledEngine
from topicwire.detection.placements import Placements
from topicwire.detection.snapshot import load_state, save_state


def members(detector):
    found = {}
    for id, row in detector.state.rows_by_id.items():
        found.setdefault(detector.state.topic_of(row).id, []).append(id)
    return found


def pairs(ids, others=None):
    return set(map(frozenset, combinations(ids, 2) if others is None else product(ids, others)))


@pytest.mark.parametrize("seed", range(12))
def test_exactly_what_editors_said_is_held(seed):
    chance, detector, placements = random.Random(seed), ServedDetector(), Placements()
    news, state = invented_stream(seed, days=3, stories_a_day=3, most_documents=9), detector.state
    together, apart, plan = set(), set(), []
    for step in range(150):
        topics = members(detector)
        action = chance.choice(["post", "post", "merge", "split", "split", "plan", "night", "move", "fuse", "cut"])
        if news and (action == "post" or len(topics) < 3):
            placements.record(detector.assign(news.pop(0)))
        elif len(topics) > 1:
            one, other = chance.sample(sorted(topics), 2)
            some = chance.sample(topics[one], chance.randint(1, max(1, len(topics[one]) - 1)))
            rest = [id for id in topics[one] if id not in some]
            if action == "merge":
                detector.merge(one, other)
                together |= pairs(topics[one] + topics[other])
                apart -= together
            elif action == "split" and rest:
                detector.split(one, some)
                apart |= pairs(some, rest)
                together = (together | pairs(some)) - apart
            elif action == "plan":
                plan = detector.engine.plan_night()
            elif action == "night":
                detector.apply(*plan)
            elif action == "fuse":
                is_allowed = not apart & pairs(topics[one], topics[other])
                assert state.may_merge(state.topics_by_id[one], state.topics_by_id[other]) == is_allowed
                assert bool(detector.apply(Merged([one, other])).notices) == is_allowed
            elif action in ("move", "cut") and rest:
                effect = Moved(other, one, some) if action == "move" else Split(one, f"part-{step}", some)
                is_barred = together & pairs(some, rest) or (action == "move" and apart & pairs(some, topics[other]))
                assert (detector.apply(effect).moves.keys() == set(some)) == (not is_barred)
        for notice in detector.engine.take_news().notices:
            placements.follow(notice)
        topics = members(detector)
        sharing = set().union(*map(pairs, topics.values()))
        assert together <= sharing
        assert not apart & sharing
        assert all(placements.current_topic_id(id) == topic for topic, ids in topics.items() for id in ids)
    follower = JournalledEngine()
    follower.replay(detector.engine.take_entry())
    assert save_state(load_state(save_state(follower.state))) == save_state(state)
    assert load_state(save_state(state)).constraints.groups == state.constraints.groups


@pytest.fixture
def story():
    """A detector, its one large topic, one more report of that, and those of another story."""
    detector = warm_up(ServedDetector())
    story, other = stories(2, 15)
    (topic,) = {detector.assign(document).topic_id for document in story[:-1]}
    return detector, topic, story[-1], other


@pytest.mark.parametrize("splits_the_part", [True, False])
def test_the_night_leaves_three_parts_of_one_story_apart(story, splits_the_part):
    detector, topic, _, _ = story
    ids = members(detector)[topic]
    part = detector.split(topic, ids[:3])
    detector.split(*((part, ids[:1]) if splits_the_part else (topic, ids[3:5])))
    before = members(detector)
    detector.recluster()
    assert members(detector) == before


def test_the_night_takes_a_stranger_out_of_a_corrected_topic(story):
    detector, topic, _, strangers = story
    (home,) = {detector.assign(document).topic_id for document in strangers}
    detector.split(topic, members(detector)[topic][:1])
    assert detector.apply(Moved(topic, home, [strangers[0].id])).moves
    detector.recluster()
    assert strangers[0].id in members(detector)[home]


def test_corrections_outlast_the_window_and_end_with_their_topics(story):
    detector, topic, _, _ = story
    part = detector.split(topic, members(detector)[topic][:2])
    warm_up(detector, days=15)
    assert detector.apply(Merged([topic, part])).notices == []
    detector.recluster()
    warm_up(detector, days=200)
    assert detector.state.constraints.groups == {}


def test_an_erased_document_is_forgotten(story):
    detector, topic, last, _ = story
    detector.assign(last)
    detector.split(topic, members(detector)[topic][:2])
    detector.erase(last, topic, at())
    assert all(last.id not in group.document_ids for group in detector.state.constraints.groups.values())
    detector.recluster()


def test_corrections_of_format_1_go_on_holding(story):
    detector, topic, _, _ = story
    detector.apply(Split(topic, "part", members(detector)[topic][:3], by_editor=True))
    before = members(detector)
    for _ in range(2):
        detector.apply(Merged([topic, "part"]), Moved(topic, "part", before["part"][:1]))
        detector.recluster()
        assert members(detector) == before
    assert not detector.state.topics_by_id[topic].is_edited
