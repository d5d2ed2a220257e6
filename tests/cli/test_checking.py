import gzip
import os
from pathlib import Path

import pytest
from conformance import make

from headrace.records.index import index_path

RECORDS = [b"record %d" % number for number in range(10)]
SIZE = len(make.framed(RECORDS[:1]))


def damaged():
    """Record 2 has a bad payload, record 5 a bad length, and record 9 is cut."""
    data = bytearray(make.framed(RECORDS))
    data[2 * SIZE + 14] ^= 1
    data[5 * SIZE] ^= 0xFF
    return bytes(data[:-2])


def test_count_takes_folders_and_globs(headrace):
    Path("data").mkdir()
    make.tfrecord(Path("data/a"), RECORDS)
    make.tfrecord(Path("data/b"), RECORDS[:3], "ZLIB")
    make.tfrecord(Path("empty"), [])
    code, out, _ = headrace("count data emp*")
    assert (code, out.split()) == (0, ["10", "data/a", "3", "data/b", "0", "empty", "13", "total"])


def test_count_goes_on_after_a_bad_file(headrace):
    Path("bad").write_bytes(make.framed(RECORDS)[:-1])
    code, out, err = headrace("count bad", make.tfrecord(Path("good"), RECORDS))
    assert (code, out.splitlines()[-1].strip()) == (1, "10  total, without 1 bad file")
    assert "bad: record 9" in err


def test_verify_passes_sound_files(headrace):
    names = [make.tfrecord(Path(f"f{n}"), RECORDS, kind) for n, kind in enumerate(["", "GZIP"] * 9)]
    assert headrace("verify", *names) == (0, "ok: 180 records in 18 files\n", "")


def test_verify_lists_each_damaged_place(headrace):
    Path("a").write_bytes(damaged())
    make.tfrecord(Path("b"), RECORDS)
    Path("c").write_bytes(gzip.compress(make.framed(RECORDS))[:-4])
    code, out, _ = headrace("verify a b c")
    places = [("a", 2), ("a", 5), ("a", 9), ("c", 10)]
    *problems, total = out.splitlines()
    for problem, (name, number) in zip(problems, places, strict=True):
        assert problem.startswith(f"{name}: record {number} at byte offset {number * SIZE}: ")
    assert (code, total) == (1, "failed: 4 problems in 2 of 3 files; 27 intact records")


@pytest.mark.parametrize(("pack", "unpack"), [(bytes, bytes), (gzip.compress, gzip.decompress)])
def test_repair_keeps_all_intact_records_and_the_compression(headrace, pack, unpack):
    Path("in").write_bytes(pack(damaged()))
    code, out, _ = headrace("repair in -o out")
    intact = [record for number, record in enumerate(RECORDS) if number not in (2, 5, 9)]
    assert unpack(Path("out").read_bytes()) == make.framed(intact)
    assert (code, out.count("lost: in: record")) == (0, 3)
    assert f"3 damaged places, of at least {3 * SIZE - 2} bytes" in out


@pytest.mark.parametrize("output", ["in", "./in", "symbolic", "hard"])
def test_repair_never_writes_over_its_input(headrace, output):
    Path("in").write_bytes(damaged())
    os.symlink("in", "symbolic")
    os.link("in", "hard")
    assert headrace(f"repair in -o {output}").code == 2
    assert Path("in").read_bytes() == damaged()


def test_repair_writes_nothing_where_nothing_is_intact(headrace):
    Path("in").write_text("<!DOCTYPE html><title>Not found</title>")
    code, _, err = headrace("repair in -o out")
    assert (code, os.listdir()) == (1, ["in"])
    assert "web page" in err


def test_repair_does_not_drop_a_record_for_its_size(headrace):
    make.tfrecord(Path("in"), [b"a", bytes(200)])
    assert headrace("repair in -o out --max-record-bytes 100").code == 1
    assert not Path("out").exists()


def test_index_says_how_to_convert_a_compressed_file(headrace):
    make.tfrecord(Path("packed"), RECORDS, "GZIP")
    make.tfrecord(Path("plain"), RECORDS)
    code, out, err = headrace("index packed plain")
    assert (code, out) == (1, f"wrote {index_path('plain')}\n")
    assert "headrace convert packed" in err
    assert Path(index_path("plain")).exists()
    assert "20  total" in headrace("count .").out
