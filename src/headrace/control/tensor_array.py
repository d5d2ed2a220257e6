"""`TensorArray`: a tensor list with methods, which is a value in a graph and mutable eagerly."""

from __future__ import annotations

import threading
from typing import Any, NoReturn

import numpy as np

from headrace import errors, ops
from headrace.arrays import cast
from headrace.graph import runtime, static
from headrace.graph.conversion import to_preferred, to_tensor
from headrace.graph.graph import executing_eagerly
from headrace.graph.specs import TensorSpec, TypeSpec
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.ops.lists.base import shape_as_array
from headrace.typing import DTypeLike, ShapeLike, TensorLike
from headrace.values import arrays, dtypes
from headrace.values.names import unsupported
from headrace.values.shapes import SCALAR, VECTOR, TensorShape, as_shape


def _in_dataset() -> bool:
    return runtime.current().keys is not None


class TensorArraySpec(TypeSpec):
    """What is known of a TensorArray."""

    shape = SCALAR

    def __init__(
        self,
        element_shape: ShapeLike = None,
        dtype: DTypeLike = dtypes.float32,
        dynamic_size: bool = False,
        infer_shape: bool = True,
    ) -> None:
        self.element_shape = as_shape(element_shape)
        self.dtype = dtypes.as_dtype(dtype)
        self.dynamic_size = dynamic_size
        self.infer_shape = infer_shape
        self._size: int | None = None

    @property
    def component_specs(self) -> list[TensorSpec]:
        return [TensorSpec(SCALAR, dtypes.variant)]

    def to_components(self, value: Any) -> list[Tensor]:
        if not isinstance(value, TensorArray):
            raise TypeError(f"expected a TensorArray, but got {value!r}")
        return [value.flow]

    def from_components(self, components: list[Tensor]) -> TensorArray:
        array = TensorArray(
            self.dtype,
            dynamic_size=self.dynamic_size,
            flow=components[0],
            infer_shape=self.infer_shape,
            element_shape=self.element_shape,
        )
        array._fixed_size = self._size
        return array

    def joined_with(self, other: Any) -> TensorArraySpec:
        """As the versions of one array do, the two learn from each other's writes."""
        if not isinstance(other, TensorArraySpec) or other.dtype is not self.dtype:
            raise TypeError(f"{self} and {other} are of different types")
        ours, theirs = self.element_shape, other.element_shape
        learns = self.infer_shape and other.infer_shape and ours.is_compatible_with(theirs)
        shape = ours.merge_with(theirs) if learns else ours.most_specific_compatible_shape(theirs)
        spec = TensorArraySpec(shape, self.dtype, self.dynamic_size or other.dynamic_size, learns)
        spec._size = self._size if self._size == other._size else None
        return spec

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a TensorArray cannot be batched or given to NumPy: stack it first")

    to_numpy = batched = unbatched = stack = unstack = _refuse

    def __repr__(self) -> str:
        return f"TensorArraySpec({self.element_shape}, {self.dtype!r}, {self.dynamic_size})"


