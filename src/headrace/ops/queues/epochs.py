"""Counts the passes of an input producer, where TensorFlow uses a local variable."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from headrace import errors
from headrace.graph.op import Effect, Op
from headrace.graph.signature import Attr, In, Out, integer
from headrace.ops.handles import MakesResource, expect
from headrace.values import dtypes
from headrace.values.arrays import Handle, Value


class _Epochs(Handle):
    numbers: Iterator[int] | None = None


class EpochCounter(MakesResource):
    """A counter, which must be reset before it is used."""

    handle = Out()

    def create(self) -> Handle:
        return _Epochs()


class ResetEpochs(Op):
    """Sets the counter to 0."""

    handle = In(dtypes.resource)
    effects = Effect.STATE

    def compute(self, handle: Value) -> None:
        expect(_Epochs, handle).numbers = itertools.count()


class CountEpoch(Op):
    """Adds 1 to the counter, or raises OutOfRangeError once it has reached `limit`."""

    handle = In(dtypes.resource)
    limit = Attr(integer)
    effects = Effect.STATE

    def compute(self, handle: Value) -> None:
        numbers = expect(_Epochs, handle).numbers
        if numbers is None:
            raise errors.NotFoundError("num_epochs needs a run of local_variables_initializer()")
        if next(numbers) >= self.limit:
            raise errors.OutOfRangeError(f"all {self.limit} epochs are done")
