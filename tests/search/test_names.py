"""A name is not a word, and other ways of writing that a query must see through or tell apart."""

import pytest

from tests.support.queries import stored
from topicwire.search.matcher import Matcher
from topicwire.search.outlets import with_aliases
from topicwire.search.query import parse_query


@pytest.mark.parametrize(
    ("query", "language", "found", "missed"),
    [
        ("Apple", "en", ["Apple's new phone", "APPLE BUYS IN"], ["An apple a day", "Apples rot", "apple pie"]),
        ('"Apple"', "en", ["Apple's new phone"], ["An apple a day"]),
        ('"Best Buy"', "en", ["Best Buy closes"], ["The best buy of the year"]),
        ("Nordlys", "en", ["nordlys ferry aground"], ["Green nordlys over Skarvik"]),
        ("U.S.", "en", ["US votes", "The U.S. votes"], ["Tell us more", "Tell Us More"]),
        ("CAT", "en", ["CAT falls 3%"], ["Cat stuck in a tree"]),
        ("NASA", "en", ["Nasa goes back", "NASA goes back"], []),
        ("WHO outbreak treaty talks", "en", ["WHO opens talks on outbreak treaty"], ["Who talks of outbreak treaty?"]),
        ("Путин", "ru", ["Письмо Путину", "Встреча с Путиным"], ["Началась путина"]),
        ("Warszawa", "pl", ["Korki w Warszawie"], []),
        ("Україна", "uk", ["Вибори в Україні"], []),
        ("Siemens", "de", ["Siemens' Gewinn steigt"], []),
        ("C#", "en", ["New C# compiler"], ["Vitamin C", "The C++ standard"]),
        ("Disney+", "en", ["Disney+ costs more"], ["Disney opens a park"]),
        ("Disney", "en", ["Disney+ costs more"], []),
        ("F16", "en", ["An F-16 lands"], []),
        ("e-mail", "en", ["An email leaks", "An e-mail leaks"], []),
        ("3,5", "de", ["Um 3,5 Prozent"], ["Linie 35"]),
        ("100000", "en", ["Rs 1,00,000 won", "$100,000 won"], []),
        ("حكومة", "ar", ["بيان للحكومة", "والحكومة ترد"], []),
        ('"תל אביב"', "he", ["גשם בתל אביב"], []),
        ("צה״ל", "he", ['דובר צה"ל', "תרגיל בצה״ל"], []),
        ("1402", "fa", ["سال ۱۴۰۲"], []),
    ],
)
def test_a_query_finds_some_titles_and_not_others(query, language, found, missed):
    matcher = Matcher(parse_query(query))
    assert [title for title in found + missed if matcher.matches(stored(title, "", language))] == found


CREDITS = {
    "name": {"source": "Coast Post"},
    "site": {"url": "https://www.coastpost.example/1"},
    "carried": {"source": "The Coast Post", "url": "https://portal.example/1"},
    "alias": {"url": "https://kystavisa.example/1"},
    "other": {"source": "Coast Radio", "url": "https://coastradio.example/1"},
}


@pytest.mark.parametrize("query", ['source:"Coast Post"', "source:coastpost.example", "source:CoastPost"])
@pytest.mark.parametrize(("aliases", "more"), [({}, []), ({"kystavisa.example": "coastpost.example"}, ["alias"])])
def test_a_source_is_found_by_its_name_its_site_and_its_aliases(query, aliases, more):
    matcher = Matcher(with_aliases(parse_query(query), aliases))
    found = [id for id, credit in CREDITS.items() if matcher.matches(stored("Ferry", "", **credit))]
    assert found == ["name", "site", "carried", *more]
