"""What each way of writing a query finds, by the matcher. `test_search.py` holds the databases to the same."""

import pytest

from tests.support.queries import stored
from topicwire.search.matcher import Matcher
from topicwire.search.query import DEEPEST_QUERY, LONGEST_QUERY, InvalidQuery, parse_query
from topicwire.search.snippets import SNIPPET_LENGTH, snippet_of

DOCUMENTS = {
    "oil": stored("Texaco's appeal against Pennzoil", "<p>U.S. judges are leaving. AT&amp;T paid 1,000.</p>"),
    "tea": stored("Sri Lanka sells tea", "GE buys pharmaceuticals", source="BBC News", url="https://news.bbc.co.uk/1"),
    "may": stored("Theresa May visits Lanka", "Sri is a general title", metadata={"desk": ["World", 7]}, feed_id="f1"),
    "fr": stored("L'économie des sociétés", "Une inflation élevée", "fr"),
    "de": stored("Bäcker streiken", "Die Straße war leer", "de"),
    "ru": stored("Паромы сели на мель", "", "ru"),
    "hi": stored("भारत में चुनाव", "", "hi"),
    "ar": stored("الانتخابات في مِصْر", "", "ar"),
    "zh": stored("泽连斯基会见记者，讨论經濟", "", "zh"),
    "ja": stored("ペロシ議長が東京を訪問", "", "ja"),
    "ko": stored("공장에서 화재가 발생했다", "", "ko"),
    "th": stored("น้ำท่วมกรุงเทพวันนี้", "", "th"),
}
FINDS = {
    "oil": [
        *("texaco pennzoil", "Texaco/Pennzoil", "the TEXACO appeals", "Pennzoil's judge", "leave", "US", "u.s. judges"),
        *("AT&T", "1000", '"texaco', "(texaco", "texaco)", "texaco OR", "AND texaco", "texaco NOT", "texaco - appeal"),
        *("appeal: Texaco?!", "title:texaco", "title:(texaco OR judges)", "texaco**", "{texaco} ^appeal", "penn*"),
    ],
    "tea": [
        *('"sri lanka"', "“Sri Lanka”", "GE", "pharma*", "lanka -theresa", "lanka NOT (may OR visits)"),
        *('source:"bbc news"', "source:bbc.co.uk", "source:news.bbc.co.uk", "lanka AND tea", "source:BBC"),
        *("SRI LANKA SELLS TEA", "Sri Lanka Sells Tea", "sri NEAR/2 tea", "tea NEAR/0 sell", '"sri lanka" NEAR/1 tea'),
        *("(coffee OR tea) NEAR/1 lank*", "sri NEAR/0 lanka NEAR/1 tea", "title:(sells NEAR/1 sri)"),
    ],
    "may": [
        *("metadata.desk:world", "metadata.desk:7", "feed:f1", "Lanka May", "May Lanka", "May Lanka OR zebra", "is a"),
        *('lanka -"sri lanka"', "lanka title:-tea"),
    ],
    "tea may": [
        *("sri lanka", "The Sri Lanka", "May lanka", "tea OR theresa", "sri tea OR sri general"),
        "language:en -texaco",
    ],
    "fr": ["economie", "societe", "elevee", "la société", "language:fr-CA"],
    "de": ["backer", "strasse", "streik", "Straßen"],
    "ru": ["паром"],
    "hi": ["चुनाव"],
    "ar": ["مصر"],
    "zh": ["泽连斯基", "记者经济", '"会见记者"'],
    "ja": ["ペロシ 東京", "東京の議長"],
    "ko": ["공장", "화재는"],
    "th": ["กรุงเทพ", "น้ำท่วม"],
    "": [
        "tex",
        "title:judges",
        '"tea GE"',
        '"appeals"',
        "source:bb",
        "Appeal",
        "texaco tea",
        "metadata.desk:sport",
        "चुन",
    ],
    " ": ["sri NEAR/1 tea", "tea NEAR/5 GE", "title:(GE NEAR/1 buys)", "sri NEAR tea"],
}


@pytest.mark.parametrize(("query", "ids"), [(query, ids) for ids, queries in FINDS.items() for query in queries])
def test_a_query_finds(query, ids):
    matcher = Matcher(parse_query(query))
    assert [id for id, document in DOCUMENTS.items() if matcher.matches(document)] == ids.split()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "no word"),
        ('?! "" ()', "no word"),
        ('tea source:""', "character 12"),
        ("tea NEAR/51 sri", "more than 50 words at character 5"),
        ("tea NEAR/5", "each side of NEAR at character 5"),
        ("NEAR/5 tea", "each side of NEAR at character 1"),
        ("tea NEAR/5 source:bbc", "each side of NEAR"),
        ("a" * (LONGEST_QUERY + 1), "longer than"),
        ("NOT " * (DEEPEST_QUERY + 1) + "tea", "character 37"),
        ("(" * 400 + "tea" + ")" * 400, "character 10"),
    ],
)
def test_a_query_without_a_plain_meaning_is_refused(query, cause):
    with pytest.raises(InvalidQuery, match=cause):
        parse_query(query)


@pytest.mark.parametrize(
    ("query", "passage", "language", "marked"),
    [
        ("ferry tug", "Two <b>ferries</b> (and a tug).", "en", ["ferries", "tug"]),
        ('"sri lanka" -tea', "Lanka, or Sri Lanka, has tea", "en", ["Sri Lanka"]),
        ("pharma*", "😀 Pharmacies close", "en", ["Pharmacies"]),
        ("Apple", "An apple from Apple", "en", ["Apple"]),
        ("COVID-19", "It is Covid19, they say", "en", ["Covid19"]),
        ("记者", "泽连斯基会见记者，讨论经济", "zh", ["记者"]),
    ],
)
def test_a_snippet_marks_the_matches_deep_in_a_text(query, passage, language, marked):
    text = f"{'Nothing happens here. ' * 500}{passage}{' Nor here.' * 500}"
    snippet = snippet_of("", text, language, Matcher(parse_query(query)).condition(language))
    assert [snippet.text[start:end] for start, end in snippet.highlights] == marked
    assert len(snippet.text) <= SNIPPET_LENGTH + 2 and "<b>" not in snippet.text
