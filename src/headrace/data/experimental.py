"""The older spellings in `tf.data.experimental`. Most give a function for `Dataset.apply`."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from operator import methodcaller
from typing import Any

from headrace.data.assembling import from_list, pad_to_cardinality
from headrace.data.csv.batches import make_csv_dataset
from headrace.data.csv.rows import CsvDataset
from headrace.data.dataset import Dataset
from headrace.data.described import Described
from headrace.data.engine.stage import (
    AUTOTUNE,
    INFINITE as INFINITE_CARDINALITY,
    UNKNOWN as UNKNOWN_CARDINALITY,
)
from headrace.data.example_batches import make_batched_features_dataset
from headrace.data.stages.assert_cardinality import AssertCardinality
from headrace.data.stages.options import (
    AutotuneOptions,
    DistributeOptions,
    OptimizationOptions,
    ThreadingOptions,
)
from headrace.graph.tensor import Tensor
from headrace.io.parsing import Features, parse_example
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.names import offer

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "AutoShardPolicy",
    "AutotuneOptions",
    "Counter",
    "CsvDataset",
    "DistributeOptions",
    "ExternalStatePolicy",
    "OptimizationOptions",
    "RandomDataset",
    "ThreadingOptions",
    "assert_cardinality",
    "bucket_by_sequence_length",
    "cardinality",
    "choose_from_datasets",
    "dense_to_ragged_batch",
    "enumerate_dataset",
    "from_list",
    "get_single_element",
    "get_structure",
    "group_by_window",
    "ignore_errors",
    "load",
    "make_batched_features_dataset",
    "make_csv_dataset",
    "map_and_batch",
    "pad_to_cardinality",
    "parallel_interleave",
    "parse_example_dataset",
    "sample_from_datasets",
    "save",
    "scan",
    "shuffle_and_repeat",
    "take_while",
    "unbatch",
]

Transformation = Callable[[Dataset], Dataset]

load = Dataset.load
sample_from_datasets = Dataset.sample_from_datasets


class AutoShardPolicy(enum.IntEnum):
    """Values for `Options.experimental_distribute.auto_shard_policy`."""

    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


class ExternalStatePolicy(enum.Enum):
    """Values for `Options.experimental_external_state_policy`."""

    WARN = 0
    IGNORE = 1
    FAIL = 2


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


def group_by_window(
    key_func: Callable[..., TensorLike],
    reduce_func: Callable[[Tensor, Dataset], Dataset],
    window_size: TensorLike | None = None,
    window_size_func: Callable[[Tensor], TensorLike] | None = None,
) -> Transformation:
    """`Dataset.group_by_window`, for `apply`."""
    return methodcaller("group_by_window", key_func, reduce_func, window_size, window_size_func)


def scan(initial_state: Any, scan_func: Callable[[Any, Any], Any]) -> Transformation:
    """`Dataset.scan`, for `apply`."""
    return methodcaller("scan", initial_state, scan_func)


def take_while(predicate: Callable[..., Any]) -> Transformation:
    """`Dataset.take_while`, for `apply`."""
    return methodcaller("take_while", predicate)


def assert_cardinality(expected_cardinality: TensorLike) -> Transformation:
    """For `apply`: gives a dataset its length. Another number is a FailedPreconditionError."""
    return lambda dataset: Dataset(AssertCardinality(dataset.stage, expected_cardinality))


def choose_from_datasets(
    datasets: Sequence[Dataset], choice_dataset: Dataset, stop_on_empty_dataset: bool = False
) -> Dataset:
    """`Dataset.choose_from_datasets`, which here goes on past a dataset that has ended."""
    return Dataset.choose_from_datasets(datasets, choice_dataset, stop_on_empty_dataset)


def Counter(
    start: TensorLike = 0, step: TensorLike = 1, dtype: DTypeLike = dtypes.int64
) -> Dataset:
    """`Dataset.counter`."""
    return Dataset.counter(start, step, dtype)


def RandomDataset(
    seed: TensorLike | None = None,
    rerandomize_each_iteration: bool | None = None,
    name: str | None = None,
) -> Dataset:
    """`Dataset.random`."""
    return Dataset.random(seed, rerandomize_each_iteration)


def get_structure(dataset_or_iterator: Described) -> Any:
    """Its `element_spec`."""
    return dataset_or_iterator.element_spec


def cardinality(dataset: Dataset) -> Tensor:
    """`dataset.cardinality()`."""
    return dataset.cardinality()


def get_single_element(dataset: Dataset) -> Any:
    """`dataset.get_single_element()`."""
    return dataset.get_single_element()


def save(dataset: Dataset, *args: Any, **keywords: Any) -> Any:
    """`dataset.save` with these arguments."""
    return dataset.save(*args, **keywords)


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
    return lambda dataset: dataset.map(map_func, num_parallel_calls).batch(
        batch_size, drop_remainder
    )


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
