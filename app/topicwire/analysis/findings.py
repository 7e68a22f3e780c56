"""All that an analysis found, and its stored form: a NumPy `.npz` file in which one array holds JSON.

Loading never unpickles, so a file from someone else cannot run code.
"""

import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from scipy.sparse import csr_array

from topicwire.analysis.corpus import Catalogue, Wording
from topicwire.analysis.fitted_model import Table
from topicwire.analysis.inference import WordModel
from topicwire.domain.analysis import AnalysisSummary

# Release 0.1.0 wrote format 1, which has no model, words or mixtures.
FORMAT_VERSION = 2

_DETAILS = TypeAdapter(tuple[AnalysisSummary, list[str], list[str]])
_MODEL_DETAILS = TypeAdapter(tuple[float, str, str, bool, bool])
_WORDS = TypeAdapter(list[str])


@dataclass(frozen=True, slots=True)
class Findings:
    """The summary, and what is needed to answer questions about single documents.

    `ranked` has a row for each document, with its best topics in order, or with -1 if it has no topic. `weights` has
    the weights of those topics. `log_probabilities` has log p(word | document) for each entry of `counts`.
    `mixtures` has the weights of all topics. The service stores neither that nor `words`.
    """

    summary: AnalysisSummary
    catalogue: Catalogue
    ranked: NDArray[np.int16]
    weights: Table
    counts: csr_array
    log_probabilities: NDArray[np.float16]
    model: WordModel | None = None
    words: list[str] | None = None
    mixtures: Table | None = None


def save_findings(findings: Findings) -> bytes:
    catalogue, counts, buffer = findings.catalogue, findings.counts, io.BytesIO()
    details = _DETAILS.dump_json((findings.summary, catalogue.ids, catalogue.headlines))
    optional = _model_arrays(findings.model) if findings.model else {}
    if findings.words is not None:
        optional["words"] = _packed(_WORDS.dump_json(findings.words))
    if findings.mixtures is not None:
        optional["mixtures"] = findings.mixtures
    np.savez(
        buffer,
        analysis_version=np.array(FORMAT_VERSION),
        details=_packed(details),
        times=catalogue.times,
        ranked=findings.ranked,
        weights=findings.weights,
        starts=counts.indptr,
        terms=_narrowed(counts.indices),
        counts=_narrowed(counts.data),
        log_chances=findings.log_probabilities,
        **optional,
    )
    return buffer.getvalue()


def load_findings(data: bytes) -> Findings:
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            if (version := int(archive["analysis_version"])) <= FORMAT_VERSION:
                return _restored(archive)
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError("this is not a saved analysis, or it is damaged") from error
    raise ValueError(f"this analysis was saved in format {version}; upgrade topicwire, which reads {FORMAT_VERSION}")


def _restored(archive: Any) -> Findings:
    summary, ids, headlines = _DETAILS.validate_json(zlib.decompress(archive["details"]))
    counts = csr_array((archive["counts"], archive["terms"], archive["starts"]), shape=(len(ids), summary.vocabulary))
    counts.check_format()
    catalogue = Catalogue(ids, headlines, archive["times"])
    return Findings(
        summary,
        catalogue,
        archive["ranked"],
        archive["weights"],
        counts,
        archive["log_chances"],
        _restored_model(archive, summary.vocabulary) if "model" in archive else None,
        _WORDS.validate_json(zlib.decompress(archive["words"])) if "words" in archive else None,
        archive.get("mixtures"),
    )


def _model_arrays(model: WordModel) -> dict[str, Any]:
    wording = model.wording
    details = model.beta, wording.language, wording.usual_language, wording.has_phrases, wording.is_tokenised
    return {
        "model": _packed(_MODEL_DETAILS.dump_json(details)),
        "word_starts": model.by_word.indptr,
        "word_topics": _narrowed(model.by_word.indices),
        "word_counts": model.by_word.data,
        "alphas": model.alphas,
        "keys": wording.keys,
        "boilerplate": wording.boilerplate,
    }


def _restored_model(archive: Any, terms: int) -> WordModel:
    beta, language, usual, has_phrases, is_tokenised = _MODEL_DETAILS.validate_json(zlib.decompress(archive["model"]))
    wording = Wording(archive["keys"], archive["boilerplate"], language, usual, has_phrases, is_tokenised)
    entries, alphas = (archive["word_counts"], archive["word_topics"], archive["word_starts"]), archive["alphas"]
    by_word = csr_array(entries, shape=(terms, len(alphas)))
    by_word.check_format()
    if wording.keys.shape != (terms,):
        raise ValueError("the keys do not match the terms")
    return WordModel(by_word, alphas, beta, wording)


def _packed(json: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(zlib.compress(json, 1), np.uint8)


def _narrowed(values: NDArray[np.integer]) -> NDArray[np.integer]:
    return values.astype(np.min_scalar_type(values.max()))
