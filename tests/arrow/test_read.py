import gc
import os
import subprocess
import sys
import threading

import fsspec
import numpy as np
import pyarrow as pa
import pytest
from conformance import make

from headrace import arrow, errors, limits
from headrace.arrow import inference


@pytest.fixture
def stored(tmp_path):
    def store(rows, name="data", compression=""):
        records = [row if isinstance(row, bytes) else make.example(row) for row in rows]
        return make.tfrecord(tmp_path / name, records, compression)

    return store


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(inference, "SAMPLE_RECORDS", 4)


@pytest.fixture(params=[1, 3])
def small_batches(request, monkeypatch):
    monkeypatch.setattr(limits, "threads", request.param)
    monkeypatch.setattr(limits, "chunk_bytes", 300)


def table_of(*args, **options):
    table = arrow.read(*args, **options).read_all()
    table.validate(full=True)
    return table


def rows_before_error(reader, kind=errors.InvalidArgumentError):
    count = 0
    with pytest.raises(kind) as caught:
        for batch in reader:
            count += len(batch)
    return count, str(caught.value)


def numbered(count):
    return [{"id": number} for number in range(count)]


def test_scalars_lists_and_nulls_are_inferred(stored):
    path = stored(
        [
            {"id": 1, "name": b"a\0", "tags": [b"x", b""], "scores": [0.5], "nothing": None},
            {"id": -(2**63), "scores": np.zeros(0, "f4"), "name": None, "weight": 1.5},
            {},
        ]
    )
    table = table_of(path)
    assert dict(zip(table.schema.names, table.schema.types, strict=True)) == {
        "id": pa.int64(),
        "name": pa.binary(),
        "nothing": pa.null(),
        "scores": pa.list_(pa.float32()),
        "tags": pa.list_(pa.binary()),
        "weight": pa.float32(),
    }
    assert table.to_pydict() == {
        "id": [1, -(2**63), None],
        "name": [b"a\0", None, None],
        "nothing": [None, None, None],
        "scores": [[0.5], [], None],
        "tags": [[b"x", b""], None, None],
        "weight": [None, 1.5, None],
    }


def test_feature_lists_are_lists_of_lists(stored):
    path = stored(
        [
            make.sequence_example({"id": 1}, {"steps": [[1, 2], None, [3]]}),
            make.sequence_example({"id": 2}, {"steps": []}),
            {"id": 3},
        ]
    )
    assert table_of(path).to_pydict() == {"id": [1, 2, 3], "steps": [[[1, 2], [], [3]], [], None]}


def test_files_patterns_folders_and_urls_are_read_in_order(stored, tmp_path, small_batches):
    rows = numbered(300)
    paths = [
        stored(rows[100 * n : 100 * n + 100], f"part-{n}", compression)
        for n, compression in enumerate(["", "GZIP", "ZLIB"])
    ]
    fsspec.filesystem("memory").put(str(tmp_path), f"/{tmp_path.name}", recursive=True)
    for files in [paths, tmp_path, tmp_path / "part-*", f"memory://{tmp_path.name}/part-*"]:
        assert table_of(files).to_pylist() == rows


def test_files_without_features_keep_their_row_count(stored):
    assert table_of(stored([])).shape == (0, 0)
    assert table_of(stored([{}, {}])).shape == (2, 0)


def test_columns_are_selected_in_the_order_given(stored):
    path = stored([{"a": 1, "b": 2, "mixed": 3}, {"a": 4, "mixed": b"x"}])
    table = table_of(path, columns=["b", "a"])
    assert list(table.to_pydict().items()) == [("b", [2, None]), ("a", [1, 4])]
    assert table_of(path, table.schema, columns=["a"]).to_pydict() == {"a": [1, 4]}
    with pytest.raises(ValueError, match="no column 'c'"):
        arrow.read(path, columns=["c"])


def test_the_sample_spans_the_files(stored, small_sample):
    paths = [stored(numbered(50), "first"), stored([{"id": [1, 2], "late": 0.5}], "second")]
    assert table_of(paths).to_pylist()[-2:] == [
        {"id": [49], "late": None},
        {"id": [1, 2], "late": 0.5},
    ]


@pytest.mark.parametrize(
    ("late", "feature"),
    [
        ({"id": 1, "new": 2}, "'new'"),
        ({"id": 0.5}, "'id'"),
        ({"id": [1, 2]}, "'id'"),
        ({"id": np.zeros(0, int)}, "'id'"),
        ({"unset": b"x"}, "'unset'"),
        (make.sequence_example({"id": 1}, {"steps": [[1]]}), "'steps'"),
        (make.field(7, b"another message"), "neither an Example"),
    ],
    ids=["new", "kind", "more", "fewer", "first value", "feature list", "other message"],
)
def test_a_record_that_contradicts_the_sample_is_an_error(
    stored, small_sample, small_batches, late, feature
):
    path = stored([{"unset": None}, *numbered(99), late, *numbered(50)])
    reader = arrow.read(path)
    count, message = rows_before_error(reader)
    assert count == 100
    for part in [path, "record 100 ", feature, "schema="]:
        assert part in message
    assert rows_before_error(reader) == (0, message)


