"""The parser and the survey of Examples and SequenceExamples."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any

from inputs import columns, mutated, size
from outcomes import attempt
from wire import DELIMITED, FIXED32, VARINT, Writer

from headrace.records.examples import ExampleParser, Layout, Request, Survey
from headrace.values.dtypes import as_dtype

_LISTS = {"string": (1, DELIMITED), "float32": (2, FIXED32), "int64": (3, VARINT)}
_SHAPES = {
    Layout.FIXED: [(), (), (), (), (1,), (2,), (0,), (2, 3), (40,)],
    Layout.ROWS: [(), (), (2,), (2, 3)],
    Layout.STEPS: [(), (0,), (2,), (20,)],
    Layout.RAGGED_STEPS: [()],
}


def _feature(writer: Writer, dtype: str, layout: int, shape: tuple[int, ...]) -> list[bytes]:
    """The fields of a Feature that mostly fits the request."""
    rng, count = writer.rng, math.prod(shape)
    if layout in (Layout.ROWS, Layout.RAGGED_STEPS):
        count *= size(rng, 4 if dtype == "string" or count > 2 else 128)
    if writer.is_odd():
        dtype, count = rng.choice([*_LISTS]), size(rng, 8)
    number, wire_type = _LISTS[dtype]
    return [] if writer.is_odd() else [writer.message(number, writer.values(1, wire_type, count))]


def _record(rng: Random, requests: list[tuple]) -> bytes:
    writer, features, feature_lists = Writer(rng), [], []
    for name, dtype, layout, shape, _ in requests:
        if writer.is_odd():
            continue
        if layout < Layout.STEPS:
            entries, value = features, _feature(writer, dtype, layout, shape)
        else:
            steps = [_feature(writer, dtype, layout, shape) for _ in range(size(rng, 4))]
            entries, value = feature_lists, [writer.message(1, step) for step in steps]
        key = writer.field(1, DELIMITED, name)
        entries.append(writer.message(1, [key, writer.message(2, value)]))
    rng.shuffle(features)
    maps = [writer.message(1, features)]
    if feature_lists:
        maps.append(writer.message(2, feature_lists))
    return mutated(rng, writer.joined(maps), 0.2)


def generate(rng: Random) -> dict[str, Any]:
    layouts = range(rng.choice([1, 2, 4]))
    prefix = b"k" * size(rng, 16)
    names = sorted({prefix + rng.randbytes(size(rng, 24)) for _ in range(1 + size(rng, 8))})
    requests = []
    for name in names:
        layout = rng.choice(layouts)
        shape = rng.choice(_SHAPES[layout])
        requests.append((name, rng.choice([*_LISTS]), layout, shape, rng.random() < 0.2))
    return {
        "records": [_record(rng, requests) for _ in range(rng.randint(1, 3))],
        "requests": [request for request in requests if rng.random() < 0.85],
        "sequences": rng.random() < 0.2,
        "exhaustive": rng.random() < 0.1,
    }


def run(records: list[bytes], requests: list[tuple], sequences: bool, exhaustive: bool) -> Iterator:
    wanted = [
        Request(name, as_dtype(dtype), Layout(layout), shape, required)
        for name, dtype, layout, shape, required in requests
    ]
    parser, survey = ExampleParser(wanted, sequences, exhaustive), Survey()
    for column in columns(records):
        yield attempt(parser.parse, column)
        survey.add(column)
    yield survey.examples, survey.sequence_examples, survey.features, survey.feature_lists
