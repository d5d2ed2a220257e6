"""S3 as moto has it, which is stricter than the small store of the other tests."""

import fsspec
import local_store
import numpy as np
import pytest
from records.reading import outcome

from headrace import errors, records
from headrace.io import gfile
from headrace.records import RecordWriter, TFRecordFormat

RECORDS = [np.random.default_rng(seed).bytes(5000) for seed in range(100)]


@pytest.fixture(scope="module")
def bucket():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with local_store.pointed_at("http://{}:{}".format(*server.get_host_and_port())):
        fsspec.filesystem("s3").mkdir("bucket")
        yield "s3://bucket"
    server.stop()


def test_s3_write_list_and_read(bucket):
    names = [f"{bucket}/data/part-{kind}" for kind in ("", "GZIP")]
    for name, kind in zip(names, ("", "GZIP"), strict=True):
        with RecordWriter(name, kind) as writer:
            for record in RECORDS:
                writer.write(record)
    assert gfile.glob(f"{bucket}/data/part-*") == records.expand([f"{bucket}/data"]) == names
    assert [outcome(TFRecordFormat(), name) for name in names] == [RECORDS, RECORDS]
    assert [start.number for start, _ in TFRecordFormat().splits(names[0], 2)] == [0, 50]
    with pytest.raises(errors.NotFoundError, match="absent"):
        TFRecordFormat().open(f"{bucket}/absent")


def test_s3_folder_markers_are_not_files(bucket):
    for key in ("marked/", "marked/a", "marked/inner/", "marked/inner/b"):
        fsspec.filesystem("s3").call_s3("put_object", Bucket="bucket", Key=key)
    folder = f"{bucket}/marked"
    assert gfile.listdir(folder) == ["a", "inner"]
    assert gfile.glob(f"{folder}/*") == [f"{folder}/a", f"{folder}/inner"]
    for name in (folder, f"{folder}/", f"{folder}/*"):
        assert records.expand(name) == [f"{folder}/a", f"{folder}/inner/b"]


def test_s3_replacing_is_all_or_nothing(bucket):
    name = f"{bucket}/out/f"
    with records.replacing(name) as file:
        file.write(b"earlier")
    with pytest.raises(KeyError), records.replacing(name) as file:
        file.write(b"half")
        raise KeyError
    assert records.read_file(name).item() == b"earlier"
    assert gfile.listdir(f"{bucket}/out") == ["f"]


def test_s3_folders_move_and_go_with_their_markers(bucket):
    system = fsspec.filesystem("s3")
    for key in ("old/", "old/a", "old/inner/", "old/inner/b"):
        system.call_s3("put_object", Bucket="bucket", Key=key)
    gfile.rename(f"{bucket}/old", f"{bucket}/new")
    assert not gfile.exists(f"{bucket}/old")
    assert records.expand(f"{bucket}/new") == [f"{bucket}/new/a", f"{bucket}/new/inner/b"]
    assert records.read_file(f"{bucket}/new/a").item() == b""
    gfile.rmtree(f"{bucket}/new")
    assert not gfile.exists(f"{bucket}/new")
