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
from headrace.io.parsing import parse_example
from headrace.values.names import missing_names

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
__getattr__ = missing_names(__name__)

Transformation = Callable[[Dataset], Dataset]

sample_from_datasets = Dataset.sample_from_datasets


class AutoShardPolicy(enum.IntEnum):
    """Values for `Options.experimental_distribute.auto_shard_policy`."""

    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


def _later(method: str) -> Callable[..., Transformation]:
    def transformation(*args: Any, **keywords: Any) -> Transformation:
        return methodcaller(method, *args, **keywords)

    transformation.__doc__ = f"`Dataset.{method}` with these arguments, for `apply`."
    return transformation


bucket_by_sequence_length = _later("bucket_by_sequence_length")
dense_to_ragged_batch = _later("ragged_batch")
enumerate_dataset = _later("enumerate")
ignore_errors = _later("ignore_errors")
unbatch = _later("unbatch")


def cardinality(dataset: Dataset) -> Any:
    """`dataset.cardinality()`."""
    return dataset.cardinality()


def get_single_element(dataset: Dataset) -> Any:
    """`dataset.get_single_element()`."""
    return dataset.get_single_element()


def parse_example_dataset(
    features: Any, num_parallel_calls: Any = 1, deterministic: bool | None = None
) -> Transformation:
    """`io.parse_example` on each batch of records, for `apply`."""
    return lambda dataset: dataset.map(lambda batch: parse_example(batch, features, None, None))


def map_and_batch(
    map_func: Callable[..., Any],
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: Any = False,
    num_parallel_calls: Any = None,
) -> Transformation:
    """`map` and then `batch`, for `apply`."""
    return lambda dataset: dataset.map(map_func).batch(batch_size, drop_remainder)


def parallel_interleave(
    map_func: Callable[..., Dataset],
    cycle_length: Any,
    block_length: Any = 1,
    sloppy: bool = False,
    buffer_output_elements: Any = None,
    prefetch_input_elements: Any = None,
) -> Transformation:
    """`interleave`, for `apply`. The arguments after `block_length` are only hints."""
    return lambda dataset: dataset.interleave(map_func, cycle_length, block_length, AUTOTUNE)


def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Transformation:
    """`shuffle` and then `repeat`, for `apply`."""
    return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)
