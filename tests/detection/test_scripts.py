"""Grouping in scripts without spaces. The cases are invented and model-labelled."""

import json
from pathlib import Path

import pytest

from tests.support.news import at, warm_up
from topicwire import Detector, Document


@pytest.fixture(params=["new", "running"])
def detector(request):
    return Detector() if request.param == "new" else warm_up(Detector(), count=200)


def post_case(detector, name):
    """Each document's story and topic."""
    lines = (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    filed = []
    for place, record in enumerate(map(json.loads, lines)):
        fields = {field: record[field] for field in ("title", "text", "source") if field in record}
        answer = detector.assign(Document(**fields, published_at=at(place / 72)))
        filed.append((record["expected_story"], answer.topic_id))
    return filed


@pytest.mark.parametrize("name", ["thai-unrelated", "japanese-keywords"])
def test_each_story_is_one_topic(detector, name):
    filed = post_case(detector, name)
    stories, topics = zip(*filed, strict=True)
    assert len(set(filed)) == len(set(stories)) == len(set(topics))


def test_japanese_keywords_are_words(detector):
    fire, _, match = (detector.topic(topic) for topic in dict(post_case(detector, "japanese-keywords")).values())
    assert {"霧浜", "繊維", "工場", "火災", "従業員"} <= set(fire.keywords)
    assert {"ハンドボール", "決勝", "代表"} <= set(match.keywords)
    assert set(match.keywords) <= {"ハンドボール", "代表", "決勝", "進出", "チーム", "準決勝", "進む", "決め"}
