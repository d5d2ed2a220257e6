"""What the start of CSV files says about their columns: names and dtypes."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from headrace import errors
from headrace.data.csv.rows import CsvDataset
from headrace.data.iterator import Iterator
from headrace.graph.graph import building
from headrace.kernels import _numbers
from headrace.records.csv import CsvFormat, other_delimiter, outside_quotes
from headrace.values import dtypes
from headrace.values.dtypes import DType
from headrace.values.strings import Strings

_NARROWEST_FIRST = (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64, dtypes.string)
_ROWS_AT_A_TIME = 4096

TITLE_ADVICE = "If a title or a note stands above the header, remove it: the header must come first"


class Tables(NamedTuple):
    """Files, and how they are written."""

    paths: list[str]
    compression: Any
    header: bool
    delimiter: str
    quotes: bool
    na_value: str
    encoding: str

    @property
    def transcoded_from(self) -> str | None:
        """The encoding, unless its commas and digits are ASCII's, so that its bytes can stay."""
        return None if ",0".encode(self.encoding).endswith(b",0") else self.encoding

    def rows(self, names: Any, defaults: Sequence[Any], columns: Any = None) -> CsvDataset:
        """The rows of some of the files."""
        dialect = self.header, self.delimiter, self.quotes, self.na_value
        return CsvDataset(
            names,
            defaults,
            self.compression,
            None,
            *dialect,
            columns,
            encoding=self.transcoded_from,
        )


def column_names(tables: Tables) -> list[str]:
    """The names in the header, which must be the same in all the files."""
    first, *others = tables.paths
    names = _header(tables, first)
    for path in others:
        if (theirs := _header(tables, path)) != names:
            raise ValueError(f"{path} has the columns {theirs}, but {first} has {names}")
    return names


def _header(tables: Tables, path: str) -> list[str]:
    dialect = tables.delimiter, tables.quotes
    layout = CsvFormat.of(tables.compression, False, *dialect, tables.transcoded_from)
    with layout.open(path) as file:
        block, below = file.read(1, 1), None
        with suppress(errors.OpError):  # It comes again when the rows are read.
            below = file.read(1, 1)
    if block is None:
        raise ValueError(f"{path} is empty, so it has no header")
    try:
        row = block.records.item().decode("utf-8" if tables.transcoded_from else tables.encoding)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: the header is not {error.encoding}; pass its encoding") from None
    quoting: Any = csv.QUOTE_MINIMAL if tables.quotes else csv.QUOTE_NONE
    names = next(csv.reader([row], delimiter=tables.delimiter, quoting=quoting))
    if other := other_delimiter(block.records.item(), layout.delimiter, layout.quotes):
        raise ValueError(
            f"{path}: the header {row[:200]!r} has no {tables.delimiter!r}. If it has several "
            f"names, pass field_delim={other.decode()!r}; if it is one name, pass column_names"
        )
    if below and _has_semicolons(block.records.item(), below.records.item(), layout.delimiter):
        raise ValueError(
            f"{path}: semicolons seem to part the header {row[:200]!r} and the row below it. If "
            "so, pass field_delim=';'; if they belong to the names, pass column_names"
        )
    return names


def _has_semicolons(header: bytes, row: bytes, delimiter: bytes) -> bool:
    """A comma in a name and a decimal comma below it would pass for a delimiter."""
    header, row = outside_quotes(header), outside_quotes(row)
    return delimiter == b"," and row.count(b";") == header.count(b";") >= max(header.count(b","), 1)


def column_dtypes(
    tables: Tables, count: int, row_count: int | None, ignore_errors: bool
) -> list[DType]:
    """For each column, the narrowest dtype that holds its values in the first rows."""
    found: list[DType | None] = [None] * count
    with building(None):
        rows = tables.rows(tables.paths, [""] * count)
        sound = rows.ignore_errors() if ignore_errors else rows
        sample = sound.take(-1 if row_count is None else row_count).batch(_ROWS_AT_A_TIME)
        try:
            for batch in Iterator(sample.stage):
                found = [_widened(*pair) for pair in zip(found, batch, strict=True)]
        except errors.InvalidArgumentError as error:
            advice = f" {TITLE_ADVICE}" if tables.header and count == 1 else ""
            raise ValueError(f"cannot find the columns' dtypes: {error.message}{advice}") from None
    return [dtype or dtypes.string for dtype in found]


def _widened(dtype: DType | None, column: Any) -> DType | None:
    fields: Strings = column.known[column.known.lengths > 0]
    if not fields.size:
        return dtype
    candidates = _NARROWEST_FIRST[_NARROWEST_FIRST.index(dtype or dtypes.int32) :]
    return next(each for each in candidates if each is dtypes.string or _holds(each, fields))


def _holds(dtype: DType, fields: Strings) -> bool:
    numbers = np.empty(fields.size, dtype.numpy)
    if _numbers.parse(*fields.spans(), numbers, False) >= 0:
        return False
    # As in TensorFlow, "nan", "inf" and hexadecimal are text here, although floats can read them.
    return bool((numbers < np.inf).all()) and b"x" not in fields.joined().tobytes().lower()
