import struct

import cramjam
import numpy as np
import pytest
from conformance import make
from records.reading import classes, flipped, intact, outcome, stored

from headrace import errors
from headrace.records import FixedFormat, RecordWriter, TextFormat, TFRecordFormat
from headrace.records.unpack import zstd_module

RECORDS = [np.random.default_rng(seed).bytes(seed * 7) + bytes(seed) for seed in range(40)]
FRAMED = make.framed(RECORDS)
SKIPPABLE = struct.pack("<II", 0x184D2A50, 4) + b"size"


def parts(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def snappy(data, block=1000, hadoop=False):
    packed = [(len(part), bytes(cramjam.snappy.compress_raw(part))) for part in parts(data, block)]
    return b"".join(
        struct.pack(">I", size) * hadoop + struct.pack(">I", len(part)) + part
        for size, part in packed
    )


def zstd(data, block=1000):
    return b"".join(map(zstd_module().compress, parts(data, block)))


PACKERS = {"SNAPPY": snappy, "ZSTD": zstd}


@pytest.mark.parametrize("kind", PACKERS)
@pytest.mark.parametrize("block", [7, 1000, 256 << 10, 4 << 20])
def test_they_are_read_whether_named_or_not(tmp_path, kind, block):
    times = 1 if block < 2000 else 300
    path = stored(tmp_path / "f", PACKERS[kind](FRAMED * times, block))
    assert outcome(TFRecordFormat(kind.lower()), path) == RECORDS * times
    assert outcome(TFRecordFormat(), path) == RECORDS * times


def test_zstd_passes_over_skippable_frames(tmp_path):
    path = stored(tmp_path / "f", SKIPPABLE + zstd(FRAMED) + SKIPPABLE)
    assert outcome(TFRecordFormat(), path) == RECORDS


@pytest.mark.parametrize("kind", PACKERS)
def test_lines_and_fixed_records(tmp_path, kind):
    path = stored(tmp_path / "f", PACKERS[kind](b"mill\nweir\n"))
    assert outcome(TextFormat(None if kind == "ZSTD" else kind), path) == [b"mill", b"weir"]
    assert outcome(FixedFormat(5, compression=kind), path) == [b"mill\n", b"weir\n"]


@pytest.mark.parametrize("kind", PACKERS)
def test_a_cut_or_a_flipped_bit_loses_no_record_in_silence(tmp_path, kind):
    packed = PACKERS[kind](FRAMED)
    for at in [*range(1, 24), *range(24, len(packed), 53)]:
        for damaged in (packed[:at], flipped(packed, at)):
            items = outcome(TFRecordFormat(kind), stored(tmp_path / "f", damaged))
            assert set(intact(items)) <= set(RECORDS)
            assert items == RECORDS or errors.DataLossError in classes(items)


def test_a_snappy_block_cannot_claim_more_than_it_could_hold(tmp_path):
    path = stored(tmp_path / "f", b"\0\0\0\7" + b"\xff\xff\xff\xff\x03\0a")
    (error,) = outcome(TFRecordFormat("SNAPPY"), path)
    assert "a block of 11 bytes states 1073741823" in error.message


@pytest.mark.parametrize("layout", [TFRecordFormat(), TFRecordFormat("SNAPPY"), TextFormat()])
@pytest.mark.parametrize("block", [100, 1000, 256 << 10])
def test_hadoops_snappy_is_named(tmp_path, layout, block):
    (error,) = outcome(layout, stored(tmp_path / "f", snappy(FRAMED * 50, block, hadoop=True)))
    assert isinstance(error, errors.DataLossError) and "Hadoop's snappy" in error.message


@pytest.mark.parametrize("kind", PACKERS)
def test_the_wrong_compression_is_named_and_neither_is_written(tmp_path, kind):
    (error,) = outcome(TFRecordFormat("GZIP"), stored(tmp_path / "f", PACKERS[kind](FRAMED)))
    assert f'compression "{kind}"' in error.message
    with pytest.raises(errors.InvalidArgumentError, match=kind):
        RecordWriter(tmp_path / "g", kind)
