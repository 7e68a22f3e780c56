"""Collapsed Gibbs sampling (section 2 of the LYNDA paper).

Every token has a topic. A *sweep* visits each token and draws its topic again, given the topics of all other tokens. A
token of the word w in the document d gets the topic k with a probability proportional to

    (n_dk + alpha_dk) * factor_dk * (n_wk + beta) / (n_k + V * beta).

n_dk, n_wk and n_k count the other tokens that have topic k: in d, of w, and in all. V is the number of terms. The prior
gives the alphas and the factors. Only TOT has factors other than 1.

The divisor changes with every draw, so each draw would have to wait for the one before. To avoid that, we propose
topics for a whole batch of tokens with a fixed *floor* in place of the divisor, slightly below it. Each proposal is
then accepted with the probability floor / divisor. This is rejection sampling, so the result is exact. About one
proposal in 300 is rejected and drawn again.

`layout.py` explains tiles, batches and shards. `vector.py` has the instructions that draw topics.
"""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba.np.numpy_support import carray
from numpy.typing import NDArray

from topicwire.analysis.corpus import Corpus
from topicwire.analysis.fitted_model import Table
from topicwire.analysis.gibbs.layout import LOOK_AHEAD, TILE, Layout, lay_out
from topicwire.analysis.gibbs.vector import LANES, add_lanes, address_of, choose_lanes, prefetch
from topicwire.analysis.progress import SILENT, Progress
from topicwire.text.compiled import compiled

# Tokens times topics between two progress reports: about a tenth of a second of work.
_ROUND_WORK = 400_000_000
# Setting up a document costs about as much as this many tokens.
_DOCUMENT_COST = 5
# The floor, as a share of the divisor.
_FLOOR = 0.997
_SCRATCH_TABLES = 6
_ONE = np.float32(1)

Mapper = Callable[..., Iterable[Any]]
# One thread's work in one round: a shard, and the start, end and step of a range of tiles.
Task = tuple[int, int, int, int]


class Counts(NamedTuple):
    """Each token's topic, and the counts n_wk and n_dk. Rows are padded to a multiple of `LANES` columns."""

    topics: NDArray[np.uint16]
    by_word: Table
    by_document: Table


class PriorTables(NamedTuple):
    """A document's alphas and factors are the rows for its group. Padding has a factor of 0, so it is never drawn."""

    groups: NDArray[np.int64]
    alphas: Table
    factors: Table
    beta: float


class Sampler:
    """Holds every token's topic, starting from random ones. Call `set_prior` before the first `sweep`.

    One thread samples exactly. Several threads are approximate: they see each other's changes to n_k only between
    rounds.
    """

    def __init__(
        self, corpus: Corpus, topics: int, beta: float, seed: int, threads: int = 1, progress: Progress = SILENT
    ) -> None:
        self.topics, self.beta = topics, beta
        self._random = np.random.default_rng(seed)
        self._vectors = (0,) * _vectors_for(topics)
        self._width = len(self._vectors) * LANES
        self.layout = lay_out(corpus, threads, progress)
        documents, words = corpus.counts.shape
        self.counts = Counts(
            self._random.integers(topics, size=corpus.tokens, dtype=np.uint16),
            _aligned_zeros(words, self._width),
            _aligned_zeros(documents + 1, self._width),
        )
        for shard in range(threads):
            progress.report()
            _count_tokens(self.layout, self.counts, shard)
        self._totals = self.counts.by_word.sum(axis=0, dtype=np.float64) + words * beta
        self._rounds = self._plan_rounds(threads)

    @property
    def by_word(self) -> Table:
        return self.counts.by_word[:, : self.topics]

    @property
    def by_document(self) -> Table:
        return self.counts.by_document[:-1, : self.topics]

    def set_prior(self, groups: NDArray[np.int64], alphas: NDArray[np.float64], factors: NDArray[np.float64]) -> None:
        tables = np.zeros((2, len(alphas), self._width), np.float32)
        tables[:, :, : self.topics] = alphas, factors
        self._prior = PriorTables(np.append(groups, 0), tables[0], tables[1], float(self.beta))

    def sweep(self, progress: Progress = SILENT, run_all: Mapper = map) -> None:
        for done, tasks in enumerate(self._rounds):
            progress.report(done / len(self._rounds))
            seeds = self._random.integers(2**62, size=len(tasks)).tolist()
            self._totals += sum(run_all(self._run_task, tasks, seeds))

    def _run_task(self, task: Task, seed: int) -> NDArray[np.float64]:
        totals, scratch = self._totals.copy(), _aligned_zeros(_SCRATCH_TABLES * TILE, self._width)
        _draw_topics(self.layout, self.counts, self._prior, totals, self.topics, self._vectors, scratch, task, seed)
        return np.asarray(np.rint(totals - self._totals))

    def _plan_rounds(self, threads: int) -> list[list[Task]]:
        """Cut a sweep into rounds. In a round, each thread has one task, and the tasks take about equally long.

        Tiles are in order of length, so dealing them out in turn gives all threads the same mix. A thread keeps its
        shard, whose counts then stay in its cache. The tiles rotate, so that each shard of each is visited once.
        """
        costs = np.diff(self.layout.starts).sum(axis=0) + _DOCUMENT_COST * TILE * threads
        pieces = math.ceil(costs.sum() * (self._width + 4 * LANES) / _ROUND_WORK / threads**2)
        edges = np.searchsorted(np.cumsum(costs), np.linspace(0, costs.sum(), pieces + 1), "right").tolist()
        return [
            [(shard, first + (shard + turn) % threads, end, threads) for shard in range(threads)]
            for turn in range(threads)
            for first, end in pairwise(edges)
        ]


