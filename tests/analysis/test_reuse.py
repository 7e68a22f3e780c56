"""A finished analysis as a model: its matrices, new documents, tables, and the choice of its number of topics."""

import csv
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from scipy.sparse import csr_array

from tests.support.planted import planted, theme_of
from topicwire import Analysis, AnalysisError, AnalysisOptions, Document, analyze
from topicwire.analysis.corpus import Wording
from topicwire.analysis.inference import WordModel, halves_of, perplexity_of
from topicwire.domain.analysis import AnalysisModel

DOCUMENTS, UNSEEN = planted(), planted(40, seed=1)
FORMULA = Document(id="=1+1", title="=?!")


@pytest.fixture(scope="module")
def analysis():
    return analyze(
        [*DOCUMENTS, FORMULA], AnalysisOptions(model="hyplda", topics=4, iterations=60, seed=1, timezone="Europe/Oslo")
    )


@pytest.mark.parametrize("model", get_args(AnalysisModel))
def test_the_matrices_agree_with_the_summary_and_new_documents_get_their_theme(model):
    # With about one seed in 20, a sampler still mixes two themes after so few sweeps.
    analysis = analyze(DOCUMENTS, AnalysisOptions(model=model, topics=4, iterations=60, seed=2))
    topics, words = analysis.summary.topics, np.array(analysis.vocabulary)
    assert [set(words[np.argsort(-row)[:12]]) for row in analysis.topic_words] == [set(t.words[:12]) for t in topics]
    assert analysis.document_topics.argmax(axis=1).tolist() == [row.topics[0].topic for row in analysis.mixtures()]
    placed = analysis.transform(UNSEEN)
    assert [theme_of(topics[topic]) for topic in placed.argmax(axis=1)] == [int(item.id) % 4 for item in UNSEEN]
    # The planted words have a perplexity of 21.6 given their theme, and of 48 without it.
    assert 21 < analysis.perplexity(UNSEEN) < 26
    for table in (analysis.topic_words, analysis.document_topics, placed):
        assert table.sum(axis=1) == pytest.approx(1, abs=1e-12)


def test_inference_follows_its_formula():
    random = np.random.default_rng(0)
    by_word, alphas, counts = (
        random.poisson(0.7, (60, 19)) ** 3,
        random.uniform(0.1, 1, 19),
        random.poisson(0.5, (9, 60)),
    )
    words = (by_word + 0.01) / (by_word + 0.01).sum(axis=0)
    found = WordModel(csr_array(by_word), alphas, 0.01, Wording()).mixtures(csr_array(counts))
    for uses, mixture in zip(counts, found, strict=True):
        in_topics = np.full(19, uses.sum() / 19)
        for _ in range(1000):
            weights = (in_topics + alphas) * words
            in_topics = uses @ (weights / weights.sum(axis=1, keepdims=True))
        assert mixture == pytest.approx(in_topics / uses.sum(), abs=0.005)


def test_a_document_is_placed_alike_alone_in_company_and_after_saving(analysis):
    placed, loaded = analysis.transform(UNSEEN), Analysis.from_bytes(analysis.to_bytes())
    assert (analysis.transform([UNSEEN[7].text]) == placed[7]).all()
    assert (loaded.transform(UNSEEN) == placed).all()
    assert (loaded.vocabulary, loaded.perplexity(UNSEEN)) == (analysis.vocabulary, analysis.perplexity(UNSEEN))
    assert (loaded.topic_words == analysis.topic_words).all()
    assert (loaded.document_topics == analysis.document_topics).all()
    assert np.abs(analysis.transform(DOCUMENTS) - analysis.document_topics[:-1]).mean() < 0.02


def test_a_document_with_no_known_word_has_all_topics_equally(analysis):
    assert analysis.transform(["walrus", "", None]).tolist() == [[0.25] * 4] * 3
    assert analysis.transform([None]).tolist() == [analysis.document_topics[-1].tolist()] == [[0.25] * 4]
    assert analysis.transform([]).shape == (0, 4)
    with pytest.raises(AnalysisError, match="two or more words that the analysis knows"):
        analysis.perplexity(["walrus"])


