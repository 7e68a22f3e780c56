"""A topic's sources are outlets, however its documents name them."""

import random
from dataclasses import replace
from itertools import permutations

import pytest
from pydantic import ValidationError

from tests.support.engine import ServedDetector
from tests.support.news import at
from topicwire import Detector, Document, StreamSettings
from topicwire.detection.effects.kinds import Configured
from topicwire.detection.state.outlets import Outlets
from topicwire.text.source import credit_of

TITLES = [
    "Ferry runs aground off Skarvik",
    "Tugs reach ferry aground off Skarvik",
    "Skarvik ferry aground: passengers taken ashore",
]
ALERT = "https://www.google.com/url?rct=j&url=https://coastpost.example/a&ct=ga"


def document(credit, title=TITLES[0]):
    """From "name", "url" or "name @ url"."""
    name, _, url = credit.partition(" @ ") if " @ " in credit or "://" not in credit else ("", "", credit)
    return Document(id=title, title=title, source=name or None, url=url or None, published_at=at(0))


def topic_of(detector, credits, first=0):
    (topic_id,) = {detector.assign(document(*pair)).topic_id for pair in zip(credits, TITLES[first:], strict=False)}
    return detector.topic(topic_id)


@pytest.mark.parametrize(
    "link",
    [
        ALERT,
        "https://l.social.example/l.php?u=https%3A%2F%2Fwww.coastpost.example%2Fa%3Fb%3D1",
        "https://a.example/?redirect_url=https%3A%2F%2Fb.example%2F%3Fto%3Dhttps%253A%252F%252Fcoastpost.example",
        "https://coastpost-example.cdn.ampproject.org/c/s/coastpost.example/a",
        "https://www.google.co.uk/amp/s/coastpost.example/a",
        "https://archive.example/web/2026/https://coastpost.example/a",
        "https://coastpost.example/a?ref=https://other.example/&utm_source=https://other.example/",
        "https://coastpost.example/a?url=http://[broken",
    ],
)
def test_a_link_leads_to_its_outlet(link):
    assert credit_of(document(link)).source == "coastpost.example"


@pytest.mark.parametrize(
    ("credits", "count"),
    [
        (["https://news.bbc.co.uk/1", "https://www.bbc.co.uk/2", "sport.bbc.co.uk"], 1),
        (["https://one.co.uk/1", "https://two.co.uk/2"], 2),
        (["https://anna.substack.com/1", "https://ben.substack.com/1", "https://cy.blogspot.com/1"], 3),
        (["http://192.0.2.1/1", "http://198.51.2.1/1"], 2),
        (["https://bücher.example/1", "https://xn--bcher-kva.example/1"], 1),
        (["The Coast Post", "https://coastpost.example/1", ALERT], 1),
        (["New York Times", "https://nytimes.com/1"], 1),
        (["El Día", "https://eldia.example/1"], 1),
        (["Küsten-Post", "https://kuestenpost.example/1"], 1),
        (["Südkurier Sport @ https://suedkurier.example/1", "Südkurier @ https://suedkurier.example/2"], 1),
        (["雾港日报", "https://wgrb.example/1", "雾港日报 @ https://wgrb.example/2"], 1),
        (["BBC News @ https://bbc.co.uk/1", "BBC Sport @ https://bbc.co.uk/2", "BBC News @ https://bbc.com/3"], 1),
        (["Coast Post @ https://news.google.com/1", "Fjord Times @ https://news.google.com/2"], 2),
        (["Coast News @ https://newsnow.example/1", "Fjord News @ https://newsnow.example/2"], 2),
        (["Coast Post @ https://news.google.com/1", "https://coastpost.example/1", "https://t.co/1"], 1),
        (["Coast Post", "https://fjordtimes.example/1", ""], 3),
    ],
)
def test_outlets_are_counted_in_any_order(credits, count):
    for order in permutations(credits):
        assert topic_of(Detector(), order).source_count == count


def test_a_name_and_its_site_are_learned_from_other_topics_and_saved():
    detector, notices = Detector(), []
    detector.assign(document("雾港日报 @ https://wgrb.example/0", "Bakers strike in Lindau"))
    detector = Detector.load(detector.save(), on_notice=notices.append)
    assert topic_of(detector, ["雾港日报", "https://wgrb.example/1"]).source_count == 1
    assert [notice.type for notice in notices] == ["topic.created"]


@pytest.mark.parametrize(
    ("stored", "credit"),
    [
        ("news.coastpost.example", "https://coastpost.example/2"),
        ("coast post", "https://coastpost.example/2"),
        ("coastpost.example", "Coast Post @ https://coastpost.example/2"),
        ("google.com", "https://coastpost.example/2"),
        ("click.example", "https://click.example/?url=https://coastpost.example/2"),
    ],
)
def test_a_source_stored_in_format_1_does_not_confirm_itself(stored, credit):
    detector = ServedDetector()
    (filed,) = detector.engine.decide(detector.prepared(document(""))).effects
    detector.apply(replace(filed, source=stored, credit=None))
    assert topic_of(detector, [credit], first=1).source_count == 1
    assert topic_of(detector, ["Fjord Times"], first=2).source_count == 2


def test_aliases_apply_to_open_topics_and_can_be_taken_back():
    detector = ServedDetector(StreamSettings(source_aliases={"AUNTIE": "bbc.co.uk", "www.bbc.com": "Auntie"}))
    topic = topic_of(detector, ["Auntie", "https://news.bbc.co.uk/1", "World Desk @ https://bbc.com/1"])
    assert topic.source_count == 1
    changes = detector.apply(Configured(StreamSettings().model_dump()))
    assert [(notice.type, notice.data["source_count"]) for notice in changes.notices] == [("topic.confirmed", 3)]


def test_an_erased_document_takes_its_source_with_it():
    detector, credits = ServedDetector(), ["Fjord Times", "Secret Paper @ https://hidden.example/1"]
    topic = topic_of(detector, credits)
    detector.erase(document(credits[1], TITLES[1]), topic.id, at(0))
    assert (topic.source_count, detector.topic(topic.id).source_count) == (2, 1)
    assert b"hidden.example" not in detector.save()


@pytest.mark.parametrize("aliases", [{" ": "a"}, {"a": ""}, {"a": "b" * 101}, {str(n): "a" for n in range(1001)}])
def test_aliases_past_their_limits_are_refused(aliases):
    with pytest.raises(ValidationError):
        StreamSettings(source_aliases=aliases)


def test_settings_with_aliases_have_a_hash():
    assert len({StreamSettings(source_aliases={"a": source}) for source in "bbc"}) == 2


def test_the_count_is_that_of_the_outlets_for_any_mix_of_names_and_links():
    rng, names = random.Random(3), ["Coast Post", "Fjord Times", "Valley Herald", "Island Courier"]
    for _ in range(200):
        chosen, outlets, keys = rng.choices(names, k=rng.randint(1, 8)), Outlets(), set()
        for name in chosen:
            link = f"https://{rng.choice(['', 'www.', 'm.'])}{name.replace(' ', '')}.co.uk/1"
            forms = [
                name,
                link,
                f"{name} @ {link}",
                f"{name} @ https://portal.example/1",
                f"https://go.example/?u={link}",
            ]
            keys.add(key := credit_of(document(rng.choice(forms))).key)
            outlets.learn(key)
        assert len(set(outlets.number(list(keys), {}).values())) == len(set(chosen))
