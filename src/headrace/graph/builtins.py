"""Forms of `len`, `int` and `float` that give a tensor for a tensor, as in AutoGraph."""

from __future__ import annotations

import types
from collections.abc import Callable, Iterator
from typing import Any

from headrace.graph.registry import find_op
from headrace.graph.tensor import Tensor
from headrace.values import dtypes


def _len(sized: Any) -> Any:
    if isinstance(sized, Tensor) and sized.shape.rank != 0 and sized.shape[0] is None:
        return find_op("Shape").apply(sized)[0]
    return len(sized)


def _int(*args: Any, **keywords: Any) -> Any:
    if len(args) == 1 and isinstance(args[0], Tensor):
        return _as_number(args[0], dtypes.int32)
    return int(*args, **keywords)


def _float(number: Any = 0.0) -> Any:
    return _as_number(number, dtypes.float32) if isinstance(number, Tensor) else float(number)


def _as_number(tensor: Tensor, dtype: dtypes.DType) -> Tensor:
    if tensor.dtype is dtypes.string:
        return find_op("StringToNumber").apply(tensor, out_type=dtype)
    return find_op("Cast").apply(tensor, dtype)


_REPLACEMENTS = {"len": _len, "int": _int, "float": _float}


def replacements_for(code: types.CodeType) -> dict[str, Callable[..., Any]]:
    """Those that this code only calls: `isinstance(x, int)` and the like need the real ones."""
    import dis

    as_values = {
        step.argval
        for each in nested_code(code)
        for step in dis.get_instructions(each)
        # The lowest bit of the argument says that the global is loaded to be called.
        if step.opname == "LOAD_GLOBAL" and not (step.arg or 0) & 1
    }
    return {name: form for name, form in _REPLACEMENTS.items() if name not in as_values}


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    """The code, and that of every function and comprehension in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)
