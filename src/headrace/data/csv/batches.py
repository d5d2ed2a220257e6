"""`make_csv_dataset`: shuffled batches of named columns."""

from __future__ import annotations

from collections import Counter, OrderedDict
from collections.abc import Sequence
from typing import Any

from headrace.arrays import get_static_value
from headrace.data.csv.survey import (
    TITLE_ADVICE,
    Tables,
    column_dtypes,
    column_names as names_in_header,
)
from headrace.data.dataset import Dataset
from headrace.data.engine.stage import AUTOTUNE
from headrace.data.example_batches import in_epochs
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.io import gfile
from headrace.typing import TensorLike
from headrace.values import dtypes


def make_csv_dataset(
    file_pattern: Any,
    batch_size: TensorLike,
    column_names: Sequence[str] | None = None,
    column_defaults: Sequence[Any] | None = None,
    label_name: str | None = None,
    select_columns: Sequence[str | int] | None = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: TensorLike | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: TensorLike = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: TensorLike | None = None,
    num_parallel_reads: int | None = None,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: TensorLike | None = None,
    ignore_errors: bool = False,
    encoding: str = "utf-8",
) -> Dataset:
    """Batches of rows as a dict of columns, or with `label_name`, as pairs of that and the labels.

    Names come from the header, and dtypes from the first rows, unless they are given. Without
    `num_epochs` it repeats for ever, in full batches. `sloppy` is only a hint.
    """
    dialect = header, field_delim, use_quote_delim, na_value, encoding
    tables = Tables(_matching(file_pattern), get_static_value(compression_type), *dialect)
    if column_names is None and not header:
        raise ValueError("files without a header need column_names")
    names = list(names_in_header(tables) if column_names is None else column_names)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        advice = "" if repeated[0] else f". {TITLE_ADVICE}"
        raise ValueError(
            f"{tables.paths[0]}: more than one column is named {repeated[0]!r}{advice}"
        )
    selected = None if select_columns is None else _positions(select_columns, names)
    kept = range(len(names)) if selected is None else selected
    if column_defaults is None:
        found = column_dtypes(tables, len(names), num_rows_for_inference, ignore_errors)
        column_defaults = [
            to_tensor("" if found[at] is dtypes.string else 0, found[at]) for at in kept
        ]
    keys = [names[at] for at in kept]
    if len(column_defaults) != len(keys):
        raise ValueError(f"there are {len(column_defaults)} defaults for the columns {keys}")
    if label_name is not None and label_name not in keys:
        raise ValueError(f"label_name is {label_name!r}, which is not among the columns {keys}")

    def read(paths: Any) -> Dataset:
        rows = tables.rows(paths, column_defaults, selected)
        return rows.ignore_errors() if ignore_errors else rows

    def named(*columns: Tensor) -> Any:
        features = OrderedDict(zip(keys, columns, strict=True))
        return features if label_name is None else (features, features.pop(label_name))

    paths = Dataset.from_tensor_slices(tables.paths)
    if shuffle:
        paths = paths.shuffle(len(tables.paths), shuffle_seed)
    if num_parallel_reads in (None, 1):
        rows = read(paths)
    else:
        rows = paths.interleave(read, num_parallel_reads, 1, AUTOTUNE)
    if shuffle:
        rows = rows.shuffle(shuffle_buffer_size, shuffle_seed)
    batches = in_epochs(rows, num_epochs, batch_size).map(named)
    return batches.prefetch(AUTOTUNE if prefetch_buffer_size is None else prefetch_buffer_size)


def _matching(file_pattern: Any) -> list[str]:
    patterns = file_pattern if isinstance(file_pattern, list | tuple) else [file_pattern]
    paths = sorted(path for pattern in patterns for path in gfile.glob(pattern))
    if not paths:
        raise ValueError(f"no file matches {file_pattern!r}")
    return paths


def _positions(columns: Sequence[str | int], names: list[str]) -> list[int]:
    known: dict[Any, int] = {key: at for at, name in enumerate(names) for key in (at, name)}
    if unknown := [column for column in columns if column not in known]:
        raise ValueError(f"select_columns has {unknown[0]!r}, but the columns are {names}")
    positions = sorted({known[column] for column in columns})
    if len(positions) < len(columns):
        raise ValueError(f"select_columns names a column twice: {list(columns)}")
    return positions
