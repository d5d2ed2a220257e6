"""Intact files: blocks, compression, reading ahead, pipes and splits."""

import gzip
import io
import os
import pickle
import signal
import threading

import numpy as np
import pytest
from conformance import make
from records.reading import KINDS, classes, drain, flipped, outcome, stored

from headrace import errors, records
from headrace.kernels import _framing
from headrace.records import FixedFormat, Position, TextFormat, TFRecordFormat, inflate
from headrace.values.workers import Workers

RNG = np.random.default_rng(0)
MIXED = [RNG.bytes(size) for size in [*RNG.integers(0, 700, 300), 70_000, 0, 200_000, 1]]
FRAMED = b"".join(map(_framing.frame, MIXED))


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("kind", KINDS)
def test_every_block_size_gives_the_same_records(tmp_path, kind):
    path = stored(tmp_path / "named.gz", make.compressed(FRAMED, kind))
    for max_records in (1, 7, 2**62):
        for max_bytes in (0, 1000, 70_000, 2**62):
            assert outcome(TFRecordFormat(), path, max_records, max_bytes) == MIXED


def test_blocks_know_their_place_and_keep_their_bytes(tmp_path):
    path = stored(tmp_path / "f", FRAMED)
    with TFRecordFormat().open(path) as file:
        blocks = list(iter(lambda: file.read(50, 5000), None))
        assert file.position == Position(len(FRAMED), len(MIXED))
    offsets = records.scan_offsets(path)
    assert offsets.tolist() == [0, *np.cumsum([len(record) + 16 for record in MIXED])]
    for block in blocks:
        place = slice(block.first_number, block.first_number + len(block.records))
        assert block.records.to_bytes() == MIXED[place]
        assert block.offsets.tolist() == offsets[place].tolist()
        assert block.records.data.flags.writeable
        assert len(block.records) == 1 or block.records.lengths.sum() <= 5000


@pytest.mark.parametrize("length", [0x088B1F, 0x9C78])
def test_a_plain_file_that_starts_like_a_compressed_one(tmp_path, length):
    path = stored(tmp_path / "f", _framing.frame(bytes(length)))
    assert records.detect_compression(path) == ""
    assert outcome(TFRecordFormat(), path) == [bytes(length)]


@pytest.mark.usefixtures("either_library")
@pytest.mark.parametrize("kind", ["GZIP", "ZLIB"])
def test_thousands_of_members_with_empty_ones_are_joined(tmp_path, kind):
    unit = make.compressed(make.framed([b"a"]), kind) + make.compressed(b"", kind)
    assert outcome(TFRecordFormat(), stored(tmp_path / "f", unit * 9000)) == [b"a"] * 9000


@pytest.mark.parametrize("step", [1, 3, 7])
def test_members_may_end_anywhere_in_the_input_or_output(monkeypatch, step):
    monkeypatch.setattr(inflate, "_OUTPUT_BYTES", step)
    monkeypatch.setattr(inflate, "_FIRST_INPUT_BYTES", 24)
    named = io.BytesIO()
    with gzip.GzipFile("name", "wb", fileobj=named) as out:
        out.write(b"water " * 9)
    data = np.frombuffer(named.getvalue() * 5, np.uint8)
    chunks = (data[at : at + step] for at in range(0, len(data), step))
    assert b"".join(piece for _, piece in inflate.inflate(chunks, "GZIP")) == b"water " * 45


def test_formats_are_checked_and_pickle():
    for file_format in (TFRecordFormat(b"gzip"), TextFormat("Gzip", "utf-16"), FixedFormat(3, 1)):
        assert pickle.loads(pickle.dumps(file_format)) == file_format
    for make_bad in (
        lambda: TFRecordFormat("LZ4"),
        lambda: TextFormat(encoding="no-such"),
        lambda: FixedFormat(0),
        lambda: FixedFormat(1, -1),
        lambda: FixedFormat(1, compression="zip"),
    ):
        with pytest.raises(errors.InvalidArgumentError):
            make_bad()


def test_what_cannot_be_opened_is_named(tmp_path):
    with pytest.raises(errors.NotFoundError, match="absent"):
        TFRecordFormat().open(str(tmp_path / "absent"))
    with pytest.raises(errors.FailedPreconditionError, match="folder"):
        TextFormat().open(str(tmp_path))


@pytest.mark.parametrize("kind", KINDS)
def test_a_dropped_file_is_closed(tmp_path, kind):
    path = stored(tmp_path / "f", make.compressed(FRAMED, kind))
    before = set(os.listdir("/dev/fd"))
    file = TFRecordFormat().open(path)
    file.read(1, 1)
    del file
    assert set(os.listdir("/dev/fd")) <= before


def test_records_added_to_an_open_file_are_read(tmp_path):
    with records.RecordWriter(tmp_path / "f") as writer:
        file = TFRecordFormat("").open(writer.path)
        for record in (b"one", b"two"):
            writer.write(record)
            writer.flush()
            assert drain(file) == [record]


@pytest.mark.parametrize("threads", [1, 2, 4])
@pytest.mark.parametrize("budget", [1, 3 << 20, 1 << 30])
def test_reading_ahead_changes_nothing(tmp_path, threads, budget):
    path = stored(tmp_path / "f", (gzip.compress(FRAMED, 0) * 12)[:-3])
    with Workers(threads) as workers:
        files = [TFRecordFormat().open(path, workers=workers) for _ in range(3)]
        for file in files:
            assert file.slow
            file.read_ahead(budget)
        for file in files:
            assert classes(drain(file)) == [*MIXED * 12, errors.DataLossError]


