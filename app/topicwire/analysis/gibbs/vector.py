"""Drawing topics with the processor's vector instructions.

To draw from weights, take their running sums and a random point below the total. The draw is the number of sums at or
below the point. For the weights 1, 3, 2 the sums are 1, 4, 6, and the point 2.5 draws topic 1.

The compiler cannot vectorise a running sum, so this file writes it in LLVM's vectors, which become AVX-512, AVX2 or
NEON. The topics are laid out in rows of 16 columns, called *lanes*. We first draw a lane, and then a topic in it:

1. `add_lanes` adds up one token's weights down each lane.
2. `choose_lanes` draws a lane by these sums, for 16 tokens at once. Summing along one vector is slow, so it turns the
   16 rows of sums into columns. A vector then holds one lane of all tokens, and whole vectors are added.
3. What is left of the point, after the earlier lanes, draws from the chosen lane's weights. `sampler.py` does that.

Each instruction is two functions, as numba requires: one gives its types, and one builds its code.
"""

import itertools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils as untyped_helpers
from numba.extending import intrinsic

LANES = 16

cgutils: Any = untyped_helpers

_INT, _LONG = ir.IntType(32), ir.IntType(64)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_ZEROS = ir.Constant(_FLOATS, [0.0] * LANES)


def _add_lanes(typing: Any, uses: Any, word: Any, factors: Any, sums: Any, slot: Any, beta: Any) -> Any:
    """Fill sums[slot] with each lane's sum of (uses[word] + beta) * factors[slot]."""
    return types.void(uses, types.uint64, factors, sums, types.uint64, types.float32), _build_add_lanes


def _build_add_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    uses, word, factors, sums, slot, beta = _unpack(context, builder, signature, arguments)
    (uses, vectors), (factors, _) = _row(builder, uses, word), _row(builder, factors, slot)
    beta, total = _broadcast(builder, beta), cgutils.alloca_once_value(builder, _ZEROS)
    with cgutils.for_range(builder, vectors) as loop:
        smoothed = builder.fadd(_load(builder, uses, loop.index), beta)
        weights = builder.fmul(smoothed, _load(builder, factors, loop.index))
        builder.store(builder.fadd(builder.load(total), weights), total)
    _store(builder, builder.load(total), sums.data, slot)
    return context.get_dummy_value()


def _choose_lanes(typing: Any, sums: Any, points: Any, lanes: Any) -> Any:
    """Fill lanes[slot] for 16 slots. points[slot] comes as a share of the total, and leaves as a depth in the lane."""
    return types.void(sums, points, lanes), _build_choose_lanes


def _build_choose_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    sums, points, lanes = _unpack(context, builder, signature, arguments)
    by_lane = _transpose(builder, [_load(builder, sums.data, _LONG(slot)) for slot in range(LANES)])
    *edges, whole = itertools.accumulate(by_lane, builder.fadd)
    point, lane, before = builder.fmul(_load(builder, points.data, _LONG(0)), whole), _INTS(0), _ZEROS
    for edge in edges:
        is_past = builder.fcmp_ordered(">=", point, edge)
        lane, before = builder.add(lane, builder.zext(is_past, _INTS)), builder.select(is_past, edge, before)
    _store(builder, builder.fsub(point, before), points.data, _LONG(0))
    _store(builder, lane, lanes.data, _LONG(0))
    return context.get_dummy_value()


def _transpose(builder: Any, rows: list[Any]) -> list[Any]:
    """The columns of a square table. Swap its upper right and lower left quarters, then do so in each quarter."""
    for size in (8, 4, 2, 1):
        upper = [lane - size + LANES if lane & size else lane for lane in range(LANES)]
        masks = _INTS(upper), _INTS([lane + size for lane in upper])
        rows = [
            builder.shuffle_vector(rows[row & ~size], rows[row | size], masks[bool(row & size)]) for row in range(LANES)
        ]
    return rows


def _prefetch(typing: Any, table: Any, row: Any) -> Any:
    """Start to fetch a row into the cache."""
    return types.void(table, types.uint64), _build_prefetch


def _build_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row, vectors = _row(builder, *_unpack(context, builder, signature, arguments))
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range(builder, vectors) as loop:
        address = builder.bitcast(_vector_at(builder, row, loop.index, _FLOATS), cgutils.voidptr_t)
        # To read, into the nearest cache, as data.
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])
    return context.get_dummy_value()


def _address_of(typing: Any, table: Any) -> Any:
    return types.CPointer(table.dtype)(table), _build_address_of  # type: ignore[no-untyped-call]


def _build_address_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _unpack(context, builder, signature, arguments)[0].data


def _unpack(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """An instruction's arguments, with each array opened so that its `data` and `shape` can be read."""
    return [
        context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _row(builder: Any, table: Any, row: Any) -> tuple[Any, Any]:
    """A row's address and its number of vectors."""
    width = builder.extract_value(table.shape, 1)
    return builder.gep(table.data, [builder.mul(row, width)]), builder.udiv(width, _LONG(LANES))


def _load(builder: Any, row: Any, index: Any) -> Any:
    return builder.load(_vector_at(builder, row, index, _FLOATS), align=4)


def _store(builder: Any, vector: Any, row: Any, index: Any) -> None:
    builder.store(vector, _vector_at(builder, row, index, vector.type), align=4)


def _vector_at(builder: Any, row: Any, index: Any, kind: Any) -> Any:
    return builder.gep(builder.bitcast(row, kind.as_pointer()), [index])


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_FLOATS(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS([0] * LANES))


add_lanes: Any = intrinsic(_add_lanes)
address_of: Any = intrinsic(_address_of)
choose_lanes: Any = intrinsic(_choose_lanes)
prefetch: Any = intrinsic(_prefetch)
