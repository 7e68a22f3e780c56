"""A mixture of von Mises-Fisher (vMF) distributions, fitted by EM (section 4.2.1 of the DPM paper).

It is a soft form of spherical k-means. A topic is a direction c, and the density of a unit vector d is proportional to
exp(kappa * d·c) (Eq. 3). The higher kappa is, the more a document belongs to its nearest topic alone.

The M step finds each topic's direction and its share of the documents, alpha. The E step is Eq. 5:

    P(c | d) is proportional to alpha_c * exp(kappa * d·c).

All topics have the same kappa, so the density's normalising constant cancels. Unless it is given, kappa is estimated as
r * (V - r²) / (1 - r²). V is the number of terms, and r, the cohesion, is the mean cosine of a document and its topic.

>>> vectors = csr_array(np.eye(2, dtype=np.float32))
>>> [vmf_step(vectors, kappa, np.eye(2, dtype=np.float32), Progress())[0][0].round(2) for kappa in (1, 10)]
[array([0.73, 0.27], dtype=float32), array([1., 0.], dtype=float32)]
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from topicwire.analysis.fitted_model import Table
from topicwire.analysis.partitions.products import pool, project, unit_columns
from topicwire.analysis.progress import Progress

# Identical documents would give an infinite kappa.
_HIGHEST_COHESION = 0.99


def vmf_step(vectors: csr_array, kappa: float | None, memberships: Table, progress: Progress) -> tuple[Table, float]:
    """The M step and then the E step. Returns the posteriors, and the mean log-likelihood without its constant."""
    sums = pool(vectors, memberships, progress)
    cohesion = min(float(np.linalg.norm(sums, axis=0).sum()) / len(memberships), _HIGHEST_COHESION)
    kappa = kappa or cohesion * (len(sums) - cohesion**2) / (1 - cohesion**2)
    priors = np.maximum(memberships.mean(axis=0), 1e-30)
    logs = np.log(priors) + kappa * project(vectors, unit_columns(sums), progress)
    progress.report()
    return softmax(logs, axis=1), float(logsumexp(logs, axis=1).mean(dtype=float))
