"""Large outputs are written past the cache, with the same bytes as the portable path gives."""

import numpy as np
import pytest
from conformance import make

import headrace as tf
from headrace.kernels import _cpu, _gather
from headrace.values.workers import computing


@pytest.fixture(params=["vector", "portable"], autouse=True)
def either_path(request):
    _cpu.set_portable(request.param == "portable")
    yield
    _cpu.set_portable(False)


@pytest.mark.parametrize("filler", [[0], [7], [1, 2]])
def test_padded_rows_of_every_length(filler):
    rng, width = np.random.default_rng(0), 192
    data, filler = rng.integers(0, 256, 1000, np.uint8), np.uint8(filler)
    lengths = np.arange(6000) % 250
    starts = 1000 - lengths
    with computing():
        out = np.empty(len(lengths) * width, np.uint8)
    _gather.gather_padded(data, starts, lengths, out, width, filler, True)
    expected = np.resize(filler, (len(lengths), width))
    for row, start in zip(expected, starts, strict=True):
        row[: 1000 - start] = data[start : start + width]
    assert np.array_equal(out.reshape(-1, width), expected)


@pytest.mark.parametrize("width", [3072, 3000])
def test_strided_rows_reach_the_user_whole(tmp_path, width):
    rows = np.random.default_rng(1).integers(0, 256, (2000, width + 1), np.uint8)
    records = tf.data.FixedLengthRecordDataset(make.file(tmp_path / "f", rows.tobytes()), width + 1)
    images = records.map(lambda record: tf.io.decode_raw(record, tf.uint8)[1:]).batch(500)
    assert np.array_equal(np.concatenate(list(images.as_numpy_iterator())), rows[:, 1:])
