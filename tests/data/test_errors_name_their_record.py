import zlib

import numpy as np
import pytest
from conformance import make

import headrace as tf

RECORDS = [b"record %03d" % n for n in range(100)]
FRAMED = make.framed(RECORDS)
EACH = len(FRAMED) // 100
SPEC = {"x": tf.io.FixedLenFeature([2], tf.int64)}


def until_error(dataset):
    seen = []
    with pytest.raises(tf.errors.OpError) as caught:
        for element in dataset.as_numpy_iterator():
            seen.append(element)
    return seen, caught.value


def test_a_file_cut_in_a_header(tmp_path):
    path = make.file(tmp_path / "cut", FRAMED[: 50 * EACH + 5])
    seen, error = until_error(tf.data.TFRecordDataset(path).prefetch(1))
    assert seen == RECORDS[:50]
    assert isinstance(error, tf.errors.DataLossError)
    assert f"{path}: record 50 at byte offset {50 * EACH}" in error.message


def test_gzip_without_its_trailer(tmp_path):
    path = make.file(tmp_path / "cut", make.compressed(FRAMED, "GZIP")[:-8])
    seen, error = until_error(tf.data.TFRecordDataset(path, "gzip"))
    assert (seen, type(error)) == (RECORDS, tf.errors.DataLossError)


def test_compression_is_recognised_whatever_the_name(tmp_path):
    members = [make.compressed(part, "GZIP") for part in (FRAMED[:99], b"", FRAMED[99:])]
    paths = [
        make.file(tmp_path / "a.gz", FRAMED, "ZLIB"),
        make.file(tmp_path / "b", b"".join(members)),
    ]
    assert list(tf.data.TFRecordDataset(paths).as_numpy_iterator()) == RECORDS * 2


@pytest.mark.parametrize("place", [1, 15], ids=["length", "payload"])
def test_ignore_errors_loses_one_record_and_counts_it(tmp_path, place):
    data = bytearray(FRAMED)
    data[40 * EACH + place] ^= 8
    dataset = tf.data.TFRecordDataset(make.file(tmp_path / "f", data)).ignore_errors()
    with pytest.warns(tf.errors.DataLossWarning, match="skipped 1 bad element .*record 40"):
        assert list(dataset.as_numpy_iterator()) == RECORDS[:40] + RECORDS[41:]


@pytest.fixture
def one_wrong_kind(tmp_path):
    """Three files, of which the second has floats in record 7; and the text that says so."""
    good, bad = make.example({"x": [1, 2]}), make.example({"x": [0.5]})
    for name in "abc":
        make.tfrecord(tmp_path / name, [bad if (name, n) == ("b", 7) else good for n in range(20)])
    names = tf.data.Dataset.list_files(str(tmp_path / "*"))
    place = f"{tmp_path / 'b'}: record 7 at byte offset {7 * (len(good) + 16)}: "
    return names.interleave(tf.data.TFRecordDataset, 3).shuffle(25), place


@pytest.mark.parametrize("size", [None, 1, 8])
def test_a_parse_error_after_interleave_and_shuffle(one_wrong_kind, size):
    records, place = one_wrong_kind
    records = records.batch(size) if size else records
    _, error = until_error(records.map(lambda serialized: tf.io.parse_example(serialized, SPEC)))
    assert error.message == (
        f"{place}feature 'x': expected an int64_list of 2 values, but found a float_list of 1 value"
    )


def test_ignore_errors_counts_what_a_failed_batch_took_with_it(tmp_path):
    quotients = tf.data.Dataset.range(8).map(lambda x: 12 // (x - 2)).batch(4).ignore_errors()
    with pytest.warns(tf.errors.DataLossWarning, match="1 bad element and 2 more"):
        assert [batch.tolist() for batch in quotients.as_numpy_iterator()] == [[12, 6, 4, 3], [2]]


def test_an_element_that_inflates_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tf.limits, "max_record_bytes", 10_000)
    path = make.tfrecord(tmp_path / "f", [zlib.compress(bytes(n)) for n in (9, 10_001, 5)])
    records = tf.data.TFRecordDataset(path).map(lambda r: tf.io.decode_compressed(r, "ZLIB"))
    seen, error = until_error(records)
    assert (seen, type(error)) == ([bytes(9)], tf.errors.ResourceExhaustedError)
    assert "record 1" in error.message
    assert "limits.max_record_bytes" in error.message


def test_decode_raw_on_a_serialized_tensor(tmp_path):
    path = make.tfrecord(tmp_path / "f", [tf.io.serialize_tensor(np.float32([1, 2])).numpy()])
    dataset = tf.data.TFRecordDataset(path).map(lambda r: tf.io.decode_raw(r, tf.float32))
    message = until_error(dataset)[1].message
    assert all(part in message for part in (path, "18 bytes", "4 bytes", "parse_tensor"))


def test_a_bad_row_of_text_is_named_by_its_line(tmp_path):
    path = make.file(tmp_path / "f.csv", b"\xef\xbb\xbfa,b\r\n1,2\r\n3,x\r\n")
    rows = tf.data.TextLineDataset(path).skip(1).map(lambda line: tf.io.decode_csv(line, [0, 0]))
    seen, error = until_error(rows)
    assert seen == [(1, 2)]
    assert f"{path}: record 2 at byte offset 13" in error.message


@pytest.mark.parametrize(
    "keep", [lambda inner: inner.repeat(3), lambda inner: inner.shuffle(2), tf.data.Dataset.cache]
)
def test_elements_made_from_a_record_name_it_after_any_stage(tmp_path, keep):
    records = tf.data.TFRecordDataset(make.tfrecord(tmp_path / "f", [b"1", b"x"]))
    copies = records.flat_map(lambda record: keep(tf.data.Dataset.from_tensors(record)))
    iterator, messages = iter(copies.map(tf.strings.to_number)), []
    while True:
        try:
            if next(iterator, None) is None:
                break
        except tf.errors.InvalidArgumentError as error:
            messages.append(error.message)
    assert messages
    assert all("record 1 at byte offset 17" in message for message in messages)
