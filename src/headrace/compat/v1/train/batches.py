"""Batches that runners gather in a queue.

`tensors` is a list or dict that makes one element, or with `enqueue_many` has one in each row.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from headrace.compat.v1.graphs import require_graph
from headrace.compat.v1.train.queue_runner import QueueRunner, add_queue_runner
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.graph import get_default_graph
from headrace.graph.tensor import Tensor
from headrace.queue.queues import (
    FIFOQueue,
    PaddingFIFOQueue,
    QueueBase,
    RandomShuffleQueue,
)
from headrace.typing import TensorLike
from headrace.values.shapes import UNKNOWN, TensorShape


def batch(
    tensors: Any,
    batch_size: TensorLike,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Batches of `tensors`, which `num_threads` threads compute."""
    options = enqueue_many, shapes, dynamic_pad, allow_smaller_final_batch, shared_name
    return batch_join([tensors] * num_threads, batch_size, capacity, *options, name or "batch")


def batch_join(
    tensors_list: Sequence[Any],
    batch_size: TensorLike,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Batches from several sources, with a thread for each."""
    make = partial(
        PaddingFIFOQueue if dynamic_pad else FIFOQueue, capacity, shared_name=shared_name
    )
    options = enqueue_many, shapes, allow_smaller_final_batch
    return _batched(make, tensors_list, batch_size, *options, name or "batch_join")


def shuffle_batch(
    tensors: Any,
    batch_size: TensorLike,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Batches of `tensors`, drawn at random from at least `min_after_dequeue` elements."""
    return shuffle_batch_join(
        [tensors] * num_threads,
        batch_size,
        capacity,
        min_after_dequeue,
        seed,
        enqueue_many,
        shapes,
        allow_smaller_final_batch,
        shared_name,
        name or "shuffle_batch",
    )


def shuffle_batch_join(
    tensors_list: Sequence[Any],
    batch_size: TensorLike,
    capacity: int,
    min_after_dequeue: int,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Shuffled batches from several sources, with a thread for each."""
    if capacity <= min_after_dequeue:
        raise ValueError(f"capacity {capacity} must exceed min_after_dequeue {min_after_dequeue}")
    make = partial(
        RandomShuffleQueue, capacity, min_after_dequeue, seed=seed, shared_name=shared_name
    )
    options = enqueue_many, shapes, allow_smaller_final_batch
    return _batched(make, tensors_list, batch_size, *options, name or "shuffle_batch_join")


def _batched(
    make_queue: Callable[..., QueueBase],
    sources: Sequence[Any],
    batch_size: Any,
    many: bool,
    shapes: Any,
    allow_smaller: bool,
    name: str,
) -> Any:
    require_graph(name)
    if not sources or not len(sources[0]):
        raise ValueError(f"{name} needs at least one tensor")
    names = sorted(sources[0], key=str) if isinstance(sources[0], Mapping) else None
    with get_default_graph().name_scope(name):
        elements = [_tensors_of(source, names) for source in sources]
        if shapes is None:
            shapes = [_common_shape(each, many) for each in zip(*elements, strict=True)]
        queue = make_queue([tensor.dtype for tensor in elements[0]], shapes)
        enqueue = queue.enqueue_many if many else queue.enqueue
        add_queue_runner(QueueRunner(queue, [enqueue(element) for element in elements]))
        result = (queue.dequeue_up_to if allow_smaller else queue.dequeue_many)(batch_size)
    if names is None:
        return result
    return dict(zip(names, result if len(names) > 1 else [result], strict=True))


def _tensors_of(source: Any, names: list[Any] | None) -> list[Tensor]:
    if names is not None and set(source) != set(names):
        raise ValueError(f"each source must have the keys {names}, not {list(source)}")
    return list(map(convert_to_tensor, source if names is None else map(source.get, names)))


def _common_shape(tensors: Sequence[Tensor], many: bool) -> TensorShape:
    shape = UNKNOWN
    for tensor in tensors:
        shape = shape.merge_with(tensor.shape.with_rank_at_least(1)[1:] if many else tensor.shape)
    return shape
