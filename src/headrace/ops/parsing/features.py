"""The op behind every function that parses Examples and SequenceExamples."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from headrace.errors import InvalidArgumentError
from headrace.graph.batching import uniform_values
from headrace.graph.op import Op, Spec
from headrace.graph.signature import Attr, In, Outs, tuple_of
from headrace.graph.tensor import Tensor
from headrace.records.examples import ExampleParser, Layout, Parsed, Request
from headrace.records.examples.kinds import KIND_OF
from headrace.values import columns, dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Shared, Stacked, Varying
from headrace.values.shapes import VECTOR, as_shape
from headrace.values.strings import Strings

OUTPUT_COUNTS = {Layout.FIXED: 1, Layout.ROWS: 2, Layout.STEPS: 2, Layout.RAGGED_STEPS: 3}

# Eager code asks for the same features in every call.
_parser_for = lru_cache(maxsize=32)(ExampleParser)


def _checked(request: Request) -> Request:
    name, dtype, layout, shape, required = request
    if None in shape:
        raise ValueError(f"feature {name!r} needs a fully known shape, not {list(shape)}")
    return Request(name, dtype, Layout(layout), tuple(shape), required)


class ParseFeatures(Op):
    """Takes features from one serialized record, or from a vector of them.

    Each request gives its values. Unless it is FIXED, it then gives the number of rows or steps in
    each record, and if it is RAGGED_STEPS, also the number of values in each step. There is a
    default for each FIXED request that is not required. `names`, if any, label records in errors.
    """

    serialized = In(dtypes.string)
    names = In(dtypes.string)
    defaults = In(many=True)
    requests = Attr(tuple_of(_checked))
    sequences = Attr(bool, False)
    outputs = Outs()

    def infer(self, serialized: Tensor, names: Tensor, *defaults: Tensor) -> list[Spec]:
        records = serialized.shape.with_rank_at_most(1)
        for name, dtype, *_ in self.requests:
            if dtype not in KIND_OF:
                raise TypeError(
                    f"feature {name!r} must be int64, float32 or string, not {dtype.name}"
                )
        self._parser = _parser_for(self.requests, self.sequences)
        self._defaulted = [
            number
            for number, request in enumerate(self.requests)
            if request.layout == Layout.FIXED and not request.required
        ]
        for number, default in zip(self._defaulted, defaults, strict=True):
            name, dtype, _, shape, _ = self.requests[number]
            if default.dtype is not dtype:
                raise TypeError(
                    f"the default of {name!r} is {default.dtype.name}, not {dtype.name}"
                )
            if not default.shape.is_compatible_with(shape):
                raise _bad_default(self.requests[number], default.shape.sizes)
        specs: list[Spec] = []
        for name, dtype, layout, shape, _ in self.requests:
            if 0 in shape and not self.sequences:
                raise ValueError(f"feature {name!r} cannot have a size of 0 in its shape")
            values = dtype, (records if layout == Layout.FIXED else VECTOR) + as_shape(shape)
            counts = [(dtypes.int64, records), (dtypes.int64, VECTOR)]
            specs += [values, *counts[: OUTPUT_COUNTS[layout] - 1]]
        return specs

    def compute(self, serialized: Strings, names: Strings, *defaults: Value) -> list[Value]:
        if serialized.ndim > 1:
            raise ValueError(f"expected one record or a vector, not the shape {serialized.shape}")
        if names.size and names.shape != serialized.shape:
            raise ValueError(f"the names have shape {names.shape}, the records {serialized.shape}")
        try:
            parsed = self._parse(serialized, defaults)
        except InvalidArgumentError as error:
            if not names.size or error.row is None:
                raise
            name = names.to_bytes()[error.row].decode(errors="replace")
            raise InvalidArgumentError(f"{name}: {error.message}").at_row(error.row) from None
        outputs = []
        for values, splits, step_splits in zip(*parsed[:3], strict=True):
            if splits is None:
                outputs.append(values if serialized.ndim else values[0, ...])
                continue
            outputs += [values, _lengths(splits).reshape(serialized.shape)]
            if step_splits is not None:
                outputs.append(_lengths(step_splits))
        return outputs

    def batch(self, serialized: Column, names: Column, *defaults: Column) -> list[Column] | None:
        settings, records, bounds = uniform_values(defaults), serialized.stacked(), None
        if records is None or records.ndim > 1:
            records, bounds = serialized.rows() or (None, None)
        if settings is None or records is None or records.ndim != 1:
            return None
        if not _names_fit(names, serialized):
            return None

        def by_record(values: Value) -> Column:
            return Stacked(values) if bounds is None else columns.varying(values, bounds)

        outputs = []
        for values, splits, step_splits in zip(*self._parse(records, settings)[:3], strict=True):
            if splits is None:
                outputs.append(by_record(values))
                continue
            counts = by_record(_lengths(splits))
            splits = splits if bounds is None else splits[bounds]
            if step_splits is None:
                outputs += [columns.varying(values, splits), counts]
            else:
                step_lengths = columns.varying(_lengths(step_splits), splits)
                outputs += [columns.varying(values, step_splits[splits]), counts, step_lengths]
        return outputs

    def _parse(self, records: Strings, defaults: Sequence[Value]) -> Parsed:
        by_request: list[Any] = [None] * len(self.requests)
        for number, default in zip(self._defaulted, defaults, strict=True):
            if default.shape != self.requests[number].shape:
                raise _bad_default(self.requests[number], default.shape)
            by_request[number] = default
        return self._parser.parse(records, by_request)


def _lengths(splits: np.ndarray) -> np.ndarray:
    return splits[1:] - splits[:-1]


def _bad_default(request: Request, shape: Any) -> ValueError:
    return ValueError(f"{request.name!r} has shape {request.shape}, but its default has {shape}")


def _names_fit(names: Column, serialized: Column) -> bool:
    """Whether every element has no names, or one for each of its records."""
    if type(names) is Shared and names.value.size == 0:
        return True
    if type(names) is Varying and type(serialized) is Varying:
        return names.flat.ndim == 1 and np.array_equal(names.splits, serialized.splits)
    labels, records = names.stacked(), serialized.stacked()
    return labels is not None and records is not None and labels.shape == records.shape
