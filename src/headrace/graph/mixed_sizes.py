"""Families of batching rules for elements that may differ in any of their sizes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from headrace.graph.op import Op
from headrace.graph.tensor import Tensor
from headrace.kernels import _views
from headrace.values import lazy
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked, Varying
from headrace.values.lazy import Lazy

# Below this many items in an element, one NumPy call on the whole chunk is the faster.
_LARGE_ELEMENT = 1024
_BYTES_WORTH_A_CALL = 256 << 10
LARGE_CALL = 1 << 15
"""On fewer items in all, a lazy rule's cost for each call is more than fusion saves."""


def are_small(tensors: Sequence[Tensor]) -> bool:
    """Whether each is known to have one shape, of so few items that no lazy rule would pay."""
    sizes = (tensor.shape.num_elements() for tensor in tensors)
    return all(size is not None and size < _LARGE_ELEMENT for size in sizes)


def is_light(column: Lazy) -> bool:
    """Whether its elements are small, and fit a form that NumPy takes in one call."""
    small = _views.total_size(column.shapes) < _LARGE_ELEMENT * column.count
    return small and _views.last_varying_axis(column.shapes) <= 0


class HasLazyRule(Op, abstract=True):
    """Has a second rule, which works on Lazy columns and so on elements of any shapes.

    A plan tries it first where an input is Lazy or Listed, and otherwise if `batch` gives None.
    """

    touches_items: ClassVar[bool] = False
    """Whether `batch` passes over all items, so that on large elements it comes second."""
    reads_items: ClassVar[bool] = True
    """False for an op that looks only at shapes."""

    def batch_lazily(self, *columns: Any) -> Any:
        """As `batch`, but its inputs and its results may be Lazy."""
        raise NotImplementedError

    def is_heavy(self, columns: Sequence[Any]) -> bool:
        """Whether the op passes over so many items for each element that fusion pays."""
        for column in columns if self.touches_items else ():
            kind = type(column)
            if kind is Stacked or kind is Varying:
                items = column.array if kind is Stacked else column.flat
                if items.size >= _LARGE_ELEMENT * column.count and items.size >= LARGE_CALL:
                    return True
        return False


class ByLazyRule(HasLazyRule, abstract=True):
    """Has one output, and its lazy rule is also its kernel, on a chunk of one element."""

    def compute(self, *values: Value) -> Value:
        return self.batch(*[Stacked(value[None]) for value in values]).at(0)

    def batch(self, *columns: Column) -> Any:
        return self.batch_lazily(*columns)


class PerArray(ByLazyRule, abstract=True):
    """Makes a new array of each array in its first input, by one compiled call for the chunk.

    A subclass writes `fill`, which is its kernel and its rule. The other inputs are settings,
    which may differ between elements in their values, but not in their shapes.
    """

    array_rank: ClassVar[int] = 3
    """The rank of what `fill` takes. Any axes before those are a batch, with one setting."""
    packed_axes: ClassVar[int] = 3
    """How many last axes `fill` needs contiguous. With 2, a crop of an image takes no copy."""

    def result_shapes(self, shapes: Any, *settings: Any) -> np.ndarray:
        """A row for each element's result, from its input's. Raises ValueError for a bad input."""
        return shapes

    def result_dtype(self, dtype: np.dtype) -> np.dtype:
        """The dtype of the results, from that of the first input."""
        return dtype

    def prepared(self, source: Lazy) -> Lazy:
        """The first input as `fill` takes it."""
        return source

    def fill(self, sources: Any, out: Any, *settings: Any) -> None:
        """Write to the `Views` in `out` from those in `sources`. A setting has a row for each."""
        raise NotImplementedError

    def batch_lazily(self, first: Column, *others: Column) -> Column | None:
        source = lazy.as_lazy(first)
        settings: list[Any] = [column.stacked() for column in others]
        if source is None or any(setting is None for setting in settings):
            return None
        if source.rank < self.array_rank:
            shape = source.shapes[0].tolist()
            raise ValueError(f"expected at least {self.array_rank} axes, but the shape is {shape}")
        shapes = self.result_shapes(source.shapes, *settings)
        result, out = lazy.empty(shapes, self.result_dtype(source.dtype))
        if not shapes.all(axis=1).any():
            return result
        source = self.prepared(source)
        if (
            not source.cost
            or source.count == 1
            or source.nbytes < _BYTES_WORTH_A_CALL * source.count
        ):
            self._fill_batches(source.views(self.packed_axes), out, settings)
            return result
        # Worked out one at a time, each input is still in cache when it is read.
        room = np.empty(source.shapes.prod(axis=1).max(), source.dtype)
        for at in np.arange(source.count)[:, None]:
            one: Any = source.take(at)
            sources = _views.of_flat(room[: one.nbytes // room.itemsize], one.shapes)
            one.write_to(sources)
            self._fill_batches(sources, out.take(at), [setting[at] for setting in settings])
        return result

    def _fill_batches(self, sources: Any, out: Any, settings: list[Any]) -> None:
        if leading := sources.rank - self.array_rank:
            counts = out.shapes[:, :leading].prod(axis=1)
            sources, out = sources.parts(self.array_rank), out.parts(out.rank - leading)
            settings = [setting.repeat(counts, axis=0) for setting in settings]
        self.fill(sources, out, *[np.require(each, None, ["C", "A"]) for each in settings])