@compiled
def _draw_topics(
    layout: Layout,
    counts: Counts,
    prior: PriorTables,
    totals: NDArray[np.float64],
    topic_count: int,
    vectors: tuple[int, ...],
    scratch: Table,
    task: Task,
    seed: int,
) -> None:
    """Draw a new topic for each token of a task. `totals` has the divisors, n_k + V * beta.

    For each batch: take its tokens out of the counts, propose a topic for each, then accept or reject them in order.

    Only the length of `vectors` matters. A tuple's length belongs to its type, so the compiler knows the width of every
    table and unrolls the loops. That makes them 1.5 times as fast. The steps are inner functions for the same reason.
    """
    width, beta = len(vectors) * LANES, np.float32(prior.beta)
    shard, first_tile, end_tile, step = task
    tiles, words, slots, topics = layout.tiles[shard], layout.words, layout.slots, counts.topics
    by_word = carray(address_of(counts.by_word), (len(counts.by_word), width))
    # Each table has a row for each document of the tile. `own` is n_dk, and `scales` is factors / floors.
    # `products` is (own + alphas) * scales: all of the formula except n_wk + beta.
    room = carray(address_of(scratch), (_SCRATCH_TABLES, TILE, width))
    own, alphas, scales, products = room[0], room[1], room[2], room[3]
    sums = carray(address_of(room[4]), (TILE, LANES))
    inverses, points, acceptance_draws, floors = room[5, 0], room[5, 1], room[5, 2], np.empty(width)
    lanes, proposals = np.empty(TILE, np.uint32), np.empty(TILE, np.uint32)

    def load(tile: int) -> None:
        for k in range(width):
            floors[k] = _FLOOR * totals[k]
            inverses[k] = _ONE / np.float32(floors[k])
        for slot in range(TILE):
            document = np.uint64(tiles[tile, slot])
            group = np.uint64(prior.groups[document])
            # Separate loops are faster than one.
            for k in range(width):
                own[slot, k] = counts.by_document[document, k]
            for k in range(width):
                alphas[slot, k] = prior.alphas[group, k]
            for k in range(width):
                scales[slot, k] = prior.factors[group, k] * inverses[k]
            for k in range(width):
                products[slot, k] = (own[slot, k] + alphas[slot, k]) * scales[slot, k]

    def store(tile: int) -> None:
        for slot in range(TILE):
            document = np.uint64(tiles[tile, slot])
            for k in range(width):
                counts.by_document[document, k] = own[slot, k]

    def count(token: int | np.uint64, k: int, change: np.float32) -> None:
        slot = slots[token]
        by_word[words[token], k] += change
        own[slot, k] += change
        products[slot, k] = (own[slot, k] + alphas[slot, k]) * scales[slot, k]

    def propose(first: np.uint64, end: np.uint64, serial: int) -> None:
        # Each step has its own loop, because in a short loop the processor can overlap several tokens.
        for slot in range(TILE):
            points[slot], acceptance_draws[slot] = _random(serial + slot)
        for token in range(first, end):
            prefetch(by_word, words[token + np.uint64(LOOK_AHEAD)])
            add_lanes(by_word, words[token], products, sums, slots[token], beta)
        choose_lanes(sums, points, lanes)
        for token in range(first, end):
            # Storing every weight would be slower with many topics, so the chosen lane's are worked out again.
            word, slot, row, running = words[token], slots[token], 0, np.float32(0)
            for above in range(len(vectors) - 1):
                k = np.uint64(above * LANES + lanes[slot])
                running += (by_word[word, k] + beta) * products[slot, k]
                row += running <= points[slot]
            # Rounding can carry a point past the end of its lane, into the padding.
            proposals[slot] = min(row * LANES + lanes[slot], topic_count - 1)

    def renew_floor(tile: int, k: int) -> None:
        floors[k] = _FLOOR * totals[k]
        for slot in range(TILE):
            scales[slot, k] = prior.factors[prior.groups[tiles[tile, slot]], k] / floors[k]
            products[slot, k] = (own[slot, k] + alphas[slot, k]) * scales[slot, k]

    for tile in range(first_tile, end_tile, step):
        load(tile)
        for slot in range(TILE):
            prefetch(counts.by_document, np.uint64(tiles[min(tile + step, len(tiles) - 1), slot]))
        token = end = np.uint64(layout.starts[shard, tile])
        while token < np.uint64(layout.starts[shard, tile + 1]):
            if token == end:
                end += layout.batch_sizes[token]
                for member in range(token, end):
                    count(member, topics[member], -_ONE)
            seed += TILE
            propose(token, end, seed)
            while token < end:
                old, new = topics[token], proposals[slots[token]]
                totals[old] -= 1
                is_floor_broken = totals[old] < floors[old]
                if is_floor_broken or acceptance_draws[slots[token]] * totals[new] >= floors[new]:
                    # The rest of the batch was proposed under the old floor, so it is proposed again too.
                    renew_floor(tile, old if is_floor_broken else new)
                    totals[old] += 1
                    break
                count(token, new, _ONE)
                totals[new] += 1
                topics[token] = new
                token += np.uint64(1)
        store(tile)


