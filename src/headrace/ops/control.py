"""Ops that call the user's own functions."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace.graph.conversion import convert_to_tensor
from headrace.graph.graph import building
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import Attr, In, Outs, anything, tuple_of
from headrace.graph.tensor import Tensor
from headrace.values import arrays, dtypes, literals
from headrace.values.arrays import Value
from headrace.values.shapes import UNKNOWN
from headrace.values.user_code import from_user_code

__all__ = ["EagerPyFunc", "PyFunc"]


class PyFunc(Op):
    """Calls a Python function with NumPy values."""

    input = In(many=True)
    func = Attr(anything)
    Tout = Attr(tuple_of(dtypes.as_dtype))
    output = Outs()
    effects = Effect.STATE

    def infer(self, *_: Tensor) -> list[Spec]:
        return [(dtype, UNKNOWN) for dtype in self.Tout]

    def compute(self, *values: Value) -> list[Value]:
        try:
            with building(None):
                returned = self.func(*[self._argument(value) for value in values])
                several = isinstance(returned, list | tuple)
                results = list(returned) if several else [] if returned is None else [returned]
                if self.Tout and len(results) != len(self.Tout):
                    raise ValueError(f"it gave {len(results)} results, not {len(self.Tout)}")
                return [self._result(*pair) for pair in zip(results, self.Tout, strict=False)]
        except Exception as error:
            raise from_user_code(error, getattr(self.func, "__name__", "function")) from error

    def _argument(self, value: Value) -> Any:
        return Tensor.of(value).numpy()

    def _result(self, result: Any, dtype: dtypes.DType) -> Value:
        own = result if isinstance(result, bytes | str) else np.asarray(result)
        value = literals.to_value(own)
        if arrays.dtype_of(value) is not dtype:
            raise TypeError(f"it gave {arrays.dtype_of(value).name} where Tout has {dtype.name}")
        return value


class EagerPyFunc(PyFunc):
    """Calls a Python function with eager tensors."""

    def _argument(self, value: Value) -> Any:
        return Tensor.of(arrays.frozen(value))

    def _result(self, result: Any, dtype: dtypes.DType) -> Value:
        return arrays.frozen(convert_to_tensor(result, dtype).known)
