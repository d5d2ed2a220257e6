"""Lookup tables, and where their keys and values come from. A table is filled when it is made."""

from __future__ import annotations

import codecs
import os
from typing import Any

import numpy as np

from headrace import errors, ops
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.plan import Plan, needed_nodes
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.ops.lookup import Table, TableFind
from headrace.ops.strings.numbers import read_numbers
from headrace.ops.strings.splitting import split_at
from headrace.records import read_file
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import splits_of
from headrace.values.dtypes import DType
from headrace.values.strings import Strings

_KEY_TYPES = (dtypes.string, *dtypes.INDICES)


def _value_of(tensor: Tensor) -> Value:
    """The value of a tensor that depends on nothing but constants."""
    if tensor.known is not None:
        return tensor.known
    return Plan([], needed_nodes([tensor], []), [tensor]).run([])[0]


class KeyValueTensorInitializer:
    """A table's contents as a vector of keys and one of values."""

    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: Any = None,
    ) -> None:
        tensors = convert_to_tensor(keys, key_dtype), convert_to_tensor(values, value_dtype)
        self.key_dtype, self.value_dtype = (tensor.dtype for tensor in tensors)
        self._contents = tuple(map(_value_of, tensors))

    def contents(self) -> tuple[Value, ...]:
        """The keys and the values."""
        return self._contents


class TextFileIndex:
    """What stands for a key or a value in a vocabulary file, besides the number of a column."""

    WHOLE_LINE = -2
    LINE_NUMBER = -1


class TextFileInitializer:
    """A table's contents as a text file, with a key and a value on each line."""

    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
    ) -> None:
        self.key_dtype, self.value_dtype = dtypes.as_dtype(key_dtype), dtypes.as_dtype(value_dtype)
        self._parts = (key_index, self.key_dtype), (value_index, self.value_dtype)
        for index, dtype in self._parts:
            if index < TextFileIndex.WHOLE_LINE:
                raise ValueError(f"{index} is neither a column nor a TextFileIndex")
            if index == TextFileIndex.LINE_NUMBER and dtype is not dtypes.int64:
                raise ValueError(f"line numbers are int64, not {dtype.name}")
        if vocab_size is not None and vocab_size <= 0:
            raise ValueError(f"vocab_size must be at least 1, not {vocab_size}")
        if len(delimiter.encode()) != 1:
            raise ValueError(f"the delimiter must be one byte, not {delimiter!r}")
        self._path = os.fsdecode(_value_of(convert_to_tensor(filename, dtypes.string)).item())
        self._size, self._delimiter = vocab_size, delimiter.encode()
        self._first_number = value_index_offset

    def contents(self) -> tuple[Value, ...]:
        """The keys and the values."""
        text = read_file(self._path).item().removeprefix(codecs.BOM_UTF8).replace(b"\r", b"")
        lines, _ = split_at(Strings.scalar(text.removesuffix(b"\n")), b"\n")
        lines = lines[: self._size if text else 0]
        if len(lines) < (self._size or 0):
            raise errors.InvalidArgumentError(
                f"{self._path} has {len(lines)} lines, but vocab_size is {self._size}"
            )
        try:
            if not lines.lengths.all():
                raise errors.InvalidArgumentError("it is empty").at_row(int(lines.lengths.argmin()))
            return tuple(self._part(lines, *part) for part in self._parts)
        except errors.InvalidArgumentError as error:
            place = f"{self._path}, line {(error.row or 0) + 1}"
            raise errors.InvalidArgumentError(f"{place}: {error.message}") from None

    def _part(self, lines: Strings, index: int, dtype: DType) -> Value:
        if index == TextFileIndex.LINE_NUMBER:
            return np.arange(len(lines)) + self._first_number
        if index != TextFileIndex.WHOLE_LINE:
            fields, counts = split_at(lines, self._delimiter)
            if (short := np.flatnonzero(counts <= index)).size:
                raise errors.InvalidArgumentError(f"it has no column {index}").at_row(short[0])
            lines = fields[splits_of(counts)[:-1] + index]
        return lines if dtype is dtypes.string else read_numbers(lines, dtype)


