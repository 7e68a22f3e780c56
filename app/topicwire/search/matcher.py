"""A query tried on one document at a time, in memory."""

import re

from topicwire.domain.search import MatchRule
from topicwire.domain.stored_document import StoredDocument
from topicwire.search.conditions import LINES_OF, Close, Condition, Families, Phrase, Tag, Term, condition_in
from topicwire.search.query import And, Not, Or, Query
from topicwire.search.subjects import subject_condition_in
from topicwire.search.terms import Terms, document_terms


class Matcher:
    """Finds the same documents as the archive does."""

    def __init__(self, query: Query, families: Families | None = None, language_setting: str = "auto") -> None:
        self.query = query
        self.families = families or {}
        self.language_setting = language_setting
        self._conditions: dict[str, Condition] = {}
        self._subjects: dict[str, Condition | None] = {}

    def matches(self, document: StoredDocument, match: MatchRule = "mention") -> bool:
        return self.matches_terms(document_terms(document, document.current_topic_id, self.language_setting), match)

    def matches_terms(self, terms: Terms, match: MatchRule = "mention") -> bool:
        """For a caller that tries many queries on one document."""
        return _holds(self.condition(terms.language, match), terms)

    def is_about(self, terms: Terms) -> bool:
        """For a document that is known to match."""
        return not (subject := self._subject(terms.language)) or _holds(subject, terms)

    def condition(self, language: str, match: MatchRule = "mention") -> Condition:
        if language not in self._conditions:
            self._conditions[language] = condition_in(language, self.query, self.families)
        subject = self._subject(language) if match == "about" else None
        return And((self._conditions[language], subject)) if subject else self._conditions[language]

    def _subject(self, language: str) -> "Condition | None":
        if language not in self._subjects:
            self._subjects[language] = subject_condition_in(language, self.query, self.families)
        return self._subjects[language]


def _holds(condition: Condition, terms: Terms) -> bool:
    match condition:
        case And(parts):
            return all(_holds(part, terms) for part in parts)
        case Or(parts):
            return any(_holds(part, terms) for part in parts)
        case Not(part):
            return not _holds(part, terms)
        case Tag(name):
            return name in terms.tags
        case Term(term, place, is_prefix):
            wanted = f" {term}" if is_prefix else f" {term} "
            return any(wanted in getattr(terms, line) for line in LINES_OF[place])
        case Phrase(spellings, in_title):
            wanted = f" {' '.join(spellings)} "
            return wanted in terms.title or (not in_title and wanted in terms.text)
        case Close():
            return are_close(condition, terms)


def are_close(close: Close, terms: Terms) -> bool:
    return any(re.search(close.pattern(), line) for line in (terms.title, terms.text)[: 1 if close.in_title else 2])
