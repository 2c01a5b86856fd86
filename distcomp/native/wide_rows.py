"""Rows of WIDTH numbers that stay in registers.

numba's cache does not see a change to this file: delete the `__pycache__` folders.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from distcomp.core.arrays import Array
from distcomp.native.intrinsics import data_of, intrinsic

WIDTH = 64
_VECTOR, _LANE = ir.VectorType(ir.FloatType(), WIDTH), ir.IntType(32)
_FUSED = ("contract",)
_numba: Any = extending


def aligned(shape: tuple[int, ...]) -> Array:
    """Zeros whose rows start where a line of the cache does."""
    spare = np.zeros(np.prod(shape) + WIDTH, np.float32)
    return spare[-spare.ctypes.data // 4 % WIDTH :][: np.prod(shape)].reshape(shape)


class RowType(types.Type):
    """It has + and *, with another row or with a number."""


_ROW = RowType("row")
_numba.register_model(RowType)(
    lambda manager, kind: _numba.models.PrimitiveModel(manager, kind, _VECTOR)
)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first = data_of(context, builder, signature.args[0], arguments[0])
    return builder.gep(builder.bitcast(first, _VECTOR.as_pointer()), [arguments[1]])


def _load(_: Any, table: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _ROW(table, types.intp), generate


def _store(_: Any, table: Any, number: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(table, types.intp, _ROW), generate


def _filled(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        one = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], _LANE(0))
        return builder.shuffle_vector(one, one, ir.VectorType(_LANE, WIDTH)([0] * WIDTH))

    return _ROW(types.float32), generate


def _total(_: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        while half := sums.type.count // 2:
            lanes = (ir.VectorType(_LANE, half)(list(range(n, n + half))) for n in (0, half))
            halves = [builder.shuffle_vector(sums, sums, each) for each in lanes]
            sums = builder.fadd(*halves, flags=_FUSED)
        return builder.extract_element(sums, _LANE(0))

    return types.float32(_ROW), generate


def _define(operation: Any, instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=_FUSED)

    combine = intrinsic(lambda _, a, b: (_ROW(_ROW, _ROW), generate))

    def choose(a: Any, b: Any) -> Any:
        if b != _ROW:
            return None
        return (lambda a, b: combine(a, b)) if a == _ROW else lambda a, b: combine(filled(a), b)

    _numba.overload(operation, strict=False)(choose)


load, store, filled, total = map(intrinsic, (_load, _store, _filled, _total))
_define(operator.add, "fadd")
_define(operator.mul, "fmul")
