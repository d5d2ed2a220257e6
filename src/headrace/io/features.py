"""The descriptions of features that the parsing functions take."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from headrace.records.examples.kinds import KIND_OF
from headrace.typing import DTypeLike, ShapeLike, TensorLike
from headrace.values import dtypes
from headrace.values.shapes import as_shape


class FixedLenFeature(NamedTuple):
    """A feature whose values fill `shape`. Without a `default_value`, every record needs it."""

    shape: ShapeLike
    dtype: DTypeLike
    default_value: TensorLike | None = None


class VarLenFeature(NamedTuple):
    """A feature of any length, which is parsed as a SparseTensor."""

    dtype: DTypeLike


class SparseFeature(NamedTuple):
    """A SparseTensor of `size` whose indices and values are features of their own.

    With a list of index keys and a list of sizes, it has an axis for each.
    """

    index_key: str | Sequence[str]
    value_key: str
    dtype: DTypeLike
    size: int | Sequence[int]
    already_sorted: bool = False


class FixedLenSequenceFeature(
    namedtuple("FixedLenSequenceFeature", "shape dtype allow_missing default_value")
):
    """Any number of rows, or steps, of `shape`. A batch is padded to its longest record."""

    def __new__(
        cls,
        shape: ShapeLike,
        dtype: DTypeLike,
        allow_missing: bool = False,
        default_value: TensorLike | None = None,
    ) -> Self:
        if 0 in as_shape(shape).as_list():
            raise ValueError(f"every size must be at least 1, but the shape is {shape}")
        return super().__new__(cls, shape, dtype, allow_missing, default_value)


class RaggedFeature(
    namedtuple("RaggedFeature", "dtype value_key partitions row_splits_dtype validate")
):
    """A feature of any length, which `partitions` divide into rows, the outermost first.

    The values come from `value_key`, or else from the feature's own name. Partitions are checked
    against the values of each record even without `validate`.
    """

    class RowSplits(NamedTuple):
        """The feature `key` holds where each row starts, and then where the last one ends."""

        key: str

    class RowLengths(NamedTuple):
        """The feature `key` holds the length of each row."""

        key: str

    class RowStarts(NamedTuple):
        """The feature `key` holds where each row starts."""

        key: str

    class RowLimits(NamedTuple):
        """The feature `key` holds where each row ends."""

        key: str

    class ValueRowIds(NamedTuple):
        """The feature `key` holds the row of each value."""

        key: str

    class UniformRowLength(NamedTuple):
        """Every row has this length."""

        length: int

    def __new__(
        cls,
        dtype: DTypeLike,
        value_key: str | None = None,
        partitions: Any = (),
        row_splits_dtype: DTypeLike = dtypes.int32,
        validate: bool = False,
    ) -> Self:
        if value_key is not None and not (isinstance(value_key, str) and value_key):
            raise ValueError(f"value_key must be the name of a feature, not {value_key!r}")
        dtype, row_splits_dtype = dtypes.as_dtype(dtype), dtypes.as_dtype(row_splits_dtype)
        if dtype not in KIND_OF:
            raise ValueError(f"dtype must be int64, float32 or string, not {dtype.name}")
        if row_splits_dtype not in dtypes.INDICES:
            raise ValueError(
                f"row_splits_dtype must be int32 or int64, not {row_splits_dtype.name}"
            )
        forms = cls.RowSplits, cls.RowLengths, cls.RowStarts, cls.RowLimits, cls.ValueRowIds
        if not isinstance(partitions, list | tuple) or not all(
            isinstance(partition, (*forms, cls.UniformRowLength)) for partition in partitions
        ):
            raise TypeError(f"expected a list of RaggedFeature's partitions, not {partitions!r}")
        if not isinstance(validate, bool):
            raise TypeError(f"validate must be True or False, not {validate!r}")
        return super().__new__(cls, dtype, value_key, tuple(partitions), row_splits_dtype, validate)
