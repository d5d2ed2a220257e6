"""Tables that never change, and the op that looks keys up in one."""

from __future__ import annotations

from typing import Any

import numpy as np

from headrace import errors
from headrace.graph.batching import PerItem
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, anything
from headrace.graph.tensor import Tensor
from headrace.kernels._span_index import SpanIndex
from headrace.values import arrays
from headrace.values.arrays import Value
from headrace.values.columns import as_spans
from headrace.values.strings import Strings


class Table:
    """A vector of keys with a value for each, and one default. A key may repeat with its value."""

    def __init__(self, keys: Value, values: Value, default: Value) -> None:
        if keys.ndim != 1 or keys.shape != values.shape:
            raise errors.InvalidArgumentError(
                f"keys and values must be vectors of one length, not of the shapes {keys.shape} "
                f"and {values.shape}"
            )
        self.keys, self.values, self.default = keys, values, default
        self._index = SpanIndex(*_as_strings(keys).spans())
        # The default comes last, where the place -1 of a missing key finds it.
        self._answers = arrays.concatenate([values, default[None]])
        firsts = self._places(keys)
        self.distinct = np.flatnonzero(firsts == np.arange(len(keys)))
        """The places at which a key occurs for the first time."""
        for place in np.flatnonzero(firsts != np.arange(len(keys))):
            key, (one, other) = _plain(keys[place, ...]), _plain(values[[firsts[place], place]])
            if one != other:
                raise errors.FailedPreconditionError(
                    f"the key {key!r} has two values: {one!r} and {other!r}"
                )

    def _places(self, keys: Value) -> np.ndarray:
        return self._index.find(*_as_strings(keys).spans())

    def find(self, keys: Value) -> Value:
        """Each key's value, or the default."""
        return self._answers[self._places(keys)].reshape(keys.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.keys, self.values, self.default)


def _as_strings(keys: Value) -> Strings:
    if type(keys) is Strings:
        return keys
    return as_spans(keys.ravel(), np.arange(keys.size), np.ones(keys.size, np.int64))


def _plain(value: Value) -> Any:
    return arrays.handed_out(value).tolist()


class TableFind(PerItem):
    """Each key's value in `table`."""

    keys = In()
    table: Attr[Table] = Attr(anything)
    values = Out()

    def infer(self, keys: Tensor) -> Spec:
        return arrays.dtype_of(self.table.values), keys.shape

    def compute(self, keys: Value) -> Value:
        return self.table.find(keys)
