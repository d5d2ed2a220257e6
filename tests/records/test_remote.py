"""URLs, against servers that the tests start on loopback."""

import gzip
import http.server
import multiprocessing
import sys
import threading

import fsspec
import numpy as np
import pytest
from records.reading import classes, drain, outcome

from headrace import errors, records
from headrace.io import gfile
from headrace.kernels import _framing
from headrace.records import RecordWriter, TFRecordFormat, remote
from headrace.values.workers import Workers

RECORDS = [np.random.default_rng(seed).bytes(5000) for seed in range(100)]
FRAMED = b"".join(map(_framing.frame, RECORDS))


class Handler(http.server.BaseHTTPRequestHandler):
    """Serves `server.data`, and drops the connection after each byte count in `server.drops`."""

    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        body = self.answer()
        self.wfile.write(body[: self.server.drops.pop(0)] if self.server.drops else body)

    def answer(self):
        body, wanted = self.server.data, self.headers["Range"]
        if self.path in ("/403", "/404"):
            self.send_error(int(self.path[1:]))
            return b""
        if wanted and self.server.ranges:
            first, last = map(int, wanted.removeprefix("bytes=").split("-"))
            self.server.starts.append(first)
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {first}-{last}/{len(body)}")
            body = body[first : last + 1]
        else:
            self.send_response(200)
        if self.server.sized:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setattr(remote, "RETRY_SECONDS", (0, 0))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.data, server.drops, server.starts = FRAMED, [], []
        server.ranges = server.sized = True
        server.handle_error = lambda *_: None  # Clients may hang up early.
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_dropped_connections_lose_nothing(web, ranges, pack):
    web.data, web.ranges, web.drops = pack(FRAMED), ranges, [200_000, 10]
    with Workers(2) as workers, TFRecordFormat().open(web.url + "f", workers=workers) as file:
        file.read_ahead(1 << 20)
        assert drain(file) == RECORDS
    assert not web.drops


@pytest.mark.parametrize(("ranges", "sized"), [(True, True), (False, True), (False, False)])
def test_reading_from_a_position(web, ranges, sized):
    web.ranges, web.sized = ranges, sized
    start = records.Position(5016 * 60, 60)
    assert outcome(TFRecordFormat(""), web.url + "f?key=1", start=start) == RECORDS[60:]
    assert web.starts[:1] == ([start.offset] if ranges else [])


def test_retries_are_bounded(web):
    web.drops = [0] * 10
    assert classes(outcome(TFRecordFormat(), web.url + "f")) == [errors.UnavailableError]
    assert len(web.drops) == 7


def test_http_statuses_have_their_classes(web):
    with pytest.raises(errors.NotFoundError):
        TFRecordFormat().open(web.url + "404")
    with pytest.raises(errors.PermissionDeniedError):
        TFRecordFormat().open(web.url + "403")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec.core", None)
    with pytest.raises(ImportError, match=r"headrace\[remote\]"):
        TFRecordFormat().open("memory://f")


@pytest.fixture(scope="module")
def bucket():
    from moto.server import ThreadedMotoServer

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", "/dev/null")
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", "/dev/null")
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = "http://{}:{}".format(*server.get_host_and_port())
        options = {"key": "dummy", "secret": "dummy", "endpoint_url": endpoint}
        patch.setitem(fsspec.config.conf, "s3", options)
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


def test_a_failed_upload_is_not_committed(bucket, monkeypatch):
    writer = RecordWriter(f"{bucket}/failed")
    writer.write(b"first")
    writer.flush()

    def refuse(*_):
        raise ConnectionError("gone")

    monkeypatch.setattr(type(writer._file), "write", refuse)
    with pytest.raises(errors.UnavailableError):
        writer.close()
    del writer
    assert not gfile.exists(f"{bucket}/failed")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_goes_on_with_an_open_url(web):
    with TFRecordFormat().open(web.url + "f") as file:
        file.read(1, 1)
        child = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(drain(file) != RECORDS[1:]), daemon=True
        )
        child.start()
        child.join(20)
        assert child.exitcode == 0
        assert drain(file) == RECORDS[1:]
