"""A document's source, and the runs of letters in its headline."""

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, invented_stream
from topicwire import Document, StreamSettings
from topicwire.detection.snapshot import load_state
from topicwire.detection.state.traits import RUN_HASHES, TRAITS, traits_of


def runs(headline):
    [traits] = traits_of(headline, None)
    return sorted(traits["runs"][: traits["count"]].tolist())


def plain_hash(run):
    key = 0
    for character in run:
        key = (key + ord(character)) * 2654435761 % 2**32
    return key * RUN_HASHES >> 32


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("Tug, ho!", [" tu", "tug", "ug ", "g h", " ho", "ho "]),
        ("ØL", [" øl", "øl "]),
        ("a A a", [" a ", "a a"]),
        ("渡轮。搁浅", [" 渡", "渡轮", "轮 ", " 搁", "搁浅", "浅 "]),
        # Its second character is a vowel sign, which does not end the word.
        ("नाव", [" ना", "नाव", "ाव "]),
        ("?!", []),
        ("", []),
    ],
)
def test_the_runs_of_a_headline(headline, expected):
    assert runs(headline) == sorted(map(plain_hash, expected))


def test_runs_find_what_whole_words_miss():
    ferry = set(runs("Fährunglück vor Skarvik"))
    assert len(ferry & set(runs("Unglück einer Skarviker Fähre"))) > len(ferry) / 2
    assert len(ferry & set(runs("Bäcker streiken in Lindau"))) <= 1


def test_a_long_headline_keeps_its_first_runs():
    headline = " ".join(document.title for document in invented_stream())
    assert len(runs(headline)) == TRAITS["runs"].shape[0]
    assert set(runs(headline)) >= set(runs(" ".join(headline.split()[:5])))


def test_half_an_emoji_is_no_obstacle():
    assert set(runs("Ferry \ud83d")) > set(runs("Ferry"))


def test_a_source_is_known_by_a_hash_and_no_source_by_zero():
    post, again, wire, *unknown = (traits_of("Ferry", name)["source"][0] for name in ("post", "post", "wire", "", None))
    assert 0 != post == again != wire != 0
    assert unknown == [0, 0]


def test_traits_follow_their_documents_through_updates_erasures_expiry_and_loading():
    detector, documents = ServedDetector(StreamSettings(window_days=2, revive_days=1)), invented_stream()
    answers = [detector.assign(document) for document in documents]
    detector.revise(Document(id=documents[-1].id, title="A corrected title", source="Wire", published_at=at(12)))
    detector.erase(documents[-2], answers[-2].topic_id, documents[-2].published_at)
    for state in (detector.state, load_state(detector.save())):
        assert None in state.members and len(state.members) < len(documents)
        expected = [traits_of(one.headline, one.source) if one else traits_of("", None) for one in state.members]
        assert state.window.traits.used.tobytes() == b"".join(map(bytes, expected))
