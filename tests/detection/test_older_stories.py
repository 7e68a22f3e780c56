"""Stories that release 0.1.0 filed in pairs of characters. All articles are invented.

`cases/saved-by-0.1.0.npz` is `Detector.save()` of that release, after it was given `first_article` of each story.
"""

from pathlib import Path

import pytest

from tests.support.engine import ServedDetector
from tests.support.news import at
from topicwire import Detector, Document
from topicwire.detection import older_stories
from topicwire.detection.journal import encode_effects
from topicwire.detection.snapshot import load_state
from topicwire.text.pairs import in_pairs

SAVED = (Path(__file__).parent / "cases" / "saved-by-0.1.0.npz").read_bytes()
# The first article's headline and text, and the next article's.
STORIES = {
    "en": (
        ("Nordby glassworks to close", "The Nordby glassworks will shut its furnaces in June."),
        ("Union fights for Nordby glassworks", "The furnaces of the Nordby glassworks are to shut in June."),
    ),
    "ja": (
        ("スカルビク沖でフェリーが座礁", "フェリー「ハブリス」がスカルビク沖で座礁し、乗客は救助されました。"),
        ("座礁フェリーをタグボートがえい航", "スカルビク沖で座礁したフェリー「ハブリス」が港に戻りました。"),
    ),
    "zh": (
        ("卡尔松德象棋公开赛少年夺冠", "十五岁的德拉赞在卡尔松德象棋公开赛中击败三位特级大师。"),
        ("德拉赞赢得卡尔松德公开赛", "击败特级大师的德拉赞是卡尔松德象棋公开赛最年轻的冠军。"),
    ),
    "ko": (
        ("트롬비크 등대 박물관 화재", "트롬비크 등대 박물관에서 화재가 발생해 전시실이 불에 탔다."),
        ("트롬비크 박물관 화재는 누전 탓", "트롬비크 등대 박물관의 전시실을 태운 화재는 누전으로 발생했다."),
    ),
    "th": (
        ("ไฟไหม้โรงงานทอผ้าที่บางสาคร", "เกิดเหตุเพลิงไหม้โรงงานทอผ้าที่บางสาคร มีคนงานได้รับบาดเจ็บเจ็ดราย"),
        ("ดับไฟโรงงานทอผ้าบางสาครได้แล้ว", "เพลิงไหม้โรงงานทอผ้าที่บางสาครสงบลง คนงานที่บาดเจ็บเจ็ดรายปลอดภัย"),
    ),
}


def first_article(language):
    title, text = STORIES[language][0]
    return Document(id=language, title=title, text=text, language=language, published_at=at(0))


def next_article(language, days=0.1):
    title, text = STORIES[language][1]
    return Document(title=title, text=text, language=language, published_at=at(days))


@pytest.mark.parametrize("language", STORIES)
def test_a_story_takes_its_next_article_after_the_upgrade_and_a_restart(language):
    detector = Detector.load(Detector.load(SAVED).save())
    topic_id = detector.assign(first_article(language)).topic_id
    assert detector.assign(next_article(language)).topic_id == topic_id


@pytest.mark.parametrize(
    "title", ["ธนาคารกลางประกาศขึ้นอัตราดอกเบี้ยนโยบาย", "中央銀行が政策金利を引き上げ", "대학병원에서 폐암 진단 로봇 도입"]
)
def test_another_story_is_new(title):
    assert Detector.load(SAVED).assign(Document(title=title, published_at=at(0.1))).is_new


def test_a_story_that_is_only_in_the_journal_takes_its_next_article():
    writer, reader = ServedDetector(), ServedDetector()
    decision = writer.engine.decide(in_pairs(writer.prepared(first_article("th"))))
    reader.engine.replay(encode_effects(decision.effects).replace(b',"in_pairs":false', b""))
    assert reader.assign(next_article("th")).topic_id == decision.assignment.topic_id


def test_nothing_is_read_twice_without_such_a_story_in_reach(monkeypatch):
    read_twice = []
    monkeypatch.setattr(older_stories, "in_pairs", read_twice.append)
    fresh = Detector()
    for language in STORIES:
        fresh.assign(first_article(language))
    Detector.load(SAVED).assign(next_article("th", days=400))
    assert not read_twice
    Detector.load(SAVED).assign(next_article("th"))
    assert read_twice


def test_an_erased_document_leaves_none_of_its_pairs():
    detector = ServedDetector()
    state = detector.state = detector.engine.state = load_state(SAVED)
    article = first_article("ja")

    def pairs_left():
        return [form for form in state.vocabulary.forms.values() if form in article.title]

    assert pairs_left()
    topic_id = state.topic_of(state.rows_by_id["ja"]).id
    detector.erase(article, topic_id, at(0))
    assert not pairs_left()
