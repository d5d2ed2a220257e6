"""Where the keys and values of a table come from."""

from __future__ import annotations

import os
from typing import TypeAlias

import numpy as np

from headrace import errors, limits
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.plan import Plan, needed_nodes
from headrace.graph.tensor import Tensor
from headrace.ops.strings.numbers import read_numbers
from headrace.ops.strings.splitting import split_at
from headrace.records import ENDED, TextFormat
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import splits_of
from headrace.values.dtypes import DType
from headrace.values.strings import Strings


def constant_value(tensor: Tensor) -> Value:
    """The value of a tensor that depends on nothing but constants."""
    if tensor.known is not None:
        return tensor.known
    return Plan([], needed_nodes([tensor], []), [tensor]).run([])[0]


class KeyValueTensorInitializer:
    """A table's contents as a vector of keys and one of values."""

    def __init__(
        self,
        keys: TensorLike,
        values: TensorLike,
        key_dtype: DTypeLike | None = None,
        value_dtype: DTypeLike | None = None,
        name: str | None = None,
    ) -> None:
        tensors = convert_to_tensor(keys, key_dtype), convert_to_tensor(values, value_dtype)
        self.key_dtype, self.value_dtype = (tensor.dtype for tensor in tensors)
        self._contents = tuple(map(constant_value, tensors))

    def contents(self) -> tuple[Value, ...]:
        """The keys and the values."""
        return self._contents


class TextFileIndex:
    """What stands for a key or a value in a vocabulary file, besides the number of a column."""

    WHOLE_LINE = -2
    LINE_NUMBER = -1


class TextFileInitializer:
    """A table's contents as a text file, with a key and a value on each line.

    Lines are read as by `TextLineDataset`, with its `encoding`.
    """

    def __init__(
        self,
        filename: TensorLike,
        key_dtype: DTypeLike,
        key_index: int,
        value_dtype: DTypeLike,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
        value_index_offset: int = 0,
        *,
        encoding: str | None = None,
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
        self._path = os.fsdecode(constant_value(convert_to_tensor(filename, dtypes.string)).item())
        self._size, self._delimiter = vocab_size, delimiter.encode()
        self._first_number = value_index_offset
        self._format = TextFormat(encoding=encoding)

    def contents(self) -> tuple[Value, ...]:
        """The keys and the values."""
        lines = self._lines()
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

    def _lines(self) -> Strings:
        lines: list[bytes] = []
        with self._format.open(self._path) as file:
            while (left := (self._size or ENDED) - len(lines)) and (
                block := file.read(left, limits.chunk_bytes)
            ):
                lines += block.records.to_bytes()
        if self._format.encoding is None and 2 * sum(b"\0" in line for line in lines) > len(lines):
            raise errors.InvalidArgumentError(
                f"{self._path}: most lines hold NUL bytes, as in UTF-16 without a mark; "
                'pass encoding="utf-16-le", or whichever the text has'
            )
        if self._format.encoding is None and _inner_crs(lines) > len(lines):
            raise errors.InvalidArgumentError(
                f'{self._path}: most lines end in CR alone; pass encoding="utf-8", '
                "or whichever the text has"
            )
        # TensorFlow drops a CR wherever it is.
        return Strings.from_bytes([line.replace(b"\r", b"") for line in lines])

    def _part(self, lines: Strings, index: int, dtype: DType) -> Value:
        if index == TextFileIndex.LINE_NUMBER:
            return np.arange(len(lines)) + self._first_number
        if index != TextFileIndex.WHOLE_LINE:
            fields, counts = split_at(lines, self._delimiter)
            if (short := np.flatnonzero(counts <= index)).size:
                raise errors.InvalidArgumentError(f"it has no column {index}").at_row(short[0])
            lines = fields[splits_of(counts)[:-1] + index]
        return lines if dtype is dtypes.string else read_numbers(lines, dtype)


def _inner_crs(lines: list[bytes]) -> int:
    return sum(line.strip(b"\r").count(b"\r") for line in lines)


Initializer: TypeAlias = KeyValueTensorInitializer | TextFileInitializer
