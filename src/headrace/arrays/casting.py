"""Changes of dtype."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.typing import DTypeLike, TensorLike
from headrace.values.dtypes import DType, as_dtype
from headrace.values.names import unsupported


def cast(x: TensorLike, dtype: DTypeLike, name: str | None = None) -> Any:
    """`x` in another dtype. Floats lose their fraction, and integers that do not fit wrap."""
    if isinstance(x, CompositeTensor):
        composite: Any = x
        return composite.with_values(cast(composite.values, dtype, name))
    x = to_tensor(x)
    return x if x.dtype is as_dtype(dtype) else ops.Cast.apply(x, dtype, name=name)


def saturate_cast(value: TensorLike, dtype: DTypeLike, name: str | None = None) -> Tensor:
    """`value` in another dtype, with what does not fit moved to the nearest value that does."""
    value, dtype = to_tensor(value), as_dtype(dtype)
    if value.dtype.is_complex:
        raise unsupported("saturate_cast", "complex numbers")
    low, high = (_limit(value.dtype, dtype.real_dtype, end) for end in ("min", "max"))
    return cast(ops.Minimum.apply(ops.Maximum.apply(value, low), high), dtype, name)


def _limit(source: DType, target: DType, end: str) -> np.ndarray:
    """The source's value furthest towards one end of its range that the target also holds."""
    # Every limit is a whole number, and Python's integers compare exactly.
    exact = min(int(getattr(source, end)), int(getattr(target, end)), key=abs)
    limit = np.array(float(exact) if source.is_floating else exact, source.numpy)
    return np.nextafter(limit, np.zeros_like(limit)) if abs(int(limit)) > abs(exact) else limit


def bitcast(input: TensorLike, type: DTypeLike, name: str | None = None) -> Tensor:
    """The same bytes as another dtype. A narrower one adds a last axis, and a wider takes it."""
    return ops.Bitcast.apply(input, type, name=name)
