"""Which words an analysis counts."""

from collections import Counter

import numpy as np
import pytest

from tests.support.planted import THEMES, planted, theme_of
from topicwire import AnalysisError, AnalysisOptions, Document, analyze
from topicwire.analysis.reader import count_known_words, read_corpus

DOCUMENTS = planted(120)
FOOTER = "Advertisement\nSubscribe to our newsletter for {} dollars a week."
WIRE = "A ferry ran aground off Skarvik on Monday. Tugs reached the stranded vessel. Passengers waited for the tide."


def corpus_of(texts, **options):
    documents = [
        text if isinstance(text, Document) else Document(id=f"t{n}", text=text) for n, text in enumerate(texts)
    ]
    return read_corpus(documents, AnalysisOptions(language="en", **options))[0]


def uses_in(texts, **options):
    corpus = corpus_of(texts, **options)
    return Counter(dict(zip(corpus.words, corpus.counts.sum(axis=0).tolist(), strict=True)))


def test_stop_words_match_in_any_case_and_inflection():
    texts = ["Ferries leave Oslo", "The FERRY left the US"]
    assert set(uses_in(texts, stop_words={"ferry", "oslo ", "us", ""})) == {"leave", "left"}


def test_frequency_limits_include_their_bounds():
    texts = ["ferry tug reef storm", "ferry tug reef", "ferry tug", "ferry"]
    assert corpus_of(texts, min_documents=2, max_share=0.75).words == ["tug", "reef"]
    assert "walrus" not in uses_in([*DOCUMENTS, "walrus"])
    assert "walrus" in uses_in([*DOCUMENTS, "walrus"], min_documents=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"stop_words": ["ferry", "tug"]}, "the stop words leave no word"),
        ({"max_share": 0.1}, "max_share leaves no word"),
        ({"min_documents": 3, "phrases": True}, "min_documents leaves no word"),
    ],
)
def test_options_that_leave_nothing_are_named(options, cause):
    with pytest.raises(AnalysisError, match=cause):
        corpus_of(["ferry tug", "ferry"], **options)


def test_phrases_are_one_word_in_the_corpus_and_in_new_documents():
    endings = ["Aides say White House officials read the New York Times.", "A house in New York has interest rates."]
    texts = [f"{document.text}. {endings[n % 2]}" for n, document in enumerate(DOCUMENTS[:10])]
    uses = uses_in(texts, phrases=True)
    assert [uses[word] for word in ("White House", "New York Times", "New York", "interest rates", "house")] == [5] * 5
    assert "White House" not in uses_in(texts) | uses_in(texts, phrases=True, stop_words=["white"])

    corpus = corpus_of(texts, phrases=True)
    new = [Document(text="The WHITE HOUSE. Painted white, the house is in New York.")]
    found = count_known_words(new, corpus.wording)[1]
    assert {corpus.words[term] for term in found.indices} == {"White House", "house", "New York"}


@pytest.mark.parametrize("phrases", [False, True])
def test_a_corpus_read_as_new_documents_gives_the_same_counts(phrases):
    documents = [
        item.model_copy(update={"text": f"{item.text}. Sri Lanka {item.text[:6]}\n{FOOTER}"}) for item in DOCUMENTS
    ]
    corpus = corpus_of(documents, phrases=phrases, min_documents=1)
    assert (count_known_words(documents, corpus.wording)[1] != corpus.counts).nnz == 0


def test_boilerplate_goes_whatever_its_numbers_and_a_wire_story_stays():
    texts = [f"{document.text}.\n{FOOTER.format(document.id)}" for document in DOCUMENTS[:20]]
    wires = [Document(id=str(n), title=f"Ferry aground off Skarvik, paper{n} hears", text=WIRE) for n in range(15)]
    uses = uses_in([*texts, *wires, "The newsletter closed"])
    assert (uses["Advertisement"], uses["newsletter"], uses["Tugs"]) == (0, 1, 15)
    assert corpus_of(texts).left_out.boilerplate == 20 * 5
    assert uses_in(texts, drop_repeats=False)["Advertisement"] == 20


def test_a_corpus_of_nothing_but_repeated_texts_keeps_them():
    texts = [WIRE, "Bakers strike in Lindau. Bread is scarce."] * 60
    assert uses_in(texts) == uses_in(texts, drop_repeats=False)


def test_copies_make_no_theme_but_have_one_and_count_in_it():
    copies = [Document(id=f"copy{n}", text=f"{DOCUMENTS[0].text}. {WIRE} Via paper{n}.") for n in range(80)]
    analysis = analyze([*copies, *DOCUMENTS[1:]], AnalysisOptions(model="spk", topics=4))
    assert analysis.summary.left_out.copies == 79
    assert {theme_of(topic) for topic in analysis.summary.topics} == {0, 1, 2, 3}
    assert (theme_of(analysis.summary.topics[0]), analysis.summary.topics[0].size) == (0, 80 + 29)
    assert (analysis.document_topics[:80, 0] == 1).all()


def test_everyday_words_go_unless_the_corpus_is_about_them():
    # Both are on the public list. Only the second is used more here than in English at large.
    texts = [*DOCUMENTS, *(f"I think {word} is on fire, a fire" for word in THEMES[0][:4])]
    corpus = corpus_of(texts)
    assert ("think" in corpus.words, "fire" in corpus.words, corpus.left_out.everyday_words) == (False, True, 4)
    assert "think" in uses_in(texts, drop_everyday_words=False)


def test_units_are_ranked_below_words_that_tell_more():
    amounts = np.random.default_rng(0).integers(100, size=(10, 3))
    texts = [f"Profit of {a} mln dlrs, {b} mln dlrs and {c} mln dlrs" for a, b, c in amounts]
    assert analyze(texts, AnalysisOptions(topics=1, iterations=1)).summary.topics[0].words[0] == "Profit"


@pytest.mark.parametrize("as_given", [str, str.split])
def test_a_document_that_is_not_read_to_its_end_is_counted_in_a_warning(as_given):
    texts = [as_given("ferry reef " * count) for count in (9_000, 11_000, 2)]
    warnings = analyze(texts, AnalysisOptions(model="spk", topics=1)).summary.warnings
    assert [warning for warning in warnings if "long" in warning] == ["long documents, read only up to 20,000 words: 1"]
