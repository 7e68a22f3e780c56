"""What real feeds do to a detector. All articles are invented."""

import random

import pytest

from tests.support.news import at, warm_up
from topicwire import Detector, Document
from topicwire.detection.placements import Placements

FERRY = (
    "Ferry runs aground off Skarvik",
    "A passenger ferry ran aground off Skarvik on Monday morning in thick fog. The coastguard took all 212 passengers "
    "from the Havbris to shore. Captain Ingrid Solvang reported a steering fault before the grounding. Two tugs will "
    "try to refloat the ferry at high tide.",
)
MORE_ON_THE_FERRY = {
    "Coastal Post": (
        "Skarvik ferry aground, 212 passengers rescued",
        "All 212 passengers were rescued from the ferry Havbris, aground off Skarvik in fog, the coastguard said.",
    ),
    "Daily Fjord": (
        "Havbris ferry aground off Skarvik in fog",
        "The ferry Havbris is aground off Skarvik after a steering fault, says Captain Ingrid Solvang.",
    ),
}
GLASS = (
    "Nordby glassworks to close after ninety years",
    "The Nordby glassworks will shut its furnaces in June, owner Tallis Group announced. Rising gas prices made the "
    "plant unprofitable. Union leader Petra Lindqvist promised to fight for the 340 jobs.",
)
CHESS = (
    "Teenager wins Karsund chess open",
    "Fifteen-year-old Milo Drazen won the Karsund chess open with a round to spare. He beat three grandmasters during "
    "the week. The title earns him a place at the national championship.",
)
BOILERPLATE = {
    "cookies": "We use cookies and similar technologies to personalise content and measure advertising. By clicking "
    "accept you consent to the storage of cookies on your device. You can withdraw consent in the privacy settings at "
    "any time. Our partners process personal data such as browsing history and device identifiers. Read our cookie "
    "policy to learn how vendors rely on legitimate interest.",
    "paywall": "This article is reserved for subscribers with a digital plan. Subscribe today and get unlimited access "
    "to award-winning journalism. Already a subscriber, log in to continue reading the story. Cancel your monthly "
    "subscription online whenever you like. Your support keeps independent local reporting alive.",
    "sidebar": "Most read\nTen garden plants that survive winter frost\nCelebrity chef reveals secret pancake recipe\n"
    "Lottery winner buys castle beside mountain lake\nFive cheap holiday islands without tourist crowds\n"
    "Vintage tractor fetches record auction price\nDoctors explain why afternoon naps improve memory",
}


@pytest.fixture(params=["new", "running"])
def detector(request):
    return Detector() if request.param == "new" else warm_up(Detector(), count=40)


def post(detector, title, text="", days=0.0, **fields):
    return detector.assign(Document(title=title, text=text, published_at=at(days), **fields))


def assert_apart(detector, answers):
    assert [answer.is_new for answer in answers] == [True] * len(answers)
    assert [answer.duplicate_of for answer in answers] == [None] * len(answers)
    detector.recluster()
    assert [detector.topic(answer.topic_id).document_count for answer in answers] == [1] * len(answers)


def test_wire_copies_are_duplicates_and_one_source(detector):
    first = post(detector, *FERRY, source="Wire")
    copies = [
        post(detector, *FERRY, source="Coastal Post"),
        post(detector, "Hundreds rescued from ferry in Skarvik fog", FERRY[1], source="Daily Fjord"),
        post(detector, FERRY[0], f"SKARVIK (Wire) - {FERRY[1]} Reporting by staff.", source="Morning Sun"),
    ]
    assert [(copy.duplicate_of, copy.topic_id) for copy in copies] == [(first.id, first.topic_id)] * 3
    assert detector.topic(first.topic_id).source_count == 1


def test_one_headline_under_prefixes_and_suffixes_is_a_duplicate(detector):
    first = post(detector, FERRY[0], source="Wire")
    for title in ("BREAKING: {}", "{} - Coastal Post", "UPDATE 1-{} | Daily Fjord", "{}"):
        assert post(detector, title.format(FERRY[0]), source=title).duplicate_of == first.id
    assert detector.topic(first.topic_id).source_count == 1


