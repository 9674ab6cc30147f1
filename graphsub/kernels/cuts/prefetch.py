"""A hint to the processor, for kernels that mostly wait for memory."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray


def prefetch(array: NDArray[Any], index: Any) -> None:
    """Ask the processor to load ``array[index]``. An index out of range does no harm."""


@intrinsic
def _llvm_prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        element = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
        address = builder.bitcast(element, cgutils.voidptr_t)
        hints = [ir.IntType(32)(hint) for hint in (0, 3, 1)]  # to read, to keep, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind),
            [address, *hints],
        )

    return types.none(array, index), generate


@overload(prefetch, strict=False)
def _compiled_prefetch(array: Any, index: Any) -> Callable[..., None]:
    return lambda array, index: _llvm_prefetch(array, index)  # type: ignore[call-arg]
