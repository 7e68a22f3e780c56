"""A result as it is stored. It quotes no document, so that erasing one need not rewrite it.

Documents are named by digest, without headlines. A rare word is its number in a list that is kept apart.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import orjson
from pydantic import TypeAdapter

from topicwire.analysis.corpus import Corpus, document_frequencies
from topicwire.analysis.findings import Findings, save_findings
from topicwire.domain.analysis import AnalysisSummary
from topicwire.store.pages import Json
from topicwire.store.results import Result

# A word in more documents than this is a fact about the stream, and stays when they are erased.
RARE_UP_TO_DOCUMENTS = 10
_LABEL_WORDS = 4
_SUMMARY = TypeAdapter(AnalysisSummary)


def pack_result(corpus: Corpus, findings: Findings) -> Result:
    users = _users_of_rare(corpus, {word for topic in findings.summary.topics for word in topic.words})
    numbers = {word: number for number, word in enumerate(users)}
    summary = orjson.loads(orjson.dumps(findings.summary, option=orjson.OPT_UTC_Z | orjson.OPT_SERIALIZE_NUMPY))
    summary["topics"] = [_without_quotes(topic, numbers) for topic in summary["topics"]]
    catalogue = replace(findings.catalogue, headlines=[""] * len(findings.catalogue.ids))
    archive = save_findings(replace(findings, summary=replace(findings.summary, topics=[]), catalogue=catalogue))
    return Result({"summary": orjson.dumps(summary), "archive": archive}, [[word, *users[word]] for word in users])


def unpack_summary(packed: bytes, rare_words: Sequence[str]) -> AnalysisSummary:
    """Its documents are still named by digest, without headlines."""
    summary = orjson.loads(packed)
    for topic in summary["topics"]:
        _restore_words(topic, rare_words)
    return _SUMMARY.validate_python(summary)


def _restore_words(topic: Json, rare_words: Sequence[str]) -> None:
    """Put back the rare words that have not been erased."""
    words = [rare_words[word] if isinstance(word, int) else word for word in topic["words"]]
    topic["word_weights"] = [weight for word, weight in zip(words, topic["word_weights"], strict=True) if word]
    topic["words"] = list(filter(None, words))
    topic["label"] = topic["label"] or ", ".join(topic["words"][:_LABEL_WORDS])


def _without_quotes(topic: Json, numbers: dict[str, int]) -> Json:
    return topic | {
        "label": "" if any(word in topic["label"] for word in topic["words"] if word in numbers) else topic["label"],
        "words": [numbers.get(word, word) for word in topic["words"]],
        "typical_documents": [document | {"headline": ""} for document in topic["typical_documents"]],
    }


def _users_of_rare(corpus: Corpus, shown: Collection[str]) -> dict[str, list[str]]:
    rare = np.flatnonzero(document_frequencies(corpus.counts) <= RARE_UP_TO_DOCUMENTS).tolist()
    terms = [term for term in rare if corpus.words[term] in shown]
    entries = corpus.counts[:, terms].tocoo()
    users: dict[str, list[str]] = {}
    for row, column in zip(entries.row.tolist(), entries.col.tolist(), strict=True):
        users.setdefault(corpus.words[terms[column]], []).append(corpus.catalogue.ids[row])
    return users
