"""A query tried on one document at a time, in memory."""

from topicwire.domain.search import Match
from topicwire.domain.stored_document import StoredDocument
from topicwire.search.conditions import Condition, Families, Phrase, Tag, Term, condition_in
from topicwire.search.query import And, Not, Or, Query
from topicwire.search.subjects import about_condition_in
from topicwire.search.terms import Terms, document_terms


class Matcher:
    """Finds the same documents as the archive does."""

    def __init__(self, query: Query, families: Families | None = None, language_setting: str = "auto") -> None:
        self.query = query
        self.families = families or {}
        self.language_setting = language_setting
        self._conditions: dict[tuple[str, Match], Condition] = {}

    def matches(self, document: StoredDocument, match: Match = "mention") -> bool:
        return self.matches_terms(document_terms(document, document.current_topic_id, self.language_setting), match)

    def matches_terms(self, terms: Terms, match: Match = "mention") -> bool:
        """For a caller that tries many queries on one document."""
        return _holds(self.condition(terms.language, match), f" {terms.title} ", f" {terms.text} ", terms)

    def condition(self, language: str, match: Match = "mention") -> Condition:
        if (language, match) not in self._conditions:
            read = about_condition_in if match == "about" else condition_in
            self._conditions[language, match] = read(language, self.query, self.families)
        return self._conditions[language, match]


def _holds(condition: Condition, title: str, text: str, terms: Terms) -> bool:
    match condition:
        case And(parts):
            return all(_holds(part, title, text, terms) for part in parts)
        case Or(parts):
            return any(_holds(part, title, text, terms) for part in parts)
        case Not(part):
            return not _holds(part, title, text, terms)
        case Tag(name):
            return name in terms.tags
        case Term(term, in_title, is_prefix):
            wanted = f" {term}" if is_prefix else f" {term} "
        case Phrase(spellings, in_title):
            wanted = f" {' '.join(spellings)} "
    return wanted in title or (not in_title and wanted in text)
