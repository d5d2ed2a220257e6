"""Listing, writing, moving and deleting, in s3, gs, hf and http and in chains of stores."""

import io
import zipfile

import fsspec
import pytest

import headrace as hr
from headrace import errors, records
from headrace.io import gfile


def test_patterns_match_as_they_do_locally(store, root):
    store.objects.update(dict.fromkeys(["d/a1", "d/a2", "d/b1", "d/e/a3", "f/a4"], b"x"))
    for pattern, keys in {
        "d/a*": ["d/a1", "d/a2"],
        "d/*": ["d/a1", "d/a2", "d/b1", "d/e"],
        "*/a*": ["d/a1", "d/a2", "f/a4"],
        "*/e/a3": ["d/e/a3"],
        "d/z*": [],
        "absent/*": [],
    }.items():
        assert gfile.glob(f"{root}/{pattern}") == [f"{root}/{key}" for key in keys]
    assert records.expand(f"{root}/**/a*") == [f"{root}/{k}" for k in store.objects if "/a" in k]


def test_a_folder_is_listed_once_and_its_files_are_not_asked_about(store, root):
    store.objects.update({f"d/part-{number}": b"x\n" for number in range(20)})
    assert len(list(hr.data.TextLineDataset(hr.data.Dataset.list_files(f"{root}/d/part-*")))) == 20
    assert sorted(request.action for request in store.requests) == ["list"] + ["read"] * 20
    store.requests.clear()
    assert len(records.expand(f"{root}/d/")) == 20
    assert len(store.requests) <= 5


def test_nothing_goes_stale(store, root):
    store.objects["d/a"] = b"x"
    assert gfile.glob(f"{root}/d/*") == [f"{root}/d/a"]
    assert gfile.stat(f"{root}/d/a").length == 1
    store.objects.update({"d/a": b"longer", "d/b": b""})
    assert gfile.stat(f"{root}/d/a").length == 6
    assert gfile.GFile(f"{root}/d/a").read() == "longer"
    assert gfile.glob(f"{root}/d/*") == [f"{root}/d/a", f"{root}/d/b"]
    del store.objects["d/a"]
    assert not gfile.exists(f"{root}/d/a")


def test_a_folder_that_cannot_be_listed_is_an_error(store, root):
    store.objects.update({f"d/{day}/f": b"x" for day in ("mon", "tue", "wed")})
    store.before = lambda request: "tue" in request.key and 403
    with pytest.raises(errors.PermissionDeniedError, match=f"{root}/d/tue"):
        gfile.glob(f"{root}/d/*/f*")


def test_a_refusal_is_not_taken_for_absence(store, root):
    store.objects["f"], store.before = b"", lambda request: 403
    with pytest.raises(errors.PermissionDeniedError):
        gfile.exists(f"{root}/f")