class TensorArray(CompositeTensor):
    """A list of tensors of one dtype. Keep what `write`, `unstack`, `scatter` and `split` return.

    `tensor_array_name` and `colocate_with_first_write_call` are only hints, and so is
    `clear_after_read` in a graph.
    """

    handle = None

    def __new__(cls, *_: Any, **__: Any) -> TensorArray:
        # TensorFlow traces all that a Dataset runs, including what headrace has to run eagerly.
        mutable = cls is TensorArray and executing_eagerly() and not _in_dataset()
        return super().__new__(_EagerTensorArray if mutable else cls)

    def __init__(
        self,
        dtype: DTypeLike,
        size: TensorLike | None = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Any = None,
        flow: Tensor | None = None,
        infer_shape: bool = True,
        element_shape: ShapeLike = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        if handle is not None:
            raise unsupported("TensorArray", "handle", "Pass a list as flow.")
        if (size is None) == (flow is None):
            raise ValueError("a TensorArray needs either size or flow")
        self.dtype = dtypes.as_dtype(dtype)
        self.dynamic_size = bool(dynamic_size)
        self._clear_after_read = clear_after_read is None or clear_after_read
        self._infer_shape = infer_shape and not _in_dataset()
        # All versions of the array share this, and so learn from each other's writes.
        self._learned = [as_shape(element_shape)]
        self._fixed_size: int | None = None
        if flow is not None:
            self.flow = flow
        elif size is not None:
            size = cast(size, dtypes.int32)
            self._fixed_size = None if dynamic_size else static.known_int(size)
            self.flow = ops.TensorListReserve.apply(
                self._shape_input(), size, self.dtype, name=name or "TensorArrayV2"
            )

    @property
    def element_shape(self) -> TensorShape:
        """What is known of the elements' shape."""
        return self._learned[0]

    @property
    def type_spec(self) -> TensorArraySpec:
        """What is known of the array."""
        spec = TensorArraySpec(self.element_shape, self.dtype, self.dynamic_size, self._infer_shape)
        spec._size = self._fixed_size
        return spec

    def _traced_length(self) -> Tensor:
        return self.size()

    def size(self, name: str | None = None) -> Tensor:
        """The number of elements."""
        if self._fixed_size is not None:
            return to_tensor(self._fixed_size)
        return ops.TensorListLength.apply(self.flow, name=name)

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        """One element, or zeros if it was never written."""
        shape = self._shape_input()
        return ops.TensorListGetItem.apply(self.flow, index, shape, self.dtype, name=name)

    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        """The array with one element replaced."""
        value = to_preferred(value, self.dtype)
        self._learn(value.shape)
        attrs = ops.TensorListSetItem.Attrs(resize_if_index_out_of_bounds=self.dynamic_size)
        return self._with(ops.TensorListSetItem.apply(self.flow, index, value, attrs, name=name))

    def stack(self, name: str | None = None) -> Tensor:
        """All elements along a new first axis."""
        shape = self._shape_input()
        if self.flow.is_eager and self.element_shape.rank is None and not self.size():
            # TensorFlow would know the shape from tracing a loop that here made no round.
            shape = shape_as_array(SCALAR)
        return ops.TensorListStack.apply(
            self.flow, shape, self.dtype, num_elements=self._fixed_size, name=name
        )

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """The elements at these indices, along a new first axis."""
        shape = self._shape_input()
        return ops.TensorListGather.apply(self.flow, indices, shape, self.dtype, name=name)

    def concat(self, name: str | None = None) -> Tensor:
        """All elements, joined along their first axis."""
        # Eagerly, an unset element is as long as the others.
        shape = self.element_shape if self.flow.is_eager else VECTOR + self.element_shape[1:]
        return ops.TensorListConcat.apply(
            self.flow, self.dtype, element_shape=shape, name=name
        ).tensor

    def unstack(self, value: TensorLike, name: str | None = None) -> TensorArray:
        """The array whose elements are the rows of `value`."""
        value = self._rows(value)
        return self._with(ops.TensorListFromTensor.apply(value, self._shape_input(), name=name))

    def scatter(
        self, indices: TensorLike, value: TensorLike, name: str | None = None
    ) -> TensorArray:
        """The array with the rows of `value` at these indices."""
        scatter = ops.TensorListScatterIntoExistingList
        return self._with(scatter.apply(self.flow, self._rows(value), indices, name=name))

    def split(self, value: TensorLike, lengths: TensorLike, name: str | None = None) -> TensorArray:
        """The array whose elements are runs of `value`'s rows, with these lengths."""
        value, lengths = self._of_own_dtype(value), cast(lengths, dtypes.int64)
        if lengths.known is not None and lengths.shape.rank == 1 and not value.is_eager:
            sizes = lengths.known.tolist()
            value.shape[:1].assert_is_compatible_with([sum(sizes)])
            if len(set(sizes)) == 1:
                self._learn(TensorShape(sizes[:1]) + value.shape[1:])
        return self._with(ops.TensorListSplit.apply(value, self._shape_input(), lengths, name=name))

    def identity(self) -> TensorArray:
        """The same array, after the control dependencies in force."""
        return self._with(ops.Identity.apply(self.flow))

    def close(self, name: str | None = None) -> Any:
        """An operation that does nothing: a list is freed when it is no longer used."""
        return ops.NoOp.apply(name=name)

    def mark_used(self) -> None:
        """Does nothing. In TensorFlow, it silences a warning about an unused result."""

    def _with(self, flow: Tensor) -> TensorArray:
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), flow=flow)
        return changed

    def _shape_input(self) -> np.ndarray:
        return shape_as_array(self.element_shape)

    def _learn(self, shape: TensorShape) -> None:
        merged = self.element_shape.merge_with(shape)
        if self._infer_shape:
            self._learned[0] = merged

    def _of_own_dtype(self, value: Any) -> Tensor:
        tensor = to_preferred(value, self.dtype)
        if tensor.dtype is not self.dtype:
            kind = errors.InvalidArgumentError if tensor.is_eager else ValueError
            raise kind(f"the array holds {self.dtype.name}, not {tensor.dtype.name}")
        return tensor

    def _rows(self, value: Any) -> Tensor:
        tensor = self._of_own_dtype(value)
        self._learn(tensor.shape.with_rank_at_least(1)[1:])
        return tensor


