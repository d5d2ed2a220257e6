import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conformance import make

import headrace.compat.v1 as tf
from headrace import limits
from headrace.kernels import _keys

RECORDS = [b"%d" % number * 40 for number in range(300)]


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def queue_of(session, *names, close=True):
    queue = tf.FIFOQueue(10, tf.string, shapes=[()])
    session.run(queue.enqueue_many([tf.constant(names, tf.string)]))
    if close:
        session.run(queue.close())
    return queue


def values(session, reader, queue, count):
    return session.run(reader.read_up_to(queue, count).values).tolist()


def test_a_read_that_meets_damage_consumes_nothing(session, tmp_path):
    name = make.file(tmp_path / "cut", make.framed(RECORDS[:6])[:-1])
    reader, queue = tf.TFRecordReader(), queue_of(session, name)
    with pytest.raises(tf.errors.DataLossError, match=r"cut: record 5 at byte offset 280"):
        values(session, reader, queue, 10)
    assert session.run(reader.num_records_produced()) == 0
    assert values(session, reader, queue, 2) == RECORDS[:2]
    keys, rest = session.run(reader.read_up_to(queue, 3))
    assert (keys[0], rest.tolist()) == (f"{name}:112".encode(), RECORDS[2:5])
    with pytest.raises(tf.errors.DataLossError):
        values(session, reader, queue, 1)


def test_a_file_shorter_than_its_header_is_not_the_end_of_input(session, tmp_path):
    queue = queue_of(session, make.file(tmp_path / "a", b"H"), make.file(tmp_path / "b", b"HHHxy"))
    reader = tf.FixedLengthRecordReader(2, header_bytes=3)
    with pytest.raises(tf.errors.DataLossError, match="too few for a header of 3"):
        values(session, reader, queue, 1)
    session.run(reader.reset())
    assert values(session, reader, queue, 1) == [b"xy"]


def test_a_partial_last_record_is_an_error(session, tmp_path):
    reader, queue = (
        tf.FixedLengthRecordReader(2),
        queue_of(session, make.file(tmp_path / "a", b"abc")),
    )
    assert values(session, reader, queue, 1) == [b"ab"]
    with pytest.raises(tf.errors.DataLossError, match="leave 1 over"):
        values(session, reader, queue, 1)


@pytest.mark.parametrize("options", [{"record_bytes": 0}, {"record_bytes": 1, "encoding": "lzma"}])
def test_senseless_fixed_length_settings_are_refused(session, options):
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.FixedLengthRecordReader(**options)


@pytest.mark.parametrize(
    ("reader", "content", "compression"),
    [
        (lambda: tf.FixedLengthRecordReader(1, encoding="gzip"), b"ab", "GZIP"),
        (tf.TextLineReader, b"a\nb\n", "GZIP"),
        (tf.TFRecordReader, make.framed([b"a", b"b"]), "GZIP"),
        (tf.TFRecordReader, make.framed([b"a", b"b"]), "ZLIB"),
    ],
)
def test_compressed_bytes_never_pass_for_records(session, tmp_path, reader, content, compression):
    queue = queue_of(session, make.file(tmp_path / "f", content, compression))
    assert values(session, reader(), queue, 5) == [b"a", b"b"]


def test_negative_and_huge_counts(session, tmp_path):
    reader, queue = tf.TFRecordReader(), queue_of(session, make.tfrecord(tmp_path / "f", RECORDS))
    with pytest.raises(tf.errors.InvalidArgumentError, match="num_records"):
        values(session, reader, queue, -1)
    assert values(session, reader, queue, 2**63 - 1) == RECORDS


def test_a_batch_is_full_across_buffers_until_it_spans_the_limit(session, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "chunk_bytes", 500)
    reader, queue = tf.TFRecordReader(), queue_of(session, make.tfrecord(tmp_path / "f", RECORDS))
    assert values(session, reader, queue, 100) == RECORDS[:100]
    monkeypatch.setattr(limits, "max_record_bytes", 2000)
    assert values(session, reader, queue, 100) in [RECORDS[100:end] for end in range(110, 125)]


def test_threads_that_share_a_reader_get_each_record_once(session, tmp_path):
    names = [make.tfrecord(tmp_path / name, RECORDS) for name in "ab"]
    read = tf.TFRecordReader().read_up_to(queue_of(session, *names), 10)
    with ThreadPoolExecutor(4) as pool:
        keys = np.concatenate(list(pool.map(session.run, [read.keys] * 60)))
    assert len(set(keys)) == 600


def test_a_timeout_holds_while_another_thread_has_the_reader(session):
    queue = queue_of(session, close=False)
    read, put = tf.IdentityReader().read(queue).value, queue.enqueue("name")
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(session.run, read)
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run(read, options=tf.RunOptions(timeout_in_ms=50))
        session.run(put)
        assert first.result() == b"name"


def test_closing_the_session_closes_the_file(session, tmp_path):
    before = len(os.listdir("/dev/fd"))
    reader, queue = tf.TFRecordReader(), queue_of(session, make.tfrecord(tmp_path / "f", RECORDS))
    values(session, reader, queue, 1)
    assert len(os.listdir("/dev/fd")) == before + 1
    session.close()
    assert len(os.listdir("/dev/fd")) == before


def test_closing_the_session_ends_a_read_from_a_silent_pipe(session, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = os.open(tmp_path / "pipe", os.O_RDWR)
    read = tf.TextLineReader().read(queue_of(session, str(tmp_path / "pipe")))
    threading.Timer(0.05, session.close).start()
    with pytest.raises(tf.errors.CancelledError):
        session.run(read)
    os.close(writer)


def test_a_state_in_the_middle_of_work_can_be_restored(session, tmp_path):
    path, stuck, other = tmp_path / "late", tf.WholeFileReader(), tf.WholeFileReader()
    queue = queue_of(session, str(path))
    with pytest.raises(tf.errors.NotFoundError):
        values(session, stuck, queue, 1)
    path.write_bytes(b"here now")
    session.run(other.restore_state(stuck.serialize_state()))
    assert values(session, other, queue, 1) == [b"here now"]


def test_the_key_kernel_checks_its_room():
    numbers = np.array([0, 9, 10, 2**63 - 1])
    out, starts, lengths = np.empty(4 * 21, np.uint8), np.empty(4, int), np.empty(4, int)
    _keys.numbered(b"f:", numbers, out, starts, lengths)
    keys = [out[at : at + size].tobytes() for at, size in zip(starts, lengths, strict=True)]
    assert keys == [b"f:%d" % number for number in numbers]
    with pytest.raises(ValueError, match="too small"):
        _keys.numbered(b"f:", numbers, out[:-1], starts, lengths)


def test_letter_case_of_a_reader_s_compression_is_free(session, tmp_path):
    queue = queue_of(session, make.tfrecord(tmp_path / "f", RECORDS, "GZIP"))
    assert session.run(tf.TFRecordReader(options="gzip").read(queue).value) == RECORDS[0]
