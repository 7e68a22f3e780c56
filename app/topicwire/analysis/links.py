"""Link detection: which documents are on the same story (section 3 of the LYNDA paper).

Two documents are linked if the cosine of their vectors is high. The weight of word w in document j is

    n_jw * (log(J / J_w) + rho * log p(w | j) + sigma * log(n_jw / n_j)).

n_jw counts w in j, and n_j counts all tokens in j. There are J documents, and J_w of them have w. p(w | j) is the
model's prediction. The paper's baseline has rho 0 and sigma 0.4, and with a model both are 0.2.

The last two terms give common words large negative weights, so unrelated full articles look alike. Our default,
"plain", leaves both out, and is ordinary TF-IDF.

>>> counts = csr_array([[1, 1, 0], [2, 2, 0], [0, 0, 1]])
>>> vectors = link_vectors(counts, np.zeros(counts.nnz, np.float16), "plain")
>>> (vectors @ vectors.T).toarray().round(3)[0].tolist()
[1.0, 1.0, 0.0]
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import by_entry, document_frequencies, unit_rows, with_values
from topicwire.analysis.fitted_model import FittedModel, Table, as_shares
from topicwire.analysis.progress import SILENT, Progress
from topicwire.domain.analysis import LinkWeighting
from topicwire.text.compiled import compiled

_RHO_AND_SIGMA: dict[LinkWeighting, tuple[float, float]] = {
    "plain": (0.0, 0.0),
    "model": (0.2, 0.2),
    "tfidf": (0.0, 0.4),
}


def log_word_probabilities(counts: csr_array, fit: FittedModel, beta: float, progress: Progress) -> NDArray[np.float16]:
    """Log p(w | j) for each entry of `counts`."""
    words = as_shares(fit.by_word + np.float32(beta), axis=0)
    probabilities = word_probabilities(counts, fit.predictive, words, progress)
    # A document that the model could not place finds every word equally likely.
    probabilities[probabilities == 0] = 1 / len(words)
    return np.asarray(np.log(probabilities, out=probabilities), np.float16)


def word_probabilities(counts: csr_array, documents: Table, words: Table, progress: Progress = SILENT) -> Table:
    """For each entry of `counts`, the sum over topics k of p(k | j) * p(w | k). Those are `documents` and `words`."""
    probabilities, documents, words = np.zeros(counts.nnz, np.float32), *map(np.ascontiguousarray, (documents, words))
    for rows in progress.blocks(counts.indptr, words.shape[1]):
        _predict_words(counts.indptr[rows.start : rows.stop + 1], counts.indices, documents[rows], words, probabilities)
    return probabilities


def link_vectors(counts: csr_array, log_probabilities: NDArray[np.float16], weighting: LinkWeighting) -> csr_array:
    """A unit vector for each document. The dot product of two is their similarity."""
    rho, sigma = _RHO_AND_SIGMA[weighting]
    uses, lengths = counts.data.astype(np.float32), counts @ np.ones(counts.shape[1], np.int32)
    weights = np.log(counts.shape[0] / document_frequencies(counts)).astype(np.float32)[counts.indices]
    weights += sigma * np.log(uses / by_entry(lengths, counts))
    weights += rho * log_probabilities.astype(np.float32)
    return unit_rows(with_values(counts, uses * weights))


@compiled
def _predict_words(
    starts: NDArray[np.int32], terms: NDArray[np.int32], documents: Table, words: Table, probabilities: Table
) -> None:
    """Fill in each entry's probability: the dot product of its document's row and its word's row."""
    for row in range(len(documents)):
        for entry in range(starts[row], starts[row + 1]):
            probability, word = 0.0, words[terms[entry]]
            for k in range(len(word)):
                probability += documents[row, k] * word[k]
            probabilities[entry] = probability