@compiled
def _random(serial: int) -> tuple[np.float32, np.float32]:
    """Two random numbers in [0, 1). They are cut from output number `serial` of the generator SplitMix64."""
    bits = np.uint64(serial) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    high, low, unit = np.int32(bits >> np.uint64(40)), np.int32(bits & np.uint64(2**24 - 1)), np.float32(2.0**-24)
    return np.float32(high) * unit, np.float32(low) * unit


@compiled
def _count_tokens(layout: Layout, counts: Counts, shard: int) -> None:
    """Add one shard's tokens to the counts by word and by document."""
    for tile, documents in enumerate(layout.tiles[shard]):
        for token in range(layout.starts[shard, tile], layout.starts[shard, tile + 1]):
            counts.by_word[layout.words[token], counts.topics[token]] += 1
            counts.by_document[documents[layout.slots[token]], counts.topics[token]] += 1


def _vectors_for(topics: int) -> int:
    """How many vectors of `LANES` topics a row has. It is rounded up, because each number needs its own compilation."""
    needed = math.ceil(topics / LANES)
    return next((vectors for vectors in (2, 4, 7) if needed <= vectors), 4 * math.ceil(needed / 4))


def _aligned_zeros(rows: int, width: int) -> Table:
    """A table of zeros, placed in memory so that each vector lies in one cache line."""
    room = np.zeros(rows * width + LANES, np.float32)
    start = -(room.ctypes.data // room.itemsize) % LANES
    return room[start : start + rows * width].reshape(rows, width)
