"""`CsvDataset`: a tuple of scalars for each row."""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from headrace import errors
from headrace.arrays import get_static_value
from headrace.data.dataset import Dataset
from headrace.data.readers import FileDataset
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.ops.strings.csv import DecodeCSVRows
from headrace.records.csv import CsvFormat
from headrace.typing import TensorLike
from headrace.values.dtypes import DType
from headrace.values.names import unsupported


class CsvDataset(FileDataset):
    """The rows of CSV files, as RFC 4180 has them. After a bad row it reads on.

    Each of `record_defaults` stands for a field that is empty or `na_value`, and gives its
    column's dtype. A dtype in its place makes the field required. A byte-order mark and blank
    lines are passed over, and gzip is recognised. With an `encoding`, the strings come as UTF-8.
    `buffer_size` is only a hint.
    """

    def __init__(
        self,
        filenames: TensorLike | os.PathLike[str] | Dataset,
        record_defaults: Sequence[Any],
        compression_type: TensorLike | None = None,
        buffer_size: TensorLike | None = None,
        header: TensorLike = False,
        field_delim: TensorLike = ",",
        use_quote_delim: TensorLike = True,
        na_value: TensorLike = "",
        select_cols: TensorLike | None = None,
        exclude_cols: TensorLike | None = None,
        *,
        encoding: str | None = None,
    ) -> None:
        defaults = [_default(each) for each in record_defaults]
        delimiter, quotes = (
            _fixed(field_delim, "field_delim"),
            _fixed(use_quote_delim, "use_quote_delim"),
        )
        columns, most = _columns(len(defaults), select_cols, exclude_cols)
        rows: Any = partial(CsvFormat.of, encoding=encoding, one_column=columns == [0])
        dialect = {"header": header, "delimiter": delimiter, "quotes": quotes}
        super().__init__(filenames, None, rows, compression=compression_type, **dialect)
        settings = {
            "field_delim": delimiter,
            "use_quote_delim": quotes,
            "na_value": _fixed(na_value, "na_value"),
            "select_cols": columns if most != len(defaults) else None,
            "most_fields": most,
        }

        def fields(row: Tensor) -> tuple[Tensor, ...]:
            try:
                return tuple(DecodeCSVRows.apply(row, defaults, **settings))
            except ValueError as error:
                raise errors.InvalidArgumentError(str(error)) from None

        self.stage = Dataset(self.stage).map(fields).stage


def _default(given: Any) -> Tensor:
    default = to_tensor([], given) if isinstance(given, DType) else to_tensor(given)
    if (default.shape.num_elements() or 0) > 1:
        raise errors.InvalidArgumentError(f"a column has one default or none, and not {given!r}")
    return default


def _fixed(given: Any, name: str) -> Any:
    if (value := get_static_value(given)) is None:
        raise unsupported("CsvDataset", f"a {name} that is not known in advance")
    return value


def _columns(count: int, select_cols: Any, exclude_cols: Any) -> tuple[list[int], int]:
    """The columns to read, and the most fields that a row may have, or 0 for any number."""
    selected, excluded = (
        [] if given is None else list(map(int, _fixed(given, "list of columns")))
        for given in (select_cols, exclude_cols)
    )
    if not count:
        raise errors.InvalidArgumentError("record_defaults must describe at least one column")
    if selected and excluded:
        raise errors.InvalidArgumentError("give select_cols or exclude_cols, but not both")
    if any(before >= after for before, after in itertools.pairwise([-1, *excluded])):
        raise errors.InvalidArgumentError(f"exclude_cols must rise from 0 or more: {excluded}")
    if selected:
        return selected, 0
    others = (column for column in itertools.count() if column not in excluded)
    *columns, first_unwanted = itertools.islice(others, count + 1)
    return columns, first_unwanted
