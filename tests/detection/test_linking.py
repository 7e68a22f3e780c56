"""How topics come to share a storyline, on arrival and at night. All articles are invented.

The first tests use the shipped networks on clear cases. The others use judges with set opinions, which no fit changes.
"""

import random
from itertools import product
from statistics import fmean

import numpy as np
import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, made_up_words, stories, warm_up
from topicwire import Document
from topicwire.detection.effects.kinds import Linked
from topicwire.detection.engine import Engine
from topicwire.detection.judges import Judges
from topicwire.detection.linking.judge import StorylineJudge
from topicwire.detection.recluster.pairs import PairJudge
from topicwire.detection.scoring.weights import SHIPPED_WEIGHTS

GROUNDING = [
    ("Ferry Havbris runs aground off Skarvik", "The ferry Havbris ran aground off Skarvik in fog with 212 passengers."),
    ("Skarvik ferry Havbris aground in fog", "All 212 passengers left the ferry Havbris, aground off Skarvik."),
    ("Havbris ferry aground off Skarvik", "Captain Solvang says that the ferry Havbris went aground off Skarvik."),
]
CHARGE = [
    (
        "Havbris captain charged over Skarvik ferry",
        "Prosecutors charged Solvang of the Skarvik ferry Havbris.",
    ),
    (
        "Captain of Skarvik ferry Havbris is charged",
        "Solvang of the Havbris was charged, Skarvik prosecutors say.",
    ),
]
# It shares a word with the others, so that their storyline is a candidate.
GLASS = [
    (
        "Nordby glassworks to close in June",
        "The Nordby glassworks will shut its furnaces, Lindqvist told passengers.",
    ),
    ("Glassworks in Nordby will close in June", "Furnaces at the Nordby glassworks are to shut, Lindqvist confirmed."),
]


def post(detector, reports, days):
    """Reports of one event, each from another outlet. Returns the first answer."""
    first, *others = (
        detector.assign(Document(title=title, text=text, source=f"outlet {number}", published_at=at(days)))
        for number, (title, text) in enumerate(reports)
    )
    assert first.is_new and all(answer.topic_id == first.topic_id for answer in others)
    return first


def homes(detector):
    return {topic.id: topic.storyline_id for topic in detector.state.topics.values()}


@pytest.fixture
def affair():
    """A detector, and the first answers to a grounding, to a charge over it, and to other news."""
    detector = warm_up(ServedDetector(), count=200)
    grounding = post(detector, GROUNDING, days=0)
    warm_up(detector, days=6)
    return detector, grounding, post(detector, CHARGE, days=6), post(detector, GLASS, days=6)


def test_a_follow_up_joins_its_storyline_at_once_and_other_news_does_not(affair):
    detector, grounding, charge, glass = affair
    assert charge.storyline_id == grounding.storyline_id == grounding.topic_id
    assert glass.storyline_id == glass.topic_id
    confirmed = [notice.data for notice in detector.engine.take_news().notices if notice.type == "topic.confirmed"]
    assert [(one["topic_id"], one["storyline_id"], one["is_follow_up"]) for one in confirmed] == [
        (grounding.topic_id, grounding.topic_id, False),
        (charge.topic_id, grounding.topic_id, True),
        (glass.topic_id, glass.topic_id, False),
    ]


def test_the_night_puts_wrong_links_right(affair):
    detector, grounding, charge, glass = affair
    detector.apply(Linked([glass.topic_id], grounding.storyline_id), Linked([charge.topic_id], None))
    assert homes(detector)[glass.topic_id] == grounding.storyline_id != homes(detector)[charge.topic_id]
    detector.recluster()
    topics = detector.storyline(grounding.storyline_id).topics
    assert [topic.id for topic in topics] == [grounding.topic_id, charge.topic_id]


def test_ids_are_stable_over_two_nights(affair):
    detector, _, charge, _ = affair
    before = homes(detector)
    detector.recluster()
    late = Document(title="Skarvik ferry Havbris: captain charged", text=CHARGE[0][1] + " He denies it.")
    assert detector.assign(late, at(6.5)).topic_id == charge.topic_id
    detector.recluster()
    assert homes(detector) == before


def test_an_editors_moves_hold_against_the_night(affair):
    detector, grounding, charge, glass = affair
    detector.move(charge.topic_id, None)
    detector.move(glass.topic_id, grounding.storyline_id)
    edited = homes(detector)
    detector.recluster()
    assert homes(detector) == edited
    assert edited[glass.topic_id] == edited[grounding.topic_id] != edited[charge.topic_id]


def test_a_chain_of_events_that_each_resemble_the_last_is_no_storyline():
    detector, rng = warm_up(ServedDetector(), count=200), random.Random(0)
    names, firsts = [word.title() for word in made_up_words(rng, 34)], []
    for step in range(16):
        words = [*names[2 * step : 2 * step + 4], *made_up_words(rng, 3)]
        for outlet in range(2):
            title, text = " ".join(rng.sample(words, 7)), " ".join(rng.sample(words, 7) + made_up_words(rng, 2))
            answer = detector.assign(Document(title=title, text=text, source=f"{outlet}", published_at=at(step / 3)))
        firsts.append(answer.id)
    for _ in ("on arrival", "after the night"):
        storylines = [detector.state.topic_of(detector.state.rows_by_id[id]).storyline_id for id in firsts]
        assert storylines[0] != storylines[-1]
        assert max(map(storylines.count, storylines)) <= len(firsts) / 2
        detector.recluster()


class TopicsStay(PairJudge):
    def score(self, state, pairs):
        return np.where(np.arange(len(pairs.others)) < pairs.is_part, 9.0, -9.0)


