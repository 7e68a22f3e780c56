import io
import math
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from tests.support.planted import planted
from topicwire import Analysis, AnalysisOptions, Document, analyze

DOCUMENTS = planted(40)


@pytest.fixture(scope="module")
def analysis():
    return analyze(DOCUMENTS, AnalysisOptions(topics=4, iterations=40))


def test_a_saved_analysis_answers_as_before(analysis):
    loaded = Analysis.from_bytes(analysis.to_bytes())
    assert loaded.summary == analysis.summary
    assert loaded.mixtures() == analysis.mixtures()
    assert loaded.links("3") == analysis.links("3")


def test_damage_and_newer_formats_are_refused(analysis):
    saved, newer = analysis.to_bytes(), io.BytesIO()
    for damaged in (b"", b"{}", saved[:-99], saved[:900] + b"x" * 9 + saved[909:]):
        with pytest.raises(ValueError, match="damaged"):
            Analysis.from_bytes(damaged)
    np.savez(newer, analysis_version=3)
    with pytest.raises(ValueError, match="format 3; upgrade"):
        Analysis.from_bytes(newer.getvalue())


def test_pages_cover_the_documents_once(analysis):
    assert [row for start in range(0, 60, 15) for row in analysis.mixtures(start, 15)] == analysis.mixtures()
    assert analysis.mixture("7", top=1).topics == analysis.mixtures()[7].topics[:1]
    assert all(sum(topic.weight for topic in row.topics) == pytest.approx(1, abs=1e-4) for row in analysis.mixtures())
    with pytest.raises(KeyError):
        analysis.links("unknown")


@pytest.mark.parametrize(("weighting", "rho", "sigma"), [("plain", 0, 0), ("tfidf", 0, 0.4), ("model", 0.2, 0.2)])
def test_similarities_follow_the_papers_formula(weighting, rho, sigma):
    bags = [Counter(document.text.split()) for document in DOCUMENTS]
    whole = sum(bags, Counter())

    def weight(word, bag):
        # With one topic, p(w | j) is the word's smoothed share of the corpus.
        chance = (whole[word] + 0.01) / (whole.total() + 0.01 * len(whole))
        rarity = math.log(len(bags) / sum(word in other for other in bags))
        return bag[word] * (rarity + rho * math.log(chance) + sigma * math.log(bag[word] / bag.total()))

    vectors = np.array([[weight(word, bag) if word in bag else 0 for word in whole] for bag in bags])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    found = analyze(DOCUMENTS, AnalysisOptions(topics=1, iterations=1)).similarities("5", weighting=weighting)
    assert found == pytest.approx(vectors @ vectors[5], abs=2e-3)


def test_links_are_the_same_story_and_never_the_document_itself():
    titles = ["Ferry aground off Skarvik", "Council passes budget", "Skarvik ferry refloated", "Storm closes schools"]
    analysis = analyze([Document(id=str(n), title=title) for n, title in enumerate(titles)])
    assert [link.headline for link in analysis.links("0")] == ["Skarvik ferry refloated"]
    assert analysis.links("1") == analysis.links("0", threshold=0.99) == analysis.links("0", 0) == []


def trend_of(moments, **options):
    documents = [Document(id=str(n), title="ferry", published_at=moment) for n, moment in enumerate(moments)]
    summary = analyze(documents, AnalysisOptions(topics=1, iterations=1, **options)).summary
    return summary.interval, [(point.start.isoformat(), point.documents) for point in summary.topics[0].trend]


def test_trends_have_their_empty_bins():
    moments = [datetime(2023, 12, 31, tzinfo=UTC), datetime(2024, 3, 1, tzinfo=UTC), datetime(2024, 3, 9, tzinfo=UTC)]
    _, trend = trend_of(moments, interval="month")
    assert [(start[:10], n) for start, n in trend] == [
        ("2023-12-01", 1),
        ("2024-01-01", 0),
        ("2024-02-01", 0),
        ("2024-03-01", 2),
    ]


def test_bins_follow_the_zone_through_a_change_of_the_clocks():
    moments = [datetime(2024, 10, 27, tzinfo=UTC) + timedelta(minutes=minutes) for minutes in (30, 90, 95)]
    twice = [("2024-10-27T02:00:00+02:00", 1), ("2024-10-27T02:00:00+01:00", 2)]
    assert trend_of(moments, timezone="Europe/Oslo") == ("hour", twice)
    days = [("2024-10-27T00:00:00+02:00", 3), ("2024-10-28T00:00:00+01:00", 1)]
    assert trend_of([*moments, moments[0] + timedelta(hours=23)], timezone="Europe/Oslo", interval="day")[1] == days


@pytest.mark.parametrize(
    ("days", "interval"), [(2, "day"), (100, "day"), (400, "week"), (2000, "month"), (9000, "year")]
)
def test_the_interval_suits_the_period(days, interval):
    start = datetime(2000, 1, 1, tzinfo=UTC)
    assert trend_of([start, start + timedelta(days=days)])[0] == interval


def test_a_peak_is_where_a_theme_stood_out_and_not_where_the_corpus_was_busiest():
    # By day: documents on the ferry, and on the budget. The last day's one document is no peak either.
    days = [(2, 18), (40, 160), (14, 6), (2, 18), (1, 0)]
    documents = [
        {"title": title, "date": f"2026-03-0{day}"}
        for day, counts in enumerate(days, start=1)
        for title, count in zip(("ferry aground", "council budget"), counts, strict=True)
        for _ in range(count)
    ]
    budget, ferry = analyze(documents, AnalysisOptions(model="spk", topics=2)).summary.topics
    assert (ferry.words[0], ferry.peak.day, budget.peak.day) == ("ferry", 3, 1)
