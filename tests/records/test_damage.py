"""Damaged TFRecord files give every intact record, and say what was lost."""

import bz2
import io
import tarfile
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
from conformance import make
from records.reading import KINDS, classes, drain, flipped, intact, outcome, stored

from headrace import limits
from headrace.errors import DataLossError, ResourceExhaustedError
from headrace.kernels import _framing
from headrace.records import Position, TFRecordFormat

FEW = [b"first", b"", b"the third one\0", b"x" * 40, b"last"]
HUNDRED = [b"record %d" % i * (1 + i % 3) for i in range(100)]


def offset_of(records, number):
    return len(make.framed(records[:number]))


def header(length):
    stated = length.to_bytes(8, "little")
    return stated + make.masked_crc(stated)


def read(tmp_path, data, compression=None):
    return outcome(TFRecordFormat(compression), stored(tmp_path / "shard", data))


def test_plain_file_cut_at_every_byte(tmp_path):
    data, bounds = make.framed(FEW), [offset_of(FEW, n) for n in range(len(FEW) + 1)]
    for size in range(len(data) + 1):
        whole = sum(bound <= size for bound in bounds) - 1
        error = [] if size in bounds else [DataLossError]
        assert classes(read(tmp_path, data[:size])) == FEW[:whole] + error


@pytest.mark.usefixtures("either_library")
@pytest.mark.parametrize("kind", ["GZIP", "ZLIB"])
@pytest.mark.parametrize("stated", [True, False])
def test_compressed_file_cut_at_every_byte(tmp_path, kind, stated):
    data = make.compressed(make.framed(FEW), kind)
    for size in range(1, len(data)):
        content = zlib.decompressobj(47).decompress(data[:size])
        whole = sum(offset_of(FEW, n + 1) <= len(content) for n in range(len(FEW)))
        items = read(tmp_path, data[:size], kind if stated else None)
        assert classes(items) == [*FEW[:whole], DataLossError], size


def test_any_flipped_bit_in_a_plain_file_loses_one_record(tmp_path):
    data = make.framed(FEW)
    for number in range(len(FEW)):
        start, end = offset_of(FEW, number), offset_of(FEW, number + 1)
        for position in range(8 * start, 8 * end):
            items = read(tmp_path, flipped(data, *divmod(position, 8)))
            assert classes(items) == [*FEW[:number], DataLossError, *FEW[number + 1 :]]
            assert items[number].position == Position(start, number)
            assert items[number].skipped_bytes == end - start


@pytest.mark.usefixtures("either_library")
@pytest.mark.parametrize("kind", ["GZIP", "ZLIB"])
def test_a_flipped_bit_in_a_compressed_file_never_gives_wrong_records(tmp_path, kind):
    data = make.compressed(make.framed(FEW), kind)
    for position in range(len(data)):
        found = classes(read(tmp_path, flipped(data, position, position % 8), kind))
        if found != FEW:
            first = found.index(DataLossError)
            assert found[:first] == FEW[:first]
            assert set(intact(found)) <= set(FEW)


def test_the_error_names_file_record_offset_and_cause(tmp_path):
    start = offset_of(HUNDRED, 50)
    *records, error = read(tmp_path, make.framed(HUNDRED)[: start + 5])
    assert records == HUNDRED[:50]
    assert error.message == (
        f"{tmp_path / 'shard'}: record 50 at byte offset {start}: "
        "the file ends 5 bytes into the record's header"
    )


def test_gzip_cut_at_a_record_boundary_or_in_its_trailer(tmp_path):
    packer = zlib.compressobj(wbits=31)
    half = packer.compress(make.framed(HUNDRED[:50])) + packer.flush(zlib.Z_FULL_FLUSH)
    assert classes(read(tmp_path, half)) == [*HUNDRED[:50], DataLossError]
    whole = make.compressed(make.framed(HUNDRED), "GZIP")
    assert classes(read(tmp_path, whole[:-8])) == [*HUNDRED, DataLossError]


@pytest.mark.parametrize("kind", ["GZIP", "ZLIB"])
def test_a_bad_stream_checksum_or_trailing_byte_comes_after_every_record(tmp_path, kind):
    data = make.compressed(make.framed(HUNDRED), kind)
    for damaged in (flipped(data, -2), data + b"x", data + b"some other bytes"):
        assert classes(read(tmp_path, damaged)) == [*HUNDRED, DataLossError]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("wiped", [3, 12, 14], ids=["length", "header", "payload too"])
@pytest.mark.parametrize("after", [[b"next", b"last"], []])
def test_records_nested_in_a_damaged_one_are_not_taken_for_the_files_own(
    tmp_path, kind, wiped, after
):
    data = bytearray(make.framed([b"first", b"ab" + make.framed([b"in", b"side"]), *after]))
    data[21 : 21 + wiped] = b"\xee" * wiped
    items = read(tmp_path, make.compressed(bytes(data), kind))
    assert classes(items) == [b"first", DataLossError, *after]


