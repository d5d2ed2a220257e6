"""Queues that are filled with the rows of a tensor, epoch after epoch."""

from __future__ import annotations

from typing import Any

from headrace import arrays, ops
from headrace.compat.v1.graphs import GraphKeys, require_graph
from headrace.compat.v1.train.queue_runner import (
    QueueRunner,
    add_queue_runner,
)
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.graph import get_default_graph
from headrace.graph.randomness import mix
from headrace.graph.tensor import Tensor
from headrace.queue.queues import FIFOQueue
from headrace.typing import ShapeLike, TensorLike
from headrace.values import dtypes


def limit_epochs(tensor: TensorLike, num_epochs: int | None = None, name: str | None = None) -> Any:
    """The tensor for `num_epochs` runs, and then OutOfRangeError.

    The count starts with a run of `local_variables_initializer()`.
    """
    if num_epochs is None:
        return tensor
    if num_epochs <= 0:
        raise ValueError(f"num_epochs must be at least 1, not {num_epochs}")
    require_graph("limit_epochs")
    graph = get_default_graph()
    with graph.name_scope(name or "limit_epochs"):
        counter = ops.EpochCounter.apply()
        graph.add_to_collection(GraphKeys.LOCAL_INIT_OP, ops.ResetEpochs.apply(counter))
        with graph.control_dependencies([ops.CountEpoch.apply(counter, num_epochs)]):
            return ops.Identity.apply(tensor)


def input_producer(
    input_tensor: TensorLike,
    element_shape: ShapeLike = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    summary_name: str | None = None,
    name: str | None = None,
    cancel_op: TensorLike | None = None,
) -> FIFOQueue:
    """A queue that a runner fills with the tensor's rows. There are no summaries to name."""
    require_graph("an input producer")
    with get_default_graph().name_scope(name or "input_producer") as scope:
        rows = convert_to_tensor(input_tensor)
        if rows.shape.with_rank_at_least(1)[0] == 0:
            raise ValueError("an input producer needs at least one element")
        shape = rows.shape[1:].merge_with(element_shape)
        shape.assert_is_fully_defined()
        queue = FIFOQueue(capacity, [rows.dtype], [shape], None, shared_name, scope)
        rows = _not_empty(rows)
        if shuffle:
            rows = ops.RandomShuffle.apply(rows, seed=0 if seed is None else mix(seed))
        enqueue = queue.enqueue_many([limit_epochs(rows, num_epochs)])
        add_queue_runner(QueueRunner(queue, [enqueue], cancel_op=cancel_op))
        return queue


def _not_empty(rows: Tensor) -> Tensor:
    """The rows, with a check for when they are known only in a run. A runner would spin on none."""
    if rows.shape[0] is not None:
        return rows
    check = ops.Assert.apply(arrays.size(rows) > 0, ["an input producer got no elements"])
    with rows.graph.control_dependencies([check]):
        return ops.Identity.apply(rows)


def string_input_producer(
    string_tensor: TensorLike,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
    cancel_op: TensorLike | None = None,
) -> FIFOQueue:
    """A queue of strings, such as the file names for a reader."""
    names = convert_to_tensor(string_tensor, dtypes.string)
    return input_producer(
        names, (), num_epochs, shuffle, seed, capacity, shared_name, None, name, cancel_op
    )


def range_input_producer(
    limit: TensorLike,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> FIFOQueue:
    """A queue of the integers below `limit`."""
    numbers = arrays.range(limit)
    return input_producer(numbers, (), num_epochs, shuffle, seed, capacity, shared_name, None, name)


def slice_input_producer(
    tensor_list: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """One row of each tensor, at an index that each run takes from a queue."""
    tensors = [convert_to_tensor(tensor) for tensor in tensor_list]
    if not tensors or len({tensor.shape[0] for tensor in tensors} - {None}) > 1:
        raise ValueError("slice_input_producer needs tensors, all with the same number of rows")
    count = arrays.shape(tensors[0])[0]
    queue = range_input_producer(count, num_epochs, shuffle, seed, capacity, shared_name, name)
    index = queue.dequeue()
    return [arrays.gather(tensor, index) for tensor in tensors]
