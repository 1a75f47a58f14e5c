"""A matrix product near the processor's peak, in which a row's result does not depend on the other rows.

BLAS promises neither that nor to stay on one core.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from recolink.compiled import Array, kernel

_ROWS, _UNITS = 6, 16
"""A tile whose sums stay in twelve AVX2 registers."""


@kernel
def layer(inputs: Array, weights: Array) -> Array:
    """`inputs @ weights[:-1] + weights[-1]`, for a multiple of 16 units."""
    rows, width, units = len(inputs), inputs.shape[1], weights.shape[1]
    if len(weights) != width + 1 or units % _UNITS:
        raise ValueError("the layer's weights do not fit its inputs")
    out, strip = np.empty((rows + _ROWS, units), np.float32), np.empty((width + 1, _UNITS), np.float32)
    for unit in range(0, units, _UNITS):
        first, end = width, 0  # Networks side by side leave blocks of zeros.
        for at in range(width + 1):
            used = False
            for lane in range(_UNITS):
                strip[at, lane] = weights[at, np.uint64(unit + lane)]
                used |= strip[at, lane] != 0
            if used and at < width:
                first, end = min(first, at), at + 1
        for row in range(0, rows, _ROWS):
            _fill_tile(inputs, strip, out, row, unit, first, end)
    return out[:rows]


@intrinsic
def _tile(_: Any, inputs: Any, strip: Any, out: Any, row: Any, unit: Any, first: Any, end: Any) -> Any:
    """Fill `out` from `row` and `unit` on with the biases, plus the products of the inputs from `first` to `end`."""
    if any(array.dtype != numba.float32 or array.layout != "C" for array in (inputs, strip, out)):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = zip(signature.args[:3], arguments[:3], strict=True)
        inputs, strip, out = (context.make_array(kind)(context, builder, array) for kind, array in arrays)
        row, unit, first, end = arguments[3:]
        index, vector = row.type, ir.VectorType(ir.FloatType(), _UNITS)
        kind = ir.FunctionType(vector, [vector] * 3)
        multiply_add = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{_UNITS}f32")

        def place(array: Any, row: Any, column: Any) -> Any:
            return builder.gep(
                array.data, [builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)]
            )

        def lanes(array: Any, row: Any, column: Any) -> Any:
            return builder.bitcast(place(array, row, column), vector.as_pointer())

        count, width = cgutils.unpack_tuple(builder, inputs.shape)
        rows = [builder.add(row, index(offset)) for offset in range(_ROWS)]
        sources = [builder.select(builder.icmp_signed("<", source, count), source, row) for source in rows]
        sums = [cgutils.alloca_once_value(builder, builder.load(lanes(strip, width, index(0)), align=4)) for _ in rows]
        everywhere = ir.Constant(ir.VectorType(cgutils.int32_t, _UNITS), None)
        with cgutils.for_range(builder, end, start=first) as loop:
            weights = builder.load(lanes(strip, loop.index, index(0)), align=4)
            for source, total in zip(sources, sums, strict=True):
                value = builder.load(place(inputs, source, loop.index))
                value = builder.insert_element(vector(ir.Undefined), value, index(0))
                value = builder.shuffle_vector(value, value, everywhere)
                builder.store(builder.call(multiply_add, [value, weights, builder.load(total)]), total)
        for target, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), lanes(out, target, unit), align=4)
        return context.get_dummy_value()

    return numba.void(inputs, strip, out, *[numba.int64] * 4), generate


_fill_tile: Any = _tile  # To mypy, an intrinsic has the signature of its code generator.
