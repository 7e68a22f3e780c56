"""The result of fitting any of the models, in one form."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicwire.domain.analysis import TopicPrior, TracePoint

Table = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class FittedModel:
    """Each table has a column for each topic. A document that the model could not place has a row of zeros."""

    # How much of each document counts toward each topic's size and trend.
    shares: Table
    # P(topic | document).
    mixtures: Table
    # Ranks a document's topics when their values in `mixtures` are equal, as most are at 0.
    affinities: Table
    # How typical each document is of each topic, from 0 to 1.
    typicality: Table
    # P(topic | document) with the prior included, which is used to predict the document's words.
    predictive: Table
    # A row for each term, with its count in each topic.
    by_word: Table
    # The prior on the topics of a new document, whatever its date.
    alphas: NDArray[np.float64]
    priors: list[TopicPrior] | None
    trace: list[TracePoint]

    def for_rows(self, rows: NDArray[np.int64]) -> "FittedModel":
        """The model of a corpus that has these of the documents, some of them several times."""
        tables = self.shares, self.mixtures, self.affinities, self.typicality, self.predictive
        # Some of the tables are one and the same, and should stay so.
        taken = {key: table[rows] for key, table in {id(table): table for table in tables}.items()}
        shares, mixtures, affinities, typicality, predictive = (taken[id(table)] for table in tables)
        return FittedModel(
            shares, mixtures, affinities, typicality, predictive, self.by_word, self.alphas, self.priors, self.trace
        )


def as_shares(table: NDArray[np.floating], axis: int = 1) -> Table:
    """Rows, or columns, scaled to sum to 1. Those that are all zero stay so."""
    sums = table.sum(axis=axis, keepdims=True, dtype=np.float64).astype(np.float32)
    return np.asarray(table / np.where(sums > 0, sums, 1), np.float32)
