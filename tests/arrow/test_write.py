import os

import numpy as np
import pyarrow as pa
import pytest
from conformance import make
from hypothesis import given, settings, strategies as st

from headrace import arrow, errors, limits, records

INTEGERS = [pa.int8(), pa.int16(), pa.int32(), pa.int64()]
INTEGERS += [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]
VALUES = {
    **dict.fromkeys(INTEGERS, st.integers(0, 127)),
    **dict.fromkeys([pa.float16(), pa.float32(), pa.float64()], st.floats(0, 9, width=16)),
    **dict.fromkeys([pa.string(), pa.large_string(), pa.string_view()], st.text(max_size=15)),
    **dict.fromkeys([pa.binary(), pa.large_binary(), pa.binary_view()], st.binary()),
    pa.binary(3): st.binary(min_size=3, max_size=3),
    pa.bool_(): st.booleans(),
    pa.dictionary(pa.int8(), pa.string()): st.sampled_from(["a", "b", ""]),
}


@st.composite
def columns(draw, type_):
    value = VALUES[type_]
    type_, cell = draw(
        st.sampled_from(
            [
                (type_, value),
                (pa.list_(type_), st.lists(value, max_size=3)),
                (pa.large_list(type_), st.lists(value, max_size=3)),
                (pa.list_(type_, 2), st.lists(value, min_size=2, max_size=2)),
            ]
        )
    )
    chunks = draw(st.lists(st.lists(st.none() | cell, max_size=12), max_size=3))
    return pa.chunked_array([pa.array(chunk, type_)[1:-1] for chunk in chunks], type_)


@pytest.mark.parametrize("type_", VALUES, ids=str)
@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(st.data())
def test_sliced_and_chunked_columns_come_back(tmp_path_factory, type_, data):
    table, path = pa.table({"x": data.draw(columns(type_))}), tmp_path_factory.getbasetemp() / "x"
    assert arrow.write(table, path) == len(table)
    back = arrow.read(path, table.schema).read_all()
    back.validate(full=True)
    assert back.to_pylist() == table.to_pylist()


def test_rows_become_examples_without_their_nulls(tmp_path):
    batch = pa.record_batch(
        {"a": [True, None], "b": [[], ["x"]], "c": [None, 0.1], "d": [None] * 2}
    )
    arrow.write(batch, tmp_path / "out")
    no_bytes = make.entry("b", make.field(1, b""))
    first = make.field(1, make.entry("a", make.feature(1)) + no_bytes)
    second = make.example({"b": b"x", "c": 0.1})
    assert (tmp_path / "out").read_bytes() == make.framed([first, second])


@pytest.mark.parametrize("compression", [None, "GZIP", "zlib"])
def test_a_long_stream_keeps_its_order(tmp_path, monkeypatch, compression):
    monkeypatch.setattr(limits, "threads", 3)
    monkeypatch.setattr(limits, "chunk_bytes", 1000)
    table, path = pa.table({"id": np.arange(5000)}), str(tmp_path / "out")
    arrow.write(table.to_reader(700), path, compression)
    assert records.detect_compression(path) == (compression or "").upper()
    assert arrow.read(path).read_all() == table


def test_values_behind_a_null_list_are_left_out(tmp_path):
    lists = pa.ListArray.from_arrays(
        [0, 1, 3, 4], [1, 2, None, 4], mask=pa.array([0, 1, 0]).cast("bool")
    )
    arrow.write(pa.table({"x": lists}), tmp_path / "out")
    assert arrow.read(tmp_path / "out").read_all()["x"].to_pylist() == [1, None, 4]


def test_tensors_are_flattened(tmp_path):
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(8).reshape(2, 2, 2))
    arrow.write(pa.table({"x": tensors})[1:], tmp_path / "out")
    assert arrow.read(tmp_path / "out").read_all().to_pylist() == [{"x": [4, 5, 6, 7]}]


def test_rows_without_columns_are_kept(tmp_path):
    assert arrow.write(pa.table({"x": [1, 2]}).select([]), tmp_path / "out") == 2
    assert records.count_records(str(tmp_path / "out")) == 2


@pytest.mark.parametrize(
    ("column", "kind", "cause"),
    [
        (pa.array([[1], [], [2, None]]), ValueError, "null inside the list in row 2"),
        (pa.array([2**63], pa.uint64()), ValueError, "too large for int64"),
        (pa.array([1e300]), ValueError, "too large for float32"),
        (pa.array([{"a": 1}]), TypeError, "struct"),
        (pa.array([[[1]]]), TypeError, "list"),
        (pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())), TypeError, "map"),
        (pa.array([1], pa.timestamp("s")), TypeError, "timestamp"),
    ],
)
def test_what_examples_cannot_hold_is_refused(tmp_path, column, kind, cause):
    (tmp_path / "out").write_bytes(b"earlier")
    with pytest.raises(kind, match=f"column 'x' .*{cause}"):
        arrow.write(pa.table({"x": column}), tmp_path / "out")
    assert os.listdir(tmp_path) == ["out"]
    assert (tmp_path / "out").read_bytes() == b"earlier"


def test_columns_need_distinct_names(tmp_path):
    with pytest.raises(ValueError, match="named 'x'"):
        arrow.write(pa.table([[1], [2]], names=["x", "x"]), tmp_path / "out")


def test_a_failing_reader_leaves_no_file(tmp_path):
    cut = make.file(tmp_path / "cut", make.framed([make.example({"id": 1})] * 3)[:-1])
    with pytest.raises(errors.DataLossError):
        arrow.write(arrow.read(cut), tmp_path / "out")
    assert os.listdir(tmp_path) == ["cut"]
