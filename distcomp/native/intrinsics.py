"""Three things that kernels need from the processor, and numba does not offer.

LLVM finds instructions for them on any machine. After a change here, delete numba's caches.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import config
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic as _intrinsic

intrinsic: Any = _intrinsic
LANES = 64


def data_of(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _pointer(_: Any, array: Any) -> Any:
    """The same items, without the test for a negative index that each use of an array makes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return data_of(context, builder, array, arguments[0])

    def keep(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return impl_ret_borrowed(context, builder, array, arguments[0])

    if getattr(config, "BOUNDSCHECK", False):  # as in the tests; a pointer has no bounds
        return array(array), keep
    return types.CPointer(array.dtype)(array), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load an item that will be needed soon. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        offset = context.cast(builder, arguments[1], index, types.intp)
        item = builder.gep(data_of(context, builder, array, arguments[0]), [offset])
        address, number = builder.bitcast(item, ir.IntType(8).as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        builder.call(function, [address, number(0), number(3), number(1)])  # read, keep, data
        return context.get_dummy_value()

    return types.void(array, index), generate


def _matches(_: Any, text: Any, start: Any, byte: Any) -> Any:
    """A bit for each of the LANES bytes from `start`, set where it is `byte`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), LANES)
        first = builder.gep(data_of(context, builder, text, arguments[0]), [arguments[1]])
        found = builder.load(builder.bitcast(first, vector.as_pointer()), align=1)
        wanted = context.cast(builder, arguments[2], byte, types.uint8)
        one = builder.insert_element(vector(ir.Undefined), wanted, ir.IntType(32)(0))
        everywhere = builder.shuffle_vector(
            one, one, ir.VectorType(ir.IntType(32), LANES)([0] * LANES)
        )
        return builder.bitcast(builder.icmp_unsigned("==", found, everywhere), ir.IntType(LANES))

    return types.uint64(text, start, byte), generate


pointer, prefetch, matches = map(intrinsic, (_pointer, _prefetch, _matches))