def test_a_fixed_daily_title_is_no_copy(detector):
    title = "Your morning news briefing"
    assert_apart(detector, [post(detector, title, text, day) for day, (_, text) in enumerate([FERRY, GLASS, CHESS])])


@pytest.mark.parametrize("kind", BOILERPLATE)
@pytest.mark.parametrize("layout", ["{text}\n{shared}", "{shared}\n{text}", "{shared}"])
def test_shared_boilerplate_joins_nothing(detector, kind, layout):
    articles = [(title, layout.format(text=text, shared=BOILERPLATE[kind])) for title, text in (FERRY, GLASS, CHESS)]
    assert_apart(detector, [post(detector, *article, source="Coastal Post") for article in articles])


TEMPLATES = {
    "earnings": (
        "{0} reports higher quarterly profit",
        "{0} said on Tuesday that third-quarter net profit rose to {2} million dollars. Revenue grew {3} percent, "
        "beating the forecasts of analysts. Chief executive {1} raised the outlook for the full year. The board "
        "declared a regular quarterly dividend. Shares of {0} rose in early trading.",
    ),
    "shootings": (
        "Man killed in {0} shooting",
        "A {2}-year-old man was shot dead in {0} on Monday night, police said. Officers found the victim on {1} Street "
        "with several gunshot wounds. He was taken to hospital, where he was pronounced dead. No arrests have been "
        "made. Anyone with information should call {0} police.",
    ),
    "results": (
        "{0} beat {1} to go top of the league",
        "{0} beat {1} on Saturday to move to the top of the table. The winning goal came after {2} minutes from a "
        "corner. The visitors had a player sent off late in the second half. {0} have now won {3} games in a row.",
    ),
}
FILLINGS = [("Borex", "Halvorsen", 41, 7), ("Quintara", "Mbeki", 58, 12), ("Zelmont", "Okafor", 23, 4)]


@pytest.mark.parametrize("kind", TEMPLATES)
def test_one_template_with_other_names_gives_separate_topics(detector, kind):
    assert_apart(detector, [post(detector, *(part.format(*names) for part in TEMPLATES[kind])) for names in FILLINGS])


@pytest.mark.parametrize("kind", TEMPLATES)
def test_one_headline_template_with_other_names_gives_separate_topics(detector, kind):
    assert_apart(detector, [post(detector, TEMPLATES[kind][0].format(*names)) for names in FILLINGS])


def test_two_hurricanes_a_month_apart_are_two_topics(detector):
    first = post(
        detector,
        "Hurricane Odalys makes landfall in Puerto Sereno",
        "Hurricane Odalys hit the coast at Puerto Sereno with winds of 130 miles an hour. Thousands of residents fled "
        "to shelters as the storm surge flooded streets. Forecasters warned of heavy rain and mudslides.",
    )
    warm_up(detector, days=30)
    second = post(
        detector,
        "Hurricane Renwick makes landfall near Cape Tarrow",
        "Hurricane Renwick came ashore near Cape Tarrow with winds of 120 miles an hour. The storm surge flooded "
        "coastal streets and residents crowded into shelters. Heavy rain will continue, forecasters warned.",
        days=30,
    )
    assert_apart(detector, [first, second])


@pytest.mark.parametrize(
    "titles",
    [
        [
            "Norway is to raise the tax on salmon",
            "Norway is out of the handball cup",
            "A new opera is to open in Norway",
        ],
        [
            "In Deutschland wird die Rente nicht mit den Löhnen steigen",
            "In Deutschland wird die Bahn nicht mit den Lokführern verhandeln",
            "In Deutschland wird die Ernte nicht mit den Vorjahren mithalten",
        ],
        [
            "El gobierno de España sube el impuesto de los carburantes",
            "La selección de España pierde en la final de los europeos",
            "Una ola de calor llega a España por el sur de la península",
        ],
        [
            "В Казахстане на следующей неделе вырастут цены на бензин",
            "В Казахстане на раскопках нашли древний курган",
            "В Казахстане не будет чемпионата по хоккею",
        ],
        ["日本的央行宣布提高利率", "日本的足球队输掉了决赛", "日本的樱花提前开放了"],
    ],
    ids=["en", "de", "es", "ru", "zh"],
)
def test_a_country_and_function_words_join_nothing(detector, titles):
    assert_apart(detector, [post(detector, title) for title in titles])


