"""Reads the bytes of strings as numbers."""

from __future__ import annotations

import numpy as np

from headrace.errors import InvalidArgumentError
from headrace.graph import static
from headrace.graph.batching import PerItem
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Out, boolean
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import all_items, item_shapes, like
from headrace.values import arrays, dtypes
from headrace.values.columns import Column, Listed, Scattered, Varying, in_shapes, splits_of
from headrace.values.dtypes import DType
from headrace.values.strings import Strings

_PADDED_TYPES = (*dtypes.SIGNED, dtypes.uint8, dtypes.uint16, *dtypes.FLOATS)
_RAW_TYPES = (*_PADDED_TYPES, *dtypes.COMPLEX, dtypes.bool)


class DecodeRaw(Op):
    """The numbers in each string, along a new last axis. The strings must be equally long."""

    bytes = In(dtypes.string)
    out_type = Attr(dtypes.as_dtype, choices=_RAW_TYPES)
    little_endian = Attr(boolean, True)
    output = Out()

    def infer(self, strings: Tensor) -> Spec:
        return self.out_type, strings.shape.concatenate([None])

    def compute(self, strings: Strings) -> np.ndarray:
        if (row := _first_of_other_length(strings)) is not None:
            raise InvalidArgumentError(
                f"DecodeRaw: the strings must be equally long, but string 0 has "
                f"{strings.lengths.flat[0]} bytes and string {row} has "
                f"{strings.lengths.flat[row]}; fixed_length pads and cuts them"
            ).at_row(row)
        return self._decode_even(strings)

    def batch(self, column: Column) -> Column | None:
        if type(column) is Listed:
            return None
        strings = all_items(column)
        # An element without strings has a last axis of 0, however long the others' are.
        all_filled = type(column) is not Varying or column.lengths.all()
        if all_filled and _first_of_other_length(strings) is None:
            if type(column) is Varying and (rows := self._left_in_place(strings)):
                return Varying(rows, column.splits)
            return like(column, self._decode_even(strings))
        return self._decode_uneven(strings.reshape(-1), item_shapes(column))

    def _left_in_place(self, strings: Strings) -> Scattered | None:
        """The rows as they lie, if their bytes need no change."""
        width, spare = divmod(int(strings.lengths.max(initial=0)), self.out_type.size)
        as_stored = self.little_endian and self.out_type is not dtypes.bool
        if strings.ndim > 1 or spare or not width or not as_stored:
            return None
        return Scattered(strings, self.out_type.numpy, width)

    def _decode_even(self, strings: Strings) -> np.ndarray:
        width = int(strings.lengths.flat[0]) if strings.size else 0
        if width % self.out_type.size:
            raise self._indivisible(strings, 0)
        rows = _rows_in_place(strings, width, self.out_type)
        if rows is None:
            rows = strings.padded(width)
        return _as_numbers(rows, self.out_type, self.little_endian)

    def _decode_uneven(self, strings: Strings, shapes: np.ndarray) -> Column:
        """Elements of these shapes, each with a length of its own for its strings."""
        counts = shapes.prod(axis=1)
        widths = np.zeros(len(counts), np.int64)
        widths[counts > 0] = strings.lengths[splits_of(counts)[:-1][counts > 0]]
        if not np.array_equal(np.repeat(widths, counts), strings.lengths):
            raise InvalidArgumentError("DecodeRaw: the strings of one element differ in length")
        if (spare := strings.lengths % self.out_type.size).any():
            raise self._indivisible(strings, int(np.flatnonzero(spare)[0]))
        numbers = _as_numbers(strings.joined(), self.out_type, self.little_endian)
        return in_shapes(numbers, np.column_stack([shapes, widths // self.out_type.size]))

    def _indivisible(self, strings: Strings, row: int) -> InvalidArgumentError:
        from headrace.records.examples import looks_like_tensor_proto

        data = strings.reshape(-1)[row].item()
        message = (
            f"DecodeRaw: a string of {len(data)} bytes is not a whole number of "
            f"{self.out_type.name} values, which take {self.out_type.size} bytes each"
        )
        if looks_like_tensor_proto(data):
            message += ". It looks like the output of serialize_tensor: use io.parse_tensor"
        return InvalidArgumentError(message).at_row(row)


class DecodePaddedRaw(PerItem):
    """The numbers in each string, once it is cut or filled with zeros to `fixed_length` bytes."""

    input_bytes = In(dtypes.string)
    fixed_length = In(dtypes.int32)
    out_type = Attr(dtypes.as_dtype, choices=_PADDED_TYPES)
    little_endian = Attr(boolean, True)
    output = Out()

    def infer(self, strings: Tensor, fixed_length: Tensor) -> Spec:
        fixed_length.shape.assert_has_rank(0)
        width = static.known_int(fixed_length)
        if width is not None:
            self._check_width(width)
        count = None if width is None else width // self.out_type.size
        return self.out_type, strings.shape.concatenate([count])

    def compute(self, strings: Strings, fixed_length: np.ndarray) -> np.ndarray:
        if fixed_length.ndim or fixed_length <= 0:
            raise ValueError(f"fixed_length must be a positive scalar, but it is {fixed_length}")
        width, rows = int(fixed_length), None
        self._check_width(width)
        if strings.size and strings.lengths.min() >= width:
            rows = _rows_in_place(strings, width, self.out_type)
        if rows is None:
            rows = strings.padded(width)
        return _as_numbers(rows, self.out_type, self.little_endian)

    def _check_width(self, width: int) -> None:
        if width % self.out_type.size:
            raise ValueError(
                f"fixed_length must be a multiple of {self.out_type.size}, the size of "
                f"one {self.out_type.name}, but it is {width}"
            )


def _first_of_other_length(strings: Strings) -> int | None:
    if strings.size < 2:
        return None
    return int((strings.lengths != strings.lengths.flat[0]).argmax()) or None


def _rows_in_place(strings: Strings, width: int, dtype: DType) -> np.ndarray | None:
    """A view of each string's first bytes, if the strings are evenly spaced and aligned.

    It is read-only, because other values may point at the same bytes.
    """
    if strings.size == 0 or width == 0:
        return None
    starts = strings.starts.ravel()
    first = int(starts[0])
    stride = int(starts[1]) - first if len(starts) > 1 else width
    if stride < width or stride % dtype.size or starts[-1] != first + stride * (len(starts) - 1):
        return None
    if (starts[1:] - starts[:-1] != stride).any():
        return None
    rows = np.ndarray((len(starts), width), np.uint8, strings.data, first, (stride, 1))
    if not rows.view(dtype.numpy).flags.aligned:
        return None
    return arrays.frozen(rows.reshape((*strings.shape, width)))


def _as_numbers(raw: np.ndarray, dtype: DType, little_endian: bool) -> np.ndarray:
    """The bytes along the last axis as values of `dtype`."""
    if dtype is dtypes.bool:
        return raw != 0
    if not little_endian and dtype.size > 1:
        part = dtype.real_dtype.size
        raw = raw.view(f">u{part}").astype(f"<u{part}")
    return raw.view(dtype.numpy)