def test_chains_keep_their_links(store, root, tmp_path, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("in/a", "mill\n")
        file.writestr("in/b", "weir\n")
    store.objects.update({"d/f": b"line\n", "z.zip": archive.getvalue()})
    monkeypatch.setitem(fsspec.config.conf, "simplecache", {"cache_storage": str(tmp_path)})
    names = gfile.glob(f"simplecache::{root}/d/*") + gfile.glob(f"zip://in/*::{root}/z.zip")
    assert names == [f"simplecache::{root}/d/f", *(f"zip://in/{n}::{root}/z.zip" for n in "ab")]
    assert list(hr.data.TextLineDataset(names).as_numpy_iterator()) == [b"line", b"mill", b"weir"]
    assert records.expand(f"zip://in::{root}/z.zip") == names[1:]


def test_names_are_not_patterns(store, writable):
    store.objects.update({"run[1]/f": b"meant", "run[1]/e/g": b"too", "run1/f": b"bystander"})
    gfile.rename(f"{writable}/run[1]/f", f"{writable}/moved*")
    gfile.rmtree(f"{writable}/run[1]")
    assert store.objects == {"moved*": b"meant", "run1/f": b"bystander"}


@pytest.mark.parametrize("scheme", ["s3", "gs", "hf", "memory"])
def test_a_folder_moves_whole(store, scheme, tmp_path):
    root = f"memory://{tmp_path}" if scheme == "memory" else store.url(scheme)
    for name in ("old[1]/a", "old[1]/e/b", "old1/c"):
        hr.io.write_file(f"{root}/{name}", name)
    with pytest.raises(errors.FailedPreconditionError, match="not empty"):
        gfile.rename(f"{root}/old[1]", f"{root}/old1", overwrite=True)
    with pytest.raises(errors.InvalidArgumentError, match="into itself"):
        gfile.rename(f"{root}/old[1]", f"{root}/old[1]/in")
    gfile.rename(f"{root}/old[1]", f"{root}/new")
    assert gfile.listdir(root) == ["new", "old1"]
    assert records.read_file(f"{root}/new/e/b").item() == b"old[1]/e/b"
    assert list(gfile.walk(f"{root}/new")) == [
        (f"{root}/new", ["e"], ["a"]),
        (f"{root}/new/e", [], ["b"]),
    ]


def test_a_move_that_fails_deletes_nothing(store, writable):
    store.objects.update({"old/a": b"a", "old/b": b"b"})
    store.before = lambda request: request.key == "new/b" and request.action != "stat" and 403
    with pytest.raises(errors.PermissionDeniedError, match="new/b"):
        gfile.rename(f"{writable}/old", f"{writable}/new")
    assert {"old/a", "old/b"} <= set(store.objects)


def test_what_is_absent_cannot_be_moved_or_deleted(store, writable):
    for call in (gfile.remove, gfile.rmtree, lambda path: gfile.rename(path, f"{writable}/new")):
        with pytest.raises(errors.NotFoundError, match="absent"):
            call(f"{writable}/absent")


def test_makedirs_creates_no_bucket(store, writable):
    gfile.makedirs(f"{writable}/new/folder")
    with pytest.raises(errors.NotFoundError, match="bukcet"):
        gfile.makedirs(f"{writable.replace('bucket', 'bukcet')}/run")
    assert "write" not in {request.action for request in store.requests}


def test_a_file_appears_when_its_writer_is_closed(store, writable):
    with hr.io.TFRecordWriter(f"{writable}/f") as writer:
        writer.write(b"mill")
        writer.flush()
        assert not store.objects
    assert list(hr.data.TFRecordDataset(f"{writable}/f").as_numpy_iterator()) == [b"mill"]


def test_appending(store, writable):
    for text in ("mill", "weir"):
        with gfile.GFile(f"{writable}/f", "a") as file:
            file.write(text)
    assert store.objects == {"f": b"millweir"}


def test_replacing_is_one_upload_or_none(store, writable):
    with records.replacing(f"{writable}/f") as file:
        file.write(b"earlier")
    with pytest.raises(KeyError), records.replacing(f"{writable}/f") as file:
        file.write(b"half")
        raise KeyError
    del file
    assert store.objects == {"f": b"earlier"}
    assert [request.action for request in store.requests] == ["write"]


@pytest.mark.parametrize("writer", [hr.io.TFRecordWriter, lambda path: gfile.GFile(path, "w")])
def test_a_failed_upload_has_its_class_and_leaves_nothing(store, writable, writer):
    store.before = lambda request: request.action == "write" and 403
    with (
        pytest.raises(errors.PermissionDeniedError, match=f"{writable}/f"),
        writer(f"{writable}/f") as file,
    ):
        file.write("mill")
    store.before = lambda request: None
    del file
    assert not store.objects
    with pytest.raises(errors.NotFoundError, match="bukcet"):
        writer(f"{writable.replace('bucket', 'bukcet')}/f").close()


def test_a_web_server_cannot_be_written_to(store):
    with pytest.raises(errors.UnimplementedError, match="only be read"):
        hr.io.TFRecordWriter(f"{store.url('http')}/f")


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_nothing_is_left_behind_in_silence(store, scheme):
    root = store.url(scheme)
    store.objects.update(dict.fromkeys(["both/a", "both/a/b", "odd/a//b", "odd/c"], b"x"))
    gfile.rmtree(f"{root}/both")
    with pytest.raises(errors.FailedPreconditionError, match="odd/a was not moved"):
        gfile.rename(f"{root}/odd", f"{root}/new")
    with pytest.raises(errors.FailedPreconditionError, match="odd/a was not deleted"):
        gfile.rmtree(f"{root}/odd")
    assert sorted(store.objects) == ["new/c", "odd/a//b"]
