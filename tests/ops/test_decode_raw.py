import zlib

import numpy as np
import pytest
from conformance import make
from oracle import check_rules

import headrace as tf
from headrace.values.strings import Strings


def spans(data, starts, length):
    starts = np.array(starts)
    return tf.Tensor.of(Strings(data, starts, np.full(starts.shape, length)))


def strings(items):
    return np.array(items, object)


@pytest.mark.parametrize("dtype", [tf.uint8, tf.int16, tf.bool])
@pytest.mark.parametrize("little_endian", [True, False])
@pytest.mark.parametrize(
    "records",
    [
        [b"ab", b"cd", b"\0\2"],
        [b"abcd", b"", b"ef"],
        [[b"ab", b"cd"], [b"ef"]],
        [[b"ab", b"cd"], strings([]), [b"ef"]],
        [[b"ab", b"cd"], [b"efgh", b"ijkl"]],
        [[[b"ab"], [b"cd"]], [[b"efgh"]]],
        [strings([]), strings([])],
    ],
)
def test_rule_needs_no_loop(records, dtype, little_endian):
    assert check_rules(lambda raw: tf.io.decode_raw(raw, dtype, little_endian), records)


@pytest.mark.parametrize("records", [[b"ab", b"abc"], [[b"ab", b"abcd"], [b"abcd", b"ab"]]])
def test_rule_fails_where_an_element_does(records):
    assert check_rules(lambda raw: tf.io.decode_raw(raw, tf.int16), records) is None


@pytest.mark.parametrize("records", [[b"abcde", b"fghij"], [b"a", b""], [[b"abc"], [b"d", b"e"]]])
def test_rules_of_the_other_core_ops(records):
    def measure(raw):
        return tf.io.decode_raw(raw, tf.int16, False, 4), tf.strings.length(raw, "UTF8_CHAR")

    assert check_rules(measure, records)


def test_inflating_many_elements_eagerly_and_in_a_chunk():
    plain = [np.random.default_rng(seed).bytes(9000 + seed) for seed in range(40)]
    packed = [zlib.compress(item) for item in plain]
    assert tf.io.decode_compressed(packed, "ZLIB").numpy().tolist() == plain
    assert check_rules(lambda raw: tf.io.decode_compressed(raw, "ZLIB"), [packed[:2], packed[2:5]])


@pytest.mark.parametrize(
    ("starts", "in_place"),
    [
        ([0, 8, 16], True),
        ([4, 16, 28], True),
        ([[0, 8], [16, 24]], True),
        ([1, 9, 17], False),
        ([0, 9, 18], False),
        ([0, 4, 8], False),
        ([16, 8, 0], False),
        ([0, 8, 24], False),
    ],
)
def test_only_evenly_spaced_aligned_strings_are_not_copied(starts, in_place):
    data = np.arange(40, dtype=np.uint8)
    value = tf.io.decode_raw(spans(data, starts, 8), tf.int32).known
    assert value.tobytes() == b"".join(data[at : at + 8].tobytes() for at in np.ravel(starts))
    assert np.shares_memory(value, data) == in_place
    assert value.flags.aligned
    assert value.flags.writeable != in_place


def test_every_byte_above_zero_is_one_as_a_bool():
    truths = tf.io.decode_raw(b"\0\1\2\xff", tf.bool)
    assert truths.numpy().view(np.uint8).tolist() == [0, 1, 1, 1]


def test_length_that_does_not_divide_gives_both_sizes():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"6 bytes.*4 bytes each$"):
        tf.io.decode_raw(b"abcdef", tf.float32)


def test_serialized_tensor_gets_a_hint():
    with pytest.raises(tf.errors.InvalidArgumentError, match="parse_tensor"):
        tf.io.decode_raw(tf.io.serialize_tensor([1.0, 2.0]), tf.float32)


def test_unequal_lengths_name_the_string():
    with pytest.raises(tf.errors.InvalidArgumentError, match="string 2 has 1") as caught:
        tf.io.decode_raw([b"ab", b"cd", b"e"], tf.uint8)
    assert caught.value.row == 2


def test_old_argument_name_warns():
    with pytest.warns(DeprecationWarning, match="input_bytes") as caught:
        tf.compat.v1.decode_raw(bytes=b"a", out_type=tf.uint8)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
@pytest.mark.parametrize("padded_to", [None, 9])
def test_frames_are_padded_straight_from_their_records(dtype, padded_to):
    rng = np.random.default_rng(0)
    videos = [rng.integers(0, 99, (rng.integers(1, 9), 4)).astype(dtype) for _ in range(60)]
    lists = [{"rgb": [frame.tobytes() for frame in video]} for video in videos]
    spec = {"rgb": tf.io.FixedLenSequenceFeature([], tf.string)}

    def decode(record):
        return tf.io.decode_raw(
            tf.io.parse_single_sequence_example(record, {}, spec)[1]["rgb"], dtype
        )

    records = tf.data.Dataset.from_tensor_slices([make.sequence_example({}, x) for x in lists])
    batches = records.map(decode).padded_batch(7, [padded_to, 4], np.array(-1).astype(dtype))
    rows = [row for batch in batches.as_numpy_iterator() for row in batch]
    for row, video in zip(rows, videos, strict=True):
        assert np.array_equal(row[: len(video)], video)
        assert (row[len(video) :] == np.array(-1).astype(dtype)).all()