def test_reading_ahead_keeps_to_its_budget(tmp_path):
    path = stored(tmp_path / "f", gzip.compress(make.framed([b""]) * 65536) * 30)
    with Workers(1) as workers, TFRecordFormat().open(path, workers=workers) as file:
        file.read_ahead(3 << 20)
        jobs = sum(iter(workers.help, False))
    assert 2 <= jobs <= 4


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_goes_on_with_an_open_compressed_file(tmp_path):
    path = stored(tmp_path / "f", gzip.compress(FRAMED, 0) * 12)
    with Workers(2) as workers, TFRecordFormat().open(path, workers=workers) as file:
        file.read(1, 1)
        file.read_ahead(1 << 30)
        if not (child := os.fork()):
            try:
                os._exit(drain(file) != (MIXED * 12)[1:])
            finally:
                os._exit(2)
        assert drain(file) == (MIXED * 12)[1:]
    assert os.waitpid(child, 0)[1] == 0


@pytest.fixture
def fifo(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    return tmp_path / "fifo"


@pytest.mark.parametrize("kind", KINDS)
def test_a_pipe_is_read_like_a_file(fifo, kind):
    writer = threading.Thread(target=fifo.write_bytes, args=[make.compressed(FRAMED, kind)])
    writer.start()
    assert outcome(TFRecordFormat(), str(fifo)) == MIXED
    writer.join()


def test_a_pipe_gives_lines_as_they_come_and_survives_ctrl_c(fifo):
    with TextFormat().open(str(fifo)) as file, open(fifo, "wb", buffering=0) as out:
        out.write(b"a\nb")
        assert file.read(10, 1000).records.to_bytes() == [b"a"]
        interrupt = [threading.get_ident(), signal.SIGINT]
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, signal.pthread_kill, interrupt).start()
            file.read(10, 1000)
        out.write(b"c\n")
        assert file.read(10, 1000).records.to_bytes() == [b"bc"]


def test_closing_the_workers_ends_a_blocked_read(fifo):
    workers = Workers(2)
    with TFRecordFormat().open(str(fifo), workers=workers) as file:
        threading.Timer(0.05, workers.close).start()
        with pytest.raises(errors.CancelledError):
            file.read(1, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_counting_records(tmp_path, kind):
    assert records.count_records(stored(tmp_path / "f", make.compressed(FRAMED, kind))) == len(
        MIXED
    )
    with pytest.raises(errors.DataLossError, match=f"record {len(MIXED) - 1} "):
        records.count_records(stored(tmp_path / "f", make.compressed(FRAMED[:-1], kind)))


def test_scanning_checks_headers(tmp_path):
    assert records.scan_offsets(stored(tmp_path / "f", b"")).tolist() == [0]
    with pytest.raises(errors.DataLossError, match="record 1 "):
        records.scan_offsets(stored(tmp_path / "f", flipped(FRAMED, len(MIXED[0]) + 17)))
    with pytest.raises(errors.DataLossError, match="looks like gzip"):
        records.scan_offsets(stored(tmp_path / "f", gzip.compress(FRAMED)))


NESTED = make.framed([make.framed([b"inner"] * 3)] * 20)


@pytest.mark.parametrize("parts", [1, 2, 7, 40])
@pytest.mark.parametrize(
    ("file_format", "data"),
    [
        (TFRecordFormat(), b""),
        (TFRecordFormat(), FRAMED),
        (TFRecordFormat(), NESTED),
        (TFRecordFormat(), flipped(flipped(flipped(NESTED, 0), 79 * 10), 79 * 12 + 20)[:-3]),
        (TFRecordFormat(), NESTED + bytes(50) + NESTED),
        (TextFormat(), b"\xef\xbb\xbf" + b"one\r\n\ntwo\n" * 9 + b"end"),
        (FixedFormat(3, 2, 1), bytes(range(100))),
        (FixedFormat(3, 2, 1, hop_bytes=2), bytes(range(100))),
    ],
    ids=range(8),
)
def test_splits_share_out_each_record_and_error_once(tmp_path, file_format, data, parts):
    path = stored(tmp_path / "f", data)
    splits = file_format.splits(path, parts)
    shares = [outcome(file_format, path, start=start, stop=stop) for start, stop in splits]
    assert len(shares) == parts
    assert [str(i) for share in shares for i in share] == list(map(str, outcome(file_format, path)))
    assert max(map(len, shares)) - min(map(len, shares)) <= 2


def test_splits_of_many_records_are_nearly_equal(tmp_path):
    splits = TFRecordFormat().splits(stored(tmp_path / "f", make.framed([b""]) * 200_001), 3)
    assert [start.offset for start, _ in splits] == [16 * start.number for start, _ in splits]
    assert np.allclose([start.number for start, _ in splits], [0, 66_667, 133_334], atol=50)


def test_compressed_files_cannot_be_split(tmp_path):
    path = stored(tmp_path / "f", gzip.compress(NESTED))
    for file_format in (TFRecordFormat(), TextFormat(), FixedFormat(1, compression="GZIP")):
        assert file_format.splits(path, 2) is None
