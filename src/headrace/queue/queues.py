"""Queues as objects, whose methods make the queue ops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from headrace import errors, ops
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.randomness import resolved_seed
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike
from headrace.values.dtypes import as_dtype
from headrace.values.shapes import SCALAR, VECTOR, TensorShape, as_shape


class QueueBase:
    """A queue of elements, each with a tensor for every one of `dtypes`.

    With `names`, elements go in and come out as dicts.
    """

    def __init__(self, dtypes: Any, shapes: Any, names: Any, queue_ref: Tensor) -> None:
        self.dtypes = [as_dtype(dtype) for dtype in _as_list(dtypes)]
        self.shapes = _shape_list(shapes) or [TensorShape(None) for _ in self.dtypes]
        self.names = None if names is None else _as_list(names)
        self.queue_ref = queue_ref
        self.name = "queue" if queue_ref.is_eager else queue_ref.op.name.rpartition("/")[2]
        if len(self.names or self.dtypes) != len(self.dtypes):
            raise ValueError(f"{len(self.dtypes)} components need as many names, not {names}")

    def enqueue(self, vals: Any, name: str | None = None) -> Any:
        """Add one element. A list or tuple has one value for each component."""
        components = self._components(vals, SCALAR)
        name = name or f"{self.name}_enqueue"
        return ops.QueueEnqueue.apply(self.queue_ref, components, name=name)

    def enqueue_many(self, vals: Any, name: str | None = None) -> Any:
        """Add an element for each row of the components: `enqueue_many([[1, 2, 3]])`."""
        components = self._components(vals, VECTOR)
        counts = VECTOR
        for component in components:
            counts = counts.merge_with(component.shape.with_rank_at_least(1)[:1])
        name = name or f"{self.name}_EnqueueMany"
        return ops.QueueEnqueueMany.apply(self.queue_ref, components, name=name)

    def dequeue(self, name: str | None = None) -> Any:
        """Remove one element. Once the queue is closed and empty, this is an OutOfRangeError."""
        name = name or f"{self.name}_Dequeue"
        return self._element(ops.QueueDequeue.apply(self.queue_ref, self.dtypes, name=name))

    def dequeue_many(self, n: TensorLike, name: str | None = None) -> Any:
        """Remove exactly `n` elements, and stack them."""
        name = name or f"{self.name}_DequeueMany"
        return self._element(ops.QueueDequeueMany.apply(self.queue_ref, n, self.dtypes, name=name))

    def dequeue_up_to(self, n: TensorLike, name: str | None = None) -> Any:
        """Remove `n` elements, or the last ones of a closed queue, and stack them."""
        name = name or f"{self.name}_DequeueUpTo"
        return self._element(ops.QueueDequeueUpTo.apply(self.queue_ref, n, self.dtypes, name=name))

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Any:
        """Refuse new elements. Enqueues that are waiting finish first, or are cancelled."""
        attrs = ops.QueueClose.Attrs(cancel_pending_enqueues=cancel_pending_enqueues)
        return ops.QueueClose.apply(self.queue_ref, attrs, name=name or f"{self.name}_Close")

    def is_closed(self, name: str | None = None) -> Tensor:
        """Whether the queue is closed."""
        return ops.QueueIsClosed.apply(self.queue_ref, name=name or f"{self.name}_Is_Closed")

    def size(self, name: str | None = None) -> Tensor:
        """The number of elements."""
        return ops.QueueSize.apply(self.queue_ref, name=name or f"{self.name}_Size")

    def _components(self, vals: Any, leading: TensorShape) -> list[Tensor]:
        keys = set(vals) if isinstance(vals, Mapping) else set()
        if keys != set(self.names or ()):
            raise ValueError(f"the queue's names are {self.names}, but the keys are {sorted(keys)}")
        values = [vals[name] for name in self.names] if self.names else _as_list(vals)
        if len(values) != len(self.dtypes):
            kind = ValueError if len(values) > len(self.dtypes) else errors.InvalidArgumentError
            raise kind(
                f"a list gives one value for each component: got {len(values)} for "
                f"{len(self.dtypes)}. To give a vector, wrap it in another list."
            )
        tensors = list(map(convert_to_tensor, values, self.dtypes))
        for tensor, shape in zip(tensors, self.shapes, strict=True):
            tensor.shape.assert_is_compatible_with(leading + shape)
        return tensors

    def _element(self, tensors: list[Tensor]) -> Any:
        if self.names:
            return dict(zip(self.names, tensors, strict=True))
        return tensors[0] if len(tensors) == 1 else tensors


class FIFOQueue(QueueBase):
    """A queue that keeps its elements in order. Batches need `shapes`."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "fifo_queue",
    ) -> None:
        handle = _made(ops.FIFOQueue, capacity, dtypes, shapes, shared_name, name)
        super().__init__(dtypes, shapes, names, handle)


class PaddingFIFOQueue(QueueBase):
    """A FIFO queue whose shapes may have unknown sizes, which a batch pads with zeros."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "padding_fifo_queue",
    ) -> None:
        handle = _made(ops.PaddingFIFOQueue, capacity, dtypes, shapes, shared_name, name)
        super().__init__(dtypes, shapes, names, handle)


class RandomShuffleQueue(QueueBase):
    """A queue in random order. It keeps `min_after_dequeue` elements back until it is closed."""

    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str = "random_shuffle_queue",
    ) -> None:
        attrs = {"min_after_dequeue": min_after_dequeue}
        if seed is not None:
            attrs["seed"] = resolved_seed(seed)
        handle = _made(ops.RandomShuffleQueue, capacity, dtypes, shapes, shared_name, name, **attrs)
        super().__init__(dtypes, shapes, names, handle)


def _made(
    op: Any, capacity: int, dtypes: Any, shapes: Any, shared_name: Any, name: str, **attrs: int
) -> Tensor:
    return op.apply(
        _as_list(dtypes),
        shapes=_shape_list(shapes),
        capacity=capacity,
        shared_name=shared_name,
        name=name,
        **attrs,
    )


def _as_list(items: Any) -> list[Any]:
    return list(items) if isinstance(items, list | tuple) else [items]


def _shape_list(shapes: Any) -> list[TensorShape]:
    """A shape for each component, from a list of them or from a single one."""
    if shapes is None:
        return []
    single = not isinstance(shapes, Sequence) or all(
        size is None or isinstance(size, int) for size in shapes
    )
    return [as_shape(shape) for shape in ([shapes] if single else shapes)]
