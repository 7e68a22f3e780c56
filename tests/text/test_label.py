"""Labels are whole phrases that someone wrote."""

import random
import unicodedata

import pytest

from topicwire import Detector, Document
from topicwire.text.headline import opening_sentence
from topicwire.text.label import best_headline, label_for

MAIN_CLAUSE = "A passenger ferry runs aground on a reef off Skarvik in thick fog on its way to the northern islands"


def label_of(**fields):
    """As announced, answered and matched, which must agree."""
    notices, document = [], Document(**fields)
    detector = Detector(on_notice=notices.append)
    assert detector.match(document).label == detector.assign(document).label == notices[0].data["label"]
    return notices[0].data["label"]


@pytest.mark.parametrize(
    "title",
    [
        "Former Harbour Master Olav Brekke Faces Ten Years In Prison At Smuggling Trial",
        "Mayor of Skarvik was arrested at the harbour on Monday, police deny",
        "Mayor Of Skarvik Arrested At The Harbour - Police Deny",
        "Report: Mayor of Skarvik will resign over harbour contract",
        "Паром сел на мель у Скарвика, все пассажиры доставлены на берег",
        "雾港渡轮在浓雾中触礁搁浅，两百名乘客已全部安全上岸，无人受伤",
        "雾港市长因港口合同被带走调查|警方否认",
        "เรือข้ามฟากเกยตื้นนอกชายฝั่ง ผู้โดยสารทุกคนปลอดภัย",
        "کشتی\u200cها در بندر اسکارویک به گل نشستند و مسافران نجات یافتند",
    ],
)
def test_a_headline_is_its_own_label(title):
    assert label_of(title=title) == title


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("BREAKING: Ferry runs aground off Skarvik | Coastal Post", "Ferry runs aground off Skarvik"),
        ("Ferry \u202eruns\u202c aground\x1b off\x00 \u2067Skarvik\u2069", "Ferry runs aground off Skarvik"),
        ("雾港渡轮在浓雾中触礁搁浅|渡轮|雾港", "雾港渡轮在浓雾中触礁搁浅"),
        ("雾港渡轮在浓雾中触礁搁浅(组图)", "雾港渡轮在浓雾中触礁搁浅"),
        ("Live updates", "A ferry has run aground off Skarvik"),
    ],
)
def test_wrappers_controls_and_teasers_are_left_out(title, label):
    assert label_of(title=title, text="A ferry has run aground off Skarvik. Tugs are on the way.") == label


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("RT @coast: Ferry aground off #Skarvik http://t.example/a via @fjord", "Ferry aground off #Skarvik"),
        ("Ferry runs aground off Skarvik: The ship, which le... http://t.example/a", "Ferry runs aground off Skarvik"),
        ("Ferry aground near #Skarvik #ferry #news #fog", "Ferry aground near #Skarvik #ferry"),
        ("Паром сел на мель у берегов Скарвика. Буксиры уже в пути.", "Паром сел на мель у берегов Скарвика"),
        (f"{MAIN_CLAUSE}, injuring twelve of the 1,200 people on board. Tugs are on the way.", MAIN_CLAUSE),
    ],
)
def test_a_document_without_a_title(text, label):
    assert label_of(text=text) == label


@pytest.mark.parametrize(
    "ending", ["according to a post on a local message board", "which its owner denied on Monday night"]
)
def test_a_clause_that_doubts_is_never_cut(ending):
    assert label_for(f"{MAIN_CLAUSE}, {ending}.") == f"{MAIN_CLAUSE}, {ending}"


@pytest.mark.parametrize("teaser", ["What we know so far", "Is this the end of the line?", "Skarvik"])
def test_a_teaser_gives_way_to_a_headline_that_tells_the_story(teaser):
    detector, title = Detector(), "Ferry runs aground off Skarvik"
    text = "The ferry Nordlys ran aground off Skarvik on Monday. Tugs took its passengers ashore."
    first = detector.assign(Document(title=teaser, text=text))
    second = detector.assign(Document(title=title, text=text))
    assert (second.topic_id, second.label, detector.topic(first.topic_id).headline) == (first.topic_id, title, title)


def test_a_good_headline_is_not_replaced_by_one_as_good():
    headlines = ["Ferry runs aground off Skarvik", "Tugs reach ferry aground off Skarvik"]
    assert best_headline(headlines, ["Skarvik", "ferry", "aground", "tugs"]) == 0


def test_any_label_is_one_stretch_of_its_text_without_controls():
    rng = random.Random(5)
    parts = ["ferry", "Skarvik", "leaving", "渡轮搁浅", "#fog", "@coast", "http://t.example/a", "RT", *",.:|-…?"]
    for _ in range(2000):
        text = "".join(rng.choice(parts) + rng.choice(["", " ", " "]) for _ in range(rng.randint(1, 60)))
        place = rng.randrange(len(text))
        label = label_for(opening_sentence(text[:place] + rng.choice("\x07\u202e\u2066\u200f") + text[place:]))
        assert label.removesuffix("…") in text
        assert not any(unicodedata.category(character).startswith("C") for character in label)
