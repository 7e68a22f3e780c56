"""Places new documents with the model of a stored analysis, which forgets a rare word once its documents are erased."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicwire.analysis.corpus import rounded
from topicwire.analysis.inference import WordModel
from topicwire.analysis.reader import count_known_words
from topicwire.archive.archive import Archive
from topicwire.domain.analysis import InferredMixture, TopicWeight
from topicwire.domain.document import Document
from topicwire.service.jobs.analyses.rare_words import read_rare_keys
from topicwire.store.results import TERMS_A_LIST

_LEAST_WEIGHT = 1e-4


class StoredModel:
    """The rare terms' keys are read at the first use. Later, only those that a request meets are checked again."""

    def __init__(self, archive: Archive, stream: str, analysis_id: str, model: WordModel) -> None:
        self._archive, self._stream, self._id, self._model = archive, stream, analysis_id, model
        self._keys = model.wording.keys.copy()
        self._rare = np.flatnonzero(self._keys == 0)
        self._is_read = False

    async def infer(self, documents: Sequence[Document], top: int) -> list[InferredMixture]:
        if not self._is_read:
            await self._read_keys(np.arange(len(self._rare)))
            self._is_read = True
        wording = replace(self._model.wording, keys=self._keys.copy())
        ids, counts = await asyncio.to_thread(count_known_words, documents, wording)
        await self._read_keys(np.flatnonzero(np.isin(self._rare, counts.indices)))
        if not self._keys[counts.indices].all():
            # Counted again, since the words of an erased phrase may be known one by one.
            return await self.infer(documents, top)
        return await asyncio.to_thread(self._mixtures, ids, counts, top)

    async def _read_keys(self, places: NDArray[np.int64]) -> None:
        """Read the lists that hold these places among the rare terms."""
        for number in np.unique(places // TERMS_A_LIST).tolist():
            keys = await read_rare_keys(self._archive, self._stream, self._id, number)
            self._keys[self._rare[number * TERMS_A_LIST :][:TERMS_A_LIST]] = keys or 0

    def _mixtures(self, ids: list[str], counts: csr_array, top: int) -> list[InferredMixture]:
        mixtures, lengths = self._model.mixtures(counts), counts.sum(axis=1).tolist()
        return [
            InferredMixture(id, length, _weights(mixture, np.argsort(-mixture, kind="stable")[:top].tolist()))
            for id, length, mixture in zip(ids, lengths, mixtures, strict=True)
        ]


def _weights(mixture: NDArray[np.float32], topics: Iterable[int]) -> list[TopicWeight]:
    return [TopicWeight(topic, rounded(mixture[topic])) for topic in topics if mixture[topic] >= _LEAST_WEIGHT]
