"""Examples to a .npz archive of plain arrays, which loads without pickle. Memory is bounded.

A feature of one length in all records is an array with a row for each. Any other has its values
flat, and `NAME.row_splits`. Strings are bytes end to end, with `NAME.byte_splits`.
"""

from __future__ import annotations

import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO, Any

import numpy as np

from headrace import errors, records
from headrace.records.examples import ExampleParser, Layout, Parsed, Request, Survey
from headrace.records.examples.survey import NOT_AN_EXAMPLE
from headrace.tools.contents import add_and_find_others, requests_for
from headrace.tools.npy import write_header
from headrace.tools.scanning import Piece, Scan, check_same_count, unobserved
from headrace.values.strings import Strings


def write_npz(scan: Scan, paths: Sequence[str], output: str) -> tuple[int, list[str]]:
    """Write the archive, and return the number of records and the arrays' names."""
    survey = survey_of_examples(scan._replace(progress=unobserved).pieces(paths))
    total, count = survey.examples + survey.sequence_examples, 0
    parser = ExampleParser(requests_for(survey), sequences=survey.sequence_examples > 0)
    with tempfile.TemporaryFile() as file:
        spool = _Spool(file)
        features = [_Feature(request, survey, spool) for request in parser.requests]
        for piece in scan._replace(most_records=4096).pieces(paths):
            parsed = parser.parse(piece.records)
            for number, feature in enumerate(features):
                feature.add(parsed, number)
            count += len(piece.records)
        check_same_count(total, count)
        with records.replacing(output) as target, zipfile.ZipFile(target, "w") as archive:
            spool.copy_to(archive)
    return count, list(spool.arrays)


def survey_of_examples(pieces: Iterable[Piece]) -> Survey:
    """The survey of records that must all be Examples, and agree on each feature's kind."""
    survey = Survey()
    for piece in pieces:
        if (others := add_and_find_others(survey, piece.records)).any():
            raise piece.block.error_at(piece.path, int(others.argmax()), NOT_AN_EXAMPLE)
        for name, facts in [*survey.features.items(), *survey.feature_lists.items()]:
            if len(facts.dtypes) > 1:
                kinds = " and ".join(dtype.name for dtype in facts.dtypes)
                raise errors.InvalidArgumentError(
                    f"{piece.path}: feature {name!r} has both {kinds} values, "
                    f"by record {piece.block.first_number + len(piece.records) - 1}"
                )
    return survey


class _Array:
    """An array that grows along its first axis, in stretches of a file that others share."""

    def __init__(self, file: IO[bytes], dtype: Any, row_shape: tuple[int, ...]) -> None:
        self._file = file
        self._dtype = np.dtype(dtype)
        self._row_shape = row_shape
        self._stretches: list[tuple[int, int]] = []
        self._rows = 0
        self._last_split = 0

    def extend(self, values: np.ndarray) -> None:
        self._stretches.append((self._file.tell(), values.nbytes))
        self._file.write(np.ascontiguousarray(values).data)
        self._rows += len(values.reshape(-1, *self._row_shape))

    def extend_splits(self, lengths: np.ndarray) -> None:
        self.extend(self._last_split + lengths.cumsum())
        self._last_split += int(lengths.sum())

    def copy_to(self, target: IO[bytes]) -> None:
        write_header(target, self._dtype, (self._rows, *self._row_shape))
        for offset, size in self._stretches:
            self._file.seek(offset)
            target.write(self._file.read(size))


class _Spool:
    """The arrays by name. A zip archive takes one at a time, but the records fill all at once."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.arrays: dict[str, _Array] = {}

    def array(self, name: str, dtype: Any, row_shape: tuple[int, ...] = ()) -> _Array:
        if name in self.arrays or not name.isprintable():
            cause = "two would have that name" if name in self.arrays else "it is not plain text"
            raise errors.InvalidArgumentError(f"an array cannot be named {name!r}: {cause}")
        self.arrays[name] = _Array(self._file, dtype, row_shape)
        return self.arrays[name]

    def splits(self, name: str) -> _Array:
        array = self.array(name, np.int64)
        array.extend(np.zeros(1, np.int64))
        return array

    def copy_to(self, archive: zipfile.ZipFile) -> None:
        for name, array in self.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                array.copy_to(member)


class _Feature:
    """The arrays that one feature needs."""

    def __init__(self, request: Request, survey: Survey, spool: _Spool) -> None:
        name, in_steps = str(request.name), request.layout == Layout.RAGGED_STEPS
        facts = (survey.feature_lists if in_steps else survey.features)[name]
        everywhere = facts.present == survey.examples + survey.sequence_examples
        even = everywhere and not in_steps and facts.min_length == facts.max_length > 0
        numeric = request.dtype.is_numeric
        if in_steps and name in survey.features:
            name = f"feature_lists/{name}"
        row_shape = (facts.max_length,) if even and numeric and facts.max_length > 1 else ()
        has_rows = even and (numeric or facts.max_length == 1)
        self._values = spool.array(name, request.dtype.numpy if numeric else np.uint8, row_shape)
        self._byte_splits = None if numeric else spool.splits(f"{name}.byte_splits")
        self._step_splits = spool.splits(f"{name}.step_splits") if in_steps else None
        self._row_splits = None if has_rows else spool.splits(f"{name}.row_splits")
        self._present = None if everywhere else spool.array(f"{name}.present", bool)

    def add(self, parsed: Parsed, number: int) -> None:
        values = parsed.values[number]
        self._values.extend(values.joined() if isinstance(values, Strings) else values)
        if self._byte_splits:
            self._byte_splits.extend_splits(values.lengths)
        if self._step_splits:
            self._step_splits.extend_splits(np.diff(parsed.step_splits[number]))
        if self._row_splits:
            self._row_splits.extend_splits(np.diff(parsed.splits[number]))
        if self._present:
            self._present.extend(parsed.present[:, number])
