import pickle
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conformance import make
from google.protobuf.message import DecodeError

import headrace as tf
from headrace.records.examples import ExampleParser, Layout, Request, Survey
from headrace.values.strings import Strings

KINDS = {"bytes_list": tf.string, "float_list": tf.float32, "int64_list": tf.int64}
NAMES = ["", "a", "id_1", "id_10", "eight___", "sixteen_________", "k" * 130, "größe"]
NAMES += [f"the/same/{middle}/at/both/ends" for middle in "xy"]
KIND_BY_NAME = {name: list(KINDS)[at % 3] for at, name in enumerate(NAMES)}
UNKNOWN_FIELDS = [b"\x48\x96\x01", make.field(9, b"x"), b"\x4d1234", b"\x4b\x08\x01\x4b\x4c\x4c"]


def parse(records, *requests, **options):
    return ExampleParser(requests, **options).parse(Strings.from_bytes(records))


def listed(values):
    """Floats as their bits, with all NaNs alike, since protobuf does not keep theirs."""
    if isinstance(values, Strings):
        return values.to_bytes()
    if values.dtype == np.float32:
        return np.where(np.isnan(values), 0xFFFFFFFF, values.view(np.uint32)).tolist()
    return values.tolist()


class Writer:
    """Writes valid messages in all the ways that the wire format allows."""

    def __init__(self, seed, oddness):
        self.random = random.Random(seed)
        self.oddness = oddness

    def seldom(self):
        return self.random.random() < self.oddness

    def extra(self):
        return self.random.choice(UNKNOWN_FIELDS) if self.seldom() else b""

    def field(self, number, body):
        size = make.varint(len(body))
        if self.seldom():
            size = size[:-1] + bytes([size[-1] | 0x80, 0])
        return bytes([number << 3 | 2]) + size + body

    def run(self, kind, count):
        if kind == "bytes_list":
            sizes = self.random.choices([0, 1, 5, 200], k=count)
            return b"".join(self.field(1, self.random.randbytes(size)) for size in sizes)
        if kind == "float_list":
            tag, items = b"\x0d", [struct.pack("<f", self.random.random()) for _ in range(count)]
        else:
            most = self.random.choice([7, 14, 28, 64])
            widths = [self.random.randint(1, most) for _ in range(count)]
            tag, items = b"\x08", [make.varint(self.random.getrandbits(bits)) for bits in widths]
        if self.seldom():
            return b"".join(tag + item for item in items)
        return self.field(1, b"".join(items))

    def value_list(self, kind):
        counts = self.random.choices([0, 1, 1, 1, 3, 70], k=1 + self.seldom())
        body = b"".join(self.run(kind, count) + self.extra() for count in counts)
        return self.field(list(KINDS).index(kind) + 1, body)

    def feature(self, kind):
        earlier = self.value_list(self.random.choice(list(KINDS))) if self.seldom() else b""
        return b"" if self.seldom() else earlier + self.value_list(kind) + self.extra()

    def feature_list(self, kind):
        steps = [self.field(1, self.feature(kind)) for _ in range(self.random.randrange(4))]
        return b"".join(steps) + self.extra()

    def map(self, number, value):
        entries = []
        for name in self.random.choices(NAMES, k=self.random.randrange(7)):
            parts = [self.field(2, value(KIND_BY_NAME[name])) for _ in range(1 + self.seldom())]
            parts.insert(len(parts) if self.seldom() else 0, self.field(1, name.encode()))
            entries.append(self.field(1, b"".join(parts)) + self.extra())
        return self.field(number, b"".join(entries))

    def record(self):
        more = self.record() if self.seldom() else b""
        return self.map(1, self.feature) + self.extra() + self.map(2, self.feature_list) + more

    def mutated(self):
        record = bytearray(self.record())
        at = self.random.randrange(len(record))
        record[at : at + self.random.randrange(3)] = self.random.randbytes(self.random.randrange(3))
        return bytes(record)


EVERYTHING = ExampleParser(
    [
        Request(name, KINDS[KIND_BY_NAME[name]], layout)
        for layout in (Layout.ROWS, Layout.RAGGED_STEPS)
        for name in NAMES
    ]
)


