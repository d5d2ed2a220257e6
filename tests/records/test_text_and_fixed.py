import gzip
import tracemalloc

import pytest
from conformance import make
from records.reading import KINDS, classes, drain, outcome, stored

from headrace import limits
from headrace.errors import (
    DataLossError,
    DataLossWarning,
    InvalidArgumentError,
    ResourceExhaustedError,
)
from headrace.records import FixedFormat, TextFormat, text

ROWS = ["name,size", "mühle,3", "", "水車,4"]
LINES = [row.encode() for row in ROWS]


def lines(tmp_path, data, **options):
    return outcome(TextFormat(**options), stored(tmp_path / "f", data))


def fixed(tmp_path, data, *sizes, **options):
    return classes(outcome(FixedFormat(*sizes, **options), stored(tmp_path / "f", data)))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", []),
        (b"\xef\xbb\xbf", []),
        (b"\n\na", [b"", b"", b"a"]),
        (b"a\r", [b"a"]),
        (b"a\rb\n\rc\nd\r\r\n\0\xff\r", [b"a\rb", b"\rc", b"d\r", b"\0\xff"]),
        (b"\xef\xbb\xbfa\r\n\xef\xbb\xbfb\r\n", [b"a", b"\xef\xbb\xbfb"]),
    ],
)
def test_line_ends_and_byte_order_mark(tmp_path, data, expected):
    assert lines(tmp_path, data) == expected
    assert lines(tmp_path, gzip.compress(data)) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_every_block_size_gives_the_same_lines(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(text, "_LONG_LINE_BYTES", 100_000)
    expected = [*LINES * 50, b"x" * 65_000, b"y" * 3_000_000, *[b""] * 70_000, b"z" * 300_000]
    path = stored(tmp_path / "f", make.compressed(b"\r\n".join(expected), kind))
    for sizes in ((100, 1000), (10**6, 70_000), (10**6, 1 << 30)):
        assert outcome(TextFormat(kind), path, *sizes) == expected


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-16", "\r\n"), ("utf-32", "\n"), ("utf-8", "\r")]
)
def test_other_text_is_refused_until_its_encoding_is_given(tmp_path, encoding, line_end):
    data = line_end.join([*ROWS, ""]).encode(encoding)
    (error,) = lines(tmp_path, data)
    assert f'encoding="{encoding}"' in error.message
    assert lines(tmp_path, data, encoding=encoding) == LINES
    assert lines(tmp_path, gzip.compress(data), encoding=encoding) == LINES


def test_undecodable_text_gives_the_lines_before_it(tmp_path):
    *found, error = lines(tmp_path, b"one\ntwo\nth\xffree\n", encoding="utf-8")
    assert found == [b"one", b"two"]
    assert "record 2 at byte offset 8: the text is not valid utf-8" in error.message


def test_a_pointer_file_is_text_only_when_plain_is_stated(tmp_path):
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:12\n"
    assert "Git LFS pointer" in lines(tmp_path, pointer)[0].message
    assert lines(tmp_path, pointer, compression="") == pointer.splitlines()


def test_cut_gzip_text_never_gives_part_of_a_line(tmp_path):
    data = gzip.compress(b"\n".join(LINES))
    for size in range(3, len(data)):
        *found, error = classes(lines(tmp_path, data[:size]))
        assert (found, error) == (LINES[: len(found)], DataLossError)


@pytest.mark.parametrize("size", [6, 7, 200_000])
def test_a_line_over_the_limit_is_skipped(tmp_path, monkeypatch, size):
    monkeypatch.setattr(limits, "max_record_bytes", 5)
    found = lines(tmp_path, b"12345\r\n" + b"x" * size + b"\nok\n" + b"y" * size)
    assert classes(found) == [b"12345", ResourceExhaustedError, b"ok", ResourceExhaustedError]


def test_an_endless_line_is_refused_before_the_memory_is_taken(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_LONG_LINE_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "max_record_bytes", 50 << 20)
    data = gzip.compress(bytes(1 << 20)) * 60
    tracemalloc.start()
    (error,) = lines(tmp_path, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "hr.limits.max_record_bytes" in error.message
    assert peak < 10 << 20


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("data", "sizes", "expected"),
    [
        (b"", (2,), []),
        (b"HHaaabbbF", (3, 2, 1), [b"aaa", b"bbb"]),
        (b"HHF", (3, 2, 1), []),
        (b"01234567F", (4, 0, 1, 2), [b"0123", b"2345", b"4567"]),
        (b"Haa...bb.", (2, 1, 0, 5), [b"aa", b"bb"]),
        (b"aabbc", (2,), [b"aa", b"bb", DataLossError]),
        (b"H", (2, 3), [DataLossError]),
        (b"HF", (2, 1, 2, 5), [DataLossError]),
    ],
)
def test_fixed_layouts(tmp_path, kind, data, sizes, expected):
    options = {"compression": kind, "leftover_is_invalid": False}
    assert fixed(tmp_path, make.compressed(data, kind), *sizes, **options) == expected


def test_leftover_bytes_have_the_class_that_a_dataset_gives(tmp_path):
    assert fixed(tmp_path, b"aab", 2) == [b"aa", InvalidArgumentError]
    assert fixed(tmp_path, gzip.compress(b"aab"), 2, compression="gzip") == [b"aa", DataLossError]


def test_a_cut_compressed_file_is_an_error_even_with_a_hop(tmp_path):
    data = gzip.compress(b"aabb")[:-1]
    assert fixed(tmp_path, data, 2, 0, 0, 2, "GZIP") == [b"aa", b"bb", DataLossError]


@pytest.mark.parametrize("hop", [0, 300, 1500])
def test_blocks_read_later_are_the_same_even_after_close(tmp_path, hop):
    data = make.noise(1, 300_007).astype("u1").tobytes()
    layout, path = FixedFormat(1000, 3, 2, hop), stored(tmp_path / "f", data)
    expected = [data[at : at + 1000] for at in range(3, len(data) - 1001, hop or 1000)]
    with layout.open(path) as file:
        thunks = list(iter(lambda: file.read_later(50, 40_000), None))
        assert classes(drain(file)) == ([] if hop else [InvalidArgumentError])
    assert [record for thunk in thunks for record in thunk().records.to_bytes()] == expected
    assert outcome(layout, path, 7, 1000)[: len(expected)] == expected


def test_a_block_read_later_from_a_file_that_shrank_is_an_error(tmp_path):
    with FixedFormat(2).open(stored(tmp_path / "f", b"aabbcc")) as file:
        thunk = file.read_later(10, 100)
    stored(tmp_path / "f", b"aabb")
    with pytest.raises(DataLossError, match="shrank"):
        thunk()


def test_text_that_needs_an_encoding_can_be_read_as_it_is_with_a_warning(tmp_path):
    with pytest.warns(DataLossWarning, match="CR alone"):
        assert lines(tmp_path, b"a\rb", strict=False) == [b"a\rb"]


def test_an_archive_is_no_text_inside_a_stated_compression_either(tmp_path):
    archive = b"PK\x03\x04\n"
    (error,) = lines(tmp_path, gzip.compress(archive), compression="GZIP")
    assert "zip archive" in error.message
    assert lines(tmp_path, archive, compression="") == [archive.strip()]
