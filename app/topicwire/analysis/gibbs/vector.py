"""Drawing one topic with the processor's vector instructions.

To draw from weights, take their running sums and a random point below the total. The draw is the number of sums at or
below the point. For the weights 1, 3, 2 the sums are 1, 4, 6, and the point 2.5 draws topic 1.

The compiler cannot vectorise a running sum, so this file writes it in LLVM's vectors, which become AVX-512, AVX2 or
NEON. The topics are laid out in rows of 16 columns, called *lanes*. A draw has three steps and no branches:

1. `accumulate` makes the running sums down each lane.
2. `aim` chooses the point. For each lane it subtracts the total of the earlier lanes, which gives that lane's target.
3. `count_below` counts the sums that are at or below their lane's target.

Each instruction is two functions, as numba requires: one gives its types, and one builds its code.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils as untyped_helpers
from numba.extending import intrinsic

LANES = 16

cgutils: Any = untyped_helpers

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_ZEROS = ir.Constant(_FLOATS, [0.0] * LANES)


def _accumulate(typing: Any, uses: Any, word: Any, factors: Any, sums: Any, slot: Any, beta: Any) -> Any:
    """Fill sums[slot] with each lane's running sum of (uses[word] + beta) * factors[slot]."""
    return types.void(uses, types.uint64, factors, sums, types.uint64, types.float32), _build_accumulate


def _build_accumulate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    uses, _ = _row(context, builder, signature, arguments, 0, 1)
    factors, _ = _row(context, builder, signature, arguments, 2, 4)
    sums, vectors = _row(context, builder, signature, arguments, 3, 4)
    beta, total = _broadcast(builder, arguments[5]), cgutils.alloca_once_value(builder, _ZEROS)
    with cgutils.for_range(builder, vectors) as loop:
        smoothed = builder.fadd(_load(builder, uses, loop.index), beta)
        weights = builder.fmul(smoothed, _load(builder, factors, loop.index))
        builder.store(builder.fadd(builder.load(total), weights), total)
        builder.store(builder.load(total), builder.gep(sums, [loop.index]), align=4)
    return context.get_dummy_value()


def _aim(typing: Any, sums: Any, targets: Any, slot: Any, point: Any) -> Any:
    """Fill targets[slot] with `point` times the total weight, minus the weight of the lanes before each lane."""
    return types.void(sums, targets, types.uint64, types.float32), _build_aim


def _build_aim(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    sums, vectors = _row(context, builder, signature, arguments, 0, 2)
    targets, _ = _row(context, builder, signature, arguments, 1, 2)
    running = totals = _load(builder, sums, builder.sub(vectors, vectors.type(1)))
    for step in (1, 2, 4, 8):
        earlier = _INTS([LANES + lane - step for lane in range(LANES)])
        running = builder.fadd(running, builder.shuffle_vector(_ZEROS, running, earlier))
    whole = builder.shuffle_vector(running, running, _INTS([LANES - 1] * LANES))
    point = builder.fmul(whole, _broadcast(builder, arguments[3]))
    builder.store(builder.fsub(point, builder.fsub(running, totals)), targets, align=4)
    return context.get_dummy_value()


def _count_below(typing: Any, sums: Any, targets: Any, slot: Any) -> Any:
    """How many sums are at or below their lane's target. That counts topics down lane 0, then lane 1, and so on."""
    return types.uint64(sums, targets, types.uint64), _build_count_below


def _build_count_below(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    sums, vectors = _row(context, builder, signature, arguments, 0, 2)
    targets = builder.load(_row(context, builder, signature, arguments, 1, 2)[0], align=4)
    count = cgutils.alloca_once_value(builder, vectors.type(0))
    with cgutils.for_range(builder, vectors) as loop:
        below = builder.fcmp_ordered("<=", _load(builder, sums, loop.index), targets)
        bits = builder.zext(builder.bitcast(below, ir.IntType(LANES)), vectors.type)
        builder.store(builder.add(builder.load(count), builder.ctpop(bits)), count)
    return builder.load(count)


def _prefetch(typing: Any, table: Any, row: Any) -> Any:
    """Start to fetch a row into the cache."""
    return types.void(table, types.uint64), _build_prefetch


def _build_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    row, vectors = _row(context, builder, signature, arguments, 0, 1)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range(builder, vectors) as loop:
        address = builder.bitcast(builder.gep(row, [loop.index]), cgutils.voidptr_t)
        # To read, into the nearest cache, as data.
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])
    return context.get_dummy_value()


def _address_of(typing: Any, table: Any) -> Any:
    return types.CPointer(table.dtype)(table), _build_address_of  # type: ignore[no-untyped-call]


def _build_address_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.make_array(signature.args[0])(context, builder, arguments[0]).data


def _row(context: Any, builder: Any, signature: Any, arguments: Any, table: int, row: int) -> tuple[Any, Any]:
    """A row's address and its number of vectors. `table` and `row` are indexes into `arguments`."""
    array = context.make_array(signature.args[table])(context, builder, arguments[table])
    width = builder.extract_value(array.shape, 1)
    start = builder.gep(array.data, [builder.mul(arguments[row], width)])
    return builder.bitcast(start, _FLOATS.as_pointer()), builder.udiv(width, width.type(LANES))


def _load(builder: Any, vectors: Any, index: Any) -> Any:
    return builder.load(builder.gep(vectors, [index]), align=4)


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_FLOATS(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS([0] * LANES))


accumulate: Any = intrinsic(_accumulate)
address_of: Any = intrinsic(_address_of)
aim: Any = intrinsic(_aim)
count_below: Any = intrinsic(_count_below)
prefetch: Any = intrinsic(_prefetch)