def by_headrace(records):
    """For each record, the values or steps of every request, with None where it is absent."""
    parsed = EVERYTHING.parse(Strings.from_bytes(records))
    columns = []
    for values, splits, steps, present in zip(*parsed[:3], parsed.present.T, strict=True):
        items = listed(values)
        if steps is not None:
            items = [items[steps[at] : steps[at + 1]] for at in range(len(steps) - 1)]
        rows = [items[splits[at] : splits[at + 1]] for at in range(len(records))]
        columns.append([row if there else None for row, there in zip(rows, present, strict=True)])
    return [list(row) for row in zip(*columns, strict=True)]


def by_protobuf(message):
    """The same for one message. A Feature of the wrong kind is a TypeError."""

    def values(name, feature):
        kind = feature.WhichOneof("kind")
        if kind not in (None, KIND_BY_NAME[name]):
            raise TypeError(kind)
        items = kind and list(getattr(feature, kind).value)
        return listed(np.float32(items)) if kind == "float_list" else items

    context, lists = message.context.feature, message.feature_lists.feature_list
    return [values(name, context[name]) if name in context else None for name in NAMES] + [
        [values(name, step) or [] for step in lists[name].feature] if name in lists else None
        for name in NAMES
    ]


@pytest.mark.parametrize("oddness", [0, 0.15])
def test_generated_messages_parse_as_in_protobuf(either_path, oddness):
    writer = Writer(1, oddness)
    records = [writer.record() for _ in range(250)]
    expected = [by_protobuf(tf.train.SequenceExample.FromString(record)) for record in records]
    assert by_headrace(records) == expected
    assert [by_headrace([record])[0] for record in records[:50]] == expected[:50]


def test_mutated_messages_parse_as_in_protobuf_or_fail(either_path):
    writer, outcomes = Writer(2, 0), []
    for _ in range(1000):
        record = writer.mutated()
        try:
            (found,) = by_headrace([record])
        except tf.errors.InvalidArgumentError:
            found = None
        Survey().add(Strings.from_bytes([record]))
        try:
            message = tf.train.SequenceExample.FromString(record)
            size = message.ByteSize()
            message.DiscardUnknownFields()
            if message.ByteSize() < size:
                continue  # Protobuf may have set values aside, which headrace refuses to do.
            expected = by_protobuf(message)
        except DecodeError:
            continue  # The damage may lie in a feature that nobody asked for.
        except TypeError:
            expected = None
        assert found == expected, record
        outcomes.append(found)
    assert len(outcomes) > 200


@pytest.mark.parametrize("oddness", [0, 0.15])
def test_fixed_scalars_equal_lists_of_one_value(oddness):
    writer = Writer(3, oddness)
    records = [writer.record() for _ in range(300)]
    rows = by_headrace(records)
    for at, name in enumerate(NAMES):
        kept = [n for n, row in enumerate(rows) if row[at] is not None and len(row[at]) == 1]
        request = Request(name, KINDS[KIND_BY_NAME[name]], Layout.FIXED, (), required=True)
        (values,) = parse([records[n] for n in kept], request).values
        assert len(kept) > 5
        assert listed(values) == [rows[n][at][0] for n in kept]


@pytest.mark.parametrize("bits", [7, 9, 21, 28, 30, 64])
def test_packed_integers_of_every_length(either_path, bits):
    rng = random.Random(bits)
    for count in [1, 2, 31, 32, 33, 39, 40, 41, 100]:
        numbers = [rng.getrandbits(rng.randint(1, bits)) for _ in range(4 * count)]
        rows = np.array(numbers, np.uint64).view(np.int64).reshape(4, count)
        records = [make.example({"x": row, "y": row}) for row in rows]
        records.insert(2, b"")
        fixed, flat = parse(
            records, Request("x", tf.int64, Layout.FIXED, (count,)), Request("y", tf.int64)
        ).values
        np.testing.assert_array_equal(fixed, np.insert(rows, 2, 0, axis=0))
        np.testing.assert_array_equal(flat, rows.ravel())


@pytest.mark.parametrize("tail", [b"\x80", b"\x80" * 10 + b"\x01", b"\x80" * 40])
@pytest.mark.parametrize("lead", [0, 31, 64])
@pytest.mark.parametrize("layout", [Layout.FIXED, Layout.ROWS])
def test_a_bad_varint_is_an_error(either_path, tail, lead, layout):
    feature = make.field(3, make.field(1, b"\x01" * lead + tail))
    records = [make.field(1, make.entry("x", feature)), make.example({"room": bytes(64)})]
    with pytest.raises(tf.errors.InvalidArgumentError, match="feature 'x' is damaged"):
        parse(records, Request("x", tf.int64, layout))


