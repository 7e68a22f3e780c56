"""What a feed repeats is not its story. All articles are invented."""

from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at, warm_up
from topicwire import Detector, Document
from topicwire.sources.files.reader import DocumentReader
from topicwire.text.prepared import prepare

CASES = Path(__file__).with_name("cases")
HEADLINES = [
    "Ferry runs aground off Skarvik",
    "Bakery workers vote to strike",
    "Bronze Age boat found in gravel pit",
    "Measles closes two primary schools",
    "Chip factory will hire engineers",
    "Teenager wins chess open",
    "Glassworks shuts its last furnace",
    "Rare lynx spotted near motorway",
]
WRAPPERS = {
    "prefix": ("Harbour Radio Evening Report: {title}", ""),
    "short prefix": ("[Harbour Radio] {title}", ""),
    "date": ("Tuesday {number} March 2026 | {title}", ""),
    "suffix": ("{title} - read the full story on our new mobile app today", ""),
    "prefix in brackets": ("(Harbour Radio News) {title}", ""),
    "path": ("Harbour Radio > World Desk > {title}", ""),
    "date in brackets": ("{title} (Harbour Radio, March {number})", ""),
    "sign": ("{title} ~ Harbour Radio News", ""),
    "footer": ("{title}", "The post {title} appeared first on Harbour Radio Online."),
    "link board": (
        "{title}",
        "<p>Article URL: https://a.example/{number}</p><p>Points: {number}</p><p># Comments: 3</p>",
    ),
    "forum": ("{title}", "submitted by /u/reader{number} [link] [comments]"),
    "echo": ("{title} - Harbour Radio", "{title}&nbsp;&nbsp;Harbour Radio"),
    "name of a keyword feed": ("{title} as Ingrid Solvang watches", ""),
}


@pytest.fixture(params=["new", "running"])
def detector(request):
    return Detector() if request.param == "new" else warm_up(Detector(), days=14, count=40)


def wrapped(kind, number, source="Harbour Radio"):
    title, text = (part.format(title=HEADLINES[number], number=number + 10) for part in WRAPPERS[kind])
    return Document(title=title.replace(" watches", ""), text=text, source=source, published_at=at(14, number))


def final_sizes(detector, documents):
    answers = [detector.assign(document) for document in documents]
    detector.recluster()
    return [topic and topic.document_count for topic in (detector.topic(answer.topic_id) for answer in answers)]


@pytest.mark.parametrize(
    "name",
    [
        "template-link-board.rss",
        "prefix-merges-unrelated.jsonl",
        "template-outlet-in-description.jsonl",
        "daily-title-cold.jsonl",
        "country-merges-unrelated.jsonl",
        "korean-shared-word.jsonl",
    ],
)
def test_each_item_of_a_case_is_a_topic(detector, name):
    documents = list(DocumentReader(ZoneInfo("UTC"), pytest.fail).read_files([CASES / name]))
    assert len(documents) >= 5
    assert final_sizes(detector, documents) == [1] * len(documents)


@pytest.mark.parametrize("kind", WRAPPERS)
def test_a_wrapper_joins_nothing(detector, kind):
    assert final_sizes(detector, [wrapped(kind, number) for number in range(8)]) == [1] * 8


@pytest.mark.parametrize("kind", ["prefix", "date", "footer", "link board", "path", "date in brackets"])
def test_a_wrapped_item_finds_its_story_and_gives_a_clean_label(detector, kind):
    last = [detector.assign(wrapped(kind, number)) for number in range(5)][-1]
    assert last.label == HEADLINES[4]
    other = detector.assign(Document(title="New chip factory seeks engineers", published_at=at(14, 6)))
    assert other.topic_id == last.topic_id


def test_a_feed_has_a_template_whatever_its_items_sources_and_however_far_apart():
    detector = ServedDetector()
    for number in range(3):
        warm_up(detector, days=14, count=25, seed=number)
        document = wrapped("prefix", number, source=f"outlet {number}")
        decision = detector.engine.decide(prepare(document, detector.state.languages, feed_id="board"))
        detector.apply(*decision.effects)
    assert decision.query.prepared.headline == HEADLINES[2]


def test_a_title_that_its_source_repeats_is_still_the_headline(detector):
    title = "Tugs have reached the Skarvik ferry"
    for headline in HEADLINES[:3]:
        answer = detector.assign(Document(title=title, text=f"Also, {headline}.", source="Post", published_at=at(14)))
        assert answer.label == title