def test_reading_goes_on_after_a_long_run_of_zeros(tmp_path):
    gap = 20 << 20
    items = read(tmp_path, make.framed(FEW) + bytes(gap) + make.framed(FEW))
    assert classes(items) == [*FEW, DataLossError, *FEW]
    assert items[len(FEW)].skipped_bytes == gap


@pytest.mark.parametrize("kind", KINDS)
def test_reopening_at_any_position_continues_exactly(tmp_path, kind):
    data = flipped(flipped(make.framed(FEW), 14), offset_of(FEW, 2) + 1) + b"cut"
    path = stored(tmp_path / "f", make.compressed(data, kind))
    expected = list(map(str, outcome(TFRecordFormat(), path)))
    assert len(expected) == len(FEW) + 1
    with TFRecordFormat().open(path) as file:
        for step in range(len(expected) + 1):
            rest = outcome(TFRecordFormat(), path, start=file.position)
            assert list(map(str, rest)) == expected[step:]
            try:
                file.read(1, 1)
            except DataLossError as error:
                assert str(error) == expected[step]


@pytest.mark.parametrize(
    ("kind", "length", "error"),
    [
        ("", 1 << 40, DataLossError),
        ("", 1 << 29, DataLossError),
        ("GZIP", 1 << 40, ResourceExhaustedError),
        ("GZIP", 2**64 - 1, ResourceExhaustedError),
        ("GZIP", 1 << 29, DataLossError),
    ],
)
def test_a_huge_stated_length_takes_no_memory(tmp_path, kind, length, error):
    data = make.compressed(make.framed(FEW) + header(length) + bytes(100), kind)
    tracemalloc.start()
    items = read(tmp_path, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert classes(items)[: len(FEW) + 1] == [*FEW, error]
    assert peak < 8 << 20


@pytest.mark.parametrize("kind", KINDS)
def test_a_record_over_the_limit_is_skipped(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(limits, "max_record_bytes", 39)
    items = read(tmp_path, make.compressed(make.framed(FEW), kind))
    assert classes(items) == [*FEW[:3], ResourceExhaustedError, FEW[4]]
    assert "hr.limits.max_record_bytes" in items[3].message


def archived(kind):
    out, content = io.BytesIO(), make.framed(FEW)
    if kind == "zip":
        with zipfile.ZipFile(out, "w") as archive:
            archive.writestr("shard", content)
    else:
        member = tarfile.TarInfo("shard")
        member.size = len(content)
        with tarfile.open(fileobj=out, mode=kind) as archive:
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "stated", "looks"),
    [
        (make.compressed(make.framed(FEW), "GZIP"), "", "gzip data"),
        (make.compressed(make.framed(FEW), "GZIP"), "zlib", "gzip data"),
        (make.compressed(make.framed(FEW), "ZLIB"), "GZIP", "zlib data"),
        (make.framed(FEW), "GZIP", "an uncompressed TFRecord file"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:12\n", None, "a Git LFS pointer"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "GZIP", "a web page"),
        (archived("zip"), None, "a zip archive"),
        (archived("w"), None, "a tar archive"),
        (archived("w:gz"), None, "a tar archive"),
        (bz2.compress(make.framed(FEW)), None, "bzip2 data"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_the_wrong_kind_of_file_is_described(tmp_path, data, stated, looks):
    (error,) = read(tmp_path, data, stated)
    assert type(error) is DataLossError
    assert f"looks like {looks}" in error.message


def test_random_bytes_are_one_error(tmp_path):
    assert classes(read(tmp_path, np.random.default_rng(0).bytes(100_000))) == [DataLossError]


def test_a_file_that_shrinks_between_records_is_an_error(tmp_path):
    records = [bytes(50_000)] * 10
    path = stored(tmp_path / "f", make.framed(records))
    with TFRecordFormat().open(path) as file:
        stored(tmp_path / "f", make.framed(records[:5]))
        *found, error = drain(file)
    assert found == records[:5]
    assert "shrank" in error.message


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_file_joined_to_another_loses_only_the_cut_record(tmp_path, kind):
    rest = [b"%d" % number for number in range(9)]
    long = make.framed([b"x" * 70])
    for cut in range(1, len(long) - 1):
        path = make.file(tmp_path / "f", long[:cut] + make.framed(rest), kind)
        assert classes(outcome(TFRecordFormat(), path)) == [DataLossError, *rest]


def test_the_search_for_a_damaged_record_s_end_stops_among_many_gaps():
    def end_after(gaps):
        record = make.framed([(make.framed([b"nested"]) + b"gap") * gaps])
        return _framing.find_end(np.frombuffer(record, np.uint8))

    assert end_after(100) == 16 + 100 * 25
    assert end_after(200) is None
