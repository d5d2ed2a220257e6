"""`make_batched_features_dataset`: shuffled batches of parsed Examples."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from headrace.data.dataset import Dataset
from headrace.data.engine.stage import AUTOTUNE
from headrace.data.readers import TFRecordDataset
from headrace.graph.tensor import Tensor
from headrace.io.parsing import parse_example
from headrace.typing import TensorLike


def in_epochs(
    rows: Dataset, num_epochs: Any, batch_size: TensorLike, drop_final_batch: bool = False
) -> Dataset:
    """Batches over a number of passes. Where that is None, they never end, and all are full."""
    passes = rows if isinstance(num_epochs, int) and num_epochs == 1 else rows.repeat(num_epochs)
    return passes.batch(batch_size, drop_final_batch or num_epochs is None)


def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: TensorLike,
    features: Mapping[str, Any],
    reader: Callable[..., Dataset] | None = None,
    label_key: str | None = None,
    reader_args: Sequence[Any] | None = None,
    num_epochs: TensorLike | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: TensorLike = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: TensorLike | None = None,
    reader_num_threads: int | None = None,
    parser_num_threads: int | None = None,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    """Batches of Examples as a dict of features, or with `label_key`, as pairs of that and labels.

    Records come in turn from `reader_num_threads` files. Without `num_epochs` it repeats for ever.
    `parser_num_threads` and `sloppy_ordering` are only hints.
    """
    if label_key and label_key not in features:
        raise ValueError(f"label_key is {label_key!r}, which is not among {list(features)}")

    def read(path: Tensor) -> Dataset:
        return (reader or TFRecordDataset)(path, *(reader_args or ()))

    def parse(*keys_and_records: Tensor) -> Any:
        parsed = parse_example(keys_and_records[-1], features)
        return (parsed, parsed.pop(label_key)) if label_key else parsed

    paths = Dataset.list_files(file_pattern, shuffle, shuffle_seed)
    records = paths.interleave(read, reader_num_threads or 1, 1, AUTOTUNE)
    if shuffle:
        records = records.shuffle(shuffle_buffer_size, shuffle_seed)
    batches = in_epochs(records, num_epochs, batch_size, drop_final_batch).map(parse)
    return batches.prefetch(AUTOTUNE if prefetch_buffer_size is None else prefetch_buffer_size)
