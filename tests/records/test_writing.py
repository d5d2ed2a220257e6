import multiprocessing
import os
import resource
import subprocess
import sys
import threading
import zlib

import numpy as np
import pytest
from conformance import make
from records.reading import KINDS, classes, outcome

from headrace import errors
from headrace.compat.v1.io import tf_record_iterator
from headrace.graph.conversion import convert_to_tensor
from headrace.io import TFRecordOptions, TFRecordWriter
from headrace.records import RecordWriter, TFRecordFormat, replacing, writer

RECORDS = [b"one", b"", b"ends in NUL\0", b"x" * 500]


def read(path):
    return classes(outcome(TFRecordFormat(), str(path)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("column", [list, lambda r: np.array(r, object), convert_to_tensor])
def test_single_records_and_columns_give_the_same_bytes(tmp_path, monkeypatch, kind, column):
    monkeypatch.setattr(writer, "_BATCH_BYTES", 50)
    with TFRecordWriter(tmp_path / "f", kind) as out:
        out.write("é")
        out.write_many(column(RECORDS))
        out.write_many([])
        out.write(bytearray(b"end"))
    expected = make.framed(["é".encode(), *RECORDS, b"end"])
    if kind:
        packer = zlib.compressobj(wbits=31 if kind == "GZIP" else 15, memLevel=9)
        expected = packer.compress(expected) + packer.flush()
    assert (tmp_path / "f").read_bytes() == expected


def test_mistakes_are_refused(tmp_path):
    with pytest.raises(errors.InvalidArgumentError):
        TFRecordWriter(tmp_path / "f", TFRecordOptions("ZLIB", compression_level=12))
    assert not (tmp_path / "f").exists()
    with TFRecordWriter(tmp_path / "f") as out:
        for write in (out.write, out.write_many):
            with pytest.raises(TypeError):
                write(convert_to_tensor([1]))
    with pytest.raises(errors.FailedPreconditionError):
        out.write(b"late")


def test_threads_may_share_a_writer(tmp_path):
    with RecordWriter(tmp_path / "f", "GZIP") as out:
        threads = [
            threading.Thread(target=lambda: [out.write(bytes(999)) for _ in range(1000)])
            for _ in range(3)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert read(tmp_path / "f") == [bytes(999)] * 3000


def test_a_dropped_writer_warns_and_keeps_its_records(tmp_path):
    out = TFRecordWriter(tmp_path / "f", "GZIP")
    out.write(b"kept")
    with pytest.warns(errors.DataLossWarning, match="never closed"):
        del out
    assert read(tmp_path / "f") == [b"kept"]


def test_a_writer_that_is_open_at_exit_warns_and_keeps_its_records(tmp_path):
    script = "from headrace.records import RecordWriter; w = RecordWriter('f'); w.write(b'kept')"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.stderr.count(b"never closed") == 1
    assert read(tmp_path / "f") == [b"kept"]


def test_an_exception_while_writing_warns(tmp_path):
    with (
        pytest.warns(errors.DataLossWarning, match="KeyError"),
        pytest.raises(KeyError),
        TFRecordWriter(tmp_path / "f") as out,
    ):
        out.write(b"kept")
        raise KeyError
    assert read(tmp_path / "f") == [b"kept"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("room", [0, 20, 39, 40, 41])
def test_a_full_disk_never_leaves_a_file_that_looks_complete(tmp_path, kind, room):
    out = RecordWriter(tmp_path / "f", kind)
    for number in range(100):
        out.write(b"%04d" % number)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        for attempt in (out.flush, out.close, lambda: out.write(b"more")):
            with pytest.raises(errors.ResourceExhaustedError):
                attempt()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not (tmp_path / "f").exists() or read(tmp_path / "f")[-1] is errors.DataLossError


def test_replacing_leaves_the_earlier_file_until_all_went_well(tmp_path):
    path = tmp_path / "f"
    path.write_bytes(b"earlier")
    with pytest.raises(KeyError), replacing(path) as file:
        file.write(b"half")
        raise KeyError
    assert path.read_bytes() == b"earlier"
    with replacing(path) as file, RecordWriter(file) as out:
        out.write(b"new")
    assert read(path) == [b"new"]
    assert os.listdir(tmp_path) == ["f"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [0, 1, 700])
def test_a_file_is_whole_only_after_flush_or_close(tmp_path, kind, count):
    """What is on the disk at any moment is what a killed writer leaves."""
    path, records = tmp_path / "f", [b"%01008d" % number for number in range(count)]
    with TFRecordWriter(path, kind) as out:
        assert read(path) == [errors.DataLossError]
        for record in records:
            out.write(record)
        *intact, last = read(path)
        assert last is errors.DataLossError and intact == records[: len(intact)]
        # TensorFlow's reader would pass over a cut header, and the missing end of a stream.
        content = path.read_bytes()
        content = zlib.decompressobj(47).decompress(content) if kind else content
        assert content == make.framed(intact) + bytes(12)
        out.flush()
        assert read(path) == records
        out.write(b"more")
        assert read(path) == [*records, b"more", errors.DataLossError]
    assert read(path) == [*records, b"more"]


def test_a_write_that_is_cut_between_records_does_not_pass_for_whole(tmp_path):
    out, seen = RecordWriter(tmp_path / "f"), []
    file = out._sink.file

    class Halting:
        fileno, flush, close = file.fileno, file.flush, file.close

        def write(self, data):
            for start in range(0, len(data), 20):
                file.write(data[start : start + 20])
                file.flush()
                seen.append(read(tmp_path / "f")[-1])

    out._sink.file = Halting()
    for _ in range(3):
        out.write(b"four")
    out.close()
    assert seen == [errors.DataLossError] * 3
    assert read(tmp_path / "f") == [b"four"] * 3


def test_a_pipe_gets_the_records_alone(tmp_path):
    reading, writing = os.pipe()
    with TFRecordWriter(f"/dev/fd/{writing}") as out:
        out.write(b"mill")
    os.close(writing)
    with open(reading, "rb") as pipe:
        assert pipe.read() == make.framed([b"mill"])


def test_a_file_that_can_only_grow_stays_inside_a_record():
    reading, writing = os.pipe()
    with TFRecordWriter(f"/dev/fd/{writing}") as out:
        out.write_many([b"mill", b"weir"])
        assert os.read(reading, 100) == make.framed([b"mill", b"weir"])[:-1]
        out.flush()
        assert len(os.read(reading, 100)) == 1
        out.write(b"race")
        assert os.read(reading, 100) == make.framed([b"race"])[:-1]
    os.close(writing)
    os.close(reading)


@pytest.mark.parametrize("kind", KINDS)
def test_the_record_iterator_follows_a_growing_file(tmp_path, kind):
    with TFRecordWriter(tmp_path / "f", kind) as out:
        out.write(b"a")
        out.flush()
        records = tf_record_iterator(tmp_path / "f")
        assert list(records) == [b"a"]
        out.write(b"b")
        out.write(b"c")
        assert next(records) == b"b"
        for _ in range(2):
            with pytest.raises(errors.DataLossError, match=r"record 2 .* flushed or closed"):
                next(records)
        out.flush()
        assert list(records) == [b"c"]


def in_children(count, work):
    context = multiprocessing.get_context("fork")
    children = [context.Process(target=work) for _ in range(count)]
    for child in children:
        child.start()
    for child in children:
        child.join()
        assert child.exitcode == 0


@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.parametrize("kind", ["", "GZIP"])
def test_closing_keeps_what_a_forked_child_wrote(tmp_path, kind):
    with RecordWriter(tmp_path / "f", kind) as out:
        in_children(1, lambda: (out.write(b"child"), out.close()))
    assert read(tmp_path / "f") == [b"child"]


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_forked_children_may_share_a_plain_file(tmp_path):
    with RecordWriter(tmp_path / "f") as out:
        in_children(3, lambda: [(out.write(b"child"), out.flush()) for _ in range(300)])
        out.write(b"parent")
    assert read(tmp_path / "f") == [b"child"] * 900 + [b"parent"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [0, 1])
def test_closing_an_earlier_writer_does_not_cut_the_new_file(tmp_path, kind, count):
    records = [b"%04d" % number for number in range(100)]
    with RecordWriter(tmp_path / "f", kind) as earlier:
        for record in records[:count]:
            earlier.write(record)
            earlier.flush()
        with TFRecordWriter(tmp_path / "f", kind) as later:
            later.write_many(records)
    found = read(tmp_path / "f")
    assert errors.DataLossError in found if kind else found == records