def test_a_headline_is_not_cut_down_to_a_word_or_two(detector):
    for number, ending in enumerate(("Bread dearer", "Salmon cheaper", "Diesel steady", "Timber up")):
        title = f"Today's market prices in Skarvik: {ending}"
        document = Document(
            title=title, text=f"{HEADLINES[number]}. {HEADLINES[number + 4]}.", source="Post", published_at=at(14)
        )
        assert detector.assign(document).label == title


def test_a_prefix_that_is_the_subject_stays(detector):
    first = detector.assign(Document(title="Skarvik ferry runs aground in fog", published_at=at(14)))
    for ending in ("passengers taken ashore", "tugs arrive at noon", "captain blames steering", "fuel leak feared"):
        answer = detector.assign(Document(title=f"Skarvik ferry aground: {ending}", source="Post", published_at=at(14)))
        assert answer.topic_id == first.topic_id


@pytest.mark.parametrize(
    ("form", "is_shown"),
    [
        ("Harbour Radio Evening News {}", False),
        ("{} #HarbourRadio #localnews #bulletin", False),
        ("{} via Harbour Radio Evening News", True),
    ],
)
def test_a_wrapper_that_is_hard_to_tell_is_learnt_from_more_titles(detector, form, is_shown):
    for headline in HEADLINES:
        answer = detector.assign(Document(title=form.format(headline), source="Harbour", published_at=at(14)))
    assert answer.is_new
    assert answer.label == (form.format(headline) if is_shown else headline)


def test_one_title_without_the_wrapper_does_not_undo_what_was_learnt(detector):
    for number in range(7):
        detector.assign(wrapped("path", number))
    detector.assign(Document(title="Storm closes the coast road", source="Harbour Radio", published_at=at(14, 7)))
    assert detector.assign(wrapped("path", 7)).label == HEADLINES[7]


@pytest.mark.parametrize(
    "form",
    ["Ferry runs aground off Skarvik, {}", "Skarvik Ferry Nordlys aground as {}", "Ferry aground off Skarvik ({})"],
)
def test_reports_that_begin_alike_keep_their_words(detector, form):
    endings = ["tugs arrive at noon", "captain blames faulty steering", "crews fear fuel leak", "divers inspect hull"]
    titles = [
        form.format(ending)
        for ending in [*endings, "owner promises refunds", "minister orders inquiry", "hull holds firm", "wind drops"]
    ]
    answers = [detector.assign(Document(title=title, source="Post", published_at=at(14))) for title in titles]
    assert {answer.label for answer in answers} <= set(titles)
    # Whether one outlet's updates are one event is the model's to judge, but it must see what they share.
    for answer in answers:
        assert {"Skarvik", "aground"} <= set(detector.topic(answer.topic_id).keywords)
    earlier = {answer.topic_id for answer in answers[:-1]}
    assert answers[-1].candidates[0].topic_id in earlier


@pytest.mark.parametrize("kind", ["prefix in brackets", "sign"])
def test_a_wrapped_headline_may_have_a_colon_of_its_own(detector, kind):
    for number in range(8):
        detector.assign(wrapped(kind, number))
    headline = "Winter Driving Advice: Chains Required"
    answer = detector.assign(
        Document(title=WRAPPERS[kind][0].format(title=headline), source="Harbour Radio", published_at=at(14, 9))
    )
    assert (answer.is_new, answer.label) == (True, headline)


def test_a_headline_that_many_outlets_sign_is_no_wrapper(detector):
    towns = ["Ostrel", "Dunmarsh", "Brenmoor", "Halden", "Lindau", "Tarvena", "Korvia", "Solvang", "Nordlys"]
    titles = [f"{HEADLINES[0]} ~ {town} Courier" for town in towns]
    assert len({detector.assign(Document(title=title, published_at=at(14))).topic_id for title in titles}) == 1


def test_a_label_is_not_cut_inside_angle_brackets():
    detector = Detector()
    for name in ["OSTREL", "DUNMARSH", "BRENMOOR"]:
        title = f"{name} GRAVEL AND SAND WORKS INC <{name[:3]}> YEARLY PROFIT REPORT"
        assert detector.assign(Document(title=title, source="Wire", published_at=at(0))).label.endswith("REPORT")


def test_what_was_learnt_survives_saving():
    detector = Detector()
    detector.assign(wrapped("prefix", 0))
    assert Detector.load(detector.save()).assign(wrapped("prefix", 1)).label == HEADLINES[1]