def test_a_record_cut_anywhere_is_an_error():
    record = make.example({"i": [300], "f": [0.5], "s": b"text"})
    data = np.frombuffer(record * 2, np.uint8)
    parser = ExampleParser([Request("i", tf.int64, Layout.FIXED)])
    for size in range(1, len(record)):
        with pytest.raises(tf.errors.InvalidArgumentError, match="not an Example"):
            parser.parse(Strings(data, np.array([0]), np.array([size])))


def test_values_of_another_wire_type_are_not_dropped():
    doubles = make.field(2, b"\x09" + struct.pack("<d", 1.0))
    with pytest.raises(tf.errors.InvalidArgumentError, match="damaged"):
        parse([make.field(1, make.entry("x", doubles))], Request("x", tf.float32))


@pytest.mark.parametrize(
    ("layout", "context", "lists", "message"),
    [
        (Layout.FIXED, {}, {}, "feature 'x' is required but missing"),
        (Layout.FIXED, {"x": [1]}, {}, "an int64_list of 2 values, but found an int64_list of 1 v"),
        (Layout.FIXED, {"x": b"a"}, {}, "but found a bytes_list of 1 value"),
        (Layout.ROWS, {"x": [1, 2, 3]}, {}, "a multiple of 2 values, but found an int64_list of 3"),
        (Layout.STEPS, {}, {}, "feature list 'x' is required but missing"),
        (Layout.STEPS, {}, {"x": [[1, 2], [0.5]]}, "step 1 of feature list 'x'.*a float_list of 1"),
    ],
)
def test_errors_name_the_row_the_feature_and_the_cause(layout, context, lists, message):
    good = make.sequence_example({"x": [1, 2]}, {"x": [[1, 2]]})
    records = [good, make.sequence_example(context, lists), b"\xff"]
    with pytest.raises(tf.errors.InvalidArgumentError, match=message) as raised:
        parse(records, Request("x", tf.int64, layout, (2,), required=True))
    assert raised.value.row == 1


def test_missing_and_empty_stay_distinct():
    records = [make.example(row) for row in ({}, {"x": None}, {"x": np.int64([])}, {"x": [1]})]
    assert parse(records, Request("x", tf.int64)).present.tolist() == [[0], [0], [1], [1]]


def test_an_exhaustive_parser_refuses_other_features():
    records = [make.example({"x": [1], "none": None}), make.example({"y": [2], "x": [1]})]
    with pytest.raises(tf.errors.InvalidArgumentError, match="'y' is not among") as raised:
        parse(records, Request("x", tf.int64), exhaustive=True)
    assert raised.value.row == 1
    with pytest.raises(tf.errors.InvalidArgumentError, match="'x' is not among"):
        parse([make.sequence_example({}, {"x": [[1]]})], Request("x", tf.int64), exhaustive=True)


def test_strings_point_into_the_records_and_numbers_own_their_memory():
    records = Strings.from_bytes([make.example({"s": b"a\0", "i": [1], "j": [2]})])
    requests = [Request(name, tf.int64, Layout.FIXED) for name in "ij"] + [Request("s", tf.string)]
    first, second, strings = ExampleParser(requests).parse(records).values
    assert strings.data is records.data
    assert strings.to_bytes() == [b"a\0"]
    assert first.flags.owndata
    assert second.flags.owndata


def test_thousands_of_similar_names_are_told_apart():
    names = [f"{'padding/' * (n % 4)}{n}/padding" for n in range(2000)]
    record = make.example({name: [n] for n, name in enumerate(names)})
    parsed = parse([record], *[Request(name, tf.int64, Layout.FIXED) for name in names[::2]])
    assert np.concatenate(parsed.values).tolist() == list(range(0, 2000, 2))


def test_threads_share_a_parser_that_was_pickled():
    parser = pickle.loads(pickle.dumps(ExampleParser([Request("x", tf.int64)])))

    def total(value):
        records = Strings.from_bytes([make.example({"x": [value] * 100})] * 2000)
        return parser.parse(records).values[0].sum()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, range(8))) == [value * 200_000 for value in range(8)]