class _Lookup:
    key_dtype: DType
    value_dtype: DType

    def _find(self, keys: Tensor, name: str | None) -> Tensor:
        raise NotImplementedError

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Each key's value. The keys may be dense, sparse or ragged."""
        if isinstance(keys, CompositeTensor):
            parted: Any = keys
            return parted.with_values(self.lookup(parted.values, name))
        keys = to_tensor(keys, self.key_dtype)
        if keys.dtype is not self.key_dtype:
            raise TypeError(f"the table's keys are {self.key_dtype.name}, not {keys.dtype.name}")
        return self._find(keys, name)

    def __getitem__(self, keys: Any) -> Any:
        return self.lookup(keys)

    @property
    def initializer(self) -> Any:
        """An operation with nothing to do, since the table is ready."""
        return ops.NoOp.apply()


class StaticHashTable(_Lookup):
    """Maps strings or integers to values, and every other key to `default_value`."""

    def __init__(
        self,
        initializer: Any,
        default_value: Any,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        self.key_dtype, self.value_dtype = initializer.key_dtype, initializer.value_dtype
        if self.key_dtype not in _KEY_TYPES:
            raise TypeError(f"keys must be string, int32 or int64, not {self.key_dtype.name}")
        self.name = name or "hash_table"
        default = convert_to_tensor(default_value, self.value_dtype)
        default.shape.assert_has_rank(0)
        keys, values = initializer.contents()
        self._table = Table(keys, values, arrays.frozen(_value_of(default)))

    @property
    def default_value(self) -> Tensor:
        """The value of every key that the table lacks."""
        return to_tensor(self._table.default)

    def _find(self, keys: Tensor, name: str | None) -> Tensor:
        return TableFind.apply(keys, self._table, name=name)

    def size(self, name: str | None = None) -> Tensor:
        """The number of keys."""
        return to_tensor(len(self._table.distinct), dtypes.int64)

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """The keys and their values."""
        table = self._table
        return to_tensor(table.keys[table.distinct]), to_tensor(table.values[table.distinct])


class StaticVocabularyTable(_Lookup):
    """Maps known keys to their ids, and hashes the others to `num_oov_buckets` ids after those."""

    def __init__(
        self,
        initializer: Any,
        num_oov_buckets: int,
        lookup_key_dtype: Any = None,
        name: str | None = None,
        experimental_is_anonymous: bool = False,
    ) -> None:
        if num_oov_buckets <= 0:
            raise ValueError(f"num_oov_buckets must be at least 1, not {num_oov_buckets}")
        initializer = initializer or KeyValueTensorInitializer(
            [], [], lookup_key_dtype or dtypes.string, dtypes.int64
        )
        self.key_dtype = dtypes.as_dtype(lookup_key_dtype or initializer.key_dtype)
        self.value_dtype = initializer.value_dtype
        if self.value_dtype is not dtypes.int64:
            raise TypeError(f"the ids must be int64, not {self.value_dtype.name}")
        if self.key_dtype.is_integer != initializer.key_dtype.is_integer:
            raise TypeError(f"{self.key_dtype.name} keys do not suit {initializer.key_dtype.name}")
        self.name = name or "vocabulary_table"
        self._known = StaticHashTable(initializer, -1)
        self._buckets = num_oov_buckets

    def _find(self, keys: Tensor, name: str | None) -> Tensor:
        ids = self._known.lookup(ops.Cast.apply(keys, self._known.key_dtype))
        words = ops.AsString.apply(keys) if keys.dtype.is_integer else keys
        hashed = ops.StringToHashBucketFast.apply(words, self._buckets) + self._known.size()
        return ops.SelectV2.apply(ops.Equal.apply(ids, -1), hashed, ids, name=name)

    def size(self, name: str | None = None) -> Tensor:
        """The number of ids, the buckets included."""
        return self._known.size() + self._buckets
