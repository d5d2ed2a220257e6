import os

import numpy as np
import pyarrow as pa
import pytest
import ray
from conformance import make

from headrace import arrow, errors, records
from headrace.arrow import inference
from headrace.arrow.reading import decoder_for
from headrace.ray import read_tfrecords, sink, source, write_tfrecords

pytestmark = pytest.mark.usefixtures("ray_cluster")


def numbered(path, start, stop, compression=None):
    ids = range(start, stop)
    table = pa.table({"id": ids, "tags": [[b"x"] * (n % 3) for n in ids]})
    arrow.write(table, path, compression)
    return table.to_pylist()


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


def stored_rows(folder):
    return by_id(arrow.read(folder).read_all().to_pylist())


def tasks_for(paths, shares, parallelism):
    paths, format_ = list(map(str, paths)), records.TFRecordFormat()
    decoder = decoder_for(paths, format_, None, None)
    return source.TFRecordDatasource(paths, format_, decoder, shares).get_read_tasks(parallelism)


def ids_of(task):
    return [number for table in task() for number in table["id"].to_pylist()]


def test_a_round_trip_survives_the_death_of_a_task(tmp_path, monkeypatch):
    rows = numbered(tmp_path / "a", 0, 900) + numbered(tmp_path / "b", 900, 1000, "GZIP")
    died, out = tmp_path / "_died", tmp_path / "out"

    class DyingOnce(sink.TFRecordDatasink):
        def write(self, blocks, ctx):
            written = super().write(blocks, ctx)
            if ctx.task_idx == 1 and not died.exists():
                died.write_text(str(written.rows))
                os._exit(1)
            return written

    monkeypatch.setattr(sink, "TFRecordDatasink", DyingOnce)
    paths = write_tfrecords(read_tfrecords(tmp_path, override_num_blocks=4), out, "GZIP")
    assert int(died.read_text()) > 0
    assert sorted(map(str, out.iterdir())) == paths
    assert {records.detect_compression(path) for path in paths} == {"GZIP"}
    assert by_id(read_tfrecords(out).take_all()) == rows


def test_a_large_plain_file_is_split_exactly(tmp_path):
    # Payloads that look like records would mislead a search for the next header.
    decoy = make.framed([make.example({"id": -1})] * 5)
    arrow.write(pa.table({"id": range(1000), "decoy": [decoy] * 1000}), tmp_path / "large")
    shares = [ids_of(task) for task in tasks_for([tmp_path / "large"], 4, 200)]
    assert shares == np.arange(1000).reshape(4, -1).tolist()


@pytest.mark.parametrize(
    ("shares", "parallelism", "count"), [(None, 200, 9), (3, 3, 3), (50, 1, 1)]
)
def test_tasks_hold_each_record_once_and_in_order(tmp_path, shares, parallelism, count):
    paths = [tmp_path / str(number) for number in range(9)]
    for number, path in enumerate(paths):
        numbered(path, 30 * number, 30 * number + 30)
    tasks = tasks_for(paths, shares, parallelism)
    assert len(tasks) == count
    assert [number for task in tasks for number in ids_of(task)] == list(range(270))


def test_a_compressed_file_is_one_task(tmp_path):
    numbered(tmp_path / "packed", 0, 100, "ZLIB")
    assert list(map(ids_of, tasks_for([tmp_path / "packed"], 4, 4))) == [list(range(100))]


def test_all_tasks_have_one_schema(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make.tfrecord(tmp_path / "a", [make.example({"id": 1, "x": [1]})])
    make.tfrecord(tmp_path / "b", [make.example({"id": 2, "x": [1, 2], "y": 0.5})])
    make.tfrecord(tmp_path / "empty", [])
    dataset = read_tfrecords(["a", "b", "empty"])
    assert dataset.schema().base_schema == arrow.infer_schema(".")
    assert by_id(dataset.take_all()) == [
        {"id": 1, "x": [1], "y": None},
        {"id": 2, "x": [1, 2], "y": 0.5},
    ]
    assert read_tfrecords("b", {"id": pa.int8()}).take(1) == [{"id": 2}]


def test_an_error_names_the_record_and_leaves_earlier_output(tmp_path, monkeypatch):
    monkeypatch.setattr(inference, "SAMPLE_RECORDS", 4)
    rows = [{"id": number} for number in range(90)] + [{"id": 90, "late": 1}]
    path, out = make.tfrecord(tmp_path / "in", map(make.example, rows)), tmp_path / "out"
    earlier = write_tfrecords(ray.data.from_items([{"id": 7}]), out)
    with pytest.raises(errors.InvalidArgumentError, match=r"in: record 90 .*'late'"):
        write_tfrecords(read_tfrecords(path, override_num_blocks=3), out, overwrite=True)
    assert list(map(str, out.iterdir())) == earlier
    assert stored_rows(out) == [{"id": 7}]


def test_only_earlier_output_is_overwritten_and_only_on_request(tmp_path):
    write_tfrecords(ray.data.range(6, override_num_blocks=3), tmp_path)
    with pytest.raises(errors.AlreadyExistsError, match="overwrite=True"):
        write_tfrecords(ray.data.range(1), tmp_path)
    shifted = read_tfrecords(tmp_path).map_batches(lambda batch: {"id": batch["id"] + 10})
    write_tfrecords(shifted, tmp_path, "ZLIB", overwrite=True)
    assert stored_rows(tmp_path) == [{"id": number} for number in range(10, 16)]
    (tmp_path / "notes.txt").touch()
    with pytest.raises(errors.AlreadyExistsError, match=r"notes\.txt"):
        write_tfrecords(ray.data.range(1), tmp_path, overwrite=True)


def test_numpy_batches_are_written_as_flat_lists(tmp_path):
    def with_tensors(batch):
        ragged = np.empty(len(batch["id"]), object)
        ragged[:] = [np.arange(number) for number in batch["id"]]
        return batch | {"ragged": ragged, "square": np.ones((len(ragged), 2, 2), np.float32)}

    write_tfrecords(ray.data.range(3, override_num_blocks=1).map_batches(with_tensors), tmp_path)
    assert stored_rows(tmp_path) == [
        {"id": number, "ragged": list(range(number)), "square": [1.0] * 4} for number in range(3)
    ]


def test_blocks_must_agree_on_kinds(tmp_path):
    def dataset(*values):
        return ray.data.from_arrow([pa.table({"x": [value]}) for value in values])

    with pytest.raises(TypeError, match="column 'x'"):
        write_tfrecords(dataset(1, 0.5), tmp_path)
    assert not os.listdir(tmp_path)
    write_tfrecords(dataset([], [1, 2], None), tmp_path)
    assert arrow.read(tmp_path).read_all()["x"].to_pylist() == [None, [1, 2], None]


def test_an_empty_dataset_gives_one_empty_file(tmp_path):
    (path,) = write_tfrecords(ray.data.range(2).filter(lambda row: False), tmp_path)
    assert os.path.getsize(path) == 0
    assert read_tfrecords(tmp_path).count() == 0


def test_an_unknown_option_is_refused(tmp_path):
    with pytest.raises(TypeError, match="tf_schema"):
        read_tfrecords(tmp_path, tf_schema=None)
