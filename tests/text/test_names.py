"""The names in a story's articles, and the keywords that readers see."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topicwire.domain.topic import NameCount
from topicwire.text.mentions import read_line
from topicwire.text.names import joined_names
from topicwire.text.wording import Article, wording_of


def names(*texts, language="en", title="", source=None):
    articles = [Article(title, text, language, source) for text in texts]
    return [(one.name, one.count) for one in wording_of(articles, []).names]


def test_names_are_whole_and_short_forms_count_with_them():
    assert names(
        "Warren Buffett has sold his shares, the Bank of England said on Monday.",
        "Shares fell after Mr. Buffett's sale. The Bank of England declined to comment.",
        "Buffett sold too late, said Finance Minister Ingrid Solvang.",
    ) == [("Warren Buffett", 3), ("Bank of England", 2), ("Ingrid Solvang", 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The International Monetary Fund lent it, and the IMF wants it back.", {"International Monetary Fund"}),
        ("Prices in England worry the Bank of England.", {"England", "Bank of England"}),
        ("Staff at Apple wear an Apple Watch.", {"Apple", "Apple Watch"}),
        ("It was sold to Ingrid Solvang of Skarvik.", {"Ingrid Solvang", "Skarvik"}),
        ("They met Ursula von der Leyen and Theresa May in May.", {"Ursula von der Leyen", "Theresa May"}),
        ("On Friday Sir Nils Berg met Norwegian President Anna Lind.", {"Nils Berg", "Anna Lind"}),
        ("The Oslo-based firm sued Velmora Shipping Inc. Nobody expected it.", {"Oslo", "Velmora Shipping"}),
        ("Luckily, the British crew was rescued. Passengers had COVID-19.", set()),
        ("OSLO (Wire) - Two ferries left Skarvik.\nShare on Facebook\nBy Anna Lind", {"Skarvik"}),
        ("The Coastal Courier saw ferries leave Skarvik.", {"Skarvik"}),
    ],
)
def test_english_names(text, expected):
    assert set(dict(names(text, source="The Coastal Courier"))) == expected


def test_a_headline_in_capitals_gives_only_known_or_rare_names():
    articles = [
        Article("Divers Save Anna Berg As Ferry Sinks Off Skarvik", "", "en", None),
        Article("DIVERS SAVE ANNA BERG", "", "en", None),
        Article("Divers rescue Anna Berg", "", "en", None),
    ]
    assert wording_of(articles, []).names == [NameCount("Anna Berg", 3), NameCount("Skarvik", 1)]


def test_a_surname_counts_with_the_person_in_its_own_article():
    found = names("They saw Anna Lind.", "They saw Anna Lind.", "They saw Nils Lind, and Lind waved.")
    assert found == [("Anna Lind", 2), ("Nils Lind", 1)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "de",
            "Bundeskanzler Olaf Scholz hat in Velmora die neue Hafenbrücke eröffnet. Die Brücke kostete 40 Millionen "
            "Euro, sagte Scholz der Polizei. Das Geld gab die Deutsche Bank.",
            {"Olaf Scholz", "Velmora", "Deutsche Bank"},
        ),
        ("pl", "Premier Donald Tusk przyjechał do Skarviku. To ważny dzień dla Tuska.", {"Donald Tusk", "Skarviku"}),
        ("fr", "L’incident inquiète l’Italie et le président Charles de Gaulle.", {"Italie", "Charles de Gaulle"}),
        ("zh", "沃伦·巴菲特周一在北京会见了记者。巴菲特说渡轮很安全。", {"沃伦·巴菲特", "北京"}),
        ("ja", "フランスの工場で火災が起きた。従業員は無事だった。従業員は帰宅した。", {"フランス"}),
        ("ko", "김도윤 선장이 노르웨이에서 구조됐다. 김도윤은 무사하다고 밝혔다.", {"김도윤", "노르웨이"}),
        ("ar", "وصلت السفينة إلى سكارفيك من النرويج. وقال سكان سكارفيك إن الجميع بخير.", {"سكارفيك", "النرويج"}),
    ],
)
def test_names_in_other_languages(language, text, expected):
    assert set(dict(names(text, language=language))) == expected


def test_the_names_of_several_topics_are_added_up():
    lists = [[NameCount("Anna Lind", 3), NameCount("Oslo", 1)], [NameCount("Oslo", 2), NameCount("Lind", 2)]]
    assert joined_names(lists, "en") == [NameCount("Anna Lind", 5), NameCount("Oslo", 3)]


@pytest.mark.parametrize(
    ("language", "text", "stored", "shown"),
    [
        ("en", "Sir Nils will re-open the port on Monday.", "Sir re Monday port", "port"),
        ("en", "The ex-captain of the tug left in March.", "ex March tug", "tug"),
        ("en", "It was said by Theresa May.", "Theresa", "Theresa"),
        ("en", "They sold Velmora Securities to Nasa. NASA paid, and NASA won.", "secure Nasa", "Securities NASA"),
        ("en", "The ferry sank.", "ferries Lindau", "ferry"),
        ("de", "Am Montag eröffnet Dr. Lind die Brücke.", "Montag Dr Brücken", "Brücke"),
    ],
)
def test_keywords_tell_something_and_are_spelt_as_the_topic_spells_them(language, text, stored, shown):
    assert wording_of([Article("", text, language, None)], stored.split()).keywords == shown.split()


PIECES = [*"Anna|Lind|de|of|von|Dr.|U.S.|May|the|’s|l'|Inc|al-|北京|김도윤".split("|"), *"-'&·・,.3Éİßไس\n\u0301"]  # noqa: SIM905


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.lists(st.sampled_from([*PIECES, *[" "] * 15]), max_size=30).map("".join), min_size=1, max_size=3),
    st.sampled_from(["en", "de", "zh", "ko", "sw"]),
)
def test_any_text_gives_names_in_order_that_no_more_than_all_articles_have(texts, language):
    found = names(*texts, language=language, title=texts[0])
    counts = [count for _, count in found]
    assert counts == sorted(counts, reverse=True)
    assert all(name.strip() and 0 < count <= len(texts) for name, count in found)


def test_an_edited_article_is_read_again():
    texts = [f"The board has hired {name} from Skarvik." for name in ("Anna Berg", "Nils Lind")]
    names = [wording_of([Article("New chief", text, "en", None)], []).names[0].name for text in texts]
    assert names == ["Anna Berg", "Nils Lind"]


@given(st.text("Aab1_. ,-&'’“–", max_size=30))
def test_the_quick_way_for_plain_letters_finds_the_same_words(text):
    assert read_line(f"{text} é", "en").words == [*read_line(text, "en").words, "é"]


@pytest.mark.parametrize(
    ("texts", "names"),
    [
        (
            [
                "It asked the Food and Drug Administration.",
                "So the Food and Drug Administration said, as the FDA does.",
            ],
            ["Food and Drug Administration"],
        ),
        (["It flies from Norway and Sweden.", "It left Norway and Sweden."], ["Norway", "Sweden"]),
        (
            ["It beat Coast United and Real Skarvik.", "So did Coast United and Real Skarvik, said Coast United."],
            ["Coast United", "Real Skarvik"],
        ),
        (["It hired Nicolás Solvang.", "It hired Nicolas Solvang."], ["Nicolas Solvang"]),
        (["It joined the Solvang-led Coast Union."], ["Solvang", "Coast Union"]),
    ],
)
def test_a_name_is_listed_whole_and_once(texts, names):
    assert [one.name for one in wording_of([Article("", text, "en", None) for text in texts], []).names] == names
