"""Works out a schema from the records themselves."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import pyarrow as pa

from headrace import errors, limits
from headrace.arrow.kinds import ARROW_TYPES
from headrace.records import Block, TFRecordFormat, files
from headrace.records.examples import FeatureFacts, Survey
from headrace.records.examples.kinds import KIND_NAMES, KIND_OF
from headrace.records.examples.survey import NOT_AN_EXAMPLE
from headrace.records.record_file import ENDED, MAX_RUN
from headrace.records.splits import first_numbers
from headrace.values.dtypes import DType
from headrace.values.strings import Strings

SAMPLE_FILES = 32
SAMPLE_RECORDS = 50_000
SAMPLE_BYTES = 32 << 20

_SECTIONS = ("feature", "feature list")

_Kinds = dict[tuple[str, str], tuple[DType, ...]]
"""The kinds that were seen, by section and name."""


def inferred_schema(
    paths: Sequence[str], format_: TFRecordFormat, columns: Sequence[str] | None, sample: bool
) -> pa.Schema:
    """A field for each feature, or each of `columns`, in a sample or in all of the records."""
    for path in paths:
        if not files.is_url(path) and not os.path.isfile(path.removeprefix("file://")):
            raise errors.FailedPreconditionError(
                f"{path} can be read only once, so its schema cannot be inferred: pass schema="
            )
    survey = Survey()
    known: _Kinds = {}
    for path, block in _sampled(paths, format_) if sample else _everything(paths, format_):
        survey.add(block.records)
        if _flaw(survey, known, columns):
            raise block.error_at(path, *_first_flaw(block.records, known, columns))
        known = _kinds(survey, columns)
    types = {name: _column_type(facts) for name, facts in survey.features.items()}
    for name, facts in survey.feature_lists.items():
        types[name] = pa.list_(pa.list_(_value_type(facts)))
    return pa.schema([(name, types[name]) for name in sorted({name for _, name in known})])


def _everything(paths: Sequence[str], format_: TFRecordFormat) -> Iterator[tuple[str, Block]]:
    for path in paths:
        for block in _first_blocks(path, format_, ENDED, ENDED):
            yield path, block


def _sampled(paths: Sequence[str], format_: TFRecordFormat) -> Iterator[tuple[str, Block]]:
    count = min(len(paths), SAMPLE_FILES)
    for number in first_numbers(len(paths), count):
        path = paths[number]
        try:
            for block in _first_blocks(
                path, format_, SAMPLE_RECORDS // count, SAMPLE_BYTES // count
            ):
                yield path, block
        except errors.DataLossError as damage:
            # The reader reports later damage in its place, after the intact records.
            if damage.position is None or damage.position.number == 0:
                raise


def _first_blocks(path: str, format_: TFRecordFormat, count: int, size: int) -> Iterator[Block]:
    with format_.open(path, stop=size) as file:
        while (left := count - file.position.number) and (
            block := file.read(min(left, MAX_RUN), min(size, limits.chunk_bytes))
        ):
            yield block


def _kinds(survey: Survey, columns: Sequence[str] | None) -> _Kinds:
    return {
        (section, name): facts.dtypes
        for section, features in zip(
            _SECTIONS, [survey.features, survey.feature_lists], strict=True
        )
        for name, facts in features.items()
        if columns is None or name in columns
    }


def _flaw(survey: Survey, known: _Kinds, columns: Sequence[str] | None) -> str | None:
    """Why no schema can describe both the surveyed records and those that `known` came from."""
    if survey.others:
        return NOT_AN_EXAMPLE
    seen = _kinds(survey, columns)
    for (section, name), dtypes in seen.items():
        kinds = sorted({KIND_NAMES[KIND_OF[d]] for d in dtypes + known.get((section, name), ())})
        if len(kinds) > 1:
            return (
                f"{section} {name!r} holds both {' and '.join(kinds)}, but a column has one type; "
                "leave it out with columns= or schema="
            )
        if all((each, name) in seen or (each, name) in known for each in _SECTIONS):
            return f"{name!r} is both a feature and a feature list; choose one with schema="
        if name.encode(errors="replace").decode() != name:
            return f"the name of {section} {name!r} is not UTF-8; leave it out with columns="
        if "\0" in name:
            return f"Arrow would cut the name {name!r} at its NUL; leave it out with columns="
    return None


def _first_flaw(records: Strings, known: _Kinds, columns: Sequence[str] | None) -> tuple[int, str]:
    def flaw_up_to(row: int) -> str:
        survey = Survey()
        survey.add(records[: row + 1])
        return _flaw(survey, known, columns) or ""

    row = bisect_left(range(len(records)), True, key=lambda row: bool(flaw_up_to(row)))
    return row, flaw_up_to(row)


def _value_type(facts: FeatureFacts) -> pa.DataType:
    return ARROW_TYPES[facts.dtypes[0]] if facts.dtypes else pa.null()


def _column_type(facts: FeatureFacts) -> pa.DataType:
    is_scalar = not facts.dtypes or facts.min_length == facts.max_length == 1
    return _value_type(facts) if is_scalar else pa.list_(_value_type(facts))
