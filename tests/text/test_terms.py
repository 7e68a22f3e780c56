import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicwire import Document
from topicwire.text import lexicon
from topicwire.text.prepared import Languages, prepare
from topicwire.text.terms import count_terms, find_sentences


def analyse(text, language="auto", title=""):
    prepared = prepare(Document(title=title, text=text), Languages(language, "en"))
    terms, forms = count_terms(prepared.title, prepared.body)
    return {prepared.forms[form]: term for form, term in zip(forms, terms, strict=True)}


def keys(text, language="auto"):
    return [term["key"] for term in analyse(text, language).values()]


def test_counts_positions_and_written_forms():
    terms = analyse("The ferry left Skarvik. Two ferries wait.", title="Ferry Leaves Port")
    assert {word: (term["count"], term["position"]) for word, term in terms.items()} == {
        "ferry": (3, 0),
        "Leaves": (1, 0),
        "Port": (1, 0),
        "left": (1, 2),
        "Skarvik": (1, 3),
        "Two": (1, 4),
        "wait": (1, 6),
    }


def test_names_are_capitalised_within_a_sentence_or_numbers():
    terms = analyse("Police met Baker and 14 others near the bank.", title="Bank Talks")
    assert [word for word, term in terms.items() if term["kind"]] == ["Baker", "14"]


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "flooding rivers", "flooded river"),
        ("en", "U.S. Oslo’s 1,200", "US Oslo 1200"),
        ("en", "Erdoğan ＯＳＬＯ", "Erdogan Oslo"),
        ("en", "storm https://example.org/a?b=c ended.Police", "storm ended police"),
        ("de", "Überschwemmungen", "Überschwemmung"),
        ("fr", "l'inondation d'Arles", "inondations Arles"),
        ("ru", "наводнения", "наводнение"),
        ("tr", "İzmir'de", "İzmir"),
    ],
)
def test_spellings_of_one_word_are_one_term(language, one, other):
    assert keys(one, language) == keys(other, language) != []


def test_words_that_stop_lists_often_drop_are_kept():
    assert list(analyse("the fire bill of US and WHO on AI is for us who wait")) == [
        "fire",
        "bill",
        "US",
        "WHO",
        "AI",
        "wait",
    ]


@pytest.mark.parametrize("text", ["the and of it", "?! … —", "🎉🔥", "und der die das ist nicht auch mit dem"])
def test_nothing_but_function_words(text):
    assert analyse(text) == {}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<p>ferry</p><p>aground</p><script>track()</script><nav>menu</nav>", ["ferry", "aground"]),
        ("fer<b>ry</b> caf&eacute;", ["ferry", "café"]),
        ("Borex <BRX> gains", ["Borex", "BRX", "gains"]),
    ],
)
def test_markup(text, words):
    assert list(analyse(text, "en")) == words


def test_a_short_text_takes_the_usual_language_and_a_stated_one_wins():
    assert prepare(Document(title="Skarvik 2026"), Languages("auto", "de")).language == "de"
    german = "Die Fähre ist am Montag vor der Küste auf Grund gelaufen, und niemand wurde verletzt."
    assert prepare(Document(text=german), Languages("auto", "en")).language == "de"
    assert prepare(Document(text=german, language="pt-BR"), Languages("de", "en")).language == "pt"
    for tag in ("German", "zz", "jp", "und", "auto", "x" * 1000):
        assert prepare(Document(text=german, language=tag), Languages("auto", "en")).language == "de"
    assert prepare(Document(title="Skarvik 2026", language="ger"), Languages()).language == "de"


def test_a_sentence_has_one_fingerprint_wherever_it_stands():
    tokens = lexicon.lexicon_for("en").tokens(
        "Ferry runs aground near port. Too short.\nA ferry runs aground near port", 99
    )
    first, second = find_sentences(tokens)
    assert (first["key"], first["words"]) == (second["key"], 5)


def test_a_full_cache_is_replaced_and_changes_nothing(monkeypatch):
    before, old = keys("ferry aground Skarvik", "en"), lexicon.lexicon_for("en")
    monkeypatch.setattr(lexicon, "_MOST_CACHED", 1)
    assert lexicon.lexicon_for("en") is not old
    assert keys("ferry aground Skarvik", "en") == before


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text(min_size=1).filter(str.strip), st.sampled_from(["auto", "fr", "zz"]))
def test_any_text_gives_distinct_terms(text, language):
    found = keys(text, language)
    assert len(set(found)) == len(found)
    assert 0 not in found
