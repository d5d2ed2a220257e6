import gzip

import pytest

import headrace as hr
from headrace.lookup import StaticHashTable, TextFileIndex, TextFileInitializer

WORDS = ["mill", "水車", "weir"]


def ids(path, **options):
    whole, number = TextFileIndex.WHOLE_LINE, TextFileIndex.LINE_NUMBER
    words = TextFileInitializer(str(path), hr.string, whole, hr.int64, number, **options)
    return StaticHashTable(words, -1).lookup(hr.constant(WORDS)).numpy().tolist()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r\r\n"])
def test_plain_forms_read_alike(tmp_path, pack, encoding, ending):
    (tmp_path / "v").write_bytes(pack(ending.join(WORDS).encode(encoding)))
    assert ids(tmp_path / "v") == [0, 1, 2]
    assert ids(tmp_path / "v", vocab_size=2) == [0, 1, -1]


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [
        ("utf-16", "\r\n"),
        ("utf-32", "\n"),
        ("utf-16-le", "\n"),
        ("utf-16-be", "\r\n"),
        ("utf-8", "\r"),
    ],
)
def test_other_forms_are_refused_until_their_encoding_is_given(tmp_path, encoding, ending):
    (tmp_path / "v").write_bytes("".join(word + ending for word in WORDS).encode(encoding))
    with pytest.raises(hr.errors.InvalidArgumentError, match=f'v: .*pass encoding="{encoding[:6]}'):
        ids(tmp_path / "v")
    assert ids(tmp_path / "v", encoding=encoding) == [0, 1, 2]


def test_lines_that_end_in_cr_are_refused_though_the_last_ends_in_lf(tmp_path):
    (tmp_path / "v").write_bytes("\r".join(WORDS).encode() + b"\n")
    with pytest.raises(hr.errors.InvalidArgumentError, match="CR alone"):
        ids(tmp_path / "v")
    assert ids(tmp_path / "v", encoding="utf-8") == [0, 1, 2]
