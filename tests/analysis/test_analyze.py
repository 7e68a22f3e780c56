import math
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import get_args

import pytest

from tests.support.planted import PEAK_DAYS, START, planted, theme_of
from topicwire import AnalysisError, AnalysisOptions, Document, analyze
from topicwire.domain.analysis import AnalysisModel

every_model = pytest.mark.parametrize("model", get_args(AnalysisModel))
DOCUMENTS = planted()


def run(documents, **options):
    return analyze(documents, AnalysisOptions(**{"iterations": 60} | options))


def likeliest(**options):
    """About one chain in fifteen stalls with two themes in one topic, which its likelihood shows."""
    analyses = (run(DOCUMENTS, topics=4, seed=seed, **options) for seed in range(3))
    return max(analyses, key=lambda analysis: analysis.summary.trace[-1].log_likelihood)


def changed(documents, **fields):
    return [document.model_copy(update=fields) for document in documents]


def numbers_in(value):
    if isinstance(value, dict | list):
        return [n for item in (value.values() if isinstance(value, dict) else value) for n in numbers_in(item)]
    return [value] if isinstance(value, float) else []


@every_model
def test_planted_topics_and_their_peaks_are_recovered(model):
    analysis = likeliest(model=model)
    themes = [theme_of(topic) for topic in analysis.summary.topics]
    assert set(themes) == {0, 1, 2, 3}
    for topic, theme in zip(analysis.summary.topics, themes, strict=True):
        assert abs(topic.peak - START - timedelta(days=PEAK_DAYS[theme])) <= timedelta(days=3)
        assert topic.size == pytest.approx(60, abs=9)
        assert sum(point.documents for point in topic.trend) == pytest.approx(topic.size, abs=0.05)
        assert [int(document.id) % 4 for document in topic.typical_documents] == [theme] * 5
    assert all(themes[row.topics[0].topic] == int(row.id) % 4 for row in analysis.mixtures())


@pytest.mark.parametrize("model", ["tot", "lynda"])
def test_the_prior_follows_the_planted_time(model):
    for topic in likeliest(model=model, tot_cap=5).summary.topics:
        assert abs(topic.prior.peak - topic.peak) < timedelta(days=12)


@pytest.mark.parametrize("model", ["spk", "vmf", "dpm"])
def test_the_knee_finds_the_number_of_topics(model):
    assert len(run(DOCUMENTS, model=model).summary.topics) == 4


@every_model
@pytest.mark.parametrize("threads", [1, 3])
def test_a_seed_fixes_the_result(model, threads):
    first, again, other = (run(DOCUMENTS, model=model, topics=7, seed=seed, threads=threads) for seed in (1, 1, 2))
    assert (first.summary, first.mixtures()) == (again.summary, again.mixtures())
    assert first.mixtures() != other.mixtures()


AWKWARD = {
    "one document": (DOCUMENTS[:1], None),
    "one word": ([Document(title="ferry")], None),
    "one topic": (DOCUMENTS, 1),
    "as many topics as documents": (DOCUMENTS[:5], 5),
    "copies": ([Document(id=str(n), title="ferry aground") for n in range(6)], 3),
    "one date": (changed(DOCUMENTS, published_at=START), 4),
    "undated": (changed(DOCUMENTS, published_at=None), 4),
    "partly undated": (DOCUMENTS[:99] + changed(DOCUMENTS[99:], published_at=None), 4),
    "a gap of years": (DOCUMENTS[1:] + changed(DOCUMENTS[:1], published_at=datetime(1970, 1, 1, tzinfo=UTC)), 4),
    "the ends of time": (DOCUMENTS[1:] + changed(DOCUMENTS[:1], published_at=datetime.max.replace(tzinfo=UTC)), 4),
    "some without words": ([Document(title="it is 12"), *DOCUMENTS, Document(title="?!")], 4),
}


@every_model
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_input_gives_a_finite_result(model, case):
    documents, topics = AWKWARD[case]
    analysis = run(documents, model=model, topics=topics, iterations=20)
    found = [asdict(analysis.summary), *map(asdict, analysis.mixtures()), *map(asdict, analysis.links(documents[0].id))]
    assert all(map(math.isfinite, numbers_in(found)))
    assert sum(topic.share for topic in analysis.summary.topics) == pytest.approx(1, abs=1e-4)
    assert analysis.summary.documents == len(documents)


@pytest.mark.parametrize(
    ("documents", "options", "cause"),
    [
        ([], {}, "there are no documents"),
        (DOCUMENTS, {"since": "2030-01-01"}, "no documents in the period"),
        (changed(DOCUMENTS, published_at=None), {"until": "2030-01-01"}, "undated documents left out"),
        ([Document(title="it is 12")], {}, "no document has a usable word"),
        (DOCUMENTS[:3], {"topics": 4}, r"more topics \(4\) than documents with words \(3\)"),
        (changed(DOCUMENTS, published_at=START), {"model": "dpm", "bursty_words": True}, "3 days or more"),
        ([*DOCUMENTS, Document(id=DOCUMENTS[0].id, title="Comet seen")], {}, "two different documents have the id"),
        (AWKWARD["a gap of years"][0], {"interval": "day"}, "choose a longer interval"),
    ],
)
def test_what_allows_no_analysis_is_named(documents, options, cause):
    with pytest.raises(AnalysisError, match=cause):
        run(documents, **options)


def test_what_was_not_used_is_named():
    documents = [*changed(DOCUMENTS, published_at=None), DOCUMENTS[0], Document(title="?!")]
    assert run(documents, model="lynda").summary.warnings == [
        "repeats of an id skipped: 1",
        "documents with no usable word, and so no topic: 1",
        "undated documents, which are in no trend: 241",
        "no two documents differ in date, so lynda is the same as hyplda",
    ]


def test_a_period_holds_its_start_and_not_its_end_in_the_given_zone():
    documents = [Document(id=str(n), title="ferry", published_at=START + timedelta(hours=n)) for n in range(9)]
    analysis = run(documents, since="2024-01-01T03:00", until="2024-01-01T05:00", timezone="Europe/Oslo")
    assert [row.id for row in analysis.mixtures()] == ["2", "3"]


def test_words_are_shown_as_most_often_written():
    documents = [Document(title=title) for title in ["Oslo ferries", "Oslo ferries stop", "OSLO ferry"]]
    assert run(documents, topics=1).summary.topics[0].words == ["Oslo", "ferries", "stop"]


@every_model
def test_progress_rises_to_one_and_can_stop_the_work_at_any_call(model):
    options, seen = AnalysisOptions(model=model, iterations=20, threads=2), []
    analyze(iter(DOCUMENTS), options, on_progress=seen.append)
    assert seen == pytest.approx(sorted(seen)) and (seen[0], seen[-1]) == (0, 1)

    def stop(done):
        if done > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        analyze(DOCUMENTS, options, on_progress=stop)


def test_reading_stops_once_the_memory_limit_is_passed():
    endless = (Document(id=str(n), title="ferry aground") for n in range(10**9))
    with pytest.raises(AnalysisError, match="more than the limit of 410 MB"):
        analyze(endless, AnalysisOptions(topics=1000), memory_limit=410_000_000)
