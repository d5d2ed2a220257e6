import csv
import io
import random

import numpy as np
import pytest

import headrace as tf
from headrace.kernels import _cpu, _csv, _numbers, _span_index, _split, _utf8


def texts(alphabet, count=500, longest=12):
    rng = random.Random(0)
    return [bytes(rng.choices(alphabet, k=rng.randrange(longest))) for _ in range(count)]


@pytest.mark.parametrize("portable", [False, True])
def test_counting_characters_at_every_length_and_near_the_end(portable):
    data = np.random.default_rng(0).integers(0, 256, 400, np.uint8)
    lengths = np.tile(np.arange(300), 2)
    starts = np.concatenate([np.full(300, 3), 400 - np.arange(300)])
    counts = np.empty(600, np.int32)
    _cpu.set_portable(portable)
    try:
        _utf8.count_chars(data, starts, lengths, counts)
    finally:
        _cpu.set_portable(False)
    before = np.concatenate([[0], np.cumsum(data & 0xC0 != 0x80)])
    assert counts.tolist() == (before[starts + lengths] - before[starts]).tolist()


@pytest.mark.parametrize(("sep", "most"), [(None, -1), (b"a", -1), (b"ab", 2), (b"aab", -1)])
def test_splitting_and_stripping_agree_with_python(sep, most):
    items = texts(b"aab \n")
    assert tf.strings.split(items, sep, most).to_list() == [x.split(sep, most) for x in items]
    assert tf.strings.strip(items).numpy().tolist() == [item.strip() for item in items]


def test_numbers_survive_being_written():
    rng = np.random.default_rng(0)
    reals = np.concatenate([rng.normal(size=500).round(6), np.exp(rng.normal(size=500) * 100)])
    integers = rng.integers(-(2**63), 2**63, 1000) >> rng.integers(0, 64, 1000)
    for numbers in (reals, reals[:500].astype(np.float32), integers):
        read = tf.strings.to_number([str(number) for number in numbers], numbers.dtype)
        assert read.numpy().tobytes() == numbers.tobytes()


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_csv_reads_what_python_writes(quoting):
    columns = np.array([text.decode() for text in texts(b'a, "\n', 600, 5)], object).reshape(3, -1)
    rows = []
    for row in columns.T:
        csv.writer(line := io.StringIO(), quoting=quoting).writerow(row)
        rows.append(line.getvalue().removesuffix("\r\n"))
    for found, column in zip(tf.io.decode_csv(rows, [""] * 3), columns, strict=True):
        assert [item.decode() for item in found.numpy()] == column.tolist()


def test_index_agrees_with_a_dict():
    items = texts(b"a\0", 3000, 20)
    known = {item: place for place, item in enumerate(items[:1500])}
    initializer = tf.lookup.KeyValueTensorInitializer(list(known), list(known.values()))
    found = tf.lookup.StaticHashTable(initializer, -1).lookup(items)
    assert found.numpy().tolist() == [known.get(item, -1) for item in items]


@pytest.mark.parametrize(
    "call",
    [
        lambda *spans: _utf8.count_chars(*spans, np.empty(1, np.int32)),
        lambda *spans: _utf8.skip_chars(*spans, *np.zeros((2, 1), np.int64)),
        lambda *spans: _split.split(*spans, b",", b"", False, -1),
        lambda *spans: _split.strip(*spans, b" "),
        lambda *spans: _numbers.parse(*spans, np.empty(1), False),
        lambda *spans: _csv.find_fields(
            *spans, 44, True, b"", np.arange(0), *np.empty((2, 1, 1), np.int64)
        ),
        _span_index.SpanIndex,
    ],
)
def test_span_outside_its_buffer_is_refused(call):
    with pytest.raises(ValueError, match="outside its buffer"):
        call(np.zeros(4, np.uint8), np.array([2]), np.array([3]))
