"""Rows of CSV as one tensor for each column."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from headrace.errors import InvalidArgumentError
from headrace.graph.batching import PerItem
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Outs, integer, text, tuple_of
from headrace.graph.tensor import Tensor
from headrace.kernels import _csv, _numbers
from headrace.kernels._csv import Fault
from headrace.ops.strings import csv_advice
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.strings import Strings

_FIELD_TYPES = (dtypes.float32, dtypes.float64, dtypes.int32, dtypes.int64, dtypes.string)
_FAULTS = {
    Fault.BARE_QUOTE: "has a quote, but does not start with one",
    Fault.BARE_LINE_BREAK: "has a line break, but is not in quotes",
    Fault.LONE_QUOTE: "has a quote that neither ends it nor is doubled",
    Fault.OPEN_QUOTE: "has no closing quote",
}


class DecodeCSV(PerItem):
    """A tensor for each column. Its default gives its dtype; an empty default makes it required."""

    records = In(dtypes.string)
    record_defaults = In(_FIELD_TYPES, many=True)
    field_delim = Attr(text, ",")
    use_quote_delim = Attr(bool, True)
    na_value = Attr(text, "")
    select_cols = Attr(tuple_of(integer), ())
    output = Outs()
    most_fields: Any = 0
    blank_is_field = False

    def infer(self, records: Tensor, *defaults: Tensor) -> list[Spec]:
        if len(_encoded(self.field_delim)) != 1:
            raise ValueError(f"field_delim must be one byte, not {self.field_delim!r}")
        check_selection(self.select_cols, len(defaults))
        for default in defaults:
            default.shape.with_rank_at_most(1)
        return [(default.dtype, records.shape) for default in defaults]

    def compute(self, records: Strings, *defaults: Value) -> list[Value]:
        if any(default.size > 1 or default.ndim > 1 for default in defaults):
            raise ValueError("each of record_defaults must have one value, or none")
        rows = records.reshape(-1)
        fields = self._fields(rows, len(defaults))
        return [
            self._column(rows, fields, at, default).reshape(records.shape)
            for at, default in enumerate(defaults)
        ]

    def _fields(self, rows: Strings, count: int) -> Strings:
        """Each field at [column, row]. One that has doubled quotes has its length negated."""
        starts, lengths = np.empty((2, count, rows.size), np.int64)
        dialect = _encoded(self.field_delim)[0], self.use_quote_delim, _encoded(self.na_value)
        selected = np.array(self.select_cols, np.int64)
        outputs: Any = starts, lengths, self.most_fields, self.blank_is_field
        fault, row, seen = _csv.find_fields(*rows.spans(), *dialect, selected, *outputs)
        if fault == Fault.WRONG_COUNT:
            wanted = f"at least {selected[-1] + 1}" if selected.size else count
            if selected.size and 0 < self.most_fields < seen:
                wanted = f"at most {self.most_fields}"
            raise self._error(rows, row, count, f"expected {wanted} fields, but found {seen}")
        if fault:
            raise self._error(rows, row, count, f"field {seen} {_FAULTS[Fault(fault)]}")
        return Strings(rows.data, starts, lengths)

    def _column(self, rows: Strings, fields: Strings, at: int, default: Value) -> Value:
        column, number = _unescaped(fields[at]), self.select_cols[at] if self.select_cols else at
        if default.size == 0 and not column.lengths.all():
            cause = f"field {number} is empty, and has no default"
            raise self._error(rows, int(column.lengths.argmin()), len(fields), cause)
        if type(default) is Strings:
            if not default.lengths.any() or column.lengths.all():
                return column
            return _with_items(column, column.lengths == 0, default.reshape(()))
        numbers = np.full(column.size, default.item() if default.size else 0, default.dtype)
        if (row := _numbers.parse(*column.spans(), numbers, True)) >= 0:
            found = column[row].item()
            cause = f"field {number} is not a valid {default.dtype}: {found[:80]!r}"
            raise self._error(rows, row, len(fields), cause, found)
        return numbers

    def _error(
        self, rows: Strings, row: int, count: int, cause: str, field: bytes = b""
    ) -> InvalidArgumentError:
        line = rows[row].item()
        needed = self.select_cols[-1] + 1 if self.select_cols else count
        advice = csv_advice.for_row(line, _encoded(self.field_delim), needed, field)
        message = f"DecodeCSV: {cause}, in the row {line[:200]!r}. {advice}"
        return InvalidArgumentError(message.strip()).at_row(row)


class DecodeCSVRows(DecodeCSV):
    """DecodeCSV for the rows of a CsvDataset, which may have `most_fields` unless that is 0."""

    most_fields = Attr(integer, 0)
    blank_is_field = True


def check_selection(columns: Any, defaults: int) -> None:
    """Raise ValueError unless `columns` is empty, or names one column for each default."""
    if len(columns) not in (0, defaults):
        raise ValueError(
            f"select_cols has {len(columns)} columns, but there are {defaults} defaults"
        )
    if any(before >= after for before, after in pairwise([-1, *columns])):
        raise ValueError(f"select_cols must rise, from 0 or more, but it is {list(columns)}")


def _encoded(setting: str) -> bytes:
    return setting.encode(errors="surrogateescape")


def _unescaped(column: Strings) -> Strings:
    if not (escaped := np.flatnonzero(column.lengths < 0)).size:
        return column
    lengths = np.abs(column.lengths)
    own = Strings(column.data, column.starts, lengths).copy()
    shortened = lengths[escaped]
    _csv.undouble(own.data, own.starts[escaped], shortened)
    lengths[escaped] = shortened
    return Strings(own.data, own.starts, lengths)


def _with_items(strings: Strings, where: np.ndarray, items: Strings) -> Strings:
    def put(old: np.ndarray, new: np.ndarray) -> np.ndarray:
        changed = old.copy()
        changed[where] = new
        return changed

    return arrays.rearranged(put, strings, items)
