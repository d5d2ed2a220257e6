"""TensorFlow 1's iterators, whose elements a Session fetches."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

from headrace import errors
from headrace.data.dataset_ops import OnDataset, specs_of
from headrace.data.described import Described
from headrace.data.engine.stage import Stage
from headrace.data.iterator import Iterator
from headrace.graph import runtime
from headrace.graph.conversion import to_tensor
from headrace.graph.graph import executing_eagerly
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.scope import Scope
from headrace.graph.signature import Attr, In, Outs, anything
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.sparse.tensor import SparseTensor, SparseTensorSpec
from headrace.typing import TensorLike
from headrace.values import dtypes, nest
from headrace.values.arrays import Value
from headrace.values.shapes import SCALAR
from headrace.values.strings import Strings

if TYPE_CHECKING:
    from headrace.data.dataset import Dataset

_numbers = itertools.count()


class _Slot:
    """Where a Session keeps one graph iterator's pass, under the iterator's handle."""

    iterator: Iterator | None = None
    layout: Layout
    readers: set[Layout]
    """The layouts that are known to fit the pass."""

    @staticmethod
    def of(handle: Strings) -> _Slot:
        return runtime.current().resource((_Slot, handle.item()), _Slot)

    def start(self, iterator: Iterator, layout: Layout) -> None:
        self.release()
        self.iterator, self.layout, self.readers = iterator, layout, set()

    def release(self) -> None:
        if self.iterator is not None:
            self.iterator.close()


class MakeIterator(OnDataset):
    """Starts a new pass for the iterator whose handle is its last input."""

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.STATE
        return []

    def compute(self, *values: Value) -> None:
        _Slot.of(values[-1]).start(self.iterator(values), self.stage.layout)


class OneShotIterator(OnDataset):
    """Its last input, the handle of an iterator, once that has begun its only pass."""

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.STATE
        return [(dtypes.string, SCALAR)]

    def compute(self, *values: Value) -> Value:
        if (slot := _Slot.of(values[-1])).iterator is None:
            slot.start(self.iterator(values), self.stage.layout)
        return values[-1]


class IteratorGetNext(Op):
    """The next element of a graph iterator's pass."""

    iterator = In(dtypes.string)
    layout = Attr(anything)
    components = Outs()
    effects = Effect.STATE

    def infer(self, handle: Tensor) -> list[Spec]:
        return specs_of(self.layout)

    def compute(self, handle: Strings) -> list[Value]:
        slot = _Slot.of(handle)
        if slot.iterator is None:
            raise errors.FailedPreconditionError("the iterator's initializer has not been run")
        if self.layout not in slot.readers:
            try:
                _check_fit(self.layout, slot.layout)
            except TypeError as error:
                raise ValueError(error) from None
            slot.readers.add(self.layout)
        return slot.iterator.get_next()


def _check_fit(declared: Layout, given: Layout) -> None:
    nest.assert_same_structure(declared.structure, given.structure)
    for ours, theirs in zip(*map(nest.flatten, (declared.structure, given.structure)), strict=True):
        if ours != theirs and (
            type(ours) is not type(theirs) or not ours.is_compatible_with(theirs)
        ):
            raise TypeError(f"the iterator gives {ours}, but the dataset has {theirs}")


def _new_handle() -> Tensor:
    if executing_eagerly():
        raise RuntimeError("this iterator needs a graph: outside one, use iter(dataset)")
    return to_tensor(f"iterator {next(_numbers)}")


def _layout(output_types: Any, output_shapes: Any, output_classes: Any) -> Layout:
    def parts(given: Any) -> list[Any]:
        count = len(nest.flatten(output_types))
        return [None] * count if given is None else nest.flatten_up_to(output_types, given)

    described = zip(parts(output_types), parts(output_shapes), parts(output_classes), strict=True)
    specs = [
        (SparseTensorSpec if kind is SparseTensor else TensorSpec)(shape, dtype)
        if kind in (None, Tensor, SparseTensor)
        else kind
        for dtype, shape, kind in described
    ]
    return Layout(nest.pack_sequence_as(output_types, specs))


class GraphIterator(Described):
    """`compat.v1.data.Iterator`. Each Session keeps a pass of its own for it."""

    def __init__(self, layout: Layout, handle: Tensor) -> None:
        self._layout, self._handle = layout, handle
        self._initializer: Any = None

    @classmethod
    def over(cls, stage: Stage, one_shot: bool) -> GraphIterator:
        """The iterator of one dataset. A one-shot one needs no initializer."""
        handle = _new_handle()
        if one_shot:
            return cls(stage.layout, OneShotIterator.apply([*stage.symbolic, handle], stage)[0])
        iterator = cls(stage.layout, handle)
        iterator._initializer = iterator._start(stage, None)
        return iterator

    @staticmethod
    def from_structure(
        output_types: Any,
        output_shapes: Any = None,
        shared_name: str | None = None,
        output_classes: Any = None,
    ) -> GraphIterator:
        """An iterator that `make_initializer` can start on any dataset with such elements."""
        handle = to_tensor(f"shared {shared_name}") if shared_name else _new_handle()
        return GraphIterator(_layout(output_types, output_shapes, output_classes), handle)

    @staticmethod
    def from_string_handle(
        string_handle: TensorLike,
        output_types: Any,
        output_shapes: Any = None,
        output_classes: Any = None,
    ) -> GraphIterator:
        """An iterator that reads from whichever other's `string_handle()` a run feeds."""
        layout = _layout(output_types, output_shapes, output_classes)
        return GraphIterator(layout, to_tensor(string_handle, dtypes.string))

    @property
    def element_spec(self) -> Any:
        return self._layout.structure

    @property
    def initializer(self) -> Any:
        """The operation that starts a pass over the iterator's own dataset."""
        if self._initializer is None:
            raise ValueError("this iterator has no initializer of its own")
        return self._initializer

    def make_initializer(self, dataset: Dataset, name: str | None = None) -> Any:
        """An operation that starts a pass over the dataset."""
        _check_fit(self._layout, dataset.stage.layout)
        return self._start(dataset.stage, name)

    def _start(self, stage: Stage, name: str | None) -> Any:
        return MakeIterator(Scope.ambient(name), [*stage.symbolic, self._handle], stage).operation

    def string_handle(self, name: str | None = None) -> Tensor:
        """A tensor whose value, fed to an iterator from `from_string_handle`, picks this one."""
        return self._handle

    def get_next(self, name: str | None = None) -> Any:
        """Tensors that hold the next element each time they are run."""
        return self._layout.pack(IteratorGetNext.apply(self._handle, self._layout, name=name))
