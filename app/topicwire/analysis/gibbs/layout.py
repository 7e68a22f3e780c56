"""The order in which the sampler visits tokens. Any order is correct, and this one is fast.

- A *tile* is 16 documents with about as many tokens, sampled together. A document's *slot* is its place in the tile.
- A *batch* is one token of each document in a tile. No two tokens of a batch have the same document or the same
  word, so they read different counts, and the processor can work on all of them at once.
- A *shard* is a set of terms, and there is one for each thread. Threads work on different tiles and shards, so
  they never change the counts of the same document or the same word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.analysis.corpus import Corpus
from topicwire.analysis.gibbs.vector import LANES
from topicwire.analysis.progress import Progress
from topicwire.text.compiled import compiled

# `choose_lanes` draws for one slot in each lane.
TILE = LANES
# The sampler prefetches the counts of the word this many tokens ahead, so `words` is padded by as many.
LOOK_AHEAD = TILE
_RUNS_A_SHARD = 16


class Layout(NamedTuple):
    """The tokens of one shard in one tile run from `starts[shard, tile]` to `starts[shard, tile + 1]`.

    A token's term is `words[token]`, and its document is `tiles[shard, tile, slots[token]]`. Tiles are padded with an
    empty document, whose row comes after the last real one.
    """

    tiles: NDArray[np.int64]
    starts: NDArray[np.int64]
    words: NDArray[np.uint32]
    slots: NDArray[np.uint8]
    # Each batch's number of tokens, stored at its first token.
    batch_sizes: NDArray[np.uint8]


def lay_out(corpus: Corpus, shards: int, progress: Progress) -> Layout:
    counts, lengths = corpus.counts, corpus.lengths
    rows, frequencies = np.append(counts.indptr, counts.nnz), counts.T @ np.ones(len(lengths), np.int32)
    shard_of = _shards_of_terms(frequencies, shards)
    tiles = _tiles(lengths, [counts @ (shard_of == shard).astype(np.int32) for shard in range(shards)])
    starts = np.zeros((shards, tiles.shape[1] + 1), np.int64)
    slots, batch_sizes = np.zeros((2, corpus.tokens), np.uint8)
    layout = Layout(tiles, starts, np.zeros(corpus.tokens + LOOK_AHEAD, np.uint32), slots, batch_sizes)
    for shard in range(shards):
        progress.report()
        starts[shard, 0] = starts[shard - 1, -1]
        _interleave(layout, shard, shard_of == shard, rows, counts.indices, counts.data)
    return layout


def _tiles(lengths: NDArray[np.int64], in_shards: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    """Each shard's tiles. Batches are full only if a tile's documents have equally many tokens in that shard.

    Of n shards, a document's tiles all have the same number modulo n. Threads rely on that to keep apart.
    """
    shards, by_length = len(in_shards), np.argsort(lengths, kind="stable")
    padded = np.pad(by_length, (-len(lengths) % TILE, 0), constant_values=len(lengths)).reshape(-1, TILE)
    tiles = np.empty((shards, *padded.shape), np.int64)
    for shard, in_shard in enumerate(in_shards):
        sizes = np.append(in_shard, 0)
        for first in range(shards):
            documents = padded[first::shards].ravel()
            tiles[shard, first::shards] = documents[np.argsort(sizes[documents], kind="stable")].reshape(-1, TILE)
    return tiles


def _shards_of_terms(frequencies: NDArray[np.int32], shards: int) -> NDArray[np.int64]:
    """Each term's shard. Runs of terms with equally many tokens take turns, forwards then backwards.

    Single terms would even out the work too. But a core also fetches the rows next to those that it uses, and threads
    would then keep taking the rows of common words from each other's caches.

    >>> _shards_of_terms(np.array([2, 1, 1, 2, 1, 1] * 8), 2)[:6].tolist()
    [0, 1, 1, 1, 0, 0]
    """
    before = np.cumsum(frequencies, dtype=np.int64) - frequencies
    turns = before * (_RUNS_A_SHARD * shards) // max(int(frequencies.sum()), 1) % (2 * shards)
    return np.asarray(np.minimum(turns, 2 * shards - 1 - turns))


@compiled
def _interleave(
    layout: Layout,
    shard: int,
    is_in_shard: NDArray[np.bool_],
    rows: NDArray[np.int64],
    terms: NDArray[np.int32],
    counts: NDArray[np.uint16],
) -> None:
    """Write one shard's tokens into the layout, batch by batch.

    Each document of the tile offers its first token that is left. If the batch has that word already, it offers its
    last one. If the batch has that too, the document waits for the next batch. Documents start with the same common
    words, so without the second offer most batches would not be full.
    """
    token, last_batch = layout.starts[shard, 0], np.full(len(is_in_shard), -1)
    # The tokens that a document has left are `waiting[firsts[slot] : ends[slot]]`. Unused room takes no memory.
    waiting, firsts, ends = np.empty(len(layout.words), np.uint32), np.empty(TILE, np.int64), np.empty(TILE, np.int64)
    for tile, documents in enumerate(layout.tiles[shard]):
        size = 0
        for slot, document in enumerate(documents):
            firsts[slot] = size
            for entry in range(rows[document], rows[document + 1]):
                for _ in range(counts[entry] * is_in_shard[terms[entry]]):
                    waiting[size] = terms[entry]
                    size += 1
            ends[slot] = size
        layout.starts[shard, tile + 1] = token + size
        while token < layout.starts[shard, tile + 1]:
            batch_start = token
            for slot in range(TILE):
                if firsts[slot] == ends[slot]:
                    continue
                is_first_free = last_batch[waiting[firsts[slot]]] != batch_start
                word = waiting[firsts[slot] if is_first_free else ends[slot] - 1]
                if last_batch[word] != batch_start:
                    firsts[slot] += is_first_free
                    ends[slot] -= not is_first_free
                    last_batch[word] = batch_start
                    layout.words[token], layout.slots[token] = word, slot
                    token += 1
            layout.batch_sizes[batch_start] = token - batch_start
