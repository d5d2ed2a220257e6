"""`for` and `next` on datasets and iterators inside a traced function."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from headrace import errors
from headrace.data.dataset_ops import WholePass, specs_of
from headrace.data.engine.stage import Stage
from headrace.data.nested.rules import Rows
from headrace.graph.graph import building
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import Attr, In, Outs, anything, boolean
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.ops.branches import nothing_like
from headrace.rewriting.steps import Steps
from headrace.values import dtypes
from headrace.values.arrays import Handle, Value
from headrace.values.columns import Column, Stacked
from headrace.values.shapes import SCALAR

_MOST_READS = 1024


class _Pass(Handle):
    """Gives the values of one element after another."""

    def __init__(self, elements: Iterator[list[Value]]) -> None:
        self.elements = elements


class _Passes(Column):
    """A pass for each element of a chunk, over elements that have been worked out together."""

    __slots__ = ("elements", "members", "taken")

    def __init__(self, rows: Rows, members: np.ndarray, taken: np.ndarray) -> None:
        self.elements, self.members, self.taken, self.count = rows, members, taken, len(members)

    def step(self) -> tuple[np.ndarray, np.ndarray]:
        """Whether each pass has another element, and where that is in the rows."""
        taken = self.taken[self.members]
        self.taken[self.members] += 1
        has_next = taken < self.elements.lengths[self.members]
        return has_next, np.where(has_next, self.elements.starts[self.members] + taken, 0)

    def at(self, index: int) -> Value:
        def elements(one: _Passes) -> Iterator[list[Value]]:
            while (found := one.step())[0]:
                yield [part.at(int(found[1][0])) for part in self.elements.parts]

        return _Pass(elements(self.cut(index, index + 1)))

    def cut(self, start: int, stop: int) -> _Passes:
        return _Passes(self.elements, self.members[start:stop], self.taken)

    def take(self, indices: np.ndarray) -> Column:
        return _Passes(self.elements, self.members[indices], self.taken)

    def changed(self, change: Callable[[Value], Value]) -> Column:
        return self

    @property
    def nbytes(self) -> int:
        return self.members.nbytes


class OpenPass(WholePass):
    """A new pass over a dataset. Its last input is not read: it tells the size of a chunk."""

    def infer(self, *inputs: Tensor) -> list[Spec]:
        super().infer()
        self.effects |= Effect.ANEW
        return [(dtypes.resource, SCALAR)]

    def compute(self, *values: Value) -> list[Value]:
        return [_Pass(self.elements(values))]

    def batch(self, *inputs: Column) -> list[Column] | None:
        rows = self.all_elements(inputs)
        if rows is None or not rows.lengths.any():
            return None
        count = len(rows.lengths)
        return [_Passes(rows, np.arange(count), np.zeros(count, np.int64))]


class NextInPass(Op):
    """Whether a pass has another element, and if so that element."""

    handle = In(dtypes.resource)
    layout = Attr(anything)
    is_shared = Attr(boolean)
    """Whether it changes more than what belongs to one element."""
    may_end = Attr(boolean)
    outputs = Outs()

    def infer(self, handle: Tensor) -> list[Spec]:
        self.effects = Effect.STATE if self.is_shared else Effect.CHECKS | Effect.ANEW
        return [(dtypes.bool, SCALAR), *specs_of(self.layout)]

    def _end(self) -> None:
        if not self.may_end:
            raise errors.OutOfRangeError("End of sequence")

    def compute(self, handle: _Pass) -> list[Value]:
        with building(None):
            values = next(handle.elements, None)
        if values is None:
            self._end()
            return [np.array(False), *[nothing_like(*spec) for spec in specs_of(self.layout)]]
        return [np.array(True), *values]

    def batch(self, passes: Column) -> list[Column] | None:
        if type(passes) is not _Passes:
            return None
        has_next, at = passes.step()
        if not has_next.all():
            self._end()
        return [Stacked(has_next), *[part.take(at) for part in passes.elements.parts]]


class _Values:
    """The values of an eager iterator's elements. Unlike a generator, it goes on after an error."""

    def __init__(self, iterator: Iterator[Any], layout: Layout) -> None:
        self._iterator, self._layout = iterator, layout

    def __iter__(self) -> _Values:
        return self

    def __next__(self) -> list[Value]:
        with building(None):
            return [tensor.known for tensor in self._layout.flatten(next(self._iterator))]


class TracedIterator:
    """An iterator whose `next` adds an op, which advances it each time that the function runs."""

    def __init__(self, handle: Tensor, layout: Layout, is_shared: bool) -> None:
        self._handle, self._layout, self._is_shared = handle, layout, is_shared
        self._reads = 0

    @classmethod
    def over(cls, stage: Stage) -> TracedIterator:
        """One that starts anew each time that the function runs."""
        (handle,) = OpenPass.apply([*stage.symbolic, 0], stage)
        return cls(handle, stage.layout, stage.on_demand)

    @classmethod
    def sharing(cls, iterator: Iterator[Any], layout: Layout) -> TracedIterator:
        """One that takes its elements from an eager iterator."""
        return cls(Tensor.of(_Pass(_Values(iterator, layout))), layout, is_shared=True)

    def _step(self, may_end: bool = True) -> list[Tensor]:
        return NextInPass.apply(self._handle, self._layout, self._is_shared, may_end)

    def __iter__(self) -> TracedIterator:
        return self

    def __next__(self) -> Any:
        self._reads += 1
        if self._reads > _MOST_READS:
            raise endless_error()
        return self._layout.pack(self._step(may_end=False)[1:])

    def get_next(self, name: str | None = None) -> Any:
        """The next element. At the end, the function raises OutOfRangeError when it runs."""
        return next(self)

    def _traced_steps(self) -> Steps:
        def element(found: list[Tensor]) -> Any:
            return self._layout.pack(found[1:])

        return Steps(self._step(), lambda found: found[0], element, lambda _: self._step())


def endless_error() -> RuntimeError:
    """The error for Python code that would wait for a traced iterator to end."""
    return RuntimeError(
        "Python cannot tell where a dataset ends inside a traced function: use a `for` statement "
        "in a function whose source is at hand, reduce or get_single_element"
    )
