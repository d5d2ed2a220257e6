"""Ops that fill, drain, measure and close a queue."""

from __future__ import annotations

import time
from collections.abc import Sequence

import numpy as np

from headrace.graph import runtime, static
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import Attr, In, Out, Outs, integer, tuple_of
from headrace.graph.tensor import Tensor
from headrace.ops.handles import expect, origin, scalar
from headrace.ops.queues.elements import Components
from headrace.ops.queues.state import Queue
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.dtypes import DType
from headrace.values.shapes import SCALAR, VECTOR, TensorShape


class _TakesQueue(Op, abstract=True):
    handle = In(dtypes.resource)
    effects = Effect.STATE


class _MovesElements(_TakesQueue, abstract=True):
    timeout_ms = Attr(integer, -1)
    effects = Effect.STATE | Effect.WAITS

    def deadline(self) -> float | None:
        """The earlier of the run's deadline and the op's own."""
        of_run = runtime.current().deadline
        if self.timeout_ms < 0:
            return of_run
        own = time.monotonic() + self.timeout_ms / 1000
        return own if of_run is None else min(own, of_run)


class QueueEnqueue(_MovesElements):
    """Adds one element, and waits while the queue is full."""

    op_type = "QueueEnqueueV2"
    components = In(many=True)

    def infer(self, handle: Tensor, *components: Tensor) -> list[Spec]:
        _static_shapes(handle, [component.dtype for component in components])
        return []

    def compute(self, handle: Value, *values: Value) -> None:
        queue = expect(Queue, handle)
        queue.put([queue.components.element_of(values)], self.deadline())


class QueueEnqueueMany(QueueEnqueue):
    """Adds an element for each row of the components. They may be more than the capacity."""

    op_type = "QueueEnqueueManyV2"

    def compute(self, handle: Value, *values: Value) -> None:
        queue = expect(Queue, handle)
        queue.put(queue.components.elements_of(values), self.deadline())


class _Dequeues(_MovesElements, abstract=True):
    component_types = Attr(tuple_of(dtypes.as_dtype))
    components = Outs()

    def specs(self, handle: Tensor, leading: TensorShape) -> list[Spec]:
        """The outputs' dtypes and static shapes."""
        shapes = _static_shapes(handle, self.component_types)
        return [
            (dtype, leading + shape)
            for dtype, shape in zip(self.component_types, shapes, strict=True)
        ]

    def batch_from(self, handle: Value, n: Value, or_fewer: bool) -> list[Value]:
        """Remove elements, and stack them."""
        queue, count = expect(Queue, handle), scalar(n, "n")
        queue.components.check_dtypes(self.component_types)
        if count < 0:
            raise ValueError(f"cannot dequeue {count} elements")
        if not queue.components.shapes:
            raise ValueError("a queue needs `shapes` to give batches")
        return queue.components.batch_of(queue.take(count, self.deadline(), or_fewer))


class QueueDequeue(_Dequeues):
    """Removes one element. It waits while the queue is empty, unless it is closed."""

    op_type = "QueueDequeueV2"

    def infer(self, handle: Tensor) -> list[Spec]:
        return self.specs(handle, SCALAR)

    def compute(self, handle: Value) -> list[Value]:
        queue = expect(Queue, handle)
        queue.components.check_dtypes(self.component_types)
        return queue.components.values_of(*queue.take(1, self.deadline()))


class QueueDequeueMany(_Dequeues):
    """Removes exactly `n` elements, or none, and stacks them."""

    op_type = "QueueDequeueManyV2"
    n = In(dtypes.int32)

    def infer(self, handle: Tensor, n: Tensor) -> list[Spec]:
        return self.specs(handle, TensorShape([static.known_int(n)]))

    def compute(self, handle: Value, n: Value) -> list[Value]:
        return self.batch_from(handle, n, or_fewer=False)


class QueueDequeueUpTo(_Dequeues):
    """Removes `n` elements, or the last ones of a closed queue, and stacks them."""

    op_type = "QueueDequeueUpToV2"
    n = In(dtypes.int32)

    def infer(self, handle: Tensor, n: Tensor) -> list[Spec]:
        return self.specs(handle, VECTOR)

    def compute(self, handle: Value, n: Value) -> list[Value]:
        return self.batch_from(handle, n, or_fewer=True)


class QueueClose(_TakesQueue):
    """Says that no more elements will come. Those in the queue can still be dequeued."""

    op_type = "QueueCloseV2"
    cancel_pending_enqueues = Attr(bool, False)
    effects = Effect.STATE | Effect.WAITS

    def compute(self, handle: Value) -> None:
        expect(Queue, handle).close(self.cancel_pending_enqueues)


class QueueSize(_TakesQueue):
    """The number of elements."""

    op_type = "QueueSizeV2"
    size = Out()

    def infer(self, handle: Tensor) -> Spec:
        return dtypes.int32, SCALAR

    def compute(self, handle: Value) -> Value:
        return np.array(expect(Queue, handle).count(), np.int32)


class QueueIsClosed(_TakesQueue):
    """Whether the queue is closed."""

    op_type = "QueueIsClosedV2"
    is_closed = Out()

    def infer(self, handle: Tensor) -> Spec:
        return dtypes.bool, SCALAR

    def compute(self, handle: Value) -> Value:
        return np.array(expect(Queue, handle).closed)


def _static_shapes(handle: Tensor, component_types: Sequence[DType]) -> Sequence[TensorShape]:
    """The components' shapes, after a check of their dtypes if the queue is known."""
    declared = getattr(origin(handle), "components", None)
    if not isinstance(declared, Components):
        declared = Components(tuple(component_types), ())
    declared.check_dtypes(component_types)
    return declared.static_shapes()
