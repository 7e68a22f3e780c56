import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicwire.domain.document import Document
from topicwire.text.lexicon import Lexicon, lexicon_for
from topicwire.text.prepared import Languages, prepare, prepare_many

PIECES = ["ferry", "Skarvik", "the", "U.S.", "well-known-to-be-long", "北京市长", "3,000", "😀", "żółw", "Паром"]
PIECES += [" ", " ", "\n", "\u00a0", "\u3000", "\t", ".", ",", "”", "(", ")", "'", "?", "–", ": ", " | "]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(TEXTS, max_size=4), st.integers(1, 30))
def test_scanning_equals_splitting_whether_cached_or_not(texts, most):
    lexicon = lexicon_for("en")
    expected = [b"".join(lexicon[chunk] for chunk in text.replace("\n", " . ").split()[:most]) for text in texts]
    for _ in ("fresh", "cached"):
        tokens, bounds = lexicon.tokens_of_many(texts, most)
        assert [tokens[bounds[i] : bounds[i + 1]].tobytes() for i in range(len(texts))] == expected


@pytest.mark.parametrize("word", ["ferry", "żółw", "Паром"])
def test_punctuation_round_a_word_adds_only_a_sentence_break(word):
    lexicon = Lexicon("en")
    alone, stop = lexicon[word], lexicon["."]
    chunks = [f"({word}),", f"“{word}”", f"{word}.”", f"{word}?!", f"...{word}", f"{word}.,"]
    expected = [alone, alone, alone + stop, alone + stop, alone, alone]
    assert [lexicon.tokens(chunk, 1).tobytes() for chunk in chunks] == expected


def test_words_that_push_each_other_out_of_the_cache_keep_their_own_tokens():
    lexicon, text = Lexicon("xx"), " ".join(map(str, range(60_000)))
    for _ in ("fresh", "cached"):
        forms = lexicon.tokens(text, 60_000)["form"]
        assert lexicon.forms[forms].tolist() == text.split()


def _as_plain_data(prepared):
    outline = prepared.outline
    arrays = prepared.title, prepared.body, prepared.sentences, outline.segments, outline.hashes
    rest = prepared._replace(title=None, body=None, sentences=None, forms=None, outline=outline[2:], embedding=None)
    return [array.tolist() for array in arrays], rest


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(TEXTS, TEXTS, st.sampled_from([None, "en", "pl"])), max_size=5), st.sampled_from([1, 40]))
def test_a_document_is_prepared_the_same_in_any_batch(parts, repeats):
    documents = [Document(title=title, text=f"{text} end", language=language) for title, text, language in parts]
    alone = [_as_plain_data(prepare(document, Languages(), "feed")) for document in documents]
    assert list(map(_as_plain_data, prepare_many(documents * repeats, Languages(), "feed"))) == alone * repeats