def test_infer_schema_sees_every_record(stored, small_sample):
    path = stored([*numbered(100), {"id": [1, 2], "new": b"x"}])
    table = table_of(path, arrow.infer_schema(path))
    assert table.to_pylist()[-1] == {"id": [1, 2], "new": b"x"}


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"id": 0.5}, "'id' holds both a float_list and an int64_list"),
        (b"plain text", "neither an Example"),
        ({"a\0b": 1}, "at its NUL"),
        (make.sequence_example({}, {"id": [[1]]}), "both a feature and a feature list"),
        (make.field(1, make.field(1, make.field(1, b"\xff") + b"\x12\0")), "UTF-8|neither"),
    ],
)
def test_records_that_no_schema_fits_are_refused_at_once(stored, small_batches, bad, cause):
    with pytest.raises(errors.InvalidArgumentError, match=f"record 37 .*({cause})"):
        arrow.read(stored([*numbered(37), bad, *numbered(5)]))


def test_damage_comes_after_the_intact_records(stored, small_batches):
    path = stored(numbered(100))
    os.truncate(path, os.path.getsize(path) - 1)
    count, message = rows_before_error(arrow.read(path), errors.DataLossError)
    assert count == 99
    assert "record 99 " in message


def test_a_pipe_needs_a_schema(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(errors.FailedPreconditionError, match="schema="):
        arrow.read(pipe)
    data = make.framed([make.example({"id": 7})])
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert table_of(pipe, pa.schema({"id": pa.int64()})).to_pylist() == [{"id": 7}]


@pytest.mark.parametrize(
    ("type_", "fitting", "expected", "misfit"),
    [
        (pa.int8(), -128, -128, 128),
        (pa.uint64(), 5, 5, -1),
        (pa.bool_(), 1, True, 2),
        (pa.float16(), 0.5, 0.5, 0.1),
        (pa.float64(), 0.5, 0.5, 1),
        (pa.string(), "水".encode(), "水", b"\xff"),
        (pa.string_view(), b"a", "a", b"\xff"),
        (pa.binary(2), b"ab", b"ab", b"abc"),
        (pa.dictionary(pa.int32(), pa.string()), b"a", "a", b"\xff"),
        (pa.list_(pa.uint8()), [1, 2], [1, 2], [256, 0]),
        (pa.large_list(pa.string()), [b"a", b"b"], ["a", "b"], [b"c", b"\xff"]),
        (pa.list_(pa.int16(), 2), [1, 2], [1, 2], [1, 2**15]),
        (pa.list_(pa.binary(1), 2), [b"a", b"b"], [b"a", b"b"], [b"a"]),
    ],
    ids=str,
)
def test_a_given_type_is_used_only_where_it_loses_nothing(stored, type_, fitting, expected, misfit):
    schema, rows = (
        pa.schema({"x": type_}),
        [{"x": fitting, "unread": 1}, {"x": None}, {"x": fitting}],
    )
    table = table_of(stored(rows), schema)
    assert table.schema == schema
    assert table["x"].to_pylist() == [expected, None, expected]
    count, message = rows_before_error(arrow.read(stored([*rows, {"x": misfit}, *rows]), schema))
    assert count == 3
    assert "record 3 " in message and "'x'" in message


def test_steps_of_fixed_size_are_checked(stored):
    steps = [[[1, 2], [3, 4]], [], [[5, 6], [7, 300]]]
    path = stored([make.sequence_example({}, {"x": each}) for each in steps])
    assert table_of(path, {"x": pa.list_(pa.list_(pa.int16(), 2))})["x"].to_pylist() == steps
    assert rows_before_error(arrow.read(path, {"x": pa.list_(pa.list_(pa.int8(), 2))}))[0] == 2


def test_a_field_that_is_not_nullable_is_required(stored):
    schema = pa.schema([pa.field("id", pa.int64(), nullable=False)])
    count, message = rows_before_error(arrow.read(stored([{"id": 1}, {}]), schema))
    assert count == 1
    assert "not nullable" in message


@pytest.mark.parametrize("type_", [pa.date32(), pa.struct({"a": pa.int8()})], ids=str)
def test_a_type_that_no_feature_has_is_refused(stored, type_):
    with pytest.raises(TypeError, match="column 'id'"):
        arrow.read(stored(numbered(1)), {"id": type_})


def test_batches_of_mostly_missing_features_stay_small(stored):
    reader = arrow.read(stored([{}] * 100), {"wide": pa.list_(pa.int64(), 1 << 17)})
    assert max(batch.nbytes for batch in reader) < 20 << 20


def test_dropping_the_reader_ends_its_threads(stored, monkeypatch):
    monkeypatch.setattr(limits, "threads", 3)
    monkeypatch.setattr(limits, "chunk_bytes", 100)
    gc.collect()
    before = set(threading.enumerate())
    reader = arrow.read(stored(numbered(500)))
    reader.read_next_batch()
    assert set(threading.enumerate()) - before
    del reader
    assert not set(threading.enumerate()) - before


def test_a_missing_pyarrow_names_the_extra():
    code = "import sys; sys.modules['pyarrow'] = None; import headrace.arrow"
    failed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install pyarrow" in failed.stderr


def test_a_name_with_a_nul_is_written_whole_and_never_read_as_a_shorter_one(tmp_path):
    table, path = pa.table({"a\0b": [1], "c": [2]}), tmp_path / "data"
    for source in (table, *table.to_batches()):
        arrow.write(source, path)
        assert b"a\0b" in path.read_bytes()
    with pytest.raises(ValueError, match="NUL"):
        arrow.read(path, table.schema)
    assert table_of(path, columns=["c"]).to_pylist() == [{"c": 2}]