class _EagerTensorArray(TensorArray):
    """Changes in place. A second `read` of an element raises, but `stack` still has its value."""

    def __init__(self, *args: Any, **keywords: Any) -> None:
        super().__init__(*args, **keywords)
        self._fixed_size = None
        self._was_read: set[int] = set()
        self._writing = threading.Lock()

    def read(self, index: TensorLike, name: str | None = None) -> Tensor:
        at = self._checked(index, may_grow=False)
        if at in self._was_read:
            raise errors.InvalidArgumentError(
                f"element {at} was read before: pass clear_after_read=False to read it again"
            )
        if self._clear_after_read:
            self._was_read.add(at)
        return super().read(at)

    def write(self, index: TensorLike, value: TensorLike, name: str | None = None) -> TensorArray:
        with self._writing:
            at = self._checked(index, self.dynamic_size)
            super().write(at, value)
            self._was_read.discard(at)
        return self

    def stack(self, name: str | None = None) -> Tensor:
        if not self._length and not self.element_shape.is_fully_defined():
            return Tensor.of(arrays.zeros([0], self.dtype))
        return super().stack()

    def gather(self, indices: TensorLike, name: str | None = None) -> Tensor:
        return super().gather(cast(indices, dtypes.int32))

    def scatter(
        self, indices: TensorLike, value: TensorLike, name: str | None = None
    ) -> TensorArray:
        for index, row in zip(to_tensor(indices), self._rows(value), strict=True):
            self.write(index, row)
        return self

    def unstack(self, value: TensorLike, name: str | None = None) -> TensorArray:
        value = self._rows(value)
        if len(value) > self._length and not self.dynamic_size:
            raise ValueError(f"{len(value)} rows do not fit in an array of size {self._length}")
        self._was_read.clear()
        return super().unstack(value)

    def split(self, value: TensorLike, lengths: TensorLike, name: str | None = None) -> TensorArray:
        shape = to_tensor(lengths).shape
        if shape != [self._length] and not self.dynamic_size:
            raise errors.InvalidArgumentError(
                f"an array of size {self._length} needs as many lengths, not shape {shape}"
            )
        self._was_read.clear()
        return super().split(value, lengths)

    def close(self, name: str | None = None) -> None:
        self._with(ops.TensorListResize.apply(self.flow, 0))

    @property
    def _length(self) -> int:
        items: Any = self.flow.known
        return items.length

    def _with(self, flow: Tensor) -> TensorArray:
        if not flow.is_eager:
            raise NotImplementedError("make the TensorArray inside the function that writes to it")
        self.flow = flow
        return self

    def _checked(self, index: Any, may_grow: bool) -> int:
        at = int(index)
        if at < 0 or (at >= self._length and not may_grow):
            raise errors.OutOfRangeError(f"there is no element {at} in an array of {self._length}")
        return at
