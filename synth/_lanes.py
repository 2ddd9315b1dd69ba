"""A numba type that holds a float32 for each of several gestures, in vector registers.

Compiled code adds, multiplies and compares lanes as it would numbers, and may mix the two. LLVM
splits each operation into the vectors that the processor has. The arithmetic is done in the order
written, so a gesture's sound does not depend on its lane.

Numba's cache does not see changes to this file: after one, delete `synth/__pycache__`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32
"""Enough independent work to hide the latency of an RK4 step. Twice as many are no faster."""

STRIP = LANES // 2
"""Lanes go in strips of this many, and a strip whose gestures have ended costs nothing."""

TILE = 8
"""The side of the square that `scatter` transposes: one AVX2 register."""

Lanes = Any  # The type exists only in compiled code.

_intrinsic: Any = intrinsic  # Its stubs count the first parameter, which numba supplies.
_FUSED = ("contract",)  # A product and a sum may become one instruction.


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"Lanes({width})")
        self.width = width


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def _spread(context: Any, builder: Any, value: Any, kind: Any, lanes: _LanesType) -> Any:
    """`value` if it has lanes, or else the same number in every lane."""
    if kind == lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(context.get_value_type(lanes)(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, lanes.width)(None))


def _define(function: Callable, emit: Callable) -> None:
    """Let `function` take lanes as one or both of its arguments."""

    @type_callable(function)
    def result_type(_: Any) -> Callable:
        return lambda a, b: next((kind for kind in (a, b) if isinstance(kind, _LanesType)), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs, lanes = zip(values, signature.args, strict=True), signature.return_type
        return emit(builder, *(_spread(context, builder, *pair, lanes) for pair in pairs))

    for kinds in ((_LanesType,) * 2, (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *kinds)(lower)


def at_least(a: Lanes, b: Lanes) -> Lanes:
    """The greater in each lane, or `b` where `a` is NaN."""


def at_most(a: Lanes, b: Lanes) -> Lanes:
    """The lesser in each lane, or `b` where `a` is NaN."""


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(at_least, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(at_most, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@type_callable(abs)
def _type_of_abs(_: Any) -> Callable:
    return lambda a: a if isinstance(a, _LanesType) else None


@lower_builtin(abs, _LanesType)
def _abs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = values[0].type
    kind, name = ir.FunctionType(vector, [vector]), f"llvm.fabs.v{vector.count}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start = builder.mul(values[1], cgutils.intp_t(LANES))
    start = builder.add(start, builder.extract_value(values[2], 0))
    address = builder.gep(_data(context, builder, signature.args[0], values[0]), [start])
    vector = ir.VectorType(ir.FloatType(), STRIP * len(signature.args[2]))
    return builder.bitcast(address, vector.as_pointer())


@_intrinsic
def load(_: Any, rows: Any, index: Any, strips: Any) -> Any:
    """Part of `rows[index]`, of a contiguous float32 array of shape (n, `LANES`), unchecked.

    `strips` is a tuple of the first lanes of adjacent strips.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _LanesType(STRIP * len(strips))(rows, types.intp, strips), lower


@_intrinsic
def store(_: Any, rows: Any, index: Any, strips: Any, lanes: Any) -> Any:
    """Write `lanes` where `load` reads."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=4)

    return types.void(rows, types.intp, strips, lanes), lower


@_intrinsic
def scatter(_: Any, rows: Any, row: Any, lane: Any, out: Any, starts: Any) -> Any:
    """`out[starts[i] + n] = rows[n, i]`, for `TILE` rows from `row` and lanes from `lane`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        strip, number = ir.VectorType(ir.FloatType(), TILE).as_pointer(), cgutils.intp_t
        source, target, firsts = (
            _data(context, builder, signature.args[i], values[i]) for i in (0, 3, 4)
        )
        corner = builder.gep(
            source, [builder.add(builder.mul(values[1], number(LANES)), values[2])]
        )
        tile = [
            builder.load(builder.bitcast(builder.gep(corner, [number(n * LANES)]), strip), align=4)
            for n in range(TILE)
        ]
        half, order = TILE // 2, ir.VectorType(cgutils.int32_t, TILE)
        zips = [order([start + n // 2 + n % 2 * TILE for n in range(TILE)]) for start in (0, half)]
        for _ in range(half.bit_length()):  # So many perfect shuffles transpose a square.
            pairs = zip(tile[:half], tile[half:], strict=True)
            tile = [builder.shuffle_vector(*pair, mask) for pair in pairs for mask in zips]
        for i, column in enumerate(tile):
            first = builder.load(builder.gep(firsts, [builder.add(values[2], number(i))]))
            address = builder.gep(target, [builder.add(first, values[1])])
            builder.store(column, builder.bitcast(address, strip), align=4)

    return types.void(rows, types.intp, types.intp, out, starts), lower


@_intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring `array.flat[offset]` into the cache. It may lie past the end."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.gep(_data(context, builder, signature.args[0], values[0]), [values[1]])
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return types.void(array, types.intp), lower
