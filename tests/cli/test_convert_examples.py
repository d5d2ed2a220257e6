import gzip
import os
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conformance import make

EXAMPLES = [
    make.example({"id": [1], "xy": [1.0, 2.0], "name": b"a\0", "some": [5, 6]}),
    make.example({"id": [2], "xy": [3.0, 4.0], "name": b""}),
    make.example({"id": [3], "xy": [5.0, 6.0], "name": b"bc", "some": np.zeros(0, int)}),
]


def arrays_in(path):
    with np.load(path, allow_pickle=False) as archive:
        return {name: array.tolist() for name, array in archive.items()}


def test_npz_keeps_every_value_and_tells_missing_from_empty(headrace):
    make.tfrecord(Path("a"), EXAMPLES[:1])
    make.tfrecord(Path("b"), EXAMPLES[1:], "GZIP")
    assert headrace("convert a b -o out.npz").code == 0
    assert arrays_in("out.npz") == {
        "id": [1, 2, 3],
        "xy": [[1, 2], [3, 4], [5, 6]],
        "name": list(b"a\0bc"),
        "name.byte_splits": [0, 2, 2, 4],
        "some": [5, 6],
        "some.row_splits": [0, 2, 2, 2],
        "some.present": [True, False, True],
    }


def test_npz_of_sequence_examples(headrace):
    steps = [[[1], [2, 3]], [[4]]]
    make.tfrecord(Path("in"), [make.sequence_example({"n": [7]}, {"n": each}) for each in steps])
    assert headrace("convert in -o out.npz").code == 0
    assert arrays_in("out.npz") == {
        "n": [7, 7],
        "feature_lists/n": [1, 2, 3, 4],
        "feature_lists/n.step_splits": [0, 1, 3, 4],
        "feature_lists/n.row_splits": [0, 2, 3],
    }


@pytest.mark.parametrize("output", ["out.npz", "out.parquet"])
@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (b"plain words", "record 3 at"),
        (b"\x18\x01", "record 3 at"),
        (make.example({"id": b""}), "'id'"),
    ],
)
def test_records_that_do_not_fit_a_table(headrace, output, last, expected):
    make.tfrecord(Path("in"), [*EXAMPLES, last])
    code, _, err = headrace(f"convert in -o {output}")
    assert (code, os.listdir()) == (1, ["in"])
    assert expected in err


def test_npz_names_that_collide_are_refused(headrace):
    make.tfrecord(Path("in"), [make.example({"a": b"x", "a.byte_splits": [1]})])
    assert "two would have that name" in headrace("convert in -o out.npz").err


@pytest.mark.parametrize("output", ["out.npz", "out.parquet"])
def test_a_name_that_would_be_cut_at_a_nul_is_refused(headrace, output):
    make.tfrecord(Path("in"), [make.example({"a\0b": [1]})])
    code, _, err = headrace(f"convert in -o {output}")
    assert (code, os.listdir()) == (1, ["in"])
    assert r"'a\x00b'" in err
    assert "columns=" not in err


def test_parquet_there_and_back(headrace):
    make.tfrecord(Path("in"), EXAMPLES)
    assert headrace("convert in -o t.parquet").out == "wrote 3 rows to t.parquet\n"
    assert pq.read_table("t.parquet")["some"].to_pylist() == [[5, 6], None, []]
    assert headrace("convert t.parquet -o back --shards 2 --compression zlib").code == 0
    assert headrace("convert t.parquet -o whole").code == 0
    original = headrace("head --full in").out
    assert headrace("head --full back-*").out == headrace("head --full whole").out == original


def test_parquet_that_examples_cannot_hold(headrace):
    pq.write_table(pa.table({"point": [{"x": 1}]}), "nested.parquet")
    Path("junk.parquet").write_bytes(b"no table")
    for name, expected in [("nested.parquet", "column 'point'"), ("junk.parquet", "Parquet")]:
        code, _, err = headrace(f"convert {name} -o out")
        assert (code, err.count("\n")) == (1, 1)
        assert err.startswith(f"headrace: {name}: ")
        assert expected in err
    assert not Path("out").exists()


@pytest.mark.parametrize(("shards", "sizes"), [(1, [7]), (3, [3, 2, 2]), (8, [1] * 7 + [0])])
def test_shards_keep_the_order(headrace, shards, sizes):
    records = [b"%d" % number for number in range(7)]
    make.tfrecord(Path("a"), records[:2], "ZLIB")
    make.tfrecord(Path("b"), records[2:])
    assert headrace(f"convert a b -o out.gz --shards {shards}").code == 0
    names = [f"out-{number:05}-of-{shards:05}.gz" for number in range(shards)]
    contents = [gzip.decompress(Path(name).read_bytes()) for name in names]
    assert b"".join(contents) == make.framed(records)
    assert [len(content) // 17 for content in contents] == sizes


def test_another_compression_and_lines_as_records(headrace):
    Path("text").write_bytes(b"one\ntwo\n")
    assert headrace("convert text --format lines -o packed --compression gzip").code == 0
    assert headrace("convert packed -o plain").code == 0
    assert Path("plain").read_bytes() == make.framed([b"one", b"two"])


def test_no_shard_appears_unless_all_do(headrace):
    make.tfrecord(Path("in"), EXAMPLES)
    Path("out-00001-of-00002").mkdir()
    assert headrace("convert in -o out --shards 2").code == 1
    assert sorted(os.listdir()) == ["in", "out-00001-of-00002"]


def test_shards_go_into_a_folder(headrace):
    make.tfrecord(Path("in"), EXAMPLES)
    for output in ("new/", "new"):
        assert headrace(f"convert in -o {output} --shards 2").code == 0
        assert sorted(os.listdir()) == ["in", "new"]
        assert sorted(os.listdir("new")) == ["part-00000-of-00002", "part-00001-of-00002"]
