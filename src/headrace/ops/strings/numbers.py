"""Numbers to and from text, and strings to hash buckets."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from headrace.errors import InvalidArgumentError
from headrace.graph.batching import PerItem
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer, text, tuple_of
from headrace.graph.tensor import Tensor
from headrace.kernels import _numbers, _siphash
from headrace.ops.strings.editing import PerString
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.strings import Strings

READABLE = (dtypes.float32, dtypes.float64, *dtypes.INDICES, dtypes.uint32, dtypes.uint64)


def read_numbers(strings: Strings, dtype: dtypes.DType) -> np.ndarray:
    """The number that each string spells."""
    numbers = np.empty(strings.size, dtype.numpy)
    if (row := _numbers.parse(*strings.spans(), numbers, False)) >= 0:
        found = strings.reshape(-1)[row].item()
        raise InvalidArgumentError(f"{found[:80]!r} is not a valid {dtype.name}").at_row(row)
    return numbers.reshape(strings.shape)


class StringToNumber(PerItem):
    """The number that each string spells. White space around it does not matter."""

    string_tensor = In(dtypes.string)
    out_type = Attr(dtypes.as_dtype, dtypes.float32, READABLE)
    output = Out()

    def infer(self, strings: Tensor) -> Spec:
        return self.out_type, strings.shape

    def compute(self, strings: Strings) -> np.ndarray:
        return read_numbers(strings, self.out_type)


class AsString(PerItem):
    """Each value as C's printf writes it. `fill` is one of printf's flags."""

    input = In((*dtypes.NUMBERS, dtypes.bool, dtypes.string), group="T")
    precision = Attr(integer, -1)
    scientific = Attr(bool, False)
    shortest = Attr(bool, False)
    width = Attr(integer, -1)
    fill = Attr(text, "", ("", " ", "+", "-", "0", "#"))
    output = Out()

    def infer(self, input: Tensor) -> Spec:
        dtype = input.dtype
        if self.scientific and self.shortest:
            raise ValueError("scientific and shortest cannot both be set")
        precise = self.precision >= 0 and dtype is not dtypes.string
        if (self.scientific or self.shortest or precise) and not (
            dtype.is_floating or dtype.is_complex
        ):
            raise ValueError(f"precision, scientific and shortest do not apply to {dtype.name}")
        return dtypes.string, input.shape

    def compute(self, value: Value) -> Strings:
        dtype = arrays.dtype_of(value)
        if dtype is dtypes.bool:
            return Strings.from_bytes([b"false", b"true"])[value.astype(np.intp)]
        if dtype is dtypes.string:
            items = [self._aligned(item) for item in value.to_bytes()]
        elif dtype.is_integer:
            signless = dtype.is_unsigned and self.fill in " +"
            template = self._template("" if signless else self.fill, "d")
            items = [template % number for number in value.ravel().tolist()]
        elif dtype.is_complex:
            parts = zip(self._reals(value.real), self._reals(value.imag), strict=True)
            items = [b"(%b,%b)" % pair for pair in parts]
        else:
            items = self._reals(value)
        return Strings.from_bytes(items, value.shape)

    def _template(self, flag: str, conversion: str) -> bytes:
        width = self.width if self.width > 0 else ""
        precision = f".{self.precision}" if self.precision >= 0 else ""
        return f"%{flag}{width}{precision}{conversion}".encode()

    def _aligned(self, item: bytes) -> bytes:
        return item.ljust(self.width) if self.fill == "-" else item.rjust(self.width)

    def _reals(self, value: np.ndarray) -> list[bytes]:
        template = self._template(self.fill, "g" if self.shortest else "fe"[self.scientific])
        return [
            template % number if math.isfinite(number) else self._not_finite(number)
            for number in value.astype(np.float64).ravel().tolist()
        ]

    def _not_finite(self, number: float) -> bytes:
        """Unlike Python, C keeps the sign of a NaN, and never fills these with zeros."""
        sign = "-" if math.copysign(1, number) < 0 else self.fill if self.fill in " +" else ""
        return self._aligned(f"{sign}{abs(number)}".encode())


class StringToHashBucketFast(PerString):
    """Each string's FarmHash fingerprint, modulo `num_buckets`."""

    num_buckets = Attr(integer)
    result_dtype = dtypes.int64

    def infer(self, strings: Tensor, *settings: Any) -> Spec:
        if self.num_buckets < 1:
            raise ValueError(f"num_buckets must be at least 1, not {self.num_buckets}")
        return super().infer(strings)

    def compute(self, strings: Strings) -> np.ndarray:
        buckets = self._hashes(strings) % np.uint64(self.num_buckets)
        return buckets.view(np.int64).reshape(strings.shape)

    def _hashes(self, strings: Strings) -> np.ndarray:
        from farmhash import Fingerprint64

        return np.fromiter(map(Fingerprint64, strings.to_bytes()), np.uint64, strings.size)


class StringToHashBucketStrong(StringToHashBucketFast):
    """Each string's SipHash under a key of two integers, modulo `num_buckets`."""

    key = Attr(tuple_of(integer))

    def infer(self, strings: Tensor, *settings: Any) -> Spec:
        if len(self.key) != 2:
            raise ValueError(f"the key must have 2 integers, but it has {len(self.key)}")
        return super().infer(strings)

    def _hashes(self, strings: Strings) -> np.ndarray:
        hashes = np.empty(strings.size, np.uint64)
        first, second = (half % 2**64 for half in self.key)
        _siphash.hashes(*strings.spans(), first, second, hashes)
        return hashes
