"""Parses a column of serialized Examples or SequenceExamples into a column for each feature."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from headrace.errors import InvalidArgumentError
from headrace.kernels import _example_parse, _example_requests
from headrace.records.examples.kinds import KIND_NAMES, KIND_OF, decoded_name, encoded_name
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.dtypes import DType
from headrace.values.strings import Strings


class Layout(IntEnum):
    """Where a feature is found, and what its `shape` describes."""

    FIXED = 0
    """A feature whose values fill `shape`."""
    ROWS = 1
    """A feature with any number of rows of `shape`."""
    STEPS = 2
    """A feature list in which each step fills `shape`."""
    RAGGED_STEPS = 3
    """A feature list with any number of values in each step."""


class Request(NamedTuple):
    """One feature to take from each record. `dtype` is int64, float32 or string."""

    name: str | bytes
    dtype: DType
    layout: Layout = Layout.ROWS
    shape: tuple[int, ...] = ()
    required: bool = False


class Parsed(NamedTuple):
    """Lists with an item for each request. Strings point into the records' buffer."""

    values: list[Value]
    """The first axis counts records (FIXED), rows, steps or values (RAGGED_STEPS)."""
    splits: list[Any]
    """How the rows or steps divide between records; None for FIXED."""
    step_splits: list[Any]
    """How the values divide between steps; None except for RAGGED_STEPS."""
    present: np.ndarray
    """By record and request. An empty list is present, and a Feature without a kind is not."""


class ExampleParser:
    """Prepared once for a list of requests. It pickles, and threads can share it.

    `sequences` reads SequenceExamples, which any request for a feature list implies. With
    `exhaustive`, a feature that no request names is an error.
    """

    def __init__(
        self, requests: Sequence[Request], sequences: bool = False, exhaustive: bool = False
    ) -> None:
        places = {(encoded_name(each.name), each.layout >= Layout.STEPS) for each in requests}
        if len(places) < len(requests):
            raise ValueError("a feature can be requested only once")
        self.requests = tuple(requests)
        self.sequences = sequences or any(request.layout >= Layout.STEPS for request in requests)
        self.exhaustive = exhaustive
        self._string_numbers = [n for n, r in enumerate(requests) if r.dtype is dtypes.string]
        self._prepared = _example_requests.Requests(
            [
                (encoded_name(name), KIND_OF[dtype], layout, shape, required)
                for name, dtype, layout, shape, required in requests
            ],
            self.sequences,
            exhaustive,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return ExampleParser, (self.requests, self.sequences, self.exhaustive)

    def parse(
        self,
        records: Strings,
        defaults: list[Value | None] | None = None,
        kindless_is_missing: bool = False,
    ) -> Parsed:
        """Parse the records in flat order. The first bad one raises, with its `row`.

        `defaults` has a value or None for each request. A FIXED feature takes it where it is
        missing, or else zeros or empty strings. Where it has no kind it is an error, as in
        TensorFlow, unless `kindless_is_missing`.
        """
        defaults = defaults or [None] * len(self.requests)
        try:
            parsed = Parsed(
                *_example_parse.parse(
                    self._prepared, *records.spans(), defaults, kindless_is_missing
                )
            )
        except _example_parse.Fault as fault:
            cause, row, *details = fault.args
            raise InvalidArgumentError(self._explain(cause, *details)).at_row(row) from None
        for number in self._string_numbers:
            strings = Strings(records.data, *parsed.values[number])
            parsed.values[number] = _filled(strings, parsed.present[:, number], defaults[number])
        return parsed

    def _explain(
        self, cause: str, number: int, step: int, kind: int, count: int, unlisted: bytes
    ) -> str:
        if cause == "unlisted":
            return f"feature {decoded_name(unlisted)!r} is not among the expected features"
        if number < 0:
            message = "a SequenceExample" if self.sequences else "an Example"
            return f"the record is not {message}: it is cut short, damaged, or other data"
        request = self.requests[number]
        subject = f"feature {request.name!r}"
        if request.layout >= Layout.STEPS:
            subject = f"feature list {request.name!r}"
        if cause == "malformed":
            return f"{subject} is damaged: its bytes are not valid protobuf"
        if cause == "missing":
            remedy = "default_value" if request.layout == Layout.FIXED else "allow_missing=True"
            return f"{subject} is required but missing; set {remedy} to accept such records"
        if step >= 0:
            subject = f"step {step} of {subject}"
        found = KIND_NAMES[kind]
        if kind in KIND_OF.values():
            found += f" of {_values(count)}"
        return f"{subject}: expected {_expected(request)}, but found {found}"


def _values(count: int) -> str:
    return "1 value" if count == 1 else f"{count} values"


def _expected(request: Request) -> str:
    kind, size = KIND_NAMES[KIND_OF[request.dtype]], math.prod(request.shape)
    if request.layout in (Layout.FIXED, Layout.STEPS):
        return f"{kind} of {_values(size)}"
    return f"{kind} of any length" if size == 1 else f"{kind} of a multiple of {size} values"


def _filled(strings: Strings, present: np.ndarray, default: Strings | None) -> Strings:
    if default is None or not default.lengths.any() or present.all():
        return strings
    keep = present.reshape((-1,) + (1,) * (strings.ndim - 1))
    default = default.reshape(strings.shape[1:])
    return arrays.rearranged(lambda found, other: np.where(keep, found, other), strings, default)
