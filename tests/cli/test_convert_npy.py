import gzip
import os
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
from conformance import make

ROWS = np.arange(60).reshape(5, 12)
SAMPLES = Path(__file__).parents[2] / "examples" / "data"


def test_the_sample_windows(headrace):
    ran = headrace(
        "convert -o w.npy --dtype float32 --decompress zlib", SAMPLES / "windows.tfrecord"
    )
    assert ran == (0, "wrote 16 rows of 256 float32 values to w.npy\n", "")
    assert np.abs(np.diff(np.load("w.npy"))).max() < 6


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint32", "uint64", "float16", "complex64"])
@pytest.mark.parametrize(("order", "flag"), [("<", ""), (">", "--big-endian")])
def test_types_and_byte_orders(headrace, dtype, order, flag):
    stored = (ROWS * 2**26 + ROWS if "uint" in dtype else ROWS).astype(dtype)
    swapped = stored.astype(stored.dtype.newbyteorder(order))
    make.tfrecord(Path("in"), [row.tobytes() for row in swapped])
    assert headrace(f"convert in -o out.npy --dtype {dtype} {flag}").code == 0
    np.testing.assert_array_equal(np.load("out.npy"), stored, strict=True)


@pytest.mark.parametrize(("kind", "pack"), [("zlib", zlib.compress), ("GZIP", gzip.compress)])
def test_compressed_records_in_several_files(headrace, kind, pack):
    rows = np.random.default_rng(0).integers(0, 9, (300, 2000)).astype("<i4")
    Path("data").mkdir()
    for name, part, outer in [("a", rows[:290], ""), ("b", [], ""), ("c", rows[290:], "GZIP")]:
        make.tfrecord(Path("data", name), [pack(row.tobytes(), 1) for row in part], outer)
    assert headrace(f"convert data -o out.npy --dtype int32 --decompress {kind}").code == 0
    np.testing.assert_array_equal(np.load("out.npy"), rows)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b"abcd", "--format fixed --record-bytes 2"),
        (b"HHHabcdF", "--format fixed --record-bytes 2 --header-bytes 3 --footer-bytes 1"),
        (gzip.compress(b"abcd"), "--format fixed --record-bytes 2 --input-compression gzip"),
        (b"\xef\xbb\xbfab\r\ncd", "--format lines"),
        (gzip.compress(b"ab\ncd\n"), "--format lines"),
        ("ab\ncd\n".encode("utf-16"), "--format lines --encoding utf-16"),
    ],
)
def test_fixed_records_and_lines(headrace, content, options):
    Path("in").write_bytes(content)
    assert headrace(f"convert in -o out.npy --dtype uint8 {options}").code == 0
    assert np.load("out.npy").tolist() == [list(b"ab"), list(b"cd")]


@pytest.mark.parametrize(("records", "shape"), [([], (0, 0)), ([b"", b""], (2, 0))])
def test_nothing_to_decode(headrace, records, shape):
    make.tfrecord(Path("in"), records)
    assert headrace("convert in -o out.npy --dtype float32").code == 0
    assert np.load("out.npy").shape == shape


PACKED = zlib.compress(bytes(4))


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (make.framed([b"abcd"] * 2 + [b"ab"]), "", "record 2 at byte offset 40: it has 2 bytes"),
        (make.framed([b"abc"]), "", "offset 0: it has 3 bytes, but int16 needs a multiple of 2"),
        (make.framed([PACKED, PACKED + b"x"]), "", "looks like compressed (zlib) data"),
        (make.framed([b"ab"] * 3)[:-3], "", "record 2 at byte offset 36: the file ends"),
        (
            make.framed([PACKED, PACKED, PACKED[:-1]]),
            "--decompress zlib",
            "record 2 at byte offset 56: cannot decompress it",
        ),
        (
            make.framed([PACKED, zlib.compress(bytes(500))]),
            "--decompress zlib --max-record-bytes 100",
            "raise --max-record-bytes",
        ),
        (b"abc", "--format fixed --record-bytes 2", "leave 1 over"),
        (b"ab\ncd\n\n", "--format lines", "byte offset 6: line 3: it has 0 bytes"),
        ("ab\n".encode("utf-16"), "--format lines", "pass --encoding utf-16"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(headrace, content, options, expected):
    Path("in").write_bytes(content)
    Path("out.npy").write_bytes(b"earlier")
    code, out, err = headrace(f"convert in -o out.npy --dtype int16 {options}")
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("headrace: in: record ")
    assert expected in err
    assert Path("out.npy").read_bytes() == b"earlier"
    assert sorted(os.listdir()) == ["in", "out.npy"]


def test_memory_is_bounded_when_records_inflate_a_thousandfold(headrace):
    Path("in").write_bytes(make.framed([zlib.compress(bytes(1 << 20))]) * 100)
    os.symlink(os.devnull, "out.npy")
    tracemalloc.start()
    try:
        ran = headrace("convert in -o out.npy --dtype uint8 --decompress zlib")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "100 rows of 1,048,576" in ran.out
    assert peak < 25 << 20


def test_input_and_output_may_be_urls(headrace):
    import fsspec

    store = fsspec.filesystem("memory")
    store.pipe("/npy/in", make.framed([b"ab", b"cd"]))
    assert headrace("convert memory://npy/in -o memory://npy/out.npy --dtype uint8").code == 0
    assert np.load(store.open("/npy/out.npy")).tobytes() == b"abcd"
