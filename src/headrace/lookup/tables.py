"""Lookup tables. A table is filled when it is made."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.lookup.initializers import Initializer, KeyValueTensorInitializer, constant_value
from headrace.ops.lookup import Table, TableFind
from headrace.typing import DTypeLike, TensorLike
from headrace.values import arrays, dtypes
from headrace.values.dtypes import DType

_KEY_TYPES = (dtypes.string, *dtypes.INDICES)


class _Lookup:
    key_dtype: DType
    value_dtype: DType

    def _find(self, keys: Tensor, name: str | None) -> Tensor:
        raise NotImplementedError

    def lookup(self, keys: TensorLike, name: str | None = None) -> Any:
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
        initializer: Initializer,
        default_value: TensorLike,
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
        self._table = Table(keys, values, arrays.frozen(constant_value(default)))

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
        initializer: Initializer | None,
        num_oov_buckets: int,
        lookup_key_dtype: DTypeLike | None = None,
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