def test_perplexity_is_that_of_words_which_inference_did_not_see():
    assert analyze(DOCUMENTS, AnalysisOptions(topics=1, iterations=1)).perplexity(UNSEEN) == pytest.approx(48, abs=1)
    counts = csr_array(np.array([[3, 0, 2], [0, 0, 0], [0, 1, 0]], np.uint16))
    seen, hidden = halves_of(counts)
    assert ((seen + hidden != counts).nnz, hidden.sum(axis=1).tolist()) == (0, [2, 0, 0])
    words = np.array([[0.5], [0.25], [0.25]], np.float32)
    assert perplexity_of(counts, np.ones((3, 1), np.float32), words) == pytest.approx(8**0.5)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_tables_come_as_dataframes(analysis, library):
    frames = {name: analysis.to_frame(name, library) for name in ("topics", "trends", "documents", "words")}
    assert {type(frame).__module__.partition(".")[0] for frame in frames.values()} == {library}
    bins = len(analysis.summary.topics[0].trend)
    assert [frame.shape for frame in frames.values()] == [(4, 7), (4 * bins, 5), (241, 8), (48, 6)]
    assert np.array(frames["documents"]["topic_2"]).tolist() == analysis.document_topics[:, 2].tolist()
    assert np.array(frames["documents"]["topic"])[-1] == -1
    assert analyze(["undated ferry"]).to_frame("trends", library).shape == (0, 5)


def test_a_missing_library_or_table_is_named(analysis, monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(ImportError, match="pip install polars"):
        analysis.to_frame("topics", "polars")
    with pytest.raises(ValueError, match="expected one of topics, trends"):
        analysis.to_frame("themes")


def test_csv_tables_keep_text_as_text(analysis, tmp_path):
    analysis.to_csv(tmp_path / "new")
    tables = {
        path.stem: list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) for path in tmp_path.glob("*/*")
    }
    assert [row["label"] for row in tables["topics"]] == [topic.label for topic in analysis.summary.topics]
    assert sum(float(row["documents"]) for row in tables["trends"]) == pytest.approx(240, abs=0.1)
    assert [float(row["topic_1"]) for row in tables["words"]] == pytest.approx(analysis.topic_words[1], rel=1e-5)
    assert list(tables["documents"][-1].values())[:4] == ["'=1+1", "'=?!", "", "-1"]


def test_csv_tables_replace_only_their_own_kind(analysis, tmp_path):
    (own := tmp_path / "documents.csv").write_text("id,title\n1,Ferry aground\n")
    with pytest.raises(FileExistsError, match="is not a table of an analysis"):
        analysis.to_csv(tmp_path)
    assert (list(tmp_path.iterdir()), own.read_text()) == ([own], "id,title\n1,Ferry aground\n")
    own.unlink()
    for _ in range(2):
        analysis.to_csv(tmp_path)
    assert len(list(tmp_path.iterdir())) == 4


def test_the_inputs_of_pyldavis_fit_each_other(analysis):
    inputs = analysis.to_pyldavis()
    assert inputs["topic_term_dists"].shape == (4, len(inputs["vocab"])) == (4, len(inputs["term_frequency"]))
    assert inputs["doc_topic_dists"].shape == (len(inputs["doc_lengths"]), 4)
    assert inputs["doc_lengths"].sum() == inputs["term_frequency"].sum() == 240 * 30


def test_an_analysis_saved_by_the_first_release_opens_and_says_what_it_cannot_do():
    old = Analysis.from_bytes((Path(__file__).parent / "saved-by-0.1.0.npz").read_bytes())
    for analysis in (old, Analysis.from_bytes(old.to_bytes())):
        assert analysis.mixture("0").topics and analysis.links("0")[0].id == "1"
        assert len(analysis.to_frame("topics")) == 2
        for ask in ("vocabulary", "topic_words", "document_topics", "transform", "perplexity"):
            with pytest.raises(AnalysisError, match=r"saved by topicwire 0\.1\.0.*run again"):
                getattr(analysis, ask)(["ferry"])


@pytest.mark.parametrize("model", ["lda", "lynda", "dpm"])
def test_auto_finds_the_planted_number_and_shows_why(model):
    seen = []
    summary = analyze(
        DOCUMENTS, AnalysisOptions(model=model, topics="auto", iterations=60), on_progress=seen.append
    ).summary
    (chosen,) = (trial for trial in summary.trials if trial.is_chosen)
    assert chosen.topics == len(summary.topics) == 4
    assert summary.trials[0].perplexity > 1.2 * chosen.perplexity and len(summary.trials) > 8
    assert seen == pytest.approx(sorted(seen))


def test_auto_says_so_when_there_is_too_little_to_compare():
    summary = analyze(DOCUMENTS[:8], AnalysisOptions(topics="auto", iterations=5)).summary
    assert (summary.trials, len(summary.topics)) == ([], 2)
    assert "too few documents" in summary.warnings[0]
