"""The order in which the sampler visits tokens. Any order is correct, and this one is fast.

- A *tile* is eight documents of similar length, sampled together. A document's *slot* is its place in the tile.
- A *batch* is the next token of each document in a tile. No two tokens of a batch have the same document or the same
  word, so they read different counts, and the processor can work on all of them at once.
- A *shard* is a set of terms, and there is one for each thread. Threads work on different tiles and shards, so
  they never change the counts of the same document or the same word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicwire.analysis.corpus import Corpus
from topicwire.analysis.progress import Progress
from topicwire.text.compiled import compiled

TILE = 8
# The sampler prefetches the counts of the word this many tokens ahead, so `words` is padded by as many.
LOOK_AHEAD = TILE


class Layout(NamedTuple):
    """The tokens of one shard in one tile run from `starts[shard, tile]` to `starts[shard, tile + 1]`.

    A token's term is `words[token]`, and its document is `tiles[tile, slots[token]]`. The first tile is padded with an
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
    by_length = np.argsort(lengths, kind="stable")
    tiles = np.pad(by_length, (-len(lengths) % TILE, 0), constant_values=len(lengths)).reshape(-1, TILE)
    starts = np.zeros((shards, len(tiles) + 1), np.int64)
    slots, batch_sizes = np.zeros((2, corpus.tokens), np.uint8)
    layout = Layout(tiles, starts, np.zeros(corpus.tokens + LOOK_AHEAD, np.uint32), slots, batch_sizes)
    rows, frequencies = np.append(counts.indptr, counts.nnz), counts.T @ np.ones(len(lengths), np.int32)
    shard_of = _shards_of_terms(frequencies, shards)
    for shard in range(shards):
        progress.report()
        starts[shard, 0] = starts[shard - 1, -1]
        _interleave(layout, shard, shard_of == shard, rows, counts.indices, counts.data)
    return layout


def _shards_of_terms(frequencies: NDArray[np.int32], shards: int) -> NDArray[np.int64]:
    """Each term's shard. Terms take turns from the most frequent down, forwards then backwards, to even out the work.

    >>> _shards_of_terms(np.array([9, 7, 5, 3, 1]), 2).tolist()
    [0, 1, 1, 0, 0]
    """
    turns = np.argsort(np.argsort(-frequencies, kind="stable")) % (2 * shards)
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

    Each document of the tile offers its next token. If the batch has that word already, the token waits for the next
    batch.
    """
    token, last_batch = layout.starts[shard, 0], np.full(len(is_in_shard), -1)
    for tile, documents in enumerate(layout.tiles):
        entries, taken = rows[documents], np.zeros(TILE, np.int64)
        batch_start = -1
        while batch_start < token:
            batch_start = token
            for slot in range(TILE):
                entry, end = entries[slot], rows[documents[slot] + 1]
                while entry < end and (taken[slot] == counts[entry] or not is_in_shard[terms[entry]]):
                    entry, taken[slot] = entry + 1, 0
                entries[slot] = entry
                if entry < end and last_batch[terms[entry]] != batch_start:
                    last_batch[terms[entry]] = batch_start
                    layout.batch_sizes[batch_start] += 1
                    layout.words[token], layout.slots[token] = terms[entry], slot
                    taken[slot] += 1
                    token += 1
        layout.starts[shard, tile + 1] = token
