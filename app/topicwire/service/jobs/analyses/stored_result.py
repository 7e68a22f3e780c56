"""A result as it is stored. It quotes no document, so that erasing one need not rewrite it.

Documents are named by digest, without headlines. A rare word is its number in a list that is kept apart.
The model has no words, but their keys, which are hashes. The keys of rare terms are kept apart too, and are 0 in it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import orjson
from pydantic import TypeAdapter

from topicwire.analysis.corpus import Corpus
from topicwire.analysis.findings import Findings, save_findings
from topicwire.domain.analysis import AnalysisSummary
from topicwire.store.redis.pages import Json
from topicwire.store.results import Result

_LABEL_WORDS = 4
_SUMMARY = TypeAdapter(AnalysisSummary)


def pack_result(corpus: Corpus, findings: Findings) -> Result:
    rare, shown = _users_of_rare(corpus), {word for topic in findings.summary.topics for word in topic.words}
    users: dict[str, list[str]] = {}
    for term, digests in rare.items():
        if corpus.words[term] in shown:
            users.setdefault(corpus.words[term], []).extend(digests)
    numbers = {word: number for number, word in enumerate(users)}
    summary = orjson.loads(orjson.dumps(findings.summary, option=orjson.OPT_UTC_Z | orjson.OPT_SERIALIZE_NUMPY))
    summary["topics"] = [_without_quotes(topic, numbers) for topic in summary["topics"]]
    return Result(
        {"summary": orjson.dumps(summary), "archive": save_findings(_without_words(findings, list(rare)))},
        [[word, *digests] for word, digests in users.items()],
        [[f"{corpus.wording.keys[term]}\t{corpus.words[term]}", *digests] for term, digests in rare.items()],
    )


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


def _without_words(findings: Findings, rare_terms: list[int]) -> Findings:
    assert findings.model
    keys = findings.model.wording.keys.copy()
    keys[rare_terms] = 0
    return replace(
        findings,
        summary=replace(findings.summary, topics=[]),
        catalogue=replace(findings.catalogue, headlines=[""] * len(findings.catalogue.ids)),
        model=replace(findings.model, wording=replace(findings.model.wording, keys=keys)),
        words=None,
        mixtures=None,
    )


def _without_quotes(topic: Json, numbers: dict[str, int]) -> Json:
    return topic | {
        "label": "" if any(word in topic["label"] for word in topic["words"] if word in numbers) else topic["label"],
        "words": [numbers.get(word, word) for word in topic["words"]],
        "typical_documents": [document | {"headline": ""} for document in topic["typical_documents"]],
    }


def _users_of_rare(corpus: Corpus) -> dict[int, list[str]]:
    """The digests of each rare term's documents, in the order of the terms."""
    uses, ids = corpus.rare_uses.tocsc(), corpus.catalogue.ids
    return {
        term: [ids[row] for row in uses.indices[uses.indptr[term] : uses.indptr[term + 1]].tolist()]
        for term in np.flatnonzero(np.diff(uses.indptr)).tolist()
    }
