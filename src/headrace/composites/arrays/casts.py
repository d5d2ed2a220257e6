"""Changes of dtype."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import CompositeTensor
from headrace.values.dtypes import as_dtype


def cast(x: Any, dtype: Any, name: str | None = None) -> Any:
    """`x` in another dtype. Floats lose their fraction, and integers that do not fit wrap."""
    if isinstance(x, CompositeTensor):
        composite: Any = x
        return composite.with_values(cast(composite.values, dtype, name))
    x = to_tensor(x)
    return x if x.dtype is as_dtype(dtype) else ops.Cast.apply(x, dtype, name=name)
