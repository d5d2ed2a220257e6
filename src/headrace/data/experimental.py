"""The older spellings in `tf.data.experimental`. Most give a function for `Dataset.apply`."""

from __future__ import annotations

import enum
from collections.abc import Callable
from operator import methodcaller
from typing import Any

from headrace.data.dataset import Dataset
from headrace.data.engine.stage import (
    AUTOTUNE,
    INFINITE as INFINITE_CARDINALITY,
    UNKNOWN as UNKNOWN_CARDINALITY,
)
from headrace.data.stages.options import (
    AutotuneOptions,
    DistributeOptions,
    OptimizationOptions,
    ThreadingOptions,
)
from headrace.graph.tensor import Tensor
from headrace.io.parsing import Features, parse_example
from headrace.typing import TensorLike
from headrace.values.names import offer

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "AutoShardPolicy",
    "AutotuneOptions",
    "DistributeOptions",
    "OptimizationOptions",
    "ThreadingOptions",
    "bucket_by_sequence_length",
    "cardinality",
    "dense_to_ragged_batch",
    "enumerate_dataset",
    "get_single_element",
    "ignore_errors",
    "map_and_batch",
    "parallel_interleave",
    "parse_example_dataset",
    "sample_from_datasets",
    "shuffle_and_repeat",
    "unbatch",
]

Transformation = Callable[[Dataset], Dataset]

sample_from_datasets = Dataset.sample_from_datasets


class AutoShardPolicy(enum.IntEnum):
    """Values for `Options.experimental_distribute.auto_shard_policy`."""

    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


def bucket_by_sequence_length(*args: Any, **keywords: Any) -> Transformation:
    """`Dataset.bucket_by_sequence_length` with these arguments, for `apply`."""
    return methodcaller("bucket_by_sequence_length", *args, **keywords)


def dense_to_ragged_batch(*args: Any, **keywords: Any) -> Transformation:
    """`Dataset.ragged_batch` with these arguments, for `apply`."""
    return methodcaller("ragged_batch", *args, **keywords)


def enumerate_dataset(start: TensorLike = 0, name: str | None = None) -> Transformation:
    """`Dataset.enumerate`, for `apply`."""
    return methodcaller("enumerate", start, name)


def ignore_errors(
    log_warning: bool = False,
    name: str | None = None,
    *,
    max_errors: int | None = None,
    max_share: float | None = None,
) -> Transformation:
    """`Dataset.ignore_errors`, for `apply`."""
    return methodcaller(
        "ignore_errors", log_warning, name, max_errors=max_errors, max_share=max_share
    )


def unbatch(name: str | None = None) -> Transformation:
    """`Dataset.unbatch`, for `apply`."""
    return methodcaller("unbatch", name)


def cardinality(dataset: Dataset) -> Tensor:
    """`dataset.cardinality()`."""
    return dataset.cardinality()


def get_single_element(dataset: Dataset) -> Any:
    """`dataset.get_single_element()`."""
    return dataset.get_single_element()


def parse_example_dataset(
    features: Features, num_parallel_calls: TensorLike = 1, deterministic: bool | None = None
) -> Transformation:
    """`io.parse_example` on each batch of records, for `apply`."""
    return lambda dataset: dataset.map(lambda batch: parse_example(batch, features))


def map_and_batch(
    map_func: Callable[..., Any],
    batch_size: TensorLike,
    num_parallel_batches: TensorLike | None = None,
    drop_remainder: TensorLike = False,
    num_parallel_calls: TensorLike | None = None,
) -> Transformation:
    """`map` and then `batch`, for `apply`."""
    return lambda dataset: dataset.map(map_func).batch(batch_size, drop_remainder)


def parallel_interleave(
    map_func: Callable[..., Dataset],
    cycle_length: TensorLike,
    block_length: TensorLike = 1,
    sloppy: bool = False,
    buffer_output_elements: TensorLike | None = None,
    prefetch_input_elements: TensorLike | None = None,
) -> Transformation:
    """`interleave`, for `apply`. The arguments after `block_length` are only hints."""
    return lambda dataset: dataset.interleave(map_func, cycle_length, block_length, AUTOTUNE)


def shuffle_and_repeat(
    buffer_size: TensorLike, count: TensorLike | None = None, seed: TensorLike | None = None
) -> Transformation:
    """`shuffle` and then `repeat`, for `apply`."""
    return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)


offer(__name__)