class Newsroom(ServedDetector):
    """Each letter is an event. A storyline's score is the mean of the set `opinions` on pairs of events, or of -3."""

    def __init__(self):
        super().__init__()
        self.opinions, self._arriving, self._reports = (
            {},
            "",
            dict(zip("abcdef", map(iter, stories(6, 5)), strict=True)),
        )
        judge = StorylineJudge(SHIPPED_WEIGHTS)
        judge.score = self._scores
        self.engine = self._engine = Engine(self.state, judges=Judges(TopicsStay(SHIPPED_WEIGHTS), judge))
        self.topic_ids, self.notices = {}, []
        warm_up(self, count=30)

    def report(self, letters):
        for self._arriving in letters:
            document = next(self._reports[self._arriving])
            # One shared word makes every event a candidate for every other.
            decision = self.engine.decide(self.prepared(document.model_copy(update={"text": f"{document.text} port"})))
            self.notices += self.apply(*decision.effects).notices
            answer = decision.assignment
            assert self.topic_ids.setdefault(self._arriving, answer.topic_id) == answer.topic_id
        assert answer.storyline_id == self.topic(answer.topic_id).storyline_id

    def believe(self, **opinions):
        self.opinions = {frozenset(pair): score for pair, score in opinions.items()}

    def grouping(self):
        """The events of each storyline, under the event whose topic has its id, or else under "new"."""
        letters, groups = {id: letter for letter, id in self.topic_ids.items()}, {}
        for letter, topic_id in sorted(self.topic_ids.items()):
            storyline_id = self.topic(topic_id).storyline_id
            groups[storyline_id] = groups.get(storyline_id, "") + letter
        return sorted(f"{letters.get(id, 'new')}:{events}" for id, events in groups.items())

    def _scores(self, state, links):
        letters = {id: letter for letter, id in self.topic_ids.items()}

        def events(topics):
            return [letters[state.topics[number].id] for number in topics.tolist()]

        own = events(links.topics) or [self._arriving]
        assert not any(set(own) & set(events(topics)) for topics in links.storylines)
        pairs = (product(own, events(topics)) for topics in links.storylines)
        return np.array([fmean(self.opinions.get(frozenset(pair), -3) for pair in some) for some in pairs])


@pytest.fixture
def room():
    return Newsroom()


def test_a_new_topic_starts_in_the_best_storyline_if_that_is_likely(room):
    room.believe(ac=1, bc=2, ad=-0.1)
    room.report("abcd")
    assert room.grouping() == ["a:a", "b:bc", "d:d"]


@pytest.mark.parametrize(
    ("reports", "opinion", "is_follow_up"),
    [
        pytest.param("aabb", -0.3, True, id="a doubtful link is enough not to announce a storyline twice"),
        pytest.param("aabb", -2, False, id="an unlikely one is not"),
        pytest.param("abb", -0.3, False, id="nor is one to a storyline that nobody has heard of"),
    ],
)
def test_a_topic_is_judged_again_as_it_is_confirmed(room, reports, opinion, is_follow_up):
    room.believe(ab=opinion)
    room.report(reports)
    confirmed = [notice.data for notice in room.notices if notice.type == "topic.confirmed"][-1]
    assert room.grouping() == (["a:ab"] if is_follow_up else ["a:a", "b:b"])
    assert (confirmed["topic_id"], confirmed["is_follow_up"]) == (room.topic_ids["b"], is_follow_up)
    assert confirmed["storyline_id"] == room.topic_ids["a" if is_follow_up else "b"]


@pytest.mark.parametrize("placed", "ab")
def test_a_confirmation_does_not_undo_an_editors_move(room, placed):
    room.believe(ab=5)
    room.report("aab")
    room.move(room.topic_ids[placed], None)
    edited = room.grouping()
    room.report("b")
    room.recluster()
    assert room.grouping() == edited and len(edited) == 2


@pytest.mark.parametrize(
    ("opinions", "grouping"),
    [
        pytest.param({"ac": -0.2, "bc": -0.2}, ["a:abc", "d:de"], id="a doubtful topic stays"),
        pytest.param({}, ["a:ab", "c:c", "d:de"], id="a stranger leaves"),
        pytest.param({"cd": 3, "ce": 3}, ["a:ab", "d:cde"], id="a topic moves"),
    ],
)
def test_the_night_judges_a_topic_without_itself(room, opinions, grouping):
    room.believe(ab=9, ac=9, bc=9, de=9)
    room.report("abcde")
    room.believe(ab=9, de=9, **opinions)
    room.recluster()
    assert room.grouping() == grouping


def test_a_storylines_id_stays_with_most_of_its_documents_when_its_founder_leaves(room):
    room.believe(ab=9, ac=9, bc=9)
    room.report("abc")
    room.believe(bc=9)
    room.recluster()
    assert room.grouping() == ["a:bc", "new:a"]


def test_the_night_merges_two_storylines_into_the_larger_and_the_other_id_leads_there(room):
    within = {"ab": 9, "cd": 9, "ce": 9, "de": 9}
    room.believe(**within)
    room.report("abcde")
    room.believe(**within, **{one + other: 1 for one, other in product("ab", "cde")})
    [notice] = room.recluster()
    assert room.grouping() == ["c:abcde"]
    assert notice.data["merged_ids"] == [room.topic_ids["a"]]
    assert room.storyline(room.topic_ids["a"]).id == room.topic_ids["c"]
    room.report("abcde")
    assert room.recluster() == []


def test_the_night_judges_what_has_grown_as_a_whole_so_no_chain_forms(room):
    room.report("abcdef")
    room.believe(ab=2, bc=2, cd=2, de=2, ef=2)
    room.recluster()
    assert [group[-2:] for group in room.grouping()] == ["ab", "cd", "ef"]
