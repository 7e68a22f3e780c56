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

from topicwire.analysis.corpus import Catalogue
from topicwire.analysis.fitted_model import Table
from topicwire.domain.analysis import AnalysisSummary

FORMAT_VERSION = 1

_DETAILS = TypeAdapter(tuple[AnalysisSummary, list[str], list[str]])


@dataclass(frozen=True, slots=True)
class Findings:
    """The summary, and what is needed to answer questions about single documents.

    `ranked` has a row for each document, with its best topics in order, or with -1 if it has no topic. `weights` has
    the weights of those topics. `log_probabilities` has log p(word | document) for each entry of `counts`.
    """

    summary: AnalysisSummary
    catalogue: Catalogue
    ranked: NDArray[np.int16]
    weights: Table
    counts: csr_array
    log_probabilities: NDArray[np.float16]


def save_findings(findings: Findings) -> bytes:
    catalogue, counts, buffer = findings.catalogue, findings.counts, io.BytesIO()
    details = _DETAILS.dump_json((findings.summary, catalogue.ids, catalogue.headlines))
    np.savez(
        buffer,
        analysis_version=np.array(FORMAT_VERSION),
        details=np.frombuffer(zlib.compress(details, 1), np.uint8),
        times=catalogue.times,
        ranked=findings.ranked,
        weights=findings.weights,
        starts=counts.indptr,
        terms=_narrowed(counts.indices),
        counts=_narrowed(counts.data),
        log_chances=findings.log_probabilities,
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
    return Findings(summary, catalogue, archive["ranked"], archive["weights"], counts, archive["log_chances"])


def _narrowed(values: NDArray[np.integer]) -> NDArray[np.integer]:
    return values.astype(np.min_scalar_type(values.max()))
