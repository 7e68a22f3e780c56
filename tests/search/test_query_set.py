"""Many queries at once find what each finds alone."""

import random

from tests.support.queries import random_query, random_record, stored
from topicwire.search.matcher import Matcher
from topicwire.search.query import parse_query
from topicwire.search.query_set import QuerySet
from topicwire.search.terms import document_terms
from topicwire.text.markup import plain_text


def test_a_set_agrees_with_the_matcher_while_queries_come_and_go():
    chance, queries, matchers, hits = random.Random(0), QuerySet(), {}, 0
    for round in range(12):
        added = {f"{round}-{number}": parse_query(random_query(chance, ["a", "b"])) for number in range(60)}
        removed = chance.sample(sorted(matchers), len(matchers) * 2 // 3)
        queries.update(added, removed)
        matchers = {name: matcher for name, matcher in matchers.items() if name not in removed}
        matchers |= {name: Matcher(query) for name, query in added.items()}
        for _ in range(25):
            record = random_record(chance, "id")
            terms = document_terms(stored(**record), chance.choice("ab"))
            expected = sorted(name for name, matcher in matchers.items() if matcher.matches_terms(terms))
            title, text = plain_text(record["title"]), plain_text(record["text"])
            assert queries.matching(terms.language, title, text, terms.tags) == expected
            about = [name for name in expected if matchers[name].is_about(terms)]
            assert about == [name for name in expected if matchers[name].matches_terms(terms, "about")]
            hits += len(expected)
    assert hits > 3000


def test_a_phrase_passes_over_punctuation_but_not_over_a_word_or_the_end_of_the_title():
    queries = QuerySet()
    queries.update({"it": parse_query('"sri lanka"')}, [])
    documents = [("", "in Sri - Lanka."), ("", "Sri and Lanka"), ("On Sri", "Lanka"), ("Sri Lanka's vote", "")]
    assert [bool(queries.matching("en", *document, [])) for document in documents] == [True, False, False, True]


def test_a_long_phrase_needs_all_its_words_in_one_row():
    queries = QuerySet()
    queries.update({"any": parse_query('"new york times"'), "title": parse_query('title:"new york times"')}, [])
    documents = [("", "New York and York Times"), ("New York", "York Times"), ("", "New York Times")]
    assert [queries.matching("en", *document, []) for document in documents] == [[], [], ["any"]]
    assert queries.matching("en", "The New York Times", "", []) == ["any", "title"]
