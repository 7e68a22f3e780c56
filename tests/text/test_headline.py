import pytest

from topicwire.text.headline import bare_headline, opening_sentence

HEADLINE = "Ferry runs aground off Skarvik"


@pytest.mark.parametrize(
    "title",
    [
        "BREAKING: {}",
        "UPDATE 3-{}",
        "[Video] {}",
        "Watch | {}",
        "Coastal Post: {}",
        "{} - Coastal Post",
        "{} | News | coastalpost.example",
        "  {}\n",
    ],
)
def test_wrappers_go(title):
    assert bare_headline(title.format(HEADLINE), "Coastal Post") == HEADLINE


@pytest.mark.parametrize(
    "title",
    [
        "Skarvik: two hurt in fire",
        "Live-fire drill closes strait",
        "Ferry aground - crew blames the fog",
        "Nordby - Skarvik",
    ],
)
def test_what_may_be_the_subject_stays(title):
    assert bare_headline(title) == title


def test_the_opening_sentence_stands_in_for_a_title():
    assert opening_sentence("A ferry ran aground off\nthe port of Skarvik. Nobody was hurt.") == (
        "A ferry ran aground off the port of Skarvik."
    )
    assert opening_sentence(f"{HEADLINE}\nBy our reporter") == HEADLINE
    assert len(opening_sentence("word " * 500)) <= 300
