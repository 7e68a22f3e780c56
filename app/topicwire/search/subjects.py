"""Whether a document is about what a query names, or only mentions it."""

from dataclasses import replace

from topicwire.search.conditions import Condition, Families, condition_in, wanted_words
from topicwire.search.query import And, Or, Query


def about_condition_in(language: str, query: Query, families: Families) -> Condition:
    """What a document in this language must meet to match, and to be about the query's subject."""
    mentions = condition_in(language, query, families)
    in_title = tuple(replace(word, in_title=True) for word in wanted_words(mentions))
    return And((mentions, Or(in_title))) if in_title else mentions
