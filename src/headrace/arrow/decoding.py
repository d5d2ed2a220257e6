"""Turns serialized Examples into record batches of a given schema, without losing a value."""

from __future__ import annotations

import math
from bisect import bisect_left

import numpy as np
import pyarrow as pa

from headrace import errors
from headrace.arrow.kinds import is_list, stored_dtype
from headrace.records import Block
from headrace.records.examples import ExampleParser, Layout, Request, Survey
from headrace.records.examples.survey import NOT_AN_EXAMPLE
from headrace.values.arrays import Value
from headrace.values.columns import splits_of
from headrace.values.strings import Strings

_HOW_TO_GIVE_A_SCHEMA = (
    ". The schema was inferred from a sample of the records. Pass schema= with a pyarrow.Schema "
    "of your own, or with headrace.arrow.infer_schema(files), which looks at them all"
)


class Decoder:
    """Prepared once for a schema. It pickles, and threads can share it.

    With `exhaustive`, a feature that the schema lacks is an error.
    """

    def __init__(self, schema: pa.Schema, inferred: bool, exhaustive: bool) -> None:
        self.schema = schema
        self._advice = _HOW_TO_GIVE_A_SCHEMA if inferred else ""
        # An Example is also a SequenceExample, and read as one it can hide no feature lists.
        self._parser = ExampleParser([_request(field) for field in schema], exhaustive, exhaustive)

    @property
    def row_bytes(self) -> int:
        """About the memory that a row takes even if it has no features."""
        return 1 + sum(8 * math.prod(request.shape) for request in self._parser.requests)

    def decode(self, path: str, block: Block) -> tuple[pa.RecordBatch, errors.OpError | None]:
        """The records before the first that does not fit, and the error for that one."""
        records, failure = block.records, None
        while True:
            try:
                return self._batch(records), failure
            except errors.InvalidArgumentError as error:
                if error.row is None:
                    raise
                failure = block.error_at(path, error.row, error.message + self._advice)
                records = records[: error.row]

    def _batch(self, records: Strings) -> pa.RecordBatch:
        parsed = self._parser.parse(records, kindless_is_missing=True)
        if self._parser.exhaustive:
            _check_featureless(records, np.flatnonzero(~parsed.present.any(axis=1)))
        if not self.schema:
            rows = pa.Array.from_buffers(pa.struct([]), len(records), [None])
            return pa.RecordBatch.from_struct_array(rows)
        columns = []
        for field, values, splits, step_splits, present in zip(
            self.schema,
            parsed.values,
            parsed.splits,
            parsed.step_splits,
            np.ascontiguousarray(parsed.present.T),
            strict=True,
        ):
            valid = None if present.all() else present
            try:
                if valid is not None and not field.nullable:
                    raise _misfit("it is missing, but its field is not nullable", valid.argmin())
                columns.append(_array(field.type, values, [splits, step_splits], valid))
            except errors.InvalidArgumentError as error:
                raise _misfit(f"feature {field.name!r}: {error.message}", error.row) from None
        return pa.RecordBatch.from_arrays(columns, schema=self.schema)


def _request(field: pa.Field) -> Request:
    if "\0" in field.name:
        raise ValueError(f"column {field.name!r} has a NUL, at which Arrow would cut its name")
    type_ = field.type
    sizes: list[int | None] = []
    while is_list(type_):
        sizes.append(type_.list_size if pa.types.is_fixed_size_list(type_) else None)
        type_ = type_.value_type
    if dtype := stored_dtype(type_):
        match sizes:
            case []:
                return Request(field.name, dtype, Layout.FIXED)
            case [None]:
                return Request(field.name, dtype, Layout.ROWS)
            case [int(size)]:
                return Request(field.name, dtype, Layout.FIXED, (size,))
            case [None, None]:
                return Request(field.name, dtype, Layout.RAGGED_STEPS)
            case [None, int(size)]:
                return Request(field.name, dtype, Layout.STEPS, (size,))
    raise TypeError(f"column {field.name!r} is {field.type}, which no feature can be read as")


def _misfit(cause: str, row: int | np.integer | None) -> errors.InvalidArgumentError:
    return errors.InvalidArgumentError(cause).at_row(int(row or 0))


def _check_featureless(records: Strings, rows: np.ndarray) -> None:
    """The parser skips unknown fields, so another kind of message would become a row of nulls."""

    def has_others(last: int) -> bool:
        survey = Survey()
        survey.add(records[rows[: last + 1]])
        return survey.others > 0

    if len(rows) and has_others(len(rows)):
        raise _misfit(NOT_AN_EXAMPLE, rows[bisect_left(range(len(rows)), True, key=has_others)])


def _array(
    type_: pa.DataType, values: Value, splits: list[np.ndarray], valid: np.ndarray | None
) -> pa.Array:
    """`splits` has an item for each level of variable length. An error's `row` is an index here."""
    if not is_list(type_):
        return _narrowed(_wide(values.reshape(-1), valid), type_)
    if pa.types.is_fixed_size_list(type_):
        count, buffers = len(values), []
        bounds = np.arange(count + 1) * type_.list_size
        inner_valid = None if valid is None else valid.repeat(type_.list_size)
    else:
        bounds, inner_valid = splits[0], None
        offsets = _wide(bounds).cast(pa.int32() if pa.types.is_list(type_) else pa.int64())
        count, buffers = len(bounds) - 1, offsets.buffers()[1:]
    try:
        items = _array(type_.value_type, values, splits[1:], inner_valid)
    except errors.InvalidArgumentError as error:
        raise _misfit(error.message, bounds.searchsorted(error.row or 0, "right") - 1) from None
    return pa.Array.from_buffers(type_, count, [_bitmap(valid), *buffers], children=[items])


def _bitmap(valid: np.ndarray | None) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))


def _wide(values: Value, valid: np.ndarray | None = None) -> pa.Array:
    """Flat values as an array of int64, float32 or large_binary. Numbers are not copied."""
    if isinstance(values, Strings):
        type_, parts = pa.large_binary(), [splits_of(values.lengths), values.joined()]
    else:
        type_, parts = pa.from_numpy_dtype(values.dtype), [values]
    return pa.Array.from_buffers(type_, len(values), [_bitmap(valid), *map(pa.py_buffer, parts)])


def _narrowed(wide: pa.Array, type_: pa.DataType) -> pa.Array:
    narrow = _exactly_as(wide, type_)
    if narrow is not None:
        return narrow
    row = bisect_left(
        range(len(wide)), True, key=lambda n: _exactly_as(wide[: n + 1], type_) is None
    )
    raise _misfit(f"the value {wide[row].as_py()!r:.60} does not fit the type {type_}", row)


def _exactly_as(wide: pa.Array, type_: pa.DataType) -> pa.Array | None:
    """The same values in another type, or None if that would change one."""
    if wide.type == type_:
        return wide
    if pa.types.is_null(type_):
        return pa.nulls(len(wide)) if wide.null_count == len(wide) else None
    try:
        if pa.types.is_dictionary(type_):
            plain = _exactly_as(wide, type_.value_type)
            return None if plain is None else plain.dictionary_encode().cast(type_)
        narrow = wide.cast(type_)
    except pa.ArrowInvalid:
        return None
    if type_ not in (pa.bool_(), pa.float16()):
        return narrow
    # Arrow checks every cast but these.
    before, after = (each.drop_null().to_numpy() for each in (wide, narrow.cast(wide.type)))
    return narrow if np.array_equal(before, after, equal_nan=True) else None
