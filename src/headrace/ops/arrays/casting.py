"""Ops that change the dtype."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace import errors
from headrace.graph.batching import OverAxes
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.arrays.numbers import converted, is_plain_cast, lazily_converted
from headrace.values import arrays, dtypes, lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Stacked, Varying
from headrace.values.dtypes import as_dtype
from headrace.values.lazy import Lazy
from headrace.values.shapes import TensorShape


class Cast(HasLazyRule):
    """Each element in another dtype."""

    x = In()
    DstT = Attr(as_dtype)
    Truncate = Attr(bool, False, choices=[False])
    y = Out()
    touches_items = True

    def infer(self, x: Tensor) -> Spec:
        self.passes_on = x.dtype is self.DstT
        self._is_plain = is_plain_cast(x.dtype, self.DstT)
        return self.DstT, x.shape

    def known_parts(self, x: Tensor) -> Any:
        if x.known_parts is None or self.DstT not in dtypes.INDICES:
            return None
        limits = np.iinfo(self.DstT.numpy)
        fits = all(part is None or limits.min <= part <= limits.max for part in x.known_parts.flat)
        return x.known_parts if fits else None

    def compute(self, x: Value) -> Value:
        return self._plainly(x) if self._is_plain else self._cast(x, np.array([x.size]))

    def batch(self, x: Column) -> Column | None:
        if type(x) is not Stacked and type(x) is not Varying:
            return None
        if self._is_plain:
            return x.changed(self._plainly)
        if type(x) is Varying:
            sizes = x.lengths * math.prod(x.flat.shape[1:])
        else:
            sizes = np.full(x.count, x.at(0).size)
        return x.changed(lambda stored: self._cast(stored, sizes))

    def _plainly(self, value: np.ndarray) -> np.ndarray:
        return value.astype(self.DstT.numpy, order="C")

    def batch_lazily(self, x: Column) -> Column | None:
        source = lazy.as_lazy(x)
        if source is None or not (self.DstT.is_numeric or self.DstT.is_bool):
            return None
        fuses = lazy.has_loop(f"Cast_{self.DstT.name}", source)
        return lazily_converted(source, self.DstT) if fuses or type(x) in (Listed, Lazy) else None

    def _cast(self, value: Value, sizes: np.ndarray) -> Value:
        source, target = arrays.dtype_of(value), self.DstT
        if source is target:
            return value
        if not all(each.is_numeric or each.is_bool for each in (source, target)):
            raise errors.UnimplementedError(
                f"cannot cast {source.name} to {target.name}: "
                "for text, use strings.to_number or strings.as_string"
            )
        return converted(value, target, sizes)


class Bitcast(OverAxes):
    """The same bytes as another dtype. A narrower one adds a last axis, and a wider takes it."""

    input = In(dtypes.NUMBERS)
    type = Attr(as_dtype, choices=dtypes.NUMBERS)
    output = Out()

    def infer(self, input: Tensor) -> Spec:
        self._ratio = input.dtype.size / self.type.size
        return self.type, self._shape_after(input.shape)

    def _shape_after(self, shape: TensorShape) -> TensorShape:
        if self._ratio >= 1:
            return shape if self._ratio == 1 else shape.concatenate([int(self._ratio)])
        needed = int(1 / self._ratio)
        if shape.with_rank_at_least(1)[-1] not in (None, needed):
            raise ValueError(f"the last size must be {needed}, but the shape is {shape}")
        return shape[:-1]

    def compute_each(self, stacked: Value) -> Value:
        shape = self._shape_after(TensorShape(stacked.shape[1:]))
        if self._ratio > 1:
            stacked = stacked[..., None]
        elif self._ratio < 1 and stacked.strides[-1] != stacked.itemsize:
            stacked = stacked.copy()
        return stacked.view(self.type.numpy).reshape((len(stacked), *shape))

    def keeps_rows(self, rank: int) -> bool:
        return rank > 1 or self._ratio >= 1