CHAIN = """harbour crane strike wages dockers pension ballot council mayor budget library museum painting forgery
auction collector vineyard frost harvest cider orchard beetle timber sawmill wildfire helicopter glacier avalanche"""


def test_a_chain_of_neighbours_does_not_fuse_its_ends(detector):
    words = CHAIN.split()
    answers = [post(detector, " ".join(words[start : start + 6])) for start in range(0, len(words) - 5, 2)]
    assert answers[0].topic_id != answers[-1].topic_id
    placements = Placements()
    for answer in answers:
        placements.record(answer)
    for notice in detector.recluster():
        placements.follow(notice)
    assert placements.current_topic_id(answers[0].id) != placements.current_topic_id(answers[-1].id)
    assert max(topic.document_count for topic in detector.topics()) < len(answers) - 2


def test_a_chain_does_not_lead_a_large_topic_away(detector):
    words, rng = CHAIN.split(), random.Random(0)
    for number in range(12):
        first = post(detector, " ".join(rng.sample(words[:6], 6)), source=f"outlet {number}")
    assert detector.topic(first.topic_id).document_count == 12
    chain = [post(detector, " ".join(words[start : start + 6])) for start in range(2, len(words) - 5, 2)]
    assert first.topic_id not in [answer.topic_id for answer in chain[5:]]
    detector.recluster()
    assert detector.topic(first.topic_id).document_count <= 12 + 5


def test_a_later_development_is_a_new_topic_in_the_storyline_of_the_archived_one(detector):
    first = post(detector, *FERRY, source="Wire")
    for source, report in MORE_ON_THE_FERRY.items():
        assert post(detector, *report, source=source).topic_id == first.topic_id
    warm_up(detector, days=10)
    assert detector.topic(first.topic_id).status == "archived"
    later = post(
        detector,
        "Steering fault caused Skarvik ferry grounding, inquiry finds",
        "The ferry Havbris ran aground off Skarvik because of a steering fault, investigators have found. Captain "
        "Ingrid Solvang was cleared of blame. The coastguard rescued 212 passengers in fog after the grounding.",
        days=10,
        source="Weekly Fjord",
    )
    assert (later.is_new, later.storyline_id) == (True, first.storyline_id)
    assert [topic.id for topic in detector.storyline(first.storyline_id).topics] == [first.topic_id, later.topic_id]


def test_a_late_report_finds_its_archived_topic_and_opens_no_storyline(detector):
    first = post(detector, *FERRY, source="Wire")
    warm_up(detector, days=9)
    assert detector.topic(first.topic_id).status == "archived"
    late = post(detector, "Passenger ferry runs aground off Skarvik", FERRY[1], days=9, source="Weekly Fjord")
    assert (late.candidates[0].topic_id, late.storyline_id) == (first.topic_id, first.storyline_id)
    assert detector.storyline(first.storyline_id).status == "active"


@pytest.mark.parametrize(
    "text",
    ["Yes.", "Read more.", FERRY[1], BOILERPLATE["paywall"], f"{CHESS[1]} {BOILERPLATE['cookies']}"],
    ids=["a word", "a stock phrase", "its story", "boilerplate", "another story"],
)
@pytest.mark.parametrize("title", [FERRY[0], "Aground"])
def test_the_same_title_and_text_is_always_a_copy(detector, title, text):
    post(detector, GLASS[0], text, source="Wire")
    first = post(detector, title, text, source="Wire")
    copies = [post(detector, title, text, days=day, source=f"outlet {day}") for day in (0, 3)]
    original = first.duplicate_of or first.id
    assert [(copy.duplicate_of, copy.topic_id) for copy in copies] == [(original, first.topic_id)] * 2
    assert detector.topic(first.topic_id).source_count == 1
